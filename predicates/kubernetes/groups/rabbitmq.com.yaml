apiVersion: verifier/v1
kind: Predicate
metadata:
  name: rabbitmq.com/cluster
  version: 1.1.0
  description: A RabbitMQ cluster is ready when it is reconciled, available, and all its replicas are ready.
match: {group: rabbitmq.com, kind: RabbitmqCluster}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.type == 'ReconcileSuccess' && c.status == 'False') &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  stopped: >-
    has(observed.spec) && has(observed.spec.replicas) && observed.spec.replicas == 0 && variables.conditions.exists(c,
    has(c.reason) && c.reason == 'ScaledToZero')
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
      ((variables.stopped || ['AllReplicasReady', 'ClusterAvailable'].all(name,
      variables.conditions.exists(c, c.type == name && c.status == 'True'))) &&
      !variables.conditions.exists(c, c.type == 'ReconcileSuccess' && c.status == 'Unknown'))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: rabbitmq.com/topology
  version: 1.0.0
  description: A part of the topology is ready when Ready is true, and has failed when it is false.
match:
  group: rabbitmq.com
  kind: [Queue, Binding, Exchange, Federation, OperatorPolicy, Permission, Policy, SchemaReplication, Shovel,
    SuperStream, TopicPermission, User, Vhost]
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.type == 'Ready' && c.status == 'False') &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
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
