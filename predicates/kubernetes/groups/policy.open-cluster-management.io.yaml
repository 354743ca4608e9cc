apiVersion: verifier/v1
kind: Predicate
metadata:
  name: policy.open-cluster-management.io/policies
  version: 1.0.0
  description: A policy is ready when it is compliant, or disabled as declared.
match:
  {group: policy.open-cluster-management.io, kind: [Policy, ConfigurationPolicy, OperatorPolicy, CertificatePolicy]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  state: "has(variables.status.compliant) ? variables.status.compliant : ''"
  disabled: has(desired.spec) && has(desired.spec.disabled) && desired.spec.disabled == true
  failed: "!variables.disabled && variables.state == 'NonCompliant'"
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.state
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.failed || (variables.disabled || variables.state == 'Compliant')
    otherwise: pending
    message: Its compliance is not known yet
    detail: variables.state
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: evaluated
    when: "!variables.disabled && variables.state == 'Compliant'"
    expect: >-
      resource.kind == 'OperatorPolicy' ? has(variables.status.conditions) && variables.status.conditions.exists(c,
      c.type == 'Compliant' && c.status == 'True') : !has(variables.status.lastEvaluatedGeneration) ||
      !has(observed.metadata.generation) || variables.status.lastEvaluatedGeneration >= observed.metadata.generation
    otherwise: pending
    code: stale-status
    message: This generation has not been evaluated in full
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: policy.open-cluster-management.io/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match: {group: policy.open-cluster-management.io, kind: PlacementBinding}
readiness: true
checks: []
