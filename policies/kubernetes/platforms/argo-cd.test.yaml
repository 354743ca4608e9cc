apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the label may stand in place of the annotation
    desired: &settings
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: web, annotations: {argocd.argoproj.io/tracking-id: "shop:/ConfigMap:default/web"}}
    live: {metadata: {annotations: null, labels: {app.kubernetes.io/instance: shop}}}
    expect: {differences: [], excused: [tracked-by-label, tracking-label]}
  - name: the label of another Application is drift
    desired: *settings
    live: {metadata: {labels: {app.kubernetes.io/instance: other}}}
    expect: {differences: [{code: added}]}
  - name: another label with the Application's name is drift
    desired: *settings
    live: {metadata: {labels: {team: shop}}}
    expect: {differences: [{code: added}]}
  - name: a declared argocd-cm may name the label
    desired: *settings
    alsoDeclared: [{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {application.instanceLabelKey: team}}]
    live: {metadata: {labels: {team: shop}}}
    expect: {differences: [], excused: [tracking-label]}
  - name: Argo CD may have written a like label
    desired: *settings
    live:
      metadata:
        labels: {shop.example/instance: shop}
        managedFields:
          - {manager: argocd-controller, operation: Update, fieldsV1: {"f:metadata": {"f:labels": {"f:shop.example/instance": {}}}}}
    expect: {differences: [], excused: [tracking-label]}
  - name: a long name is cut to fit the label
    desired:
      <<: *settings
      metadata:
        name: web
        annotations:
          argocd.argoproj.io/tracking-id: "a-name-that-is-far-too-long-to-stand-in-the-value-of-any-label-at-all:/ConfigMap:default/web"
    live: {metadata: {labels: {app.kubernetes.io/instance: a-name-that-is-far-too-long-to-stand-in-the-value-of-any-label}}}
    expect: {differences: [], excused: [tracking-label]}
  - name: the annotation of another Application is drift
    desired: *settings
    live: {metadata: {annotations: {argocd.argoproj.io/tracking-id: "other:/ConfigMap:default/web"}}}
    expect: {differences: [{code: changed}]}
  - name: an annotation that names another object is drift
    desired: *settings
    live: {metadata: {annotations: {argocd.argoproj.io/tracking-id: "shop:/ConfigMap:staging/web"}}}
    expect: {differences: [{code: changed}]}
  - name: the name may follow the Application's namespace
    desired: *settings
    alsoDeclared: [&shop {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, namespace: team}}]
    live: {metadata: {annotations: {argocd.argoproj.io/tracking-id: "team_shop:/ConfigMap:default/web"}}}
    expect: {differences: [], excused: [tracking-id]}
  - name: a cluster-scoped object may be noted with any namespace
    desired:
      apiVersion: v1
      kind: Namespace
      metadata: {name: web, annotations: {argocd.argoproj.io/tracking-id: "shop:/Namespace:default/web"}}
    live: {metadata: {annotations: {argocd.argoproj.io/tracking-id: "shop:/Namespace:/web"}}}
    expect: {differences: [], excused: [tracking-id]}
  - name: a first Application may be tracked by one that is not declared
    desired: *shop
    live: {metadata: {labels: {app.kubernetes.io/instance: root}}}
    expect: {differences: [], excused: [bootstrap-label]}
  - name: an object that no Application deploys may not
    desired: {<<: *settings, metadata: {name: web}}
    live: {metadata: {labels: {app.kubernetes.io/instance: root}}}
    expect: {differences: [{code: added}]}
  - name: an absent hook is excused
    desired: &hook
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: migrate
        annotations: &marks {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/tracking-id: "shop:batch/Job:default/migrate"}
      spec: {backoffLimit: 1}
    observed: null
    expect: {verdict: converged, excused: [absent-hook]}
  - name: any other absent object is missing
    desired: *settings
    observed: null
    expect: {findings: [{code: missing-live}]}
  - name: a run that has ended may differ from the files
    desired: *hook
    live: {spec: {backoffLimit: 2}, status: &complete {conditions: [{type: Complete, status: "True"}]}}
    expect: {differences: [], excused: [past-hook-run]}
  - name: one that still runs may not
    desired: *hook
    live: {spec: {backoffLimit: 2}, status: {active: 1}}
    expect: {differences: [{code: changed}]}
  - name: a run that has ended is no orphan
    observed: &run {<<: *hook, metadata: {name: migrate-1, labels: {app: web}, annotations: *marks}, status: *complete}
    scope: {selector: app=web}
    expect: {verdict: converged, excused: [left-hook-run]}
  - name: a run that goes on is one, if no sync made it
    observed: &running {<<: *run, status: {active: 1}}
    alsoDeclared: [&generated {<<: *hook, metadata: {generateName: migrate-, annotations: *marks}}, *shop]
    scope: {selector: app=web}
    expect: {findings: [{code: orphan-live}]}
  - name: it is none if the latest sync made it
    observed: *running
    alsoDeclared:
      - *generated
      - {<<: *shop, status: {operationState: {syncResult: {resources: [{kind: Job, name: migrate-1, hookType: PreSync}]}}}}
    scope: {selector: app=web}
    expect: {verdict: converged, excused: [generated-hook]}
