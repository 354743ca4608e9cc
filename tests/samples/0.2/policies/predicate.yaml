apiVersion: verifier/v1
kind: Predicate
metadata:
  name: shop/predicate
  version: 1.0.0
match:
  kind: ConfigMap
checks:
- name: data
  expect: has(observed.data)
  otherwise: drift
  message: It is empty
