apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the label and limits of the declared project are excused
    desired: &joined {apiVersion: v1, kind: Namespace, metadata: {name: default, annotations: {field.cattle.io/projectId: "c-1:p-web"}}}
    live: &stamped
      metadata:
        labels: {field.cattle.io/projectId: p-web}
        annotations: {field.cattle.io/resourceQuota: '{"limit":{"pods":"9"}}'}
        managedFields: &rancher
          - manager: rancher
            fieldsV1: {"f:metadata": {"f:labels": {"f:field.cattle.io/projectId": {}}, "f:annotations": {"f:field.cattle.io/resourceQuota": {}}}}
    expect: {differences: [], excused: [project-label, project-limits]}
  - name: they are drift where no project is declared
    desired: &alone {apiVersion: v1, kind: Namespace, metadata: {name: default}}
    live: *stamped
    expect: {differences: [{code: added}, {code: added}]}
  - name: the label of another project is drift
    desired: *joined
    live: {metadata: {labels: {field.cattle.io/projectId: p-other}, managedFields: *rancher}}
    expect: &added {differences: [{code: added}]}
  - name: the project's quota is no orphan
    observed: &quota
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: default-x, labels: {resourcequota.management.cattle.io/default-resource-quota: "true"}, managedFields: *rancher}
    alsoDeclared: [*joined]
    scope: &scope {selector: resourcequota.management.cattle.io/default-resource-quota}
    expect: {verdict: converged, excused: [project-objects]}
  - name: it is one where no project is declared
    observed: *quota
    alsoDeclared: [*alone]
    scope: *scope
    expect: {findings: [{code: orphan-live}]}
  - name: Fleet's label is excused
    desired: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
    live: {metadata: {labels: &hash {objectset.rio.cattle.io/hash: "1"}, annotations: {objectset.rio.cattle.io/id: web}}}
    expect: {differences: [], excused: [fleet-label]}
  - name: without the set's name it is drift
    desired: *settings
    live: {metadata: {labels: *hash}}
    expect: *added
