# Too few replicas show that it is not ready. Enough of them do not show that it is.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/ready-fields
  version: 1.1.0
  description: A custom resource is judged by its ready flag and its count of ready replicas.
when: >-
  !resource.builtin && has(observed.status) && type(observed.status) == map &&
  (size(variables.flags) > 0 || size(variables.short) > 0)
readiness: true
fallback: true
params:
  counts:
    - [readyReplicas, replicas]
    - [availableReplicas, replicas]
    - [numberReady, desiredNumberScheduled]
    - [updatedNumberScheduled, desiredNumberScheduled]
variables:
  flags: "['ready', 'healthy'].filter(f, f in observed.status && type(observed.status[f]) == bool)"
  numbers: observed.status.filter(f, f.matches('(?i)replicas$|number') && type(observed.status[f]) == int)
  short: >-
    (has(observed.spec) && type(observed.spec) == map && has(observed.spec.replicas) &&
    type(observed.spec.replicas) == int
    ? ['readyReplicas', 'availableReplicas', 'updatedReplicas', 'updatedReadyReplicas']
    .filter(f, f in variables.numbers && observed.status[f] < observed.spec.replicas)
    .map(f, f + ' is ' + string(observed.status[f]) + ' of ' + string(observed.spec.replicas)) : []) +
    params.counts.filter(p, p.all(f, f in variables.numbers) && observed.status[p[0]] < observed.status[p[1]])
    .map(p, p[0] + ' is ' + string(observed.status[p[0]]) + ' of ' + string(observed.status[p[1]])) +
    ['unavailableReplicas', 'numberUnavailable'].filter(f, f in variables.numbers && observed.status[f] > 0)
    .map(f, f + ' is ' + string(observed.status[f]))
checks:
  - name: flag-is-true
    expect: variables.flags.all(f, observed.status[f])
    otherwise: pending
    message: It is not ready
    detail: "'status.' + variables.flags.filter(f, !observed.status[f])[0] + ' is false'"
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: replicas-are-ready
    expect: size(variables.short) == 0
    otherwise: pending
    message: Not all replicas are ready
    detail: variables.short[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
