apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a parked target is excused
    desired: &web
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec: {replicas: 3, template: &template {spec: {containers: [{name: web, image: "web:2"}]}}}
    live: &zero {spec: {replicas: 0}}
    related:
      - &canary
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: release}
        spec: &plan {targetRef: {kind: Deployment, name: web}, service: {port: 80, targetPort: 8080}}
        status: {phase: Succeeded}
      - &primary {<<: *web, metadata: {name: web-primary}}
    expect: &parked {differences: [], excused: [parked-target]}
  - name: it is drift with no primary
    desired: *web
    live: *zero
    related: [*canary]
    expect: &changed {differences: [{code: changed}]}
  - name: it is drift if the primary runs another image
    desired: *web
    live: *zero
    related: [*canary, {<<: *primary, spec: {replicas: 3, template: {spec: {containers: [{name: web, image: "web:1"}]}}}}]
    expect: *changed
  - name: it is drift if the primary was given a variable
    desired: *web
    live: *zero
    related:
      - *canary
      - {<<: *primary, spec: {replicas: 3, template: {spec: {containers: [{name: web, image: "web:2", env: [{name: DEBUG, value: "1"}]}]}}}}
    expect: *changed
  - name: the primary may hold the same credential, and refer to its own copy of a Secret
    desired:
      <<: *web
      spec:
        replicas: 3
        template:
          spec:
            containers:
              - name: web
                image: "web:2"
                env: [&password {name: DB_PASSWORD, value: amber-falcon-7713}, {name: KEY, valueFrom: {secretKeyRef: {name: web, key: a}}}]
    live: *zero
    related:
      - *canary
      - <<: *primary
        spec:
          replicas: 3
          template:
            spec:
              containers:
                - {name: web, image: "web:2", env: [*password, {name: KEY, valueFrom: {secretKeyRef: {name: web-primary, key: a}}}]}
    expect: *parked
  - name: it is drift if the primary was scaled
    desired: *web
    live: *zero
    related: [*canary, {<<: *primary, spec: {replicas: 1, template: *template}}]
    expect: *changed
  - name: it is drift during an analysis
    desired: *web
    live: *zero
    related: &analysing [{<<: *canary, status: {phase: Progressing, canaryWeight: 10}}, *primary]
    expect: *changed
  - name: a parked DaemonSet is excused
    desired: &agent {<<: *web, kind: DaemonSet, spec: {template: *template}}
    live: {spec: {template: {spec: {nodeSelector: {flagger.app/scale-to-zero: "true"}}}}}
    related: [{<<: *canary, spec: {targetRef: {kind: DaemonSet, name: web}}}, {<<: *agent, metadata: {name: web-primary}}]
    expect: *parked
  - name: a target that was woken to the primary's size is excused
    desired: &unsized {<<: *web, spec: {template: *template}}
    live:
      metadata: &byFlagger
        managedFields:
          - manager: flagger
            fieldsV1:
              "f:spec": {"f:replicas": {}, "f:ports": {}}
              "f:metadata": {"f:annotations": {"f:kustomize.toolkit.fluxcd.io/reconcile": {}, "f:autoscaling.keda.sh/paused-replicas": {}}}
      spec: {replicas: 3}
    related: *analysing
    expect: {differences: [], excused: [woken-target]}
  - name: another size is drift
    desired: *unsized
    live: {metadata: *byFlagger, spec: {replicas: 5}}
    related: *analysing
    expect: &added {differences: [{code: added}]}
  - name: the Service that Flagger took over is excused
    desired: &service {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web, tier: front}, ports: [{name: web, port: 80}]}}
    live:
      metadata: &handsOff {<<: *byFlagger, annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}
      spec: {selector: {app: web-primary, tier: null}, ports: [{name: http, port: 80, targetPort: 8080}]}
    related: [*canary]
    expect: {differences: [], excused: [primary-selector, canary-ports, hands-off-marks]}
  - name: another selector or port is drift
    desired: *service
    live: {metadata: *byFlagger, spec: {selector: {app: other}, ports: [{name: web, port: 80, targetPort: 9090}]}}
    related: [*canary]
    expect: {differences: [{code: changed}, {code: added}]}
  - name: the marks are drift with no Canary
    desired: *service
    live: {metadata: *handsOff}
    expect: *added
  - name: the split that the status names is excused
    desired: &routes {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, spec: {http: [{route: [{destination: {host: web}}]}]}}
    live: &split {spec: {http: [{route: [{destination: {host: web-primary}, weight: 90}, {destination: {host: web-canary}, weight: 10}]}]}}
    related: *analysing
    expect: {differences: [], excused: [routes]}
  - name: another split is drift
    desired: *routes
    live: *split
    related: [*canary]
    expect: {verdict: drift}
  - name: the pause of the Canary's scaler is excused
    desired: &scaler {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: queue}, spec: {scaleTargetRef: {name: web}}}
    live: &paused {metadata: {<<: *byFlagger, annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}
    related: [{<<: *canary, spec: {<<: *plan, autoscalerRef: {kind: ScaledObject, name: queue}}}]
    expect: {differences: [], excused: [parked-scaler]}
  - name: the pause of another scaler is drift
    desired: *scaler
    live: *paused
    related: [*canary]
    expect: *added
