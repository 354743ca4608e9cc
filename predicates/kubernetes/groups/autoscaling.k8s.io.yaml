apiVersion: verifier/v1
kind: Predicate
metadata:
  name: autoscaling.k8s.io/verticalpodautoscaler
  version: 1.0.0
  description: A vertical autoscaler is ready when it has a recommendation.
match: {group: autoscaling.k8s.io, kind: VerticalPodAutoscaler}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failed: variables.conditions.exists(c, c.type == 'ConfigUnsupported' && c.status == 'True')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.conditions.filter(c, c.type == 'ConfigUnsupported').map(c, c.type + '=' + c.status + (has(c.reason)
      ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.failed || (variables.conditions.exists(c, c.type == 'RecommendationProvided' && c.status == 'True'))
    otherwise: pending
    message: It has no recommendation
    detail: >-
      variables.conditions.filter(c, c.type == 'RecommendationProvided').map(c, c.type + '=' + c.status + (has(c.reason)
      ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
