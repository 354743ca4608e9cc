apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the same duration from the object's controller is excused
    desired: &till {apiVersion: shop.example/v1, kind: Till, metadata: {name: web}, spec: {every: 1.5h}}
    live:
      metadata: &respelled
        managedFields:
          - {manager: tills, fieldsV1: &every {"f:spec": {"f:every": {}}}}
          - &status {manager: tills, subresource: status, fieldsV1: {"f:status": {"f:ready": {}}}}
      spec: &same {every: 1h30m0s}
    expect: {differences: [], excused: [respelled-by-controller]}
  - name: another duration is drift
    desired: *till
    live: {metadata: *respelled, spec: {every: 1h0m0s}}
    expect: &changed {differences: [{code: changed}]}
  - name: a spelling that is not Go's is drift
    desired: *till
    live: {metadata: *respelled, spec: {every: 90m}}
    expect: *changed
  - name: another writer's spelling is drift
    desired: *till
    live: {metadata: {managedFields: [{manager: other, fieldsV1: *every}, *status]}, spec: *same}
    expect: *changed
