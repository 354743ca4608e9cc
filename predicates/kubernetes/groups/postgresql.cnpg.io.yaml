apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgresql.cnpg.io/cluster
  version: 1.1.0
  description: A PostgreSQL cluster is ready when it is healthy and has all its instances.
match: {group: postgresql.cnpg.io, kind: Cluster}
readiness: true
params:
  ready:
    - Cluster in healthy state
  failed:
    - Cluster is unrecoverable and needs manual intervention
    - Cluster is in an unrecoverable state, needs manual intervention
    - Cluster cannot proceed to reconciliation due to an unknown plugin being required
    - Cluster cannot proceed to reconciliation due to an error while interacting with plugins
    - Cluster has incomplete or invalid image catalog
    - Cluster cannot execute instance online upgrade due to missing architecture binary
    - Unable to create required cluster objects
    - Invalid cluster definition
    - Cluster upgrade failed
  busy:
    - Setting up primary
    - Creating a new replica
    - Switchover in progress
    - Failing over
    - Upgrading cluster
    - Upgrading Postgres major version
    - Cluster upgrade delayed
    - Waiting for user action
    - Primary instance is being restarted in-place
    - Primary instance is being restarted without a switchover
    - Waiting for the instances to become active
    - Online upgrade in progress
    - Applying configuration
    - Promoting to primary cluster
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  state: "has(variables.status.phase) ? variables.status.phase : ''"
  instances: "has(variables.status.readyInstances) ? variables.status.readyInstances : 0"
  hibernates: >-
    has(desired.metadata.annotations) && 'cnpg.io/hibernation' in desired.metadata.annotations &&
    desired.metadata.annotations['cnpg.io/hibernation'] == 'on'
  conditions: "has(variables.status.conditions) ? variables.status.conditions : []"
  unprotected: >-
    variables.conditions.filter(c, c.status == 'False' && has(c.reason) &&
    c.reason in ['ContinuousArchivingFailing', 'LastBackupFailed'])
  unmet: >-
    variables.conditions.filter(c, c.status == 'False' && c.type == (variables.hibernates ? 'cnpg.io/hibernation'
    : 'Ready'))
checks:
  - name: not-failed
    expect: "!(variables.state in params.failed)"
    otherwise: drift
    message: Its controller reports a failure
    detail: "variables.state + (has(variables.status.phaseReason) ? ': ' + variables.status.phaseReason : '')"
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.state != '' && !(variables.state in params.busy)
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.state == '' ? 'its controller has not reported on it'
      : variables.state + (has(variables.status.phaseReason) ? ': ' + variables.status.phaseReason : '')
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: recognised
    expect: variables.state == '' || variables.state in params.ready + params.failed + params.busy
    otherwise: unknown
    code: readiness-unknown
    message: No predicate says what this state means
    detail: variables.state
    next: Add it to this policy's params in a PolicySet
  - name: all-instances
    when: variables.state in params.ready && has(observed.spec.instances) && !variables.hibernates
    expect: variables.instances >= observed.spec.instances
    otherwise: pending
    message: Not all instances are ready
    detail: string(variables.instances) + ' of ' + string(observed.spec.instances)
    next: See `kubectl cnpg status`
  - name: backed-up
    when: variables.state in params.ready && !variables.hibernates
    expect: size(variables.unprotected) == 0
    otherwise: drift
    message: Its WAL archiving or its last backup has failed
    detail: >-
      variables.unprotected.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: See `kubectl cnpg status`
  - name: conditions-agree
    when: variables.state in params.ready
    expect: size(variables.unmet) == 0
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.unmet.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' +
      c.message : ''))[0]
    next: See `kubectl cnpg status`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgresql.cnpg.io/backup
  version: 1.0.0
  description: A Backup is ready when it is completed.
match: {group: postgresql.cnpg.io, kind: Backup}
readiness: true
params:
  ready: [completed]
  failed:
    - failed
    - walArchivingFailing
    - invalid backup definition
  busy: [running, pending, started, finalizing]
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  state: "has(variables.status.phase) ? variables.status.phase : ''"
checks:
  - name: not-failed
    expect: "!(variables.state in params.failed)"
    otherwise: drift
    message: Its controller reports a failure
    detail: "variables.state + (has(variables.status.error) ? ': ' + variables.status.error : '')"
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.state != '' && !(variables.state in params.busy)
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.state == '' ? 'its controller has not reported on it'
      : variables.state + (has(variables.status.error) ? ': ' + variables.status.error : '')
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: recognised
    expect: variables.state == '' || variables.state in params.ready + params.failed + params.busy
    otherwise: unknown
    code: readiness-unknown
    message: No predicate says what this state means
    detail: variables.state
    next: Add it to this policy's params in a PolicySet
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgresql.cnpg.io/objects
  version: 1.0.0
  description: A database object is ready when it has been applied.
match: {group: postgresql.cnpg.io, kind: [Database, DatabaseRole, Publication, Subscription]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
checks:
  - name: not-failed
    expect: "!has(variables.status.applied) || variables.status.applied"
    otherwise: drift
    message: It could not be applied
    detail: variables.status.message
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: has(variables.status.applied)
    otherwise: pending
    message: It has not been applied yet
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgresql.cnpg.io/no-readiness
  version: 1.1.0
  description: These kinds are configuration, and have no readiness.
match: {group: postgresql.cnpg.io, kind: [ImageCatalog, ClusterImageCatalog]}
readiness: true
checks: []
---
# Early releases report no phase.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgresql.cnpg.io/pooler
  version: 1.0.0
  description: A Pooler is ready when it is active and has its instances.
match: {group: postgresql.cnpg.io, kind: Pooler}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  phase: "has(variables.status.phase) ? variables.status.phase : ''"
  instances: "has(variables.status.instances) ? variables.status.instances : 0"
  wanted: "has(observed.spec) && has(observed.spec.instances) ? observed.spec.instances : 1"
checks:
  - name: not-failed
    expect: variables.phase != 'failed'
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.status.phaseReason
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      variables.phase == 'failed' || (variables.phase in ['', 'active', 'paused'] &&
      variables.instances >= variables.wanted)
    otherwise: pending
    message: It is not ready
    detail: >-
      has(variables.status.phaseReason) ? variables.status.phaseReason : string(variables.instances) + ' of ' +
      string(variables.wanted) + ' instances'
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: postgresql.cnpg.io/scheduledbackup
  version: 1.0.0
  description: A ScheduledBackup has no readiness, but fails if the operator cannot act on it.
match: {group: postgresql.cnpg.io, kind: ScheduledBackup}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
checks:
  - name: not-failed
    expect: "!has(variables.status.error) || variables.status.error == ''"
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.status.error
    next: Read its conditions and events with `kubectl describe`, and its controller's log
