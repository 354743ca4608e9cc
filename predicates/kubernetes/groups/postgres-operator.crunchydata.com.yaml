apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgres-operator.crunchydata.com/cluster
  version: 1.0.0
  description: A cluster is ready when each set of instances has all its replicas updated and ready.
match: {group: postgres-operator.crunchydata.com, kind: PostgresCluster}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  sets: "has(variables.status.instances) ? variables.status.instances : []"
  stopped: has(observed.spec.shutdown) && observed.spec.shutdown
  unmet: >-
    variables.conditions.filter(c, c.status == 'True'
    ? c.type in ['PersistentVolumeResizing', 'PGBackRestoreProgressing']
    : c.type in ['ProxyAvailable', 'PGBackRestRepoHostReady', 'PGBackRestReplicaRepoReady'])
  failed: variables.conditions.exists(c, c.type == 'PersistentVolumeResizeError' && c.status == 'True')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.conditions.filter(c, c.type == 'PersistentVolumeResizeError').map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.failed || (size(variables.sets) == size(observed.spec.instances) && (variables.stopped
      ? variables.sets.all(s, !has(s.replicas) || s.replicas == 0) : size(variables.unmet) == 0 &&
      observed.spec.instances.all(wanted, variables.sets.exists(s, (!has(wanted.name) || wanted.name in ['', s.name]) &&
      ['readyReplicas', 'updatedReplicas'].all(f, f in s && s[f] >= (has(wanted.replicas) ? wanted.replicas : 1))))))
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.unmet.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' +
      c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
