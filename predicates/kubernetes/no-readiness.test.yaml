apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: ConfigMap has no readiness
    desired: {apiVersion: v1, kind: ConfigMap, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: ConfigMap of another group is not covered
    desired: {apiVersion: shop.example/v1, kind: ConfigMap, metadata: {name: sample}}
    live: {status: {size: 1}}
    expect: {verdict: unknown}
