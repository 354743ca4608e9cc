apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: ValidatingPolicy ready
    desired: &validatingpolicy {apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: sample}}
    live: {status: {conditionStatus: {ready: true}}}
    expect: {verdict: converged}
  - name: ValidatingPolicy not ready
    desired: *validatingpolicy
    live: {status: {conditionStatus: {ready: false}}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ValidatingPolicy with no status
    desired: *validatingpolicy
    expect: {verdict: pending, findings: [{check: ready}]}
