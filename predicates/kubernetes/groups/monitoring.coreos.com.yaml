apiVersion: verifier/v1
kind: Predicate
metadata:
  name: monitoring.coreos.com/workloads
  version: 1.1.0
  description: A monitoring workload is ready when it is reconciled and all its pods are updated and available.
match: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.type == 'Reconciled' && c.status == 'False') &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  startup: >-
    has(observed.spec) && has(observed.spec.maximumStartupDurationSeconds) ? observed.spec.maximumStartupDurationSeconds
    : 900
  down: >-
    variables.conditions.filter(c, c.type == 'Available' && c.status == 'False' && has(c.lastTransitionTime) &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation) &&
    now - timestamp(c.lastTransitionTime) > duration(string(variables.startup) + 's'))
  behind: >-
    variables.conditions.filter(c, c.type in ['Available', 'Reconciled'] && !(!has(c.observedGeneration) ||
    !has(observed.metadata.generation) || c.observedGeneration >= observed.metadata.generation))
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
      (variables.conditions.exists(c, c.type == 'Available' && c.status == 'True') &&
      !variables.conditions.exists(c, c.type == 'Reconciled' && c.status == 'Unknown') &&
      (has(variables.status.updatedReplicas) ? variables.status.updatedReplicas : 0) >=
      (has(variables.status.replicas) ? variables.status.replicas : 0))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  # The operator sets no deadline, so the time that its startup probe allows stands for one.
  - name: not-down
    expect: size(variables.down) == 0
    otherwise: drift
    message: No pod has been ready for longer than a start may take
    detail: >-
      variables.down.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' +
      c.message : ''))[0]
    next: Read the events and logs of its pods
  # kubernetes/generation speaks when all of them do.
  - name: current
    expect: size(variables.behind) in [0, size(variables.conditions)]
    otherwise: pending
    code: stale-status
    message: One of its conditions describes an earlier generation
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: monitoring.coreos.com/configuration
  version: 1.0.0
  description: Monitoring configuration has no readiness, but fails if a workload reports that it rejected it.
match:
  group: monitoring.coreos.com
  kind: [ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig, AlertmanagerConfig]
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  failures: >-
    (has(variables.status.bindings) ? variables.status.bindings : []).filter(b, has(b.conditions))
    .map(b, b.conditions.filter(c, c.type == 'Accepted' && c.status == 'False')).filter(found, size(found) > 0)
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: A workload has rejected it
    detail: >-
      variables.failures[0].map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
