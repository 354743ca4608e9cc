# Numaplane, which rolls these out, records a failed upgrade only in a label.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: numaflow.numaproj.io/workloads
  version: 1.0.0
  description: A Numaflow resource is ready when it is in its desired phase and all its conditions are true.
match: {group: numaflow.numaproj.io, kind: [Pipeline, MonoVertex, Vertex, InterStepBufferService]}
readiness: true
params:
  result: numaplane.numaproj.io/progressive-result-state
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  phase: "has(variables.status.phase) ? variables.status.phase : ''"
  wanted: >-
    has(observed.spec) && has(observed.spec.lifecycle) && has(observed.spec.lifecycle.desiredPhase)
    ? observed.spec.lifecycle.desiredPhase : 'Running'
  unmet: variables.conditions.filter(c, c.status != 'True')
  rejected: >-
    has(observed.metadata.labels) && params.result in observed.metadata.labels &&
    observed.metadata.labels[params.result] == 'failed'
  failed: >-
    variables.phase == 'Failed' || variables.rejected || variables.unmet.exists(c, c.status == 'False' &&
    has(c.reason) && c.reason.matches('^Pod|Failed$|DeadlineExceeded$'))
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.rejected ? 'its progressive upgrade failed' : variables.unmet.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.failed || (variables.phase == variables.wanted && size(variables.conditions) > 0 &&
      size(variables.unmet) == 0 && (!has(variables.status.updateHash) || variables.wanted == 'Paused' ||
      (has(variables.status.currentHash) && variables.status.currentHash == variables.status.updateHash)))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.unmet) == 0 ? variables.phase : variables.unmet.map(c, c.type + '=' + c.status + (has(c.reason)
      ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
