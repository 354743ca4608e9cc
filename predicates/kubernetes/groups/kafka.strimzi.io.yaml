apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kafka.strimzi.io/operands
  version: 1.1.0
  description: A Strimzi resource is ready when Ready is true, and has failed when the operator reports an error.
match:
  group: kafka.strimzi.io
  kind: [Kafka, KafkaBridge, KafkaConnect, KafkaConnector, KafkaMirrorMaker, KafkaMirrorMaker2, KafkaRebalance,
    KafkaTopic, KafkaUser]
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (((c.type == 'NotReady' && c.status == 'True') || (c.type == 'Ready' &&
    c.status == 'False')) &&
    !(has(c.reason) && c.reason == 'Creating')) &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  connectors: >-
    (has(variables.status.connectorStatus) ? [variables.status.connectorStatus] : []) +
    (has(variables.status.connectors) ? variables.status.connectors : [])
  workers: >-
    variables.connectors.map(s, (has(s.connector) ? [s.connector] : []) + (has(s.tasks) ? s.tasks
    : [])).map(parts, parts.filter(p, has(p.state)).map(p, p.state))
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
      variables.conditions.exists(c, c.type in ['Ready', 'Unmanaged'] && c.status == 'True')
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: no-failed-task
    when: size(variables.failures) == 0
    expect: "!variables.workers.exists(states, 'FAILED' in states)"
    otherwise: drift
    message: A connector or one of its tasks has failed
    next: Read the trace in its status, and restart it
  - name: settled
    expect: >-
      !variables.workers.exists(states, 'UNASSIGNED' in states || 'RESTARTING' in states) &&
      !has(variables.status.replicasChange)
    otherwise: pending
    message: A connector is starting, or the replicas of the topic are being changed
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kafka.strimzi.io/kafkanodepool
  version: 1.0.0
  description: A node pool is ready when its nodes are assigned; their health shows on the Kafka resource.
match: {group: kafka.strimzi.io, kind: KafkaNodePool}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
checks:
  - name: ready
    expect: >-
      has(variables.status.observedGeneration) &&
      (has(variables.status.replicas) ? variables.status.replicas : 0) == observed.spec.replicas
    otherwise: pending
    message: Its nodes are not assigned yet
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
