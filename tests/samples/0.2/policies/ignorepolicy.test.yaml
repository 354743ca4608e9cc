apiVersion: verifier/v1
kind: PolicyTest
tests:
- name: banner-changed is excused
  desired:
    apiVersion: v1
    kind: ConfigMap
    data:
      banner: old
    metadata:
      name: flags
      namespace: default
  observed:
    apiVersion: v1
    kind: ConfigMap
    data:
      banner: edited
    metadata:
      name: flags
      namespace: default
  expect:
    excused:
    - banner-changed
    differences: []
- name: banner-changed is not excused on another ConfigMap
  desired:
    apiVersion: v1
    kind: ConfigMap
    data:
      banner: old
    metadata:
      name: another
      namespace: default
  observed:
    apiVersion: v1
    kind: ConfigMap
    data:
      banner: edited
    metadata:
      name: another
      namespace: default
  expect:
    differences:
    - code: changed
      path: $.data.banner
