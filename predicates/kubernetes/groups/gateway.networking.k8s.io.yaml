apiVersion: verifier/v1
kind: Predicate
metadata:
  name: gateway.networking.k8s.io/gatewayclass
  version: 1.0.0
  description: A GatewayClass is ready when its controller has accepted it.
match: {group: gateway.networking.k8s.io, kind: GatewayClass}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.type == 'Accepted' && c.status == 'False' && !(has(c.reason) &&
    c.reason in ['Pending', 'Waiting'])) &&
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
      (variables.conditions.exists(c, c.type == 'Accepted' && c.status == 'True'))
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
  name: gateway.networking.k8s.io/gateway
  version: 1.1.0
  description: A Gateway is ready when it and its listeners are accepted and programmed.
match: {group: gateway.networking.k8s.io, kind: [Gateway, ListenerSet]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  reports: >-
    [variables.conditions] +
    (has(variables.status.listeners) ? variables.status.listeners : []).map(l, has(l.conditions) ? l.conditions : [])
  failures: >-
    variables.reports.map(report, report.filter(c, (c.status == 'False'
    ? has(c.reason) && (c.type == 'Programmed' ? c.reason in ['Invalid', 'AddressNotUsable']
    : c.type in ['Accepted', 'ResolvedRefs'] && !(c.reason in ['Pending', 'Waiting', 'NotReconciled']))
    : c.status == 'True' && c.type in ['Conflicted', 'PartiallyInvalid']) &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))).filter(found, size(found) > 0)
  unmet: >-
    variables.reports.map(report, report.filter(c,
    c.type in ['Accepted', 'Programmed', 'ResolvedRefs'] && c.status != 'True')).filter(found, size(found) > 0)
  behind: >-
    variables.reports.map(report, report.filter(c, c.type in ['Accepted', 'Programmed'] && has(c.observedGeneration) &&
    has(observed.metadata.generation) && c.observedGeneration > 0 &&
    c.observedGeneration < observed.metadata.generation)).filter(found, size(found) > 0)
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: The gateway or one of its listeners was rejected
    detail: >-
      variables.failures[0].map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      size(variables.failures) > 0 || (size(variables.unmet) == 0 &&
      variables.conditions.exists(c, c.type in ['Programmed', 'Ready'] && c.status == 'True'))
    otherwise: pending
    message: The gateway is not programmed
    detail: >-
      variables.unmet[0].map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: current
    when: size(variables.failures) == 0 && size(variables.unmet) == 0
    expect: size(variables.behind) == 0
    otherwise: pending
    code: stale-status
    message: It or one of its listeners was last programmed for an earlier generation
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
---
# A former parent may leave its report behind, so only reports on this generation count.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: gateway.networking.k8s.io/route
  version: 1.0.0
  description: A route is ready when each of its parents has accepted this generation and resolved its references.
match: {group: gateway.networking.k8s.io, kind: [HTTPRoute, GRPCRoute, TCPRoute, TLSRoute, UDPRoute]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  wanted: "has(observed.spec) && has(observed.spec.parentRefs) ? observed.spec.parentRefs : []"
  parents: >-
    (has(variables.status.parents) ? variables.status.parents : []).filter(p,
    has(p.conditions) && p.conditions.exists(c, !has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  failures: >-
    variables.parents.map(p, p.conditions.filter(c, c.status == 'False'
    ? has(c.reason) && (c.type == 'Programmed' ? c.reason in ['Invalid', 'AddressNotUsable']
    : c.type in ['Accepted', 'ResolvedRefs'] && !(c.reason in ['Pending', 'Waiting', 'NotReconciled']))
    : c.status == 'True' && c.type in ['Conflicted', 'PartiallyInvalid'])).filter(found, size(found) > 0)
checks:
  - name: not-failed
    expect: size(variables.failures) == 0
    otherwise: drift
    message: A parent has rejected the route, or cannot resolve a backend
    detail: >-
      variables.failures[0].map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: >-
      size(variables.failures) > 0 || (size(variables.parents) > 0 &&
      variables.wanted.all(ref, variables.parents.exists(p, p.parentRef.name == ref.name)) &&
      size(variables.parents) >= size(variables.wanted) &&
      variables.parents.all(p, p.conditions.exists(c, c.type == 'Accepted') && !p.conditions.exists(c,
      c.type in ['Accepted', 'Programmed', 'ResolvedRefs'] && c.status != 'True')))
    otherwise: pending
    message: Not every parent has accepted the route
    detail: >-
      string(size(variables.parents)) + ' of ' + string(size(variables.wanted)) +
      ' parents have reported on this generation'
    next: Check that each parentRef names a Gateway whose controller is running
---
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: gateway.networking.k8s.io/no-readiness
  version: 1.0.0
  description: These kinds are configuration, and have no readiness.
match: {group: gateway.networking.k8s.io, kind: ReferenceGrant}
readiness: true
checks: []
