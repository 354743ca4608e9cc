apiVersion: verifier/v1
kind: Predicate
metadata:
  name: cilium.io/policies
  version: 1.0.0
  description: A network policy has no readiness, but fails if the operator finds it invalid.
match: {group: cilium.io, kind: [CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failed: variables.conditions.exists(c, c.type == 'Valid' && c.status == 'False')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.conditions.filter(c, c.type == 'Valid').map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason
      : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
