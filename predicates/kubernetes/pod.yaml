apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/pod
  version: 1.1.0
  description: A Pod is ready when it runs with its Ready condition true, or has succeeded.
match: {group: '', kind: Pod}
readiness: true
variables:
  status: "has(observed.status) ? observed.status : {}"
  conditions: "has(variables.status.conditions) ? variables.status.conditions : []"
  phase: "has(variables.status.phase) ? variables.status.phase : ''"
  waiting: >-
    ((has(variables.status.initContainerStatuses) ? variables.status.initContainerStatuses : []) +
    (has(variables.status.containerStatuses) ? variables.status.containerStatuses : []))
    .filter(c, has(c.state) && has(c.state.waiting))
checks:
  - name: not-failed
    expect: variables.phase != 'Failed'
    otherwise: drift
    message: The pod has failed
    detail: "variables.status.reason + ': ' + variables.status.message"
    next: Read `kubectl logs` and `kubectl describe`, then create the pod again
  - name: no-crash-loop
    when: "!has(observed.spec) || !has(observed.spec.activeDeadlineSeconds)"
    expect: "!variables.waiting.exists(c, has(c.state.waiting.reason) && c.state.waiting.reason == 'CrashLoopBackOff')"
    otherwise: drift
    message: A container crashes in a loop, and no deadline will end that
    detail: variables.waiting.filter(c, c.state.waiting.reason == 'CrashLoopBackOff')[0].name
    next: Read `kubectl logs --previous`, fix the cause, and create the pod again
  - name: ready
    expect: >-
      variables.phase in ['Succeeded', 'Failed'] ||
      (variables.phase == 'Running' && variables.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))
    otherwise: pending
    message: The pod is not ready
    detail: >-
      size(variables.waiting) > 0
      ? 'container ' + variables.waiting[0].name + ': ' + variables.waiting[0].state.waiting.reason
      : 'phase ' + variables.phase
    next: Read its events with `kubectl describe`
  - name: resized
    expect: >-
      !variables.conditions.exists(c, c.type in ['PodResizePending', 'PodResizeInProgress'] && c.status == 'True')
    otherwise: pending
    message: The containers do not have their new resources yet
    detail: >-
      variables.conditions.filter(c, c.type in ['PodResizePending', 'PodResizeInProgress']).map(c,
      c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Check that its node has room for them
