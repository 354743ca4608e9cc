apiVersion: verifier/v1
kind: PolicySet
metadata:
  name: shop/policyset
  version: 1.0.0
disable:
- kubernetes/annotations
