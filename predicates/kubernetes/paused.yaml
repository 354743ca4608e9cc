apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/paused
  version: 1.0.0
  description: A custom resource that reports a pause is not ready, unless the pause is declared.
when: >-
  !resource.builtin && has(observed.status) && type(observed.status) == map
params:
  pause: (?i)pause|suspend|hibernat
  unset: [false, 'false', 'off']
variables:
  reports: >-
    (has(observed.status.conditions) && type(observed.status.conditions) == list
    ? observed.status.conditions.filter(c, type(c) == map && has(c.type) && has(c.status) && c.status == 'True' &&
    type(c.type) == string && c.type.matches('^(Reconcil[a-z]+)?(Paused|Suspended)$')).map(c, c.type) : []) +
    ['phase', 'state', 'status'].filter(f, f in observed.status && type(observed.status[f]) == string &&
    observed.status[f].matches('(?i)^(paused|suspended|hibernated)$')).map(f, observed.status[f])
  spec: "has(desired.spec) && type(desired.spec) == map ? desired.spec : {}"
  declared: >-
    variables.spec.exists(f, f.matches(params.pause) ? !(variables.spec[f] in params.unset)
    : type(variables.spec[f]) == map && variables.spec[f].exists(g, g.matches(params.pause)
    ? !(variables.spec[f][g] in params.unset)
    : g.matches('(?i)(phase|state)$') && string(variables.spec[f][g]).matches(params.pause))) ||
    ['state', 'desiredState'].exists(f, f in variables.spec && string(variables.spec[f]).matches(params.pause)) ||
    ['annotations', 'labels'].exists(f, f in desired.metadata &&
    desired.metadata[f].exists(g, g.matches(params.pause) && !(desired.metadata[f][g] in params.unset)))
checks:
  - name: not-paused
    when: size(variables.reports) > 0
    expect: variables.declared
    otherwise: pending
    code: not-ready
    message: It is paused
    detail: variables.reports[0]
    next: Resume it or whatever holds it, or declare the pause
