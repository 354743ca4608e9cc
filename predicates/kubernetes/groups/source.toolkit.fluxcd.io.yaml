apiVersion: verifier/v1
kind: Predicate
metadata:
  name: source.toolkit.fluxcd.io/sources
  version: 1.2.0
  description: A Flux resource is ready when Ready is true and no reconciliation is under way.
match:
  group: source.toolkit.fluxcd.io
  kind: [GitRepository, Bucket, ExternalArtifact, HelmChart, HelmRepository, OCIRepository]
when: >-
  !(has(observed.spec) && has(observed.spec.type) && observed.spec.type == 'oci') || size(variables.conditions) > 0
readiness: true
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  conditions: >-
    has(variables.status.conditions) && type(variables.status.conditions) == list
    ? variables.status.conditions.filter(c, has(c.type) && has(c.status)) : []
  failures: >-
    variables.conditions.filter(c, ((c.status == 'True' &&
    c.type in ['Stalled', 'FetchFailed', 'BuildFailed', 'StorageOperationFailed']) ||
    (c.type == 'SourceVerified' && c.status == 'False') ||
    (c.type == 'Ready' && c.status == 'False' &&
    !(has(c.reason) && c.reason in ['Progressing', 'DependencyNotReady']))) &&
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
    next: See `flux events` and `flux logs`
  # Flux does not look at a suspended object, so there is nothing to wait for.
  - name: ready
    when: "!(has(desired.spec) && has(desired.spec.suspend) && desired.spec.suspend == true)"
    expect: >-
      size(variables.failures) > 0 ||
      (variables.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
      !variables.conditions.exists(c, c.type in ['Reconciling', 'ArtifactOutdated'] && c.status == 'True'))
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
  name: source.toolkit.fluxcd.io/oci-helmrepository
  version: 1.0.0
  description: A HelmRepository of type oci is static, and has no readiness.
match: {group: source.toolkit.fluxcd.io, kind: HelmRepository}
when: has(observed.spec) && has(observed.spec.type) && observed.spec.type == 'oci'
readiness: true
checks: []
