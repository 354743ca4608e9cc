apiVersion: verifier/v1
kind: Predicate
metadata:
  name: shop/advice
  version: 1.0.0
scope: environment
checks:
- name: owner
  expect: 'false'
  otherwise: drift
  message: It has no labels
  advisory: true
