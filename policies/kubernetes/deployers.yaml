apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/deployers
  version: 1.1.0
  description: What Helm and kubectl stamp on the objects that they deploy, and the hooks that Helm does not keep.
rules:
  - name: helm-release
    paths:
      - "$.metadata.annotations['meta.helm.sh/release-name']"
      - "$.metadata.annotations['meta.helm.sh/release-namespace']"
    codes: [added]
    reason: Helm records which release an object belongs to
  - name: helm-managed-by
    paths: ["$.metadata.labels['app.kubernetes.io/managed-by']"]
    codes: [added, changed]
    when: >-
      difference.observed == 'Helm' && (difference.code == 'added'
        || has(observed.metadata.annotations) && 'meta.helm.sh/release-name' in observed.metadata.annotations)
    reason: Helm sets this label on every object of a release, whatever the chart says
  - name: helm-hook
    codes: [missing-live, not-observed]
    when: >-
      has(desired.metadata.annotations) && 'helm.sh/hook' in desired.metadata.annotations
      && desired.metadata.annotations['helm.sh/hook'].matches(
        '(?i)(^|,) *((pre|post)-(install|upgrade|rollback|delete)|test|test-success|test-failure) *(,|$)')
      && !(has(resource.keptHook) && resource.keptHook)
    reason: A Helm hook or test exists only around the event that runs it
  - name: kubectl-restart
    paths: ["$.spec.template.metadata.annotations['kubectl.kubernetes.io/restartedAt']"]
    codes: [added]
    reason: kubectl rollout restart stamps the pod template with the time
  - name: kubectl-change-cause
    paths: ["$.metadata.annotations['kubernetes.io/change-cause']"]
    codes: [added]
    reason: kubectl records the cause of a change for the rollout history
  - name: kubectl-applyset
    paths:
      - "$.metadata.labels['applyset.kubernetes.io/part-of']"
      - "$.metadata.labels['applyset.kubernetes.io/id']"
    codes: [added]
    when: difference.observed.matches('^applyset-[A-Za-z0-9_-]+-v1$')
    reason: kubectl apply --applyset labels the set's parent and members
