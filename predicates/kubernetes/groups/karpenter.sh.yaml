# A v1beta1 NodePool has no conditions.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: karpenter.sh/nodes
  version: 1.1.0
  description: A node pool or claim is ready when Ready is true, and has failed when it is false.
match: {group: karpenter.sh, kind: [NodePool, NodeClaim]}
when: resource.version != 'v1beta1' || size(variables.conditions) > 0
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.status == 'False'
    ? c.type in ['Ready', 'Launched', 'Registered', 'ValidationSucceeded', 'NodeRegistrationHealthy']
    : c.type == 'Launched' && has(c.reason) && c.reason == 'LaunchFailed') &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  leaving: >-
    variables.conditions.filter(c, c.type in ['Drifted', 'DisruptionReason', 'InstanceTerminating'] &&
    c.status == 'True')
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
      (variables.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: staying
    when: size(variables.failures) == 0
    expect: size(variables.leaving) == 0
    otherwise: pending
    message: The node is due to be replaced or removed
    detail: >-
      variables.leaving.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
