apiVersion: verifier/v1
kind: Gate
metadata:
  name: shop/gate
  version: 1.0.0
rules:
- name: banner
  tolerate: finding.path == '$.data.banner'
  reason: Support edits the banner
