apiVersion: verifier/v1
kind: Predicate
metadata:
  name: minio.min.io/tenant
  version: 1.0.0
  description: A Tenant is ready when it is initialized and green.
match: {group: minio.min.io, kind: Tenant}
readiness: true
params:
  failed:
    - Statefulset not controlled by operator
    - Another MinIO Tenant already exists in the namespace
    - Tenant credentials are not set properly
    - Different versions across MinIO Pools
    - Pool Decommissioning Not Allowed
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  state: "has(variables.status.currentState) ? variables.status.currentState : ''"
  health: "has(variables.status.healthStatus) ? variables.status.healthStatus : 'green'"
  failed: variables.state in params.failed || (variables.state == 'Initialized' && variables.health == 'red')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.state + ', health ' + variables.health
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.failed || (variables.state == 'Initialized' && variables.health == 'green')
    otherwise: pending
    message: It is not ready
    detail: variables.state
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
