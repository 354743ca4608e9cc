apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: scaling to zero is excused
    desired: &web {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}
    live: &zero {spec: {replicas: 0}}
    related: [&scaler {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: queue}, spec: {scaleTargetRef: {name: web}}}]
    expect: &scaled {differences: [], excused: [scaled-replicas]}
  - name: the idle count is excused
    desired: *web
    live: *zero
    related: &idling [{<<: *scaler, spec: {scaleTargetRef: {name: web}, idleReplicaCount: 0, minReplicaCount: 2, maxReplicaCount: 5}}]
    expect: *scaled
  - name: a count between idle and the minimum is drift
    desired: *web
    live: {spec: {replicas: 1}}
    related: *idling
    expect: &changed {differences: [{code: changed}]}
  - name: a count above the maximum is drift
    desired: *web
    live: {spec: {replicas: 6}}
    related: *idling
    expect: *changed
  - name: a target without a kind is a Deployment
    desired: {<<: *web, kind: StatefulSet}
    live: *zero
    related: [*scaler]
    expect: *changed
  - name: the name label is excused
    desired: *scaler
    live: {metadata: {labels: {scaledobject.keda.sh/name: queue}}}
    expect: {differences: [], excused: [name-label]}
  - name: another name in that label is drift
    desired: *scaler
    live: {metadata: {labels: {scaledobject.keda.sh/name: other}}}
    expect: {differences: [{code: added}]}
  - name: a declared pause explains its count
    desired: *web
    live: *zero
    alsoDeclared: [&paused {<<: *scaler, metadata: {name: queue, annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}]
    expect: *scaled
  - name: a pause that is not declared explains nothing
    desired: *web
    live: *zero
    related: [*paused]
    expect: *changed
  - name: a scaler that was made by hand explains nothing
    desired: *web
    live: *zero
    related: [{<<: *scaler, metadata: {name: queue, managedFields: [{manager: kubectl-create, fieldsV1: {"f:spec": {"f:triggers": {}}}}]}}]
    expect: *changed
  - name: zero is drift while there is work
    desired: *web
    live: *zero
    related: [{<<: *scaler, status: {conditions: [{type: Active, status: "True"}]}}]
    expect: *changed
  - name: the empty blocks that KEDA writes back are excused
    desired: &jobs
      apiVersion: keda.sh/v1alpha1
      kind: ScaledJob
      metadata: {name: queue}
      spec: {jobTargetRef: {template: {spec: {containers: [{name: work}]}}}}
    live: {spec: {rollout: {}, jobTargetRef: {template: {metadata: {}, spec: {containers: [{name: work, resources: {}}]}}}}}
    expect: {differences: [], excused: [empty-settings]}
  - name: a block with a setting is drift
    desired: *jobs
    live: {spec: {rollout: {strategy: gradual}}}
    expect: {differences: [{code: added}]}
