apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Policy compliant
    desired: &policy {apiVersion: policy.open-cluster-management.io/v1, kind: Policy, metadata: {name: sample}}
    live: {status: {compliant: Compliant}}
    expect: {verdict: converged}
  - name: Policy violated
    desired: *policy
    live: {status: {compliant: NonCompliant}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Policy waiting for another
    desired: *policy
    live: {status: {compliant: Pending}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Policy with no status
    desired: *policy
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Policy disabled as declared
    desired:
      {apiVersion: policy.open-cluster-management.io/v1, kind: Policy, metadata: {name: sample},
        spec: {disabled: true}}
    expect: {verdict: converged}
  - name: ConfigurationPolicy compliant at an earlier generation
    desired: {apiVersion: policy.open-cluster-management.io/v1, kind: ConfigurationPolicy, metadata: {name: sample}}
    live: {metadata: {generation: 2}, status: {compliant: Compliant, lastEvaluatedGeneration: 1}}
    expect: {verdict: pending, findings: [{check: evaluated}]}
  - name: OperatorPolicy with no summary yet
    desired: {apiVersion: policy.open-cluster-management.io/v1beta1, kind: OperatorPolicy, metadata: {name: sample}}
    live: {status: {compliant: Compliant}}
    expect: {verdict: pending, findings: [{check: evaluated}]}
  - name: OperatorPolicy compliant
    desired: {apiVersion: policy.open-cluster-management.io/v1beta1, kind: OperatorPolicy, metadata: {name: sample}}
    live: {status: {compliant: Compliant, conditions: [{type: Compliant, status: 'True'}]}}
    expect: {verdict: converged}
