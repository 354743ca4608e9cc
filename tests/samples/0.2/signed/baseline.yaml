apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: baseline-other
  version: 1.0.0
environments:
- other
rules:
- name: banner-changed
  match:
    group: ""
    kind: ConfigMap
    namespace: default
    name: flags
  paths:
  - $.data.banner
  codes:
  - changed
  reason: Seasonal
  values:
    desired: other
    observed: edited
  expires: "2999-01-01"
