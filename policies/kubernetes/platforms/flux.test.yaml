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
