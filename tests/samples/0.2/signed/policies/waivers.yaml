apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: shop/waivers
  version: 1.0.0
rules:
- name: old
  match:
    name: flags
  checks:
  - shop/labels#owner
  reason: It is old
