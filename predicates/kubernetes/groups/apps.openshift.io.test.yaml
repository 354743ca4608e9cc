apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: DeploymentConfig rolled out
    desired:
      &deploymentconfig {apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, metadata: {name: sample},
        spec: {replicas: 2}}
    live:
      {status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2, conditions: [{type: Progressing,
        status: 'True', reason: NewReplicationControllerAvailable}]}}
    expect: {verdict: converged}
  - name: DeploymentConfig whose rollout was cancelled
    desired: *deploymentconfig
    live:
      {status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2, conditions: [{type: Available, status: 'True'},
        {type: Progressing, status: 'False', reason: RolloutCancelled}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: DeploymentConfig rolling out
    desired: *deploymentconfig
    live:
      {status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2, conditions: [{type: Available, status: 'True'},
        {type: Progressing, status: Unknown, reason: NewReplicationControllerCreated}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: DeploymentConfig with no status
    desired: *deploymentconfig
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: DeploymentConfig scaled to zero as declared
    desired: {apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, metadata: {name: sample}, spec: {replicas: 0}}
    live: {status: {replicas: 0, conditions: [{type: Available, status: 'False'}]}}
    expect: {verdict: converged}
