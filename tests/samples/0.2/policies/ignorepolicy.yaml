apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: configmap-flags-banner-changed
  version: 1.0.0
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
    desired: old
    observed: edited
