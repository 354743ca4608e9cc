apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the defaults of a LimitRange are no difference
    desired: &limit-range
      {apiVersion: v1, kind: LimitRange, metadata: {name: web}, spec: {limits: [{type: Container, max: {
                cpu: "2"}, min: {cpu: "1", memory: 1Mi}}]}}
    live:
      {spec: {limits: [{type: Container, max: {cpu: "2"}, min: {cpu: "1", memory: 1Mi}, default: {cpu: "2"},
              defaultRequest: {cpu: "2", memory: 1Mi}}]}}
    expect: {differences: [], excused: [range-default-limit, range-default-request]}
  - name: other values in a LimitRange are added
    desired: *limit-range
    live:
      {spec: {limits: [{type: Container, max: {cpu: "2"}, min: {cpu: "1", memory: 1Mi}, default: {cpu: 1500m},
              defaultRequest: {cpu: "1", memory: 1Mi}}]}}
    expect: {differences: [{code: added}, {code: added}]}
  - name: a missing request is the limit
    desired: &pod
      {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, resources: {limits: {
                  cpu: "1", memory: 1Gi}, requests: {cpu: 5m}}}, {name: b, resources: {requests: {}}}]}}
    live:
      {spec: {containers: [{name: a, resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 5m, memory: 1Gi}}},
            {name: b, resources: {requests: {}}}]}}
    expect: {differences: [], excused: [requests-from-limits]}
  - name: neither another value nor another container's limit is
    desired: *pod
    live:
      {spec: {containers: [{name: a, resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 5m, memory: 1Mi}}},
            {name: b, resources: {requests: {memory: 1Gi}}}]}}
    expect: {differences: [{code: added}, {code: added}]}
  - name: the defaults of pod-level requests are no difference
    desired: &pod-2
      {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {resources: {limits: {cpu: "2", memory: 1Gi}},
          containers: [{name: a, resources: {requests: {cpu: "1"}}}]}}
    live: {spec: {resources: {requests: {cpu: "1", memory: 1Gi}}}}
    expect: {differences: [], excused: [pod-level-requests]}
  - name: other values in pod-level requests are added
    desired: *pod-2
    live: {spec: {resources: {requests: {cpu: "2", memory: 1Mi}}}}
    expect:
      {differences: [{code: added, path: $.spec.resources.requests.cpu}, {code: added, path: $.spec.resources.requests.memory}]}
  - name: the settings of an affinity that is off are dropped
    desired:
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {sessionAffinityConfig: {clientIP: {
              timeoutSeconds: 60}}}}
    live: {spec: {sessionAffinityConfig: null}}
    expect: {differences: [], excused: [unused-affinity-config]}
  - name: those of one that is on are not
    desired:
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {sessionAffinity: ClientIP, sessionAffinityConfig: {
            clientIP: {timeoutSeconds: 60}}}}
    live: {spec: {sessionAffinityConfig: null}}
    expect: {differences: [{code: removed}]}
  - name: a dual-stack Service gains a family
    desired:
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [
            IPv4]}}
    live: {spec: {ipFamilies: [IPv4, IPv6]}}
    expect: {differences: [], excused: [second-ip-family]}
  - name: a single-stack Service does not
    desired:
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ipFamilyPolicy: SingleStack, ipFamilies: [
            IPv4]}}
    live: {spec: {ipFamilies: [IPv4, IPv6]}}
    expect: {differences: [{code: added}]}
  - name: a Namespace gains the server's finalizer
    desired: &namespace {apiVersion: v1, kind: Namespace, metadata: {name: web}, spec: {finalizers: [example.com/a]}}
    live: {spec: {finalizers: [example.com/a, kubernetes]}}
    expect: {differences: [], excused: [namespace-finalizer]}
  - name: it gains no other
    desired: *namespace
    live: {spec: {finalizers: [example.com/a, example.com/b]}}
    expect: {differences: [{code: added}]}
  - name: a Node that is not ready is tainted
    desired: &node {apiVersion: v1, kind: Node, metadata: {name: web}}
    live: {spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}}
    expect: {differences: [], excused: [node-condition-taints]}
  - name: a ready one is not
    desired: *node
    live:
      {spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}, status: {conditions: [
            {type: Ready, status: "True"}]}}
    expect: {differences: [{code: added}]}
  - name: a null in a ControllerRevision's data may be dropped, but no value
    desired: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web}, revision: 1, data: {a: 1, b: 2, empty: null}}
    observed: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web, uid: u, resourceVersion: "1"}, revision: 1, data: {a: 1}}
    expect: {verdict: drift, findings: [{code: removed, path: $.data.b}]}

  - name: a Pod's own label joins the selector of its spread constraint
    desired: &spread
      apiVersion: v1
      kind: Pod
      metadata: &revision {name: web, labels: {revision: "1"}}
      spec:
        containers: &one [{name: web, image: "web:1"}]
        topologySpreadConstraints:
          - &constraint {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [revision]}
    live: {spec: {topologySpreadConstraints: [{<<: *constraint, labelSelector: &own {matchExpressions: [{key: revision, operator: In, values: ["1"]}]}}]}}
    expect: {differences: [], excused: [spread-label-keys]}
  - name: another value in the selector of a spread constraint is drift
    desired: *spread
    live: {spec: {topologySpreadConstraints: [{<<: *constraint, labelSelector: {matchExpressions: [{key: revision, operator: In, values: ["2"]}]}}]}}
    expect: &one-added {differences: [{code: added}]}
  - name: a Pod's own label joins the selectors of its affinity terms
    desired: &affine
      <<: *spread
      spec:
        containers: *one
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [&same {topologyKey: zone, labelSelector: {}, matchLabelKeys: [revision]}]
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, podAffinityTerm: &other {topologyKey: zone, labelSelector: {}, mismatchLabelKeys: [revision]}}
    live:
      spec:
        affinity:
          podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{<<: *same, labelSelector: *own}]}
          podAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, podAffinityTerm: {<<: *other, labelSelector: {matchExpressions: [{key: revision, operator: NotIn, values: ["1"]}]}}}
    expect: {differences: [], excused: [affinity-label-keys]}
  - name: a requirement that only another term asks for is drift
    desired: *affine
    live: {spec: {affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {<<: *other, labelSelector: *own}}]}}}}
    expect: *one-added

  - name: an AppArmor annotation becomes a field
    desired: &annotated
      <<: *spread
      metadata: {name: web, annotations: &confined {container.apparmor.security.beta.kubernetes.io/web: localhost/strict}}
      spec: {containers: *one}
    live: &strict {spec: {containers: [{name: web, image: "web:1", securityContext: {appArmorProfile: {type: Localhost, localhostProfile: strict}}}]}}
    expect: {differences: [], excused: [apparmor-field]}
  - name: another profile than the annotation's is drift
    desired: *annotated
    live: {spec: {containers: [{name: web, image: "web:1", securityContext: {appArmorProfile: {type: Unconfined}}}]}}
    expect: *one-added
  - name: an AppArmor field becomes an annotation
    desired: &with-field {<<: [*strict, *spread]}
    live: {metadata: {annotations: *confined}}
    expect: {differences: [], excused: [apparmor-annotation]}
  - name: another profile than the field's is drift
    desired: *with-field
    live: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/web: unconfined}}}
    expect: *one-added
