apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the application itself is still compared
    desired: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {interval: 5m}}
    live: {spec: {interval: 1h}}
    expect: {differences: [{code: changed}]}
