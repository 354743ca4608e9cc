apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the variables for what the Pod reads are excused
    desired: &web
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, annotations: {reloader.stakater.com/auto: "true"}}
      spec:
        template:
          spec:
            volumes: [{name: tls, secret: {secretName: web.tls}}, {name: scratch, emptyDir: {}}]
            containers: [&container {name: web, image: "web:1", envFrom: [{configMapRef: {name: web-flags}}]}]
    live: &reloaded
      metadata:
        managedFields:
          - manager: Reloader
            fieldsV1:
              "f:spec":
                "f:paused": {}
                "f:template":
                  "f:spec":
                    "f:containers":
                      'k:{"name":"web"}':
                        "f:env": {'k:{"name":"STAKATER_WEB_TLS_SECRET"}': {}, 'k:{"name":"STAKATER_WEB_FLAGS_CONFIGMAP"}': {}}
      spec: &variables
        template:
          spec:
            containers:
              - <<: *container
                env:
                  - {name: STAKATER_WEB_TLS_SECRET, value: 0a4d55a8d778e5022fab701977c5d840bbc486d0}
                  - {name: STAKATER_WEB_FLAGS_CONFIGMAP, value: 2ef7bde608ce5404e97d5f042f95f89f1c232871}
    expect: &excused {differences: [], excused: [hash-variable]}
  - name: a request by name or pattern explains its variables
    desired:
      <<: *web
      metadata: {name: web, annotations: {secret.reloader.stakater.com/reload: "db, web.tls", configmap.reloader.stakater.com/reload: "web-.*"}}
    live: *reloaded
    expect: *excused
  - name: a request for ConfigMaps does not explain a Secret's variable
    desired: {<<: *web, metadata: {name: web, annotations: {configmap.reloader.stakater.com/auto: "true"}}}
    live: *reloaded
    expect: &added {differences: [{code: added}]}
  - name: with no request they are drift
    desired: &plain {<<: *web, metadata: {name: web}}
    live: *reloaded
    expect: &both {differences: [{code: added}, {code: added}]}
  - name: no request is needed where Reloader reloads all
    desired: *plain
    live: *reloaded
    params: {kubernetes/reloader: {reloadAll: true}}
    expect: *excused
  - name: variables that Reloader does not own are drift
    desired: *web
    live: {spec: *variables}
    expect: *both
  - name: the stamp of the annotation strategy is excused
    desired: *web
    live: {spec: {template: {metadata: {annotations: {reloader.stakater.com/last-reloaded-from: '{"type":"SECRET","name":"web.tls"}'}}}}}
    expect: {differences: []}
  - name: a pause that was asked for is excused
    desired: {<<: *web, metadata: {name: web, annotations: {deployment.reloader.stakater.com/pause-period: 5m}}}
    live: &paused {<<: *reloaded, spec: {paused: true}}
    expect: {differences: [], excused: [pause-period]}
  - name: another pause is drift
    desired: *web
    live: *paused
    expect: *added
