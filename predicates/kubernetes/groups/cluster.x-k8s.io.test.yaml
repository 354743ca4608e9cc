apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Cluster provisioned and ready
    desired: &cluster {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: sample}}
    live: {status: {phase: Provisioned, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Cluster provisioned and available
    desired: *cluster
    live:
      status:
        phase: Provisioned
        conditions: [{type: Available, status: 'True'}, {type: RollingOut, status: 'False'}]
    expect: {verdict: converged}
  - name: Cluster rolling out
    desired: *cluster
    live:
      status: {phase: Provisioned, conditions: [{type: Available, status: 'True'}, {type: RollingOut, status: 'True'}]}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster with no control plane yet
    desired: *cluster
    live:
      status:
        phase: Provisioned
        conditions: [{type: Ready, status: 'False', reason: WaitingForControlPlane, severity: Info}]
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster with an error
    desired: *cluster
    live:
      status: {phase: Provisioned, conditions: [{type: Ready, status: 'False', reason: Unreachable, severity: Error}]}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Cluster failed
    desired: *cluster
    live: {status: {phase: Failed}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Cluster with no status
    desired: *cluster
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MachineDeployment running
    desired: &machinedeployment {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: sample}}
    live: {status: {phase: Running}}
    expect: {verdict: converged}
  - name: MachineDeployment scaling up
    desired: *machinedeployment
    live: {status: {phase: ScalingUp}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MachineHealthCheck all healthy
    desired: &machinehealthcheck {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineHealthCheck, metadata: {name: sample}}
    live: {status: {expectedMachines: 2, currentHealthy: 2}}
    expect: {verdict: converged}
  - name: MachineHealthCheck remediating
    desired: *machinehealthcheck
    live: {status: {expectedMachines: 2, currentHealthy: 1, conditions: [{type: RemediationAllowed, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MachineHealthCheck short-circuited
    desired: *machinehealthcheck
    live: {status: {expectedMachines: 2, conditions: [{type: RemediationAllowed, status: 'False'}]}}
    expect: {verdict: drift}
  - name: MachineHealthCheck with no status
    desired: *machinehealthcheck
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster ready with an upgrade pending
    desired: *cluster
    live:
      {status: {phase: Provisioned, conditions: [{type: Ready, status: 'True'}, {type: TopologyReconciled,
        status: 'False', reason: ControlPlaneUpgradePending}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster ready with a topology that failed
    desired: *cluster
    live:
      {status: {phase: Provisioned, conditions: [{type: Ready, status: 'True'}, {type: TopologyReconciled,
        status: 'False', reason: ReconcileFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Cluster ready but remediating, in the newer conditions
    desired: *cluster
    live:
      {status: {phase: Provisioned, conditions: [{type: Ready, status: 'True'}],
        v1beta2: {conditions: [{type: Remediating, status: 'True'}]}}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster paused by its controller
    desired: *cluster
    live:
      {status: {phase: Provisioned, conditions: [{type: Available, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: not-paused}]}
  - name: Machine running on an unhealthy node
    desired: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: sample}}
    live: {status: {phase: Running, conditions: [{type: Ready, status: 'True'}, {type: NodeHealthy, status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MachineSet ready
    desired:
      &machineset {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineSet, metadata: {name: sample},
        spec: {replicas: 2}}
    live: {status: {replicas: 2, readyReplicas: 2}}
    expect: {verdict: converged}
  - name: MachineSet short of a machine
    desired: *machineset
    live: {status: {replicas: 2, readyReplicas: 1}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MachineSet failed
    desired: *machineset
    live: {status: {replicas: 2, readyReplicas: 2, failureReason: InvalidConfiguration}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ClusterClass reconciled
    desired: {apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: sample}}
    live: {status: {conditions: [{type: VariablesReady, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ClusterClass with broken variables
    desired: {apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: sample}}
    live: {status: {conditions: [{type: VariablesReady, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ClusterClass with no status
    desired: {apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: sample}}
    expect: {verdict: pending, findings: [{check: ready}]}
