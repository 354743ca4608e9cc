apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: MachineConfigPool updated
    desired:
      &machineconfigpool {apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool,
        metadata: {name: sample}}
    live:
      {status: {conditions: [{type: Updated, status: 'True'}, {type: Updating, status: 'False'}, {type: Degraded,
        status: 'False'}]}}
    expect: {verdict: converged}
  - name: MachineConfigPool with a degraded node
    desired: *machineconfigpool
    live: {status: {conditions: [{type: Updated, status: 'False'}, {type: NodeDegraded, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: MachineConfigPool updating
    desired: *machineconfigpool
    live: {status: {conditions: [{type: Updated, status: 'False'}, {type: Updating, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MachineConfigPool with no status
    desired: *machineconfigpool
    expect: {verdict: pending, findings: [{check: ready}]}
