apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/argo-cd
  version: 1.1.0
  description: Argo CD's tracking label, and the hooks that it does not keep.
  optIn: true
params:
  # Add your application.instanceLabelKey if it is another.
  trackingLabels: [app.kubernetes.io/instance, argocd.argoproj.io/instance]
rules:
  - name: tracking-label
    paths: ["$.metadata.labels.*"]
    codes: [added, changed]
    when: difference.key in params.trackingLabels
    reason: Argo CD sets this label to the Application's name, whatever the manifest says
  - name: hook
    codes: [missing-live, not-observed]
    when: >-
      has(desired.metadata.annotations) && 'argocd.argoproj.io/hook' in desired.metadata.annotations
      && desired.metadata.annotations['argocd.argoproj.io/hook'].matches(
        '(^|,) *(PreSync|Sync|PostSync|SyncFail|PreDelete|PostDelete|Skip) *(,|$)')
    reason: An Argo CD hook exists only around the sync that runs it, and one marked Skip is never applied
  # Anybody can annotate an object as a hook, so only one that has run to its end and does nothing more is excused.
  - name: finished-hook
    match: [{group: batch, kind: Job}, {group: "", kind: Pod}, {group: argoproj.io, kind: Workflow}]
    codes: [orphan-live]
    when: >-
      has(observed.status) && (has(observed.status.phase) ? observed.status.phase == 'Succeeded'
        : has(observed.status.conditions) && observed.status.conditions.exists(c, c.type == 'Complete' && c.status == 'True'))
      && has(observed.metadata.annotations) && 'argocd.argoproj.io/hook' in observed.metadata.annotations
      && declaration(resource.kind + '.' + resource.group, resource.namespace).exists(hook,
        has(hook.metadata.generateName) && resource.name.startsWith(hook.metadata.generateName)
        && has(hook.metadata.annotations) && 'argocd.argoproj.io/hook' in hook.metadata.annotations)
    reason: Argo CD named this after a declared hook, and leaves it in place once it has succeeded
