apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: VirtualMachine running
    desired:
      &virtualmachine {apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: sample},
        spec: {runStrategy: Always}}
    live:
      {status: {printableStatus: Running, conditions: [{type: Ready, status: 'True'}, {type: LiveMigratable,
        status: 'False'}]}}
    expect: {verdict: converged}
  - name: VirtualMachine that cannot be scheduled
    desired: *virtualmachine
    live: {status: {printableStatus: ErrorUnschedulable}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: VirtualMachine due for a restart
    desired: *virtualmachine
    live:
      {status: {printableStatus: Running, conditions: [{type: Ready, status: 'True'}, {type: RestartRequired,
        status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: VirtualMachine with no status
    desired: *virtualmachine
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: VirtualMachine stopped against its declaration
    desired: *virtualmachine
    live: {status: {printableStatus: Stopped}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: VirtualMachine stopped as declared
    desired: {apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: sample}, spec: {running: false}}
    live: {status: {printableStatus: Stopped, conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: converged}
