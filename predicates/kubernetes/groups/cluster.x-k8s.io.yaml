# The API v1beta1 carries the conditions of its successor in status.v1beta2.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: cluster.x-k8s.io/lifecycle
  version: 1.1.0
  description: A cluster, machine or group of machines is ready when it has reached its last phase and reports ready.
match: {group: cluster.x-k8s.io, kind: [Cluster, Machine, MachineDeployment, MachinePool]}
readiness: true
params:
  busy: [RollingOut, ScalingUp, ScalingDown, Remediating, Updating, Deleting]
  required: [Ready, Available, TopologyReconciled, InfrastructureReady, ControlPlaneReady, ControlPlaneAvailable,
    WorkersAvailable, MachinesReady, ControlPlaneMachinesReady, WorkerMachinesReady, NodeHealthy, HealthCheckSucceeded,
    UpToDate, MachinesUpToDate, ControlPlaneMachinesUpToDate, WorkerMachinesUpToDate]
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  phase: "has(variables.status.phase) ? variables.status.phase : ''"
  summary: variables.conditions.filter(c, c.type in ['Ready', 'Available'])
  reports: >-
    variables.conditions + (has(variables.status.v1beta2) && has(variables.status.v1beta2.conditions)
    ? variables.status.v1beta2.conditions : [])
  unmet: >-
    variables.summary.filter(c, c.status != 'True') + variables.reports.filter(c, c.status == 'True'
    ? c.type in params.busy : c.status == 'False' && c.type in params.required)
  failed: >-
    variables.phase == 'Failed' || has(variables.status.failureReason) || has(variables.status.failureMessage) ||
    variables.unmet.exists(c, (has(c.severity) && c.severity == 'Error') || (c.type == 'TopologyReconciled' &&
    has(c.reason) && c.reason.endsWith('ReconcileFailed')))
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      has(variables.status.failureMessage) ? variables.status.failureMessage
      : variables.unmet.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: See `clusterctl describe cluster`
  - name: ready
    expect: >-
      variables.failed || (variables.phase == (resource.kind == 'Cluster' ? 'Provisioned' : 'Running') &&
      size(variables.unmet) == 0 && (resource.kind != 'Cluster' || size(variables.summary) > 0))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.unmet) == 0 ? 'phase ' + variables.status.phase
      : variables.unmet.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: See `clusterctl describe cluster`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: cluster.x-k8s.io/machinehealthcheck
  version: 1.0.0
  description: A MachineHealthCheck is ready when every machine that it watches is healthy.
match: {group: cluster.x-k8s.io, kind: MachineHealthCheck}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  healthy: "has(variables.status.currentHealthy) ? variables.status.currentHealthy : 0"
  expected: "has(variables.status.expectedMachines) ? variables.status.expectedMachines : 0"
checks:
  - name: not-failed
    expect: "!variables.conditions.exists(c, c.type == 'RemediationAllowed' && c.status == 'False')"
    otherwise: drift
    message: So many machines are unhealthy that remediation has stopped
    detail: >-
      variables.conditions.filter(c, c.type == 'RemediationAllowed').map(c,
      c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: size(variables.status) > 0 && variables.healthy >= variables.expected
    otherwise: pending
    message: Not all machines are healthy
    detail: string(variables.healthy) + ' of ' + string(variables.expected)
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: cluster.x-k8s.io/machineset
  version: 1.0.0
  description: A MachineSet is ready when it has just the wanted machines, all ready.
match: {group: cluster.x-k8s.io, kind: MachineSet}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  wanted: "has(observed.spec) && has(observed.spec.replicas) ? observed.spec.replicas : 1"
  total: "has(variables.status.replicas) ? variables.status.replicas : 0"
  ready: "has(variables.status.readyReplicas) ? variables.status.readyReplicas : 0"
checks:
  - name: not-failed
    expect: "!has(variables.status.failureReason) && !has(variables.status.failureMessage)"
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.status.failureMessage
    next: See `clusterctl describe cluster`
  - name: ready
    expect: size(variables.status) > 0 && variables.total == variables.wanted && variables.ready >= variables.wanted
    otherwise: pending
    message: Not all machines are ready
    detail: string(variables.ready) + ' of ' + string(variables.wanted)
    next: See `clusterctl describe cluster`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: cluster.x-k8s.io/clusterclass
  version: 1.0.0
  description: A ClusterClass is ready when its variables are reconciled.
match: {group: cluster.x-k8s.io, kind: ClusterClass}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  summary: variables.conditions.filter(c, c.type in ['VariablesReady', 'VariablesReconciled'])
checks:
  - name: not-failed
    expect: "!variables.summary.exists(c, c.status == 'False')"
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.summary.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.summary.exists(c, c.status != 'Unknown')
    otherwise: pending
    message: It is not ready
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
