apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the origin labels are excused where no managers are known
    desired: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
    live: {metadata: {labels: {kustomize.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: shop}}}
    expect: {differences: [], excused: [origin-labels]}
  - name: an origin label that was set by hand is drift
    desired: *settings
    live:
      metadata:
        labels: {helm.toolkit.fluxcd.io/name: shop}
        managedFields: [{manager: kubectl-label, fieldsV1: {"f:metadata": {"f:labels": {"f:helm.toolkit.fluxcd.io/name": {}}}}}]
    expect: &added {differences: [{code: added}]}
  - name: a label that stops Flux is drift
    desired: *settings
    live: {metadata: {labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}
    expect: *added
  - name: a Kustomization's common label is excused
    desired: *settings
    live: &applied
      metadata:
        labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: default, team: web}
        managedFields:
          - manager: kustomize-controller
            fieldsV1:
              "f:metadata": {"f:labels": {"f:kustomize.toolkit.fluxcd.io/name": {}, "f:kustomize.toolkit.fluxcd.io/namespace": {}, "f:team": {}}}
    related:
      - &source {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: shop}, spec: {commonMetadata: {labels: {team: web}}}}
    expect: {differences: [], excused: [origin-labels, common-metadata]}
  - name: another label is drift, though Flux applied it
    desired: *settings
    live: *applied
    related: [{<<: *source, spec: {path: shop}}]
    expect: *added
  - name: the operator's marks are excused
    desired: *settings
    live:
      metadata: &marked
        labels: {fluxcd.controlplane.io/name: flux}
        annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}
        managedFields:
          - manager: flux-operator
            fieldsV1:
              "f:metadata": {"f:labels": {"f:fluxcd.controlplane.io/name": {}}, "f:annotations": {"f:kustomize.toolkit.fluxcd.io/ssa": {}}}
    expect: {differences: [], excused: [operator-marks]}
  - name: another value there is drift
    desired: *settings
    live: {metadata: {<<: *marked, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}}
    expect: *added
  - name: the chart of a release declared in another namespace is no orphan
    observed: &chart {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, metadata: {name: shop-web, labels: {app: web}}}
    alsoDeclared: &release
      - apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: web, namespace: shop}
        spec: {chart: {spec: {sourceRef: {name: charts, namespace: default}}}}
    scope: &scope {selector: app=web}
    expect: {verdict: converged, excused: [release-chart]}
  - name: another chart is an orphan
    observed: {<<: *chart, metadata: {name: shop-old, labels: {app: web}}}
    alsoDeclared: *release
    scope: *scope
    expect: {findings: [{code: orphan-live}]}
  - name: the artifact of a declared generator is no orphan
    observed: &artifact {apiVersion: source.toolkit.fluxcd.io/v1, kind: ExternalArtifact, metadata: {name: apps, labels: {app: web}}}
    alsoDeclared: &generator
      - {apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {name: all}, spec: {artifacts: [{name: apps}]}}
    scope: *scope
    expect: {verdict: converged, excused: [generated-artifact]}
  - name: another artifact is an orphan
    observed: {<<: *artifact, metadata: {name: old, labels: {app: web}}}
    alsoDeclared: *generator
    scope: *scope
    expect: {findings: [{code: orphan-live}]}
  - name: an object that is declared to be created once may change
    desired: &once {<<: *settings, metadata: {name: web, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}, data: {a: b}}
    live: {data: {a: c}}
    expect: {verdict: converged, excused: [created-once]}
  - name: it must exist all the same
    desired: *once
    observed: null
    expect: {findings: [{code: missing-live}]}
  - name: an object that is declared not to be applied may change
    desired: &skipped {<<: *settings, metadata: {name: web, labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}, data: {a: b}}
    live: {data: {a: c}}
    expect: {verdict: converged, excused: [never-applied]}
  - name: it need not exist
    desired: {<<: *settings, metadata: {name: web, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}
    observed: null
    expect: {verdict: converged, excused: [never-applied]}
  - name: a mark on the live object alone excuses nothing
    desired: {<<: *settings, data: {a: b}}
    live: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}, data: {a: c}}
    expect: {differences: [{code: changed}, {code: added}]}
  - name: a declared merge excuses nothing
    desired: {<<: *settings, metadata: {name: web, annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}, data: {a: b}}
    live: {data: {a: c}}
    expect: {differences: [{code: changed}]}
  - name: a resumed Kustomization with its defaults is as declared
    desired: &kustomization {<<: *source, spec: {path: shop, postBuild: {substituteFrom: [{kind: Secret, name: a}]}}}
    live: {spec: {suspend: false, force: false, postBuild: {substituteFrom: [{kind: Secret, name: a, optional: false}]}}}
    expect: {differences: [], excused: [not-suspended, kustomization, required-variables]}
  - name: a Kustomization that was suspended, forced or loosened by hand is drift
    desired: *kustomization
    live: {spec: {suspend: true, force: true, postBuild: {substituteFrom: [{kind: Secret, name: a, optional: true}]}}}
    expect: {verdict: drift, differences: [{code: added}, {code: added}, {code: added}]}
  - name: a request to reconcile is no drift
    desired: *kustomization
    live: {metadata: {annotations: {reconcile.fluxcd.io/requestedAt: "2026-01-01T00:00:00Z", reconcile.fluxcd.io/forceAt: "1767225600"}}}
    expect: {differences: []}
  - name: the defaults of a Git source
    desired: &git {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: shop}, spec: {verify: {secretRef: {name: keys}}}}
    live: {spec: {timeout: 60s, verify: {mode: HEAD}}}
    expect: {differences: [], excused: [source-timeout, verified-commit]}
  - name: other values in a Git source are drift
    desired: *git
    live: {spec: {timeout: 5m, verify: {mode: Tag}}}
    expect: &two {differences: [{code: added}, {code: added}]}
  - name: the default provider
    desired: &oci {apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: shop}, spec: {interval: 1h}}
    live: {spec: {provider: generic}}
    expect: {differences: [], excused: [source-provider]}
  - name: another provider is drift
    desired: *oci
    live: {spec: {provider: aws}}
    expect: *added
  - name: the defaults of a chart
    desired: &web {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, metadata: {name: shop}, spec: {chart: web}}
    live: {spec: {version: "*", reconcileStrategy: ChartVersion}}
    expect: {differences: [], excused: [chart]}
  - name: a chart that was pinned by hand is drift
    desired: *web
    live: {spec: {version: 1.0.0}}
    expect: *added
  - name: the defaults of a release
    desired: &installed
      {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {chart: {spec: {chart: web}}, uninstall: {keepHistory: true}}}
    live: {spec: {chart: {spec: {version: "*"}}, uninstall: {deletionPropagation: background}}}
    expect: {differences: [], excused: [chart-of-release, uninstall]}
  - name: other values in a release are drift
    desired: *installed
    live: {spec: {chart: {spec: {version: 1.0.0}}, uninstall: {deletionPropagation: orphan}}}
    expect: *two
