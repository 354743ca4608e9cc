apiVersion: verifier/v1
kind: Predicate
metadata:
  name: external-secrets.io/secrets
  version: 1.1.0
  description: A secret or store is ready when Ready is true, and has failed when it is false.
match: {group: external-secrets.io, kind: [ExternalSecret, PushSecret, SecretStore, ClusterSecretStore]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, (c.type == 'Ready' && c.status == 'False') &&
    (!has(c.observedGeneration) || !has(observed.metadata.generation) ||
    c.observedGeneration >= observed.metadata.generation))
  once: >-
    has(observed.spec) && ((has(observed.spec.refreshPolicy) && observed.spec.refreshPolicy == 'CreatedOnce') ||
    (!(has(observed.spec.refreshPolicy) && observed.spec.refreshPolicy == 'OnChange') &&
    has(observed.spec.refreshInterval) && string(observed.spec.refreshInterval).matches('^(0+[a-z]*)+$')))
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
      (variables.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))
    otherwise: pending
    message: It is not ready
    detail: >-
      size(variables.conditions) == 0 ? 'its controller has not reported on it' :
      (variables.conditions.filter(c, c.status != 'True') + variables.conditions).map(c, c.type + '=' + c.status +
      (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' + c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  # The version is the generation and a hash. A secret that is synced only once never follows a change.
  - name: synced-this-generation
    when: >-
      size(variables.failures) == 0 && !variables.once && has(observed.metadata.generation) &&
      has(variables.status.syncedResourceVersion) && variables.status.syncedResourceVersion.matches('^[0-9]{1,18}-')
    expect: int(variables.status.syncedResourceVersion.split('-')[0]) >= observed.metadata.generation
    otherwise: pending
    code: stale-status
    message: The last sync was of an earlier generation
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: target-exists
    expect: >-
      !variables.conditions.exists(c, c.type == 'Ready' && has(c.reason) &&
      c.reason in ['SecretMissing', 'ResourceMissing'])
    otherwise: pending
    message: The Secret to merge into does not exist
    next: Create it, or choose another creationPolicy
---
# Early releases append a condition for each new state and leave the old ones true, so only the last one counts.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: external-secrets.io/cluster-secrets
  version: 1.0.0
  description: A cluster-wide secret is ready when it has reached every selected namespace.
match: {group: external-secrets.io, kind: [ClusterExternalSecret, ClusterPushSecret]}
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  last: "size(variables.conditions) == 0 ? [] : [variables.conditions[size(variables.conditions) - 1]]"
  failed: >-
    (has(variables.status.failedNamespaces) && size(variables.status.failedNamespaces) > 0) ||
    variables.last.exists(c, c.type == 'Ready' ? c.status == 'False'
    : c.type in ['NotReady', 'PartiallyReady'] && c.status == 'True')
checks:
  - name: not-failed
    expect: "!variables.failed"
    otherwise: drift
    message: It has not reached every namespace
    detail: "variables.status.failedNamespaces[0].namespace + ': ' + variables.status.failedNamespaces[0].reason"
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.failed || variables.last.exists(c, c.type == 'Ready' && c.status == 'True')
    otherwise: pending
    message: It is not ready
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
