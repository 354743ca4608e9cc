apiVersion: verifier/v1
kind: Predicate
metadata:
  name: policies.kyverno.io/policies
  version: 1.0.0
  description: A policy is ready when Kyverno says so.
match:
  {group: policies.kyverno.io, kind: [ValidatingPolicy, MutatingPolicy, GeneratingPolicy, ImageValidatingPolicy,
    NamespacedValidatingPolicy, NamespacedMutatingPolicy, NamespacedGeneratingPolicy,
    NamespacedImageValidatingPolicy]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  summary: "has(variables.status.conditionStatus) ? variables.status.conditionStatus : {}"
checks:
  - name: ready
    expect: has(variables.summary.ready) && variables.summary.ready
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.summary.conditions.filter(c, c.status != 'True').map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' +
      c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: policies.kyverno.io/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match: {group: policies.kyverno.io, kind: PolicyException}
readiness: true
checks: []
