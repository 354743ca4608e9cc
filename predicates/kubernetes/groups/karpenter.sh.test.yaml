apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: NodePool ready
    desired: &nodepool {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: NodePool not ready
    desired: *nodepool
    live: {status: {conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: NodePool undecided
    desired: *nodepool
    live: {status: {conditions: [{type: Ready, status: Unknown}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: NodePool with no status
    desired: *nodepool
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: NodePool ready, whose nodes cannot register
    desired: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: sample}}
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: NodeRegistrationHealthy, status: 'False',
        reason: RegistrationFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: NodePool ready, which has launched no node yet
    desired: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: NodeRegistrationHealthy, status: Unknown}]}}
    expect: {verdict: converged}
  - name: NodeClaim that could not be launched
    desired: {apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: sample}}
    live:
      {status: {conditions: [{type: Ready, status: Unknown}, {type: Launched, status: Unknown,
        reason: LaunchFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: NodeClaim ready but drifted
    desired: {apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Drifted, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: staying}]}
  - name: NodeClaim that could be consolidated
    desired: {apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Consolidatable, status: 'True'}]}}
    expect: {verdict: converged}
