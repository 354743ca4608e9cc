apiVersion: verifier/v1
kind: GateTest
tests:
- name: the banner may differ
  resources:
  - kind: ConfigMap
    name: flags
    findings:
    - code: changed
      path: $.data.banner
  expect:
    decision: allow
    tolerated:
    - banner
