apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a field that was sent and not stored is excused
    desired: &named
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: &one [&web {name: web, image: "web:1"}], hostnameOverride: bench}
    live:
      metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:hostnameOverride": {}}}}]}
      spec: {hostnameOverride: null}
    expect: {differences: [], excused: [pod-fields]}
  - name: a field that was removed is drift
    desired: *named
    live:
      metadata: &unsent {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:other": {}}}}]}
      spec: {hostnameOverride: null}
    expect: &removed {differences: [{code: removed}]}
  - name: a field behind no gate is drift, whoever sent it
    desired: {<<: *named, spec: {containers: *one, hostname: bench}}
    live:
      metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:hostname": {}}}}]}
      spec: {hostname: null}
    expect: *removed

  - name: a list that was dropped whole is excused
    desired: &resized
      <<: *named
      spec: {containers: [{<<: *web, resizePolicy: [&cpu {resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]}]}
    live:
      metadata: &list-sent {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"web"}': {"f:resizePolicy": {}}}}}}]}
      spec: {containers: *one}
    expect: {differences: [], excused: [container-lists]}
  - name: a list that lost an item is drift
    desired: *resized
    live: {metadata: *list-sent, spec: {containers: [{<<: *web, resizePolicy: [*cpu]}]}}
    expect: *removed

  - name: a Pod's own resources are excused
    desired: &limited {<<: *named, spec: {containers: *one, resources: {limits: {cpu: "1"}}}}
    live:
      metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:resources": {"f:limits": {"f:cpu": {}}}}}}]}
      spec: {resources: null}
    expect: {differences: [], excused: [pod-resources]}
  - name: resources that were removed are drift
    desired: *limited
    live: {metadata: *unsent, spec: {resources: null}}
    expect: *removed

  - name: an image volume goes with its mounts
    desired: &mounting
      <<: *named
      spec:
        containers: [{<<: *web, volumeMounts: [{name: model, mountPath: /model}]}]
        volumes: [{name: model, image: {reference: "model:1"}}]
    live:
      metadata:
        managedFields:
          - manager: helm
            fieldsV1:
              "f:spec":
                "f:containers": {'k:{"name":"web"}': {"f:volumeMounts": {'k:{"mountPath":"/model"}': {"f:name": {}}}}}
                "f:volumes": {'k:{"name":"model"}': {"f:name": {}}}
      spec: {containers: *one, volumes: null}
    expect: {differences: [], excused: [image-volume]}
  - name: an image volume that was removed is drift
    desired: *mounting
    live: {metadata: *unsent, spec: {containers: *one, volumes: null}}
    expect: {differences: [{code: removed}, {code: removed}]}

  - name: an emptied projection is excused
    desired: &projecting
      <<: *named
      spec: {containers: *one, volumes: [{name: trust, projected: {sources: [{clusterTrustBundle: {name: roots, path: ca.pem}}]}}]}
    live:
      metadata: &sources-sent
        managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:volumes": {'k:{"name":"trust"}': {"f:projected": {"f:sources": {}}}}}}}]
      spec: {volumes: [{name: trust, projected: {sources: [{}]}}]}
    expect: {differences: [], excused: [projected-source]}
  - name: a replaced projection is drift
    desired: *projecting
    live: {metadata: *sources-sent, spec: {volumes: [{name: trust, projected: {sources: [{configMap: {name: roots}}]}}]}}
    expect: {differences: [{code: removed}, {code: added}]}

  - name: a Job's field is excused
    desired: &job {apiVersion: batch/v1, kind: Job, metadata: {name: load}, spec: {managedBy: shop.example/queue}}
    live: {metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:managedBy": {}}}}]}, spec: {managedBy: null}}
    expect: {differences: [], excused: [workload-fields]}
  - name: a Job that was made without the field is drift
    desired: *job
    live: {metadata: *unsent, spec: {managedBy: null}}
    expect: *removed
  - name: a success policy that was dropped whole is excused
    desired: &succeeding {<<: *job, spec: {successPolicy: {rules: [&first {succeededIndexes: "0"}, {succeededCount: 2}]}}}
    live:
      metadata: &policy-sent {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:successPolicy": {"f:rules": {}}}}}]}
      spec: {successPolicy: null}
    expect: {differences: [], excused: [job-success-policy]}
  - name: a success policy that lost a rule is drift
    desired: *succeeding
    live: {metadata: *policy-sent, spec: {successPolicy: {rules: [*first]}}}
    expect: *removed

  - name: a claim's attributes class is excused
    desired: &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeAttributesClassName: fast}}
    live:
      metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:volumeAttributesClassName": {}}}}]}
      spec: {volumeAttributesClassName: null}
    expect: {differences: [], excused: [other-fields]}
  - name: an attributes class that was removed is drift
    desired: *claim
    live: {metadata: *unsent, spec: {volumeAttributesClassName: null}}
    expect: *removed
  - name: a data source in another namespace is excused
    desired: {<<: *claim, spec: {dataSourceRef: {kind: PersistentVolumeClaim, name: seed, namespace: seeds}}}
    live: &source-dropped
      metadata: {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:dataSourceRef": {"f:name": {}}}}}]}
      spec: {dataSourceRef: null}
    expect: {differences: [], excused: [data-source-namespace]}
  - name: a data source in the same namespace is drift
    desired: {<<: *claim, spec: {dataSourceRef: {kind: PersistentVolumeClaim, name: seed}}}
    live: *source-dropped
    expect: *removed
