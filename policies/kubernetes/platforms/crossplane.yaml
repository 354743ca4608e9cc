apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/crossplane-bindings
  version: 1.0.0
  description: How Crossplane binds claims and composites, and what providers fill into managed resources.
variables:
  byCrossplane: >-
    size(difference.managers) > 0
    && difference.managers.all(name, name == 'crossplane' || name.startsWith('apiextensions.crossplane.io/'))
  # Version 2 keeps a composite's own settings under spec.crossplane.
  settings: "has(observed.spec.crossplane) ? observed.spec.crossplane : observed.spec"
  isComposite: >-
    has(observed.metadata.finalizers) && 'composite.apiextensions.crossplane.io' in observed.metadata.finalizers
    || has(observed.metadata.labels) && 'crossplane.io/composite' in observed.metadata.labels
  byProvider: >-
    size(difference.managers) > 0
    && difference.managers.all(name, !name.startsWith('kubectl')
      && name in managers(resource.kind + '.' + resource.group, resource.namespace, resource.name, 'status'))
  asked: "has(desired.spec.forProvider) ? desired.spec.forProvider : {}"
rules:
  # A claim copies these from its composite, so one that was set by hand there explains nothing.
  - name: bound-claim
    paths: ["$.spec.*"]
    codes: [added]
    when: >-
      variables.byCrossplane && has(observed.spec.resourceRef) && difference.path == '$.spec.' + difference.key
      && cel.bind(ref, observed.spec.resourceRef, cel.bind(kind, ref.kind + '.' + ref.apiVersion.split('/')[0],
        coverage(kind, '') != 'unstated' && related(kind, '', ref.name).exists(composite,
          has(composite.spec.claimRef) && composite.spec.claimRef.kind == resource.kind
          && composite.spec.claimRef.namespace == resource.namespace && composite.spec.claimRef.name == resource.name
          && (difference.key == 'resourceRef'
            || difference.key in composite.spec && composite.spec[difference.key] == difference.observed
              && !managers(kind, '', ref.name, 'spec').exists(name, name.startsWith('kubectl'))))))
    reason: The composite points back at this claim, and holds the same value
  - name: composed
    paths:
      - $.spec.compositionRef
      - $.spec.compositionRevisionRef
      - $.spec.resourceRefs
      - $.spec.crossplane.compositionRef
      - $.spec.crossplane.compositionRevisionRef
      - $.spec.crossplane.resourceRefs
    codes: [added]
    when: >-
      variables.byCrossplane && variables.isComposite && !has(observed.spec.resourceRef)
      && has(variables.settings.compositionRef) && (!has(variables.settings.compositionRevisionRef)
        || variables.settings.compositionRevisionRef.name.startsWith(variables.settings.compositionRef.name + '-'))
    reason: Crossplane records the composition that it chose for this composite, a revision of it, and what it composed
  - name: connection-secret
    paths: [$.spec.writeConnectionSecretToRef]
    codes: [added]
    when: variables.byCrossplane && variables.isComposite && observed.spec.writeConnectionSecretToRef.name == observed.metadata.uid
    reason: Crossplane names a composite's connection Secret after its uid
  - name: composite-label
    paths: ["$.metadata.labels['crossplane.io/composite']"]
    codes: [added]
    when: difference.observed == resource.name
    reason: Crossplane labels a composite with its own name
  - name: late-initialization
    paths: ["$.spec.forProvider.*"]
    codes: [added]
    when: >-
      difference.path == '$.spec.forProvider.' + difference.key && variables.byProvider
      && has(observed.status.atProvider) && difference.key in observed.status.atProvider
      && observed.status.atProvider[difference.key] == difference.observed
    reason: The provider copied this value from the external resource, whose status shows the same
  - name: resolved-reference
    paths: ["$.spec.forProvider.*"]
    codes: [added]
    when: >-
      difference.path == '$.spec.forProvider.' + difference.key
      && (difference.managers == ['managed.crossplane.io/api-simple-reference-resolver'] || variables.byProvider)
      && variables.asked.exists(key, ['Ref', 'Refs', 'Selector'].exists(ending, key.endsWith(ending)
        && cel.bind(stem, key.substring(0, size(key) - size(ending)),
          difference.key in [stem, stem + 's', stem + 'Ref', stem + 'Refs'])))
    reason: The provider resolved a declared reference or selector
  - name: provider-tags
    paths: ["$.spec.forProvider.tags.*", "$.spec.forProvider.labels.*"]
    codes: [added]
    when: >-
      difference.key == 'crossplane-name' ? difference.observed == resource.name
      : difference.key == 'crossplane-namespace' ? difference.observed == resource.namespace
      : difference.key == 'crossplane-kind' ? difference.observed == (resource.kind + '.' + resource.group).lowerAscii()
      : difference.key in ['crossplane-providerconfig', 'crossplane-providerconfig-kind'] && has(observed.spec.providerConfigRef)
        && observed.spec.providerConfigRef.exists(key, observed.spec.providerConfigRef[key] == difference.observed)
    reason: The provider tags the external resource with the object that manages it
  - name: external-name
    paths: ["$.metadata.annotations['crossplane.io/external-name']"]
    codes: [added]
    when: difference.observed == resource.name || variables.byCrossplane || variables.byProvider
    reason: Crossplane records which external resource it made
