# This only adds what silence means. kubernetes/conditions judges the conditions themselves.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/crossplane
  version: 1.0.0
  description: >-
    A Crossplane provider's managed resource is ready when it is synced and ready; its configuration has no readiness.
match: {group: ['*.crossplane.io', '*.upbound.io']}
when: resource.kind.endsWith('ProviderConfig') || (has(observed.spec) && has(observed.spec.forProvider))
readiness: true
fallback: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
checks:
  - name: reported
    when: >-
      !resource.kind.endsWith('ProviderConfig') &&
      !variables.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
    expect: variables.conditions.exists(c, c.type == 'Ready')
    otherwise: pending
    message: The provider has not reported it ready
    next: Check that its provider is installed and healthy
