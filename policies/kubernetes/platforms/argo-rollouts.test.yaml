apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the preview Service has the preview hash
    desired: &next {apiVersion: v1, kind: Service, metadata: {name: next}, spec: {selector: {app: web}}}
    live: &new {spec: {selector: {rollouts-pod-template-hash: new}}}
    related: &blueGreen
      - &rollout
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec: {strategy: {blueGreen: {activeService: web, previewService: next}}}
        status: {blueGreen: {activeSelector: old, previewSelector: new}}
    expect: &hashed {differences: [], excused: [service-hash]}
  - name: the preview hash on the active Service is drift
    desired: &web {<<: *next, metadata: {name: web}}
    live: *new
    related: *blueGreen
    expect: &added {differences: [{code: added}]}
  - name: the canary's Service has the current hash
    desired: *next
    live: *new
    related: &canary
      - <<: *rollout
        spec:
          strategy:
            canary:
              stableService: web
              canaryService: next
              trafficRouting:
                managedRoutes: [{name: testers}]
                istio:
                  virtualServices: [{name: web, routes: [main]}]
                  destinationRule: {name: web, stableSubsetName: stable, canarySubsetName: canary}
                alb: {ingress: web}
                traefik: {weightedTraefikServiceName: web}
                plugins: {argoproj-labs/gatewayAPI: {httpRoutes: [{name: web}], namespace: default}}
        status:
          phase: Paused
          stableRS: old
          currentPodHash: new
          canary: {weights: {stable: {serviceName: web, weight: 60}, canary: {serviceName: next, weight: 30}, additional: [{serviceName: trial, weight: 10}]}}
    expect: *hashed
  - name: the current hash on the stable Service is drift
    desired: *web
    live: *new
    related: *canary
    expect: *added
  - name: each subset has its hash
    desired: &subsets {apiVersion: networking.istio.io/v1, kind: DestinationRule, metadata: {name: web}, spec: {subsets: [{name: stable}, {name: canary}]}}
    live: {spec: {subsets: [{name: stable, labels: {rollouts-pod-template-hash: old}}, &trial {name: canary, labels: {rollouts-pod-template-hash: new}}]}}
    related: *canary
    expect: {differences: [], excused: [subset-hash]}
  - name: the current hash on the stable subset is drift
    desired: *subsets
    live: {spec: {subsets: [{name: stable, labels: {rollouts-pod-template-hash: new}}, *trial]}}
    related: *canary
    expect: *added
  - name: the weights, experiment and routes of a Rollout are excused
    desired: &routes
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata: {name: web}
      spec: {http: [&main {name: main, route: [&all {destination: {host: web}, weight: 100}, &none {destination: {host: all, subset: canary}}]}]}
    live:
      metadata: &steered {managedFields: [{manager: rollouts-controller, fieldsV1: {"f:spec": {"f:http": {}, "f:replicas": {}}}}]}
      spec:
        http:
          - {name: testers, route: [{destination: {host: next}}]}
          - {name: main, route: [&most {<<: *all, weight: 60}, &some {<<: *none, weight: 30}, {destination: {host: trial}, weight: 10}]}
    related: *canary
    expect: {differences: [], excused: [istio-weights, experiment-destinations, managed-routes]}
  - name: weights on a route that the Rollout does not name are drift
    desired: {<<: *routes, spec: {http: [{<<: *main, name: admin}]}}
    live: {spec: {http: [{name: admin, route: [*most, *some]}]}}
    related: *canary
    expect: {differences: [{code: changed}, {code: added}]}
  - name: another destination or route is drift
    desired: *routes
    live:
      metadata: *steered
      spec: {http: [{name: mine, route: [*all]}, {name: main, route: [*all, *none, {destination: {host: other}, weight: 10}]}]}
    related: *canary
    expect: {differences: [{code: added}, {code: added}]}
  - name: the order of routes counts
    desired: {<<: *routes, spec: {http: [*main, {name: rest}]}}
    live: {spec: {http: [{name: rest}, *main]}}
    related: *canary
    expect: {differences: [{code: changed, path: $.spec.http}]}
  - name: the weights and label of a Gateway route are excused
    desired: &gateway
      apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata: {name: web}
      spec: {rules: [{backendRefs: [{name: web}, {name: next}]}]}
    live:
      metadata: &underWay {labels: {rollouts.argoproj.io/gatewayapi-canary: in-progress}}
      spec: {rules: [{backendRefs: [{name: web, weight: 60}, {name: next, weight: 30}]}]}
    related: *canary
    expect: {differences: [], excused: [backend-weights, gateway-label]}
  - name: that label is drift with no Rollout
    desired: *gateway
    live: {metadata: *underWay}
    expect: *added
  - name: a weight that the status does not name is drift
    desired: {apiVersion: traefik.io/v1alpha1, kind: TraefikService, metadata: {name: web}, spec: {weighted: {services: [{name: web}, {name: next}]}}}
    live: {spec: {weighted: {services: [{name: web, weight: 60}, {name: next, weight: 60}]}}}
    related: *canary
    expect: *added
  - name: the action of a load balancer is excused
    desired: &ingress {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}}
    live:
      metadata:
        annotations:
          alb.ingress.kubernetes.io/actions.web: >-
            {"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"next","Weight":30},
            {"ServiceName":"trial","Weight":10},{"ServiceName":"web","Weight":60}]}}
    related: *canary
    expect: {differences: [], excused: [alb-action]}
  - name: another action is drift
    desired: *ingress
    live: {metadata: {annotations: {alb.ingress.kubernetes.io/actions.web: '{"ForwardConfig":{"TargetGroups":[{"ServiceName":"next","Weight":100}]}}'}}}
    related: *canary
    expect: *added
  - name: a Deployment that is being scaled down is excused
    desired: &workload {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}
    live: {metadata: *steered, spec: {replicas: 1}}
    related: [{<<: *rollout, spec: {strategy: {canary: {}}, workloadRef: {kind: Deployment, name: web, scaleDown: progressively}}}]
    expect: {differences: [], excused: [referenced-workload]}
  - name: it is drift if the Rollout does not ask for that
    desired: *workload
    live: {metadata: *steered, spec: {replicas: 0}}
    related: [{<<: *rollout, spec: {strategy: {canary: {}}, workloadRef: {kind: Deployment, name: web, scaleDown: never}}, status: {phase: Healthy}}]
    expect: {differences: [{code: changed}]}
  - name: a restart and the default size are excused
    desired: *rollout
    live: {spec: {restartAt: &noon "2030-01-01T12:00:00Z", replicas: 1}}
    expect: {differences: [], excused: [restart, written-back]}
  - name: a pause is drift
    desired: *rollout
    live: {spec: {paused: true}}
    expect: *added
  - name: a declared restart is compared
    desired: {<<: *rollout, spec: {restartAt: *noon}}
    live: {spec: {restartAt: "2030-01-02T12:00:00Z"}}
    expect: {differences: [{code: changed}]}
