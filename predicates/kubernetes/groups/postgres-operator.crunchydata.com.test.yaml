apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: PostgresCluster ready
    desired:
      &postgrescluster {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster,
        metadata: {name: sample}, spec: {instances: [{name: main, replicas: 2}]}}
    live: {status: {instances: [{name: main, replicas: 2, updatedReplicas: 2, readyReplicas: 2}]}}
    expect: {verdict: converged}
  - name: PostgresCluster whose volume cannot grow
    desired: *postgrescluster
    live:
      {status: {instances: [{name: main, replicas: 2, updatedReplicas: 2, readyReplicas: 2}],
        conditions: [{type: PersistentVolumeResizeError, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: PostgresCluster short of a replica
    desired: *postgrescluster
    live: {status: {instances: [{name: main, replicas: 2, updatedReplicas: 2, readyReplicas: 1}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: PostgresCluster with no status
    desired: *postgrescluster
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: PostgresCluster without its proxy
    desired: *postgrescluster
    live:
      {status: {instances: [{name: main, replicas: 2, updatedReplicas: 2, readyReplicas: 2}],
        conditions: [{type: ProxyAvailable, status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: PostgresCluster shut down as declared
    desired:
      {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster, metadata: {name: sample},
        spec: {shutdown: true, instances: [{name: main}]}}
    live: {status: {instances: [{name: main}]}}
    expect: {verdict: converged}
