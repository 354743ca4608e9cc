# Without a status subresource each write of the status raises the generation, so it always looks behind. An
# observedGeneration that is a string may be a hash, and is left to the predicate for its kind. Flux does not renew the
# status of a suspended object.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/generation
  version: 1.1.0
  description: A status that describes an earlier generation of the object says nothing about this one.
when: >-
  has(observed.metadata.generation) && has(observed.status) && type(observed.status) == map &&
  (resource.builtin || resource.statusSubresource != false) &&
  !(resource.group.endsWith('.toolkit.fluxcd.io') && has(desired.spec) && has(desired.spec.suspend) && desired.spec.suspend == true)
variables:
  numbered: has(observed.status.observedGeneration) && type(observed.status.observedGeneration) == int
  stamped: >-
    has(observed.status.conditions) && type(observed.status.conditions) == list
    ? observed.status.conditions.filter(c, type(c) == map && has(c.type) && has(c.observedGeneration) &&
    type(c.observedGeneration) == int && c.observedGeneration > 0) : []
checks:
  - name: status-is-current
    expect: "!variables.numbered || observed.status.observedGeneration >= observed.metadata.generation"
    otherwise: pending
    code: stale-status
    message: The controller has not acted on the latest change
    detail: >-
      'status is of generation ' + string(observed.status.observedGeneration) +
      ', the object is at ' + string(observed.metadata.generation)
    next: Verify again in a moment. If this stays, check that its controller is running and that it is not suspended
  # Conditions that record a past event are never refreshed, so only Ready must be current, or else any one.
  - name: conditions-are-current
    when: "!resource.builtin"
    expect: >-
      variables.stamped.all(c, c.type != 'Ready' || c.observedGeneration >= observed.metadata.generation) &&
      (variables.numbered || size(variables.stamped) == 0 ||
      variables.stamped.exists(c, c.observedGeneration >= observed.metadata.generation))
    otherwise: pending
    code: stale-status
    message: The conditions describe an earlier generation
    detail: >-
      variables.stamped.filter(c, c.observedGeneration < observed.metadata.generation).map(c,
      c.type + ' is of generation ' + string(c.observedGeneration))[0] +
      ', the object is at ' + string(observed.metadata.generation)
    next: Verify again in a moment. If this stays, check that its controller is running and that it is not suspended
