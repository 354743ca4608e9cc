apiVersion: verifier/v1
kind: Predicate
metadata:
  name: helm.toolkit.fluxcd.io/helmrelease
  version: 1.2.0
  description: A Flux resource is ready when Ready is true and no reconciliation is under way.
match: {group: helm.toolkit.fluxcd.io, kind: HelmRelease}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, ((c.type == 'Stalled' && c.status == 'True') ||
    (c.type == 'Ready' && c.status == 'False' &&
    !(has(c.reason) && c.reason in ['Progressing', 'DependencyNotReady', 'SourceNotReady']))) &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  drifted: variables.conditions.filter(c, c.type == 'Drifted' && c.status == 'True')
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: Its controller reports a failure
    detail: >-
      variables.failures.map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: See `flux events` and `flux logs`
  # Flux does not look at a suspended object, so there is nothing to wait for.
  - name: ready
    when: "!(has(desired.spec) && has(desired.spec.suspend) && desired.spec.suspend == true)"
    expect: >-
      size(variables.failures) > 0 ||
      (variables.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
      !variables.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True'))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: not-drifted
    expect: size(variables.drifted) == 0
    otherwise: drift
    message: Flux reports that the objects of the release have drifted
    detail: >-
      variables.drifted.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message)
      ? ': ' + c.message : ''))[0]
    next: See `flux events`, and force an upgrade with `flux reconcile helmrelease --force`
