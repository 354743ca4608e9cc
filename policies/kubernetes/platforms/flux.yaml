apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/flux
  version: 2.2.0
  description: The labels that Flux puts on what it applies, the objects that it makes, and those that it is told to leave alone.
params:
  # For the prefix of each pair of origin labels, the manager that writes it.
  appliers:
    kustomize.toolkit.fluxcd.io: kustomize-controller
    helm.toolkit.fluxcd.io: helm-controller
    fluxcd.controlplane.io: flux-operator
    resourceset.fluxcd.controlplane.io: flux-operator
variables:
  labels: "has(observed.metadata.labels) ? observed.metadata.labels : {}"
  # Only the repository's marks count. One that stands only on the live object is drift itself.
  marks: >-
    desired == null || has(resource.voidMarks) ? [] :
    ['labels', 'annotations'].filter(part, part in desired.metadata && type(desired.metadata[part]) == map).map(part,
      ['reconcile', 'ssa'].filter(key, ('kustomize.toolkit.fluxcd.io/' + key) in desired.metadata[part]
        && type(desired.metadata[part]['kustomize.toolkit.fluxcd.io/' + key]) == string).map(key,
        key + '=' + desired.metadata[part]['kustomize.toolkit.fluxcd.io/' + key].lowerAscii()))
rules:
  - name: origin-labels
    paths: ["$.metadata.labels.*"]
    codes: [added]
    when: >-
      params.appliers.exists(prefix, difference.key in [prefix + '/name', prefix + '/namespace']
        && (!difference.ownershipKnown || params.appliers[prefix] in difference.managers))
    reason: Flux labels what it applies with where it came from
  - name: common-metadata
    paths: ["$.metadata.labels.*", "$.metadata.annotations.*"]
    codes: [added, changed]
    when: >-
      [['kustomize.toolkit.fluxcd.io', 'Kustomization'], ['helm.toolkit.fluxcd.io', 'HelmRelease']].exists(origin,
        params.appliers[origin[0]] in difference.managers
        && (origin[0] + '/name') in variables.labels && (origin[0] + '/namespace') in variables.labels
        && cel.bind(kind, origin[1] + '.' + origin[0], cel.bind(home, variables.labels[origin[0] + '/namespace'],
          cel.bind(name, variables.labels[origin[0] + '/name'],
            cel.bind(part, difference.path.startsWith('$.metadata.labels') ? 'labels' : 'annotations',
              (size(declaration(kind, home, name)) > 0 ? declaration(kind, home, name)
                : coverage(kind, home) == 'listed' ? related(kind, home, name) : []).exists(source,
                has(source.spec.commonMetadata) && part in source.spec.commonMetadata
                && difference.key in source.spec.commonMetadata[part]
                && source.spec.commonMetadata[part][difference.key] == difference.observed))))))
    reason: The Kustomization or HelmRelease that applied this object gives this value to all of its objects
  - name: operator-marks
    paths:
      - "$.metadata.annotations['kustomize.toolkit.fluxcd.io/ssa']"
      - "$.metadata.annotations['kustomize.toolkit.fluxcd.io/prune']"
    codes: [added]
    when: >-
      difference.managers == ['flux-operator'] && 'fluxcd.controlplane.io/name' in variables.labels
      && difference.observed in ['Ignore', 'Disabled']
    reason: The Flux Operator keeps Flux's own controllers off the components that it installs
  # A chart stands in the namespace of its source, which need not be the release's.
  - name: release-chart
    match: {group: source.toolkit.fluxcd.io, kind: HelmChart}
    codes: [orphan-live]
    when: >-
      coverage('HelmRelease.helm.toolkit.fluxcd.io', resource.namespace) == 'listed'
      && related('HelmRelease.helm.toolkit.fluxcd.io', resource.namespace).exists(release,
        has(release.status) && has(release.status.helmChart) && release.status.helmChart == resource.namespace + '/' + resource.name)
      || declaration('HelmRelease.helm.toolkit.fluxcd.io', '*').exists(release,
        has(release.spec.chart) && has(release.metadata.namespace)
        && resource.name == release.metadata.namespace + '-' + release.metadata.name
        && resource.namespace == (has(release.spec.chart.spec.sourceRef.namespace)
          ? release.spec.chart.spec.sourceRef.namespace : release.metadata.namespace))
    reason: Flux makes a HelmChart for each HelmRelease
  - name: generated-artifact
    match: {group: source.toolkit.fluxcd.io, kind: ExternalArtifact}
    codes: [orphan-live]
    when: >-
      declaration('ArtifactGenerator.source.extensions.fluxcd.io', resource.namespace).exists(generator,
        generator.spec.artifacts.exists(artifact, artifact.name == resource.name))
    reason: Flux makes an ExternalArtifact for each artifact of an ArtifactGenerator
  - name: created-once
    codes: [added, changed, removed, not-comparable]
    when: variables.marks.exists(marks, 'ssa=ifnotpresent' in marks)
    reason: The repository tells Flux to create this object and never to update it
  - name: never-applied
    codes: [added, changed, removed, not-comparable, missing-live]
    when: variables.marks.exists(marks, 'reconcile=disabled' in marks || 'ssa=ignore' in marks)
    reason: The repository tells Flux not to apply this object
---
apiVersion: verifier/v1
kind: Normalization
metadata:
  name: kubernetes/flux-defaults
  version: 1.0.0
  description: The defaults of Flux's objects, which a dump without their definitions does not state.
rules:
  - name: not-suspended
    match: {group: "*.toolkit.fluxcd.io"}
    paths: [$.spec]
    defaults: {suspend: false}
  - name: kustomization
    match: &kustomization {group: kustomize.toolkit.fluxcd.io, kind: Kustomization}
    paths: [$.spec]
    defaults: {force: false, wait: false}
  - name: required-variables
    match: *kustomization
    paths: ["$.spec.postBuild.substituteFrom[*]"]
    defaults: {optional: false}
  - name: source-timeout
    match: {group: source.toolkit.fluxcd.io, kind: [GitRepository, OCIRepository, Bucket]}
    paths: [$.spec]
    defaults: {timeout: 60s}
  - name: source-provider
    match: {group: source.toolkit.fluxcd.io, kind: [HelmRepository, OCIRepository, Bucket]}
    paths: [$.spec]
    defaults: {provider: generic}
  - name: verified-commit
    match: {group: source.toolkit.fluxcd.io, kind: GitRepository}
    paths: [$.spec.verify]
    defaults: {mode: HEAD}
  - name: chart
    match: {group: source.toolkit.fluxcd.io, kind: HelmChart}
    paths: [$.spec]
    defaults: &chart {version: "*", reconcileStrategy: ChartVersion}
  - name: chart-of-release
    match: &release {group: helm.toolkit.fluxcd.io, kind: HelmRelease}
    paths: [$.spec.chart.spec]
    defaults: *chart
  - name: uninstall
    match: *release
    paths: [$.spec.uninstall]
    defaults: {deletionPropagation: background}
