# observedGeneration is a string, and in early releases a hash. Those have no phase either, so the counts decide.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: argoproj.io/rollout
  version: 1.1.0
  description: A Rollout is ready when its newest revision is fully promoted and available.
match: {group: argoproj.io, kind: Rollout}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  phase: "has(variables.status.phase) ? variables.status.phase : ''"
  wanted: "has(observed.spec) && has(observed.spec.replicas) ? observed.spec.replicas : 1"
  updated: "has(variables.status.updatedReplicas) ? variables.status.updatedReplicas : 0"
  behind: >-
    (has(variables.status.observedGeneration) && has(observed.metadata.generation) &&
    string(variables.status.observedGeneration).matches('^[0-9]{1,18}$') &&
    int(variables.status.observedGeneration) < observed.metadata.generation) ||
    (has(variables.status.workloadObservedGeneration) && has(observed.metadata.annotations) &&
    'rollout.argoproj.io/workload-generation' in observed.metadata.annotations &&
    observed.metadata.annotations['rollout.argoproj.io/workload-generation'] !=
    variables.status.workloadObservedGeneration)
  failures: >-
    variables.conditions.filter(c, c.type == 'InvalidSpec' ||
    (has(c.reason) && c.reason in ['RolloutAborted', 'ProgressDeadlineExceeded']))
  failed: "variables.phase != '' ? variables.phase == 'Degraded' : size(variables.failures) > 0"
  stable: >-
    has(variables.status.stableRS) ? variables.status.stableRS
    : has(variables.status.canary) && has(variables.status.canary.stableRS) ? variables.status.canary.stableRS : ''
  promoted: >-
    has(variables.status.currentPodHash) && !has(variables.status.pauseConditions) &&
    !(has(observed.spec.paused) && observed.spec.paused) && variables.updated >= variables.wanted &&
    (has(variables.status.availableReplicas) ? variables.status.availableReplicas : 0) >= variables.updated &&
    (has(observed.spec.strategy) && has(observed.spec.strategy.blueGreen)
    ? has(variables.status.blueGreen) && has(variables.status.blueGreen.activeSelector) &&
    variables.status.blueGreen.activeSelector == variables.status.currentPodHash &&
    variables.stable in ['', variables.status.currentPodHash]
    : variables.stable == variables.status.currentPodHash &&
    ((has(variables.status.replicas) ? variables.status.replicas : 0) <= variables.updated ||
    (has(observed.spec.strategy) && has(observed.spec.strategy.canary) &&
    has(observed.spec.strategy.canary.trafficRouting))))
checks:
  - name: not-failed
    expect: "!variables.failed || variables.behind"
    otherwise: drift
    message: The rollout is degraded or was aborted
    detail: >-
      has(variables.status.message) ? variables.status.message : variables.failures.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: See `kubectl argo rollouts get rollout`, then retry or undo it
  - name: current
    expect: "!variables.behind"
    otherwise: pending
    code: stale-status
    message: The controller has not acted on the latest change
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: ready
    expect: "variables.failed || (variables.phase != '' ? variables.phase == 'Healthy' : variables.promoted)"
    otherwise: pending
    message: The rollout is not complete
    detail: >-
      has(variables.status.message) ? variables.status.message
      : string(variables.updated) + ' of ' + string(variables.wanted) + ' replicas updated'
    next: Follow it with `kubectl argo rollouts status`; if it is paused, promote it
  - name: restarted
    when: "!variables.failed && has(observed.spec) && has(observed.spec.restartAt) && observed.spec.restartAt != null"
    expect: >-
      has(variables.status.restartedAt) && timestamp(variables.status.restartedAt) == timestamp(observed.spec.restartAt)
    otherwise: pending
    message: Its pods have not all been restarted
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: argoproj.io/application
  version: 1.2.0
  description: An Argo CD Application is ready when it is synced and healthy.
match: {group: argoproj.io, kind: Application}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  health: >-
    has(variables.status.health) && has(variables.status.health.status) ? variables.status.health.status : 'Unknown'
  sync: "has(variables.status.sync) && has(variables.status.sync.status) ? variables.status.sync.status : 'Unknown'"
  errors: "has(variables.status.conditions) ? variables.status.conditions.filter(c, c.type.endsWith('Error')) : []"
  syncFailed: has(variables.status.operationState) && variables.status.operationState.phase in ['Failed', 'Error']
  operating: >-
    has(observed.operation)
    || has(variables.status.operationState) && variables.status.operationState.phase in ['Running', 'Terminating']
checks:
  - name: not-failed
    expect: >-
      variables.health != 'Degraded' && size(variables.errors) == 0 && (variables.sync == 'Synced' ||
      !variables.syncFailed)
    otherwise: drift
    message: The application is degraded, or cannot be synced
    detail: >-
      size(variables.errors) > 0 ? variables.errors[0].message
      : variables.syncFailed ? variables.status.operationState.message : 'health is Degraded'
    next: See `argocd app get`
  - name: ready
    expect: variables.health in ['Healthy', 'Degraded'] && variables.sync == 'Synced'
    otherwise: pending
    message: The application is not synced and healthy
    detail: "'sync ' + variables.sync + ', health ' + variables.health"
    next: See `argocd app get`
  # An application can be synced and healthy while the hooks of its sync still run.
  - name: no-operation
    expect: "!variables.operating"
    otherwise: pending
    message: A sync is still running
    detail: variables.status.operationState.message
    next: See `argocd app get`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: argoproj.io/applicationset
  version: 1.0.0
  description: An ApplicationSet is ready when its applications are generated and no rollout is under way.
match: {group: argoproj.io, kind: ApplicationSet}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, ((c.type == 'ErrorOccurred' && c.status == 'True') ||
    (c.type in ['ParametersGenerated', 'ResourcesUpToDate'] && c.status == 'False')) &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failures.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      size(variables.failures) > 0 ||
      (variables.conditions.exists(c, c.type == 'ResourcesUpToDate' && c.status == 'True') &&
      !variables.conditions.exists(c, c.type == 'RolloutProgressing' && c.status == 'True'))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: argoproj.io/runs
  version: 1.0.0
  description: An analysis, experiment or workflow is ready when it has ended well.
match: {group: argoproj.io, kind: [AnalysisRun, Experiment, Workflow]}
readiness: true
params:
  ready: [Successful, Succeeded]
  failed: [Failed, Error]
  busy: [Running, Pending, Inconclusive]
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  state: "has(variables.status.phase) ? variables.status.phase : ''"
checks:
  - name: not-failed
    expect: "!(variables.state in params.failed)"
    otherwise: drift
    message: Its controller reports a failure
    detail: "variables.state + (has(variables.status.message) ? ': ' + variables.status.message : '')"
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.state != '' && !(variables.state in params.busy)
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.state == '' ? 'its controller has not reported on it'
      : variables.state + (has(variables.status.message) ? ': ' + variables.status.message : '')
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
  name: argoproj.io/cronworkflow
  version: 1.0.0
  description: A CronWorkflow has no readiness, but fails if it cannot submit its workflow.
match: {group: argoproj.io, kind: CronWorkflow}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: variables.conditions.filter(c, c.type in ['SpecError', 'SubmissionError'] && c.status == 'True')
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failures.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: argoproj.io/events
  version: 1.0.0
  description: An Argo Events resource is ready when it is deployed and all its conditions are true.
match: {group: argoproj.io, kind: [EventBus, EventSource, Sensor]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.status == 'False') &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failures.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      size(variables.failures) > 0 ||
      (variables.conditions.exists(c, c.type == 'Deployed') && variables.conditions.all(c, c.status == 'True'))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: argoproj.io/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match:
  group: argoproj.io
  kind: [AppProject, AnalysisTemplate, ClusterAnalysisTemplate, ClusterWorkflowTemplate, WorkflowEventBinding,
    WorkflowTemplate]
readiness: true
checks: []
