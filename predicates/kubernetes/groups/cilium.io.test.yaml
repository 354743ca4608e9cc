apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: CiliumNetworkPolicy valid
    desired: &ciliumnetworkpolicy {apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: sample}}
    live: {status: {conditions: [{type: Valid, status: 'True'}]}}
    expect: {verdict: converged}
  - name: CiliumNetworkPolicy invalid
    desired: *ciliumnetworkpolicy
    live: {status: {conditions: [{type: Valid, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: CiliumNetworkPolicy with no status
    desired: *ciliumnetworkpolicy
    expect: {verdict: converged}
