apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a sync that was asked for is no difference, and is pending
    desired: &web
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: web}
      spec:
        source: {path: web, directory: {recurse: false}, helm: {valuesObject: {debug: false}}}
        destination: {name: in-cluster, namespace: shop}
        syncPolicy: {automated: {prune: false}, syncOptions: [CreateNamespace=true]}
    live: {operation: {sync: {}}, status: {sync: {status: Synced}, health: {status: Healthy}}}
    expect: {findings: [{check: no-operation}]}
  - name: what the controller writes back is no difference
    desired: *web
    live: {spec: {project: default, source: {directory: null}, syncPolicy: {automated: {prune: null}}}}
    expect: {differences: [], excused: [spec, automated-sync]}
  - name: an empty jsonnet is no difference
    desired: {<<: *web, spec: {source: {directory: {recurse: true}}}}
    live: {spec: {source: {directory: {jsonnet: {}}}}}
    expect: {differences: [], excused: [empty-fields]}
  - name: a filter that was added by hand is drift
    desired: {<<: *web, spec: {source: {directory: {recurse: true}}}}
    live: {spec: {source: {directory: {exclude: "*"}}}}
    expect: {differences: [{code: added}]}
  - name: an empty path is no difference
    desired: {<<: *web, spec: {source: {chart: web, path: ""}}}
    live: {spec: {source: {path: null}}}
    expect: {differences: [], excused: [source]}
  - name: a plugin that was chosen by hand is drift
    desired: *web
    live: {spec: {source: {plugin: {}}}}
    expect: {differences: [{code: added}]}
  - name: the empty template of a generator is no difference
    desired: &set {<<: *web, kind: ApplicationSet, spec: {generators: [{clusters: {}}]}}
    live: {spec: {generators: [{clusters: {selector: {}, template: {metadata: {}, spec: {destination: {}, project: ""}}}}]}}
    expect: {differences: [], excused: [generator]}
  - name: one that says something is drift
    desired: *set
    live: {spec: {generators: [{clusters: {template: {metadata: {}, spec: {destination: {}, project: other}}}}]}}
    expect: {differences: [{code: added}]}
  - name: another project is drift
    desired: *web
    live: {spec: {project: other}}
    expect: {differences: [{code: added, path: $.spec.project}]}
  - name: a revision that was pinned by hand is drift
    desired: *web
    live: {spec: {source: {targetRevision: hotfix}}}
    expect: {differences: [{code: added, path: $.spec.source.targetRevision}]}
  - name: a value for Helm that was false and is gone is drift
    desired: *web
    live: {spec: {source: {helm: {valuesObject: {debug: null}}}}}
    expect: {verdict: drift}
  - name: an automatic sync that was removed is drift
    desired: &automatic {<<: *web, spec: {syncPolicy: {automated: {}}}}
    live: {spec: {syncPolicy: {automated: null}}}
    expect: {verdict: drift}
  - name: it is drift if the whole policy went with it
    desired: *automatic
    live: {spec: {syncPolicy: null}}
    expect: {verdict: drift}
  - name: an automatic sync that was switched on by hand is drift
    desired: {<<: *web, spec: {project: default}}
    live: {spec: {syncPolicy: {automated: {}}}}
    expect: {verdict: drift}
  - name: an automatic sync that was disabled is drift
    desired: *automatic
    live: {spec: {syncPolicy: {automated: {enabled: false}}}}
    expect: {differences: [{code: added, path: $.spec.syncPolicy.automated.enabled}]}
  - name: the controller's notes and finalizers are excused
    desired: *web
    live:
      metadata:
        annotations: {argocd.argoproj.io/refresh: normal, notified.notifications.argoproj.io: "{}"}
        managedFields:
          - manager: kubectl-annotate
            operation: Update
            fieldsV1: {"f:metadata": {"f:annotations": {"f:argocd.argoproj.io/refresh": {}}}}
        finalizers: [post-delete-finalizer.argocd.argoproj.io]
    expect: {differences: [], excused: [notes]}
  - name: an annotation that stops the controller is drift
    desired: *web
    live: {metadata: {annotations: {argocd.argoproj.io/skip-reconcile: "true"}}}
    expect: {differences: [{code: added}]}
  - name: a declared set may own an Application
    desired: *web
    live: &owned {metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: all, uid: a}]}}
    alsoDeclared: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: all}}]
    expect: {differences: [], excused: [generating-set]}
  - name: another set may not
    desired: *web
    live: *owned
    expect: {differences: [{code: added}]}
  - name: a namespace that an Application creates is no orphan
    observed: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: shop}}}
    alsoDeclared: [*web]
    scope: {selector: team=shop}
    expect: {verdict: converged, excused: [created-namespace]}
  - name: another namespace is one
    observed: {apiVersion: v1, kind: Namespace, metadata: {name: other, labels: {team: shop}}}
    alsoDeclared: [*web]
    scope: {selector: team=shop}
    expect: {findings: [{code: orphan-live}]}
