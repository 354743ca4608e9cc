apiVersion: verifier/v1
kind: Predicate
metadata:
  name: keda.sh/scalers
  version: 1.1.0
  description: A scaler is ready when all its triggers work and its autoscaler has their metrics.
match: {group: keda.sh, kind: [ScaledObject, ScaledJob]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, ((c.type == 'Ready' && (c.status == 'False' || (has(c.reason) &&
    c.reason == 'PartialTriggerError'))) ||
    (c.type == 'Fallback' && c.status == 'True')) &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  blind: variables.conditions.filter(c, c.type == 'HPAActive' && c.status == 'False')
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failures.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      size(variables.failures) > 0 ||
      variables.conditions.exists(c, c.type in ['Ready', 'Paused'] && c.status == 'True')
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: has-metrics
    when: size(variables.failures) == 0 && !variables.conditions.exists(c, c.type == 'Paused' && c.status == 'True')
    expect: size(variables.blind) == 0
    otherwise: pending
    message: Its autoscaler cannot compute a replica count
    detail: >-
      variables.blind.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' +
      c.message : ''))[0]
    next: Check KEDA's metrics server, and the source of each trigger
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: keda.sh/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match: {group: keda.sh, kind: [TriggerAuthentication, ClusterTriggerAuthentication]}
readiness: true
checks: []
