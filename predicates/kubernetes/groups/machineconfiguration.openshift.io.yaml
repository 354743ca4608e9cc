apiVersion: verifier/v1
kind: Predicate
metadata:
  name: machineconfiguration.openshift.io/pool
  version: 1.0.0
  description: A pool is ready when all its machines have its configuration.
match: {group: machineconfiguration.openshift.io, kind: MachineConfigPool}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  degraded: variables.conditions.filter(c, c.type.endsWith('Degraded') && c.status == 'True')
  failed: size(variables.degraded) > 0
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.degraded.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.failed || (variables.conditions.exists(c, c.type == 'Updated' && c.status == 'True') &&
      !variables.conditions.exists(c, c.type == 'Updating' && c.status == 'True'))
    otherwise: pending
    message: Not all its machines are updated
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: machineconfiguration.openshift.io/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match: {group: machineconfiguration.openshift.io, kind: MachineConfig}
readiness: true
checks: []
