apiVersion: verifier/v1
kind: Predicate
metadata:
  name: shop/labels
  version: 1.0.0
match:
  kind: ConfigMap
checks:
- name: owner
  expect: has(observed.metadata.labels)
  otherwise: drift
  message: It has no labels
