apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Kafka ready with a warning
    desired: &kafka {apiVersion: kafka.strimzi.io/v1beta2, kind: Kafka, metadata: {name: sample}}
    live: {status: {conditions: [{type: Warning, status: 'True'}, {type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Kafka being created
    desired: *kafka
    live: {status: {conditions: [{type: NotReady, status: 'True', reason: Creating}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Kafka paused
    desired: *kafka
    live: {status: {conditions: [{type: ReconciliationPaused, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}, {check: not-paused}]}
  - name: Kafka failing
    desired: *kafka
    live: {status: {conditions: [{type: NotReady, status: 'True', reason: TimeoutException}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Kafka with no status
    desired: *kafka
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: KafkaNodePool assigned
    desired: &kafkanodepool {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaNodePool, metadata: {name: sample}, spec: {replicas: 3}}
    live: {status: {observedGeneration: 1, replicas: 3}}
    expect: {verdict: converged}
  - name: KafkaNodePool with no status
    desired: *kafkanodepool
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: KafkaConnector running
    desired: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector, metadata: {name: sample}}
    live:
      {status: {connectorStatus: {connector: {state: RUNNING}, tasks: [{state: RUNNING}]}, conditions: [{type: Ready,
        status: 'True'}]}}
    expect: {verdict: converged}
  - name: KafkaConnector ready with a failed task
    desired: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector, metadata: {name: sample}}
    live:
      {status: {connectorStatus: {connector: {state: RUNNING}, tasks: [{state: FAILED}]}, conditions: [{type: Ready,
        status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: no-failed-task}]}
  - name: KafkaConnector ready with a task unassigned
    desired: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector, metadata: {name: sample}}
    live:
      {status: {connectorStatus: {connector: {state: RUNNING}, tasks: [{state: UNASSIGNED}]},
        conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: KafkaTopic changing its replicas
    desired: {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: sample}}
    live: {status: {replicasChange: {state: ongoing}, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: KafkaTopic that is not managed
    desired: {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: sample}}
    live: {status: {conditions: [{type: Unmanaged, status: 'True'}]}}
    expect: {verdict: converged}
  - name: KafkaRebalance waiting for approval
    desired: {apiVersion: kafka.strimzi.io/v1, kind: KafkaRebalance, metadata: {name: sample}}
    live: {status: {conditions: [{type: ProposalReady, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
