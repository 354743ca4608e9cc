apiVersion: verifier/v1
kind: Predicate
metadata:
  name: apps.openshift.io/deploymentconfig
  version: 1.0.0
  description: A DeploymentConfig is ready when its latest rollout is complete and all replicas are available.
match: {group: apps.openshift.io, kind: DeploymentConfig}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  wanted: "has(observed.spec) && has(observed.spec.replicas) ? observed.spec.replicas : 1"
  total: "has(variables.status.replicas) ? variables.status.replicas : 0"
  updated: "has(variables.status.updatedReplicas) ? variables.status.updatedReplicas : variables.total"
  available: "has(variables.status.availableReplicas) ? variables.status.availableReplicas : 0"
  progress: variables.conditions.filter(c, c.type == 'Progressing')
  failed: variables.progress.exists(c, c.status == 'False')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.progress.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.failed || (size(variables.status) > 0 && variables.total == variables.wanted &&
      variables.updated >= variables.wanted && variables.available >= variables.wanted && variables.progress.all(c,
      has(c.reason) && c.reason in ['NewReplicationControllerAvailable', 'DeploymentConfigPaused']))
    otherwise: pending
    message: The rollout is not complete
    detail: string(variables.available) + ' of ' + string(variables.wanted) + ' replicas available'
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
