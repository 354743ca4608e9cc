apiVersion: verifier/v1
kind: PrecedenceTest
tests:
- name: base
  layers:
  - level: base
    value:
      size: 1
  expect:
    fields:
    - path: $.size
      level: base
