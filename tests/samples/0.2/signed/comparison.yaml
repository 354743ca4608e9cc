apiVersion: verifier/v1
kind: Comparison
metadata:
  name: shop/comparison
  version: 1.0.0
rules:
- name: banner
  declares: intended
  paths:
  - $.data.banner
  reason: Support edits the banner
