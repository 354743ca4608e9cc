apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/flux
  version: 2.0.0
  description: The labels that Flux puts on what it applies, and the charts that it makes for releases.
params:
  # For the prefix of each pair of origin labels, the manager that writes it.
  appliers:
    kustomize.toolkit.fluxcd.io: kustomize-controller
    helm.toolkit.fluxcd.io: helm-controller
    fluxcd.controlplane.io: flux-operator
    resourceset.fluxcd.controlplane.io: flux-operator
variables:
  labels: "has(observed.metadata.labels) ? observed.metadata.labels : {}"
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
