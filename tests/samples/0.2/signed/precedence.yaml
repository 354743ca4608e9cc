apiVersion: verifier/v1
kind: Precedence
metadata:
  name: shop/precedence
  version: 1.0.0
rules:
- name: base
- name: tenant
  paths:
  - $.data
