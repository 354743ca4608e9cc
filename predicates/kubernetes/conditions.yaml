# One `sufficient` condition explains readiness, but does not overrule the others. All `required` ones that are present
# must be true, and no `failed` or `busy` one may be. Any other is read by the ending of its name, and by its reason.
# A false condition is a failure if its reason or severity says so, and it is not about an earlier generation.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/conditions
  version: 1.1.0
  description: A custom resource is judged by the conditions that most controllers use.
when: >-
  !resource.builtin && (variables.conditions.exists(c, c.type in params.sufficient) || size(variables.unmet) > 0)
readiness: true
fallback: true
params:
  sufficient: [Ready, Available, Healthy, Synced, Succeeded, Successful, Complete, ACK.ResourceSynced]
  required: [Ready, Available, Healthy, Synced, Succeeded, Successful, Reconciled, Installed, Accepted, Programmed,
    Valid, ACK.ResourceSynced]
  failed: [Stalled, Failed, Failure, Degraded, Error, HasErrors, Invalid, ACK.Terminal]
  busy: [Reconciling, Pending, Updating, Upgrading, RollingUpdate, NotReady, ACK.Recoverable]
  requiredPart: "(Ready|Available|Healthy|Synced|Synchronized|Applied|Deployed|Succeeded|Successful|Reconciled|\
    UpToDate|Provisioned|Initialized|Established|Validated|Valid|Accepted|Admitted|Programmed|Resolved|ResolvedRefs|\
    Reachable|Success|^Completed?|^Updated|-ready|-available)$"
  failedPart: "^Failed|(Failed|Failing|Failures?|Errors?|Errored|ErrorOccurred|Degraded|Stalled|Stuck|Invalid|\
    Unhealthy|Rejected|Denied|Aborted)$"
  lackingPart: (Not(Ready|Available|Healthy|Synced|Found)|Un(ready|available|reachable|schedulable)|Missing|OutOfSync)$
  busyPart: "(?i)(in.?progress|ongoing|pending|waiting|(^|[^t])rolling(.?out|.?update)?|scaling(.?up|.?down|.?out)|\
    re(start|boot)required|(progress|reconcil|creat|provision|initiali[sz]|install|deploy|start|updat|upgrad|resiz|\
    migrat|restor|recover|remediat|delet|terminat)ing|(^|[^o])scaling)$"
  failedReason: (?i)fail([^o]|$)|error|invalid|denied|forbidden|DeadlineExceeded|BackOff|CrashLoop|degraded
  doneReason: (Available|Completed?|Succeeded|Success|Successful|Finished|Done)$
  unusedReason: "(?i)disabled|skipped|unused|unmanaged|\
    not.?(enabled|required|needed|requested|configured|applicable|used)"
  neutralPart: (Paused|Suspended|Stopped|Hibernated|(Upgrade|Upgrad|Migrat)able|(Update|Upgrade|Version)s?Available)$
  negation: (^|[a-z])(No|Not|Without)[A-Z]
variables:
  conditions: >-
    has(observed.status) && type(observed.status) == map &&
    has(observed.status.conditions) && type(observed.status.conditions) == list
    ? observed.status.conditions.filter(c,
    type(c) == map && has(c.type) && has(c.status) && type(c.type) == string && type(c.status) == string) : []
  ready: variables.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  earlier: >-
    variables.conditions.filter(c, has(c.observedGeneration) && type(c.observedGeneration) == int &&
    has(observed.metadata.generation) && c.observedGeneration < observed.metadata.generation)
  # Some controllers append a condition for each stage of the first start, and leave it true.
  passed: >-
    variables.conditions.filter(c, c.type.matches('(?i)^(creat|provision|initiali[sz]|install|start)ing$') &&
    has(c.lastTransitionTime) && type(c.lastTransitionTime) == string && variables.conditions.exists(r,
    r.type == 'Ready' && has(r.lastTransitionTime) && type(r.lastTransitionTime) == string &&
    r.lastTransitionTime > c.lastTransitionTime))
  # Left out: parts that are not in use and, beside Ready, mere notes and what is past.
  heard: >-
    variables.conditions.filter(c, c.type in params.required || c.type in params.failed || c.type in params.busy ||
    !((c.status != 'True' && has(c.reason) && type(c.reason) == string && c.reason.matches(params.unusedReason)) ||
    (variables.ready && ((has(c.severity) && c.severity == 'Info') || c in variables.passed ||
    (c in variables.earlier && c.observedGeneration > 0)))))
  explained: variables.heard.filter(c, has(c.reason) && type(c.reason) == string && !c.reason.matches(params.negation))
  alarms: >-
    variables.heard.filter(c, c.status == 'True' && (c.type in params.failed ||
    (c.type.matches(params.failedPart) && !c.type.matches(params.negation)))) +
    variables.explained.filter(c, c.status == 'True' && (c.type in params.required ||
    c.type in ['Complete', 'Completed']) && c.reason.matches('(Failed|Failure|Error|Degraded)$'))
  # Operators made from Kubebuilder's template give the reason Reconciling even when they have finished.
  underWay: >-
    variables.heard.filter(c, c.status == 'True' && (c.type in params.busy || c.type.matches(params.lackingPart) ||
    (c.type.matches(params.busyPart) && !c.type.matches(params.negation))) &&
    !(c in variables.explained && c.reason.matches(params.doneReason))) +
    variables.explained.filter(c, c.status == 'True' && c.type in params.required && c.reason != 'Reconciling' &&
    c.reason.matches(params.busyPart))
  # Beside Ready, a part that is not Available may be one not in use.
  missed: >-
    variables.heard.filter(c, c.status != 'True' && (c.type in params.required ||
    (c.type == 'Progressing' && c.status == 'Unknown') ||
    (!(c.type in params.failed) && !c.type.matches(params.failedPart) && !c.type.matches(params.lackingPart) &&
    !c.type.matches(params.negation) && !c.type.matches(params.neutralPart) &&
    ((c.type.matches(params.requiredPart) &&
    (!variables.ready || (c.status == 'False' && !c.type.endsWith('Available')))) ||
    (c in variables.explained && (c.reason.matches(params.failedReason) || (!c.type.matches(params.busyPart) &&
    (c.reason.matches(params.busyPart) || c.reason.matches('^Waiting|Unavailable$')))))))))
  unmet: variables.alarms + variables.missed + variables.underWay
  failures: >-
    (variables.alarms + variables.missed.filter(c, c.status != 'Unknown' &&
    ((has(c.reason) && type(c.reason) == string && c.reason.matches(params.failedReason)) ||
    (has(c.severity) && c.severity == 'Error')))).filter(c, !(c in variables.earlier))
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
    expect: size(variables.failures) > 0 || size(variables.unmet) == 0
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.unmet.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  # Crossplane's Synced says only that the provider was reached; Ready follows it.
  - name: ready-is-reported
    when: variables.conditions.exists(c, c.type == 'Synced' && has(c.reason) && c.reason == 'ReconcileSuccess')
    expect: size(variables.failures) > 0 || variables.conditions.exists(c, c.type == 'Ready')
    otherwise: pending
    message: It is synced, but not reported ready
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
