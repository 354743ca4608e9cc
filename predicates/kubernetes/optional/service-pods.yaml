apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/service-pods
  version: 1.0.0
  description: A Service that has a selector selects a ready Pod.
  optIn: true
match: {group: "", kind: Service}
when: >-
  has(observed.spec.selector) && size(observed.spec.selector) > 0
  && !(has(observed.spec.type) && observed.spec.type == 'ExternalName')
variables:
  takesUnready: has(observed.spec.publishNotReadyAddresses) && observed.spec.publishNotReadyAddresses
checks:
  - name: ready-pod
    expect: >-
      selected('Pod', resource.namespace, observed.spec.selector).exists(pod, has(pod.status) && (variables.takesUnready
        ? !(has(pod.status.phase) && pod.status.phase in ['Succeeded', 'Failed'])
        : !has(pod.metadata.deletionTimestamp) && has(pod.status.conditions)
          && pod.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')))
    otherwise: pending
    message: The Service selects no ready Pod
    detail: "'its selector fits ' + string(size(selected('Pod', resource.namespace, observed.spec.selector)))"
    next: Compare the selector with the Pods' labels, or wait until one of them is ready
