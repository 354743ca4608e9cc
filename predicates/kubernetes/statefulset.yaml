apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/statefulset
  version: 1.0.0
  description: A StatefulSet is ready when all its replicas are available and those above its partition are updated.
match: {group: apps, kind: StatefulSet}
readiness: true
variables:
  status: "has(observed.status) ? observed.status : {}"
  wanted: "has(observed.spec) && has(observed.spec.replicas) ? observed.spec.replicas : 1"
  total: "has(variables.status.replicas) ? variables.status.replicas : 0"
  updated: "has(variables.status.updatedReplicas) ? variables.status.updatedReplicas : 0"
  available: >-
    has(variables.status.availableReplicas) ? variables.status.availableReplicas
    : has(variables.status.readyReplicas) ? variables.status.readyReplicas : 0
  partition: >-
    has(observed.spec) && has(observed.spec.updateStrategy) && has(observed.spec.updateStrategy.rollingUpdate) &&
    has(observed.spec.updateStrategy.rollingUpdate.partition) ? observed.spec.updateStrategy.rollingUpdate.partition
    : 0
checks:
  - name: available
    expect: >-
      has(variables.status.observedGeneration) && variables.total == variables.wanted &&
      variables.available >= variables.wanted
    otherwise: pending
    message: Not all replicas are available
    detail: >-
      string(variables.available) + ' of ' + string(variables.wanted) + ' replicas available, ' +
      string(variables.total) + ' exist'
    next: Look at its pods with `kubectl describe`, or verify again when the rollout has ended
  # Revisions cannot tell: under OnDelete, currentRevision stays old for good.
  - name: updated
    expect: variables.updated >= variables.wanted - variables.partition
    otherwise: pending
    message: Not all replicas are updated
    detail: string(variables.updated) + ' of ' + string(variables.wanted - variables.partition) + ' replicas updated'
    next: Wait for the rollout. Under the OnDelete strategy, delete the old pods
