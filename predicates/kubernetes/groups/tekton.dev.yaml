apiVersion: verifier/v1
kind: Predicate
metadata:
  name: tekton.dev/runs
  version: 1.0.0
  description: A run is ready when it has succeeded, and has failed when Succeeded is false.
match: {group: tekton.dev, kind: [PipelineRun, TaskRun, CustomRun]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  summary: variables.conditions.filter(c, c.type == 'Succeeded')
  failed: variables.summary.exists(c, c.status == 'False')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.summary.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.failed || (variables.summary.exists(c, c.status == 'True'))
    otherwise: pending
    message: The run has not ended
    detail: >-
      variables.summary.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: tekton.dev/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match: {group: tekton.dev, kind: [Pipeline, Task, StepAction, VerificationPolicy]}
readiness: true
checks: []
