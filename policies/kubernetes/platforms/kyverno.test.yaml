apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a verified digest on the declared tag is excused
    desired: &pod {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: "shop/web:2"}]}}
    live: &pinned
      metadata: &verified
        annotations: &record
          kyverno.io/verify-images: '{"docker.io/shop/web@sha256:abababababababababababababababababababababababababababababababab":"pass"}'
        managedFields: [{manager: helm, fieldsV1: &image {"f:spec": {"f:containers": {'k:{"name":"web"}': {"f:image": {}}}}}}]
      spec: {containers: [{name: web, image: "docker.io/shop/web:2@sha256:abababababababababababababababababababababababababababababababab"}]}
    expect: {differences: [], excused: [pinned-digest]}
  - name: a digest on another tag is drift
    desired: {<<: *pod, spec: {containers: [{name: web, image: "shop/web:1"}]}}
    live: *pinned
    expect: &changed {differences: [{code: changed}]}
  - name: a digest that was set by hand is drift
    desired: *pod
    live: {<<: *pinned, metadata: {annotations: *record, managedFields: [{manager: kubectl-set, fieldsV1: *image}]}}
    expect: *changed
  - name: a digest that the applied manifest named is drift
    desired: *pod
    live:
      <<: *pinned
      metadata:
        <<: *verified
        annotations:
          <<: *record
          kubectl.kubernetes.io/last-applied-configuration: '{"image":"shop/web:2@sha256:abababababababababababababababababababababababababababababababab"}'
    expect: *changed
  - name: a digest that the record does not name is drift
    desired: *pod
    live: {<<: *pinned, metadata: {<<: *verified, annotations: {kyverno.io/verify-images: '{"docker.io/shop/web:2":"pass"}'}}}
    expect: *changed
