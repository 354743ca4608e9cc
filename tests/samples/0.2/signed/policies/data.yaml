apiVersion: verifier/v1
kind: Normalization
metadata:
  name: shop/data
  version: 1.0.0
rules:
- name: app
  paths:
  - $.data
  embedded:
    app.yaml: yaml
