apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: RabbitmqCluster ready
    desired: &rabbitmqcluster {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: sample}}
    live:
      status:
        conditions:
          - {type: AllReplicasReady, status: 'True'}
          - {type: ClusterAvailable, status: 'True'}
          - {type: ReconcileSuccess, status: 'True'}
          - {type: NoWarnings, status: 'False'}
    expect: {verdict: converged}
  - name: RabbitmqCluster short of a replica
    desired: *rabbitmqcluster
    live:
      status:
        conditions:
          - {type: AllReplicasReady, status: 'False'}
          - {type: ClusterAvailable, status: 'True'}
          - {type: ReconcileSuccess, status: 'True'}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: RabbitmqCluster not reconciled
    desired: *rabbitmqcluster
    live: {status: {conditions: [{type: ReconcileSuccess, status: 'False', reason: TLSError}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: RabbitmqCluster with no status
    desired: *rabbitmqcluster
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Queue ready
    desired: &queue {apiVersion: rabbitmq.com/v1beta1, kind: Queue, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Queue not ready
    desired: *queue
    live: {status: {conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Queue undecided
    desired: *queue
    live: {status: {conditions: [{type: Ready, status: Unknown}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Queue with no status
    desired: *queue
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: RabbitmqCluster scaled to zero as declared
    desired: {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: sample}, spec: {replicas: 0}}
    live:
      {status: {conditions: [{type: AllReplicasReady, status: 'False', reason: ScaledToZero}, {type: ClusterAvailable,
        status: 'False'}, {type: ReconcileSuccess, status: 'True'}]}}
    expect: {verdict: converged}
  - name: RabbitmqCluster not yet back from zero
    desired: {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: sample}, spec: {replicas: 3}}
    live:
      {status: {conditions: [{type: AllReplicasReady, status: 'False', reason: ScaledToZero}, {type: ClusterAvailable,
        status: 'False'}, {type: ReconcileSuccess, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
