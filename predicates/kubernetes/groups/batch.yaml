# The status records no failure. A run failed if it was scheduled, is no longer active, and no success is as recent.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/cronjob
  version: 1.0.0
  description: A CronJob is well unless its last finished run failed. One that is declared suspended is not judged.
match: {group: batch, kind: CronJob}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  suspended: has(desired.spec) && has(desired.spec.suspend) && desired.spec.suspend == true
  running: has(variables.status.active) && variables.status.active != null && size(variables.status.active) > 0
  scheduled: has(variables.status.lastScheduleTime) && variables.status.lastScheduleTime != null
  succeeded: has(variables.status.lastSuccessfulTime) && variables.status.lastSuccessfulTime != null
  failedJobs: >-
    related('Job.batch', resource.namespace).filter(j, j.metadata.name.startsWith(resource.name + '-') &&
    has(j.metadata.ownerReferences) && j.metadata.ownerReferences.exists(o, o.uid == observed.metadata.uid) &&
    has(j.status) && has(j.status.conditions) && j.status.conditions.exists(c, c.type == 'Failed' &&
    c.status == 'True') && (!variables.succeeded ||
    timestamp(j.metadata.creationTimestamp) > timestamp(variables.status.lastSuccessfulTime)))
  blocked: >-
    podsOf(resource.group, resource.kind, resource.namespace, resource.name).containers.filter(c,
    c.blocked && c.phase == 'Pending')
  # A Job's controller records its start and its first Pods in one write, so a start without Pods means a refusal.
  refusedJobs: >-
    related('Job.batch', resource.namespace).filter(j, variables.status.active.exists(a, a.name == j.metadata.name) &&
    has(j.status) && has(j.status.startTime) && !has(j.status.conditions) &&
    !['active', 'succeeded', 'failed', 'terminating'].exists(n, n in j.status && j.status[n] > 0) &&
    !(has(j.status.uncountedTerminatedPods) && size(j.status.uncountedTerminatedPods) > 0))
checks:
  - name: last-run-succeeded
    when: "!variables.suspended && variables.scheduled && !variables.running"
    expect: >-
      variables.succeeded &&
      timestamp(variables.status.lastSuccessfulTime) >= timestamp(variables.status.lastScheduleTime)
    otherwise: drift
    message: Its last run did not succeed
    detail: "'it was scheduled for ' + variables.status.lastScheduleTime"
    next: Read the log of its last Job, fix the cause, and run it with `kubectl create job NAME --from=cronjob/NAME`
  # While a run is active the status does not tell how the one before it ended, but its Job does.
  - name: previous-run-succeeded
    when: "!variables.suspended && variables.running && coverage('Job.batch', resource.namespace) == 'listed'"
    expect: size(variables.failedJobs) == 0
    otherwise: drift
    message: A run has failed, and none has succeeded since
    detail: "'Job ' + variables.failedJobs[0].metadata.name"
    next: Read `kubectl logs job/NAME`, and fix the cause
  # Such a run never fails by itself, and with `concurrencyPolicy: Forbid` no other follows it.
  - name: run-can-start
    when: "!variables.suspended && variables.running"
    expect: >-
      size(variables.blocked) == 0 &&
      (coverage('Job.batch', resource.namespace) != 'listed' || size(variables.refusedJobs) == 0)
    otherwise: pending
    code: not-ready
    message: Its active run cannot start
    next: Fix the cause, and delete the Job if its template was at fault
