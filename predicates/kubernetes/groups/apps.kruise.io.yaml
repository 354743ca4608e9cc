# A CloneSet reports how many pods its partition lets it update.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: apps.kruise.io/replicas
  version: 1.0.0
  description: A set is ready when all replicas are available, and those above its partition are updated.
match: {group: apps.kruise.io, kind: [CloneSet, StatefulSet]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  strategy: >-
    has(observed.spec) && has(observed.spec.updateStrategy) && has(observed.spec.updateStrategy.rollingUpdate)
    ? observed.spec.updateStrategy.rollingUpdate : {}
  wanted: "has(observed.spec) && has(observed.spec.replicas) ? observed.spec.replicas : 1"
  total: "has(variables.status.replicas) ? variables.status.replicas : 0"
  updated: "has(variables.status.updatedReplicas) ? variables.status.updatedReplicas : 0"
  available: >-
    has(variables.status.availableReplicas) ? variables.status.availableReplicas : (has(variables.status.readyReplicas)
    ? variables.status.readyReplicas : 0)
  partition: >-
    has(variables.strategy.partition) ? variables.strategy.partition : has(observed.spec) &&
    has(observed.spec.updateStrategy) && has(observed.spec.updateStrategy.partition)
    ? observed.spec.updateStrategy.partition : 0
  due: >-
    has(variables.status.expectedUpdatedReplicas) ? variables.status.expectedUpdatedReplicas
    : type(variables.partition) == int ? variables.wanted - variables.partition
    : variables.wanted * (100 - int(variables.partition.replace('%', ''))) / 100
  complete: >-
    size(variables.status) > 0 && variables.total == variables.wanted && variables.available >= variables.wanted &&
    variables.updated >= variables.due
  failures: variables.conditions.filter(c, c.type.startsWith('Failed') && c.status == 'True')
  failed: size(variables.failures) > 0
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failures.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.failed || variables.complete
    otherwise: pending
    message: The rollout is not complete
    detail: >-
      string(variables.available) + ' of ' + string(variables.wanted) + ' available, ' + string(variables.updated) +
      ' of ' + string(variables.due) + ' updated'
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: apps.kruise.io/daemonset
  version: 1.0.0
  description: A DaemonSet is ready when each node has a ready pod, and those above its partition are updated.
match: {group: apps.kruise.io, kind: DaemonSet}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  strategy: >-
    has(observed.spec) && has(observed.spec.updateStrategy) && has(observed.spec.updateStrategy.rollingUpdate)
    ? observed.spec.updateStrategy.rollingUpdate : {}
  partition: "has(variables.strategy.partition) ? variables.strategy.partition : 0"
  wanted: "has(variables.status.desiredNumberScheduled) ? variables.status.desiredNumberScheduled : 0"
  ready: "has(variables.status.numberReady) ? variables.status.numberReady : 0"
  updated: "has(variables.status.updatedNumberScheduled) ? variables.status.updatedNumberScheduled : 0"
checks:
  - name: ready
    expect: >-
      size(variables.status) > 0 && variables.ready >= variables.wanted &&
      variables.updated >= variables.wanted - variables.partition
    otherwise: pending
    message: The rollout is not complete
    detail: string(variables.ready) + ' of ' + string(variables.wanted) + ' ready'
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
