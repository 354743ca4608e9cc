apiVersion: verifier/v1
kind: Normalization
metadata:
  name: shop/normalization
  version: 1.0.0
rules:
- name: token
  match:
    kind: ConfigMap
  secret:
  - data.token
