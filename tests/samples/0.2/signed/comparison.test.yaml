apiVersion: verifier/v1
kind: ComparisonTest
tests:
- name: banner
  a:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: flags
      namespace: default
    data:
      banner: one
  b:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: flags
      namespace: default
    data:
      banner: two
  expect:
    differences:
    - class: intended
