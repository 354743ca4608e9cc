apiVersion: verifier/v1
kind: Normalization
metadata:
  name: kubernetes/workload-defaults
  version: 1.0.0
  description: What the API server fills into the kinds that run pods.
rules:
  - name: deployment
    types: [io.k8s.api.apps.v1.DeploymentSpec]
    defaults: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
  - name: update-strategy
    types: &strategies
      - io.k8s.api.apps.v1.DeploymentStrategy
      - io.k8s.api.apps.v1.DaemonSetUpdateStrategy
      - io.k8s.api.apps.v1.StatefulSetUpdateStrategy
    defaults: {type: RollingUpdate}
  - name: rolling-update
    types: *strategies
    when: "!has(self.type) || self.type == 'RollingUpdate'"
    defaults: {rollingUpdate: {}}
  - name: deployment-rollout
    types: [io.k8s.api.apps.v1.RollingUpdateDeployment]
    defaults: {maxUnavailable: 25%, maxSurge: 25%}
  - name: daemon-set
    types: [io.k8s.api.apps.v1.DaemonSetSpec]
    defaults: {revisionHistoryLimit: 10}
  - name: daemon-set-rollout
    types: [io.k8s.api.apps.v1.RollingUpdateDaemonSet]
    defaults: {maxUnavailable: 1, maxSurge: 0}
  - name: daemon-set-without-rollout
    types: [io.k8s.api.apps.v1.RollingUpdateDaemonSet]
    when: has(observed.spec.updateStrategy.type) && observed.spec.updateStrategy.type == 'OnDelete'
    defaults: {maxUnavailable: 0}
  - name: stateful-set
    types: [io.k8s.api.apps.v1.StatefulSetSpec]
    defaults:
      replicas: 1
      revisionHistoryLimit: 10
      podManagementPolicy: OrderedReady
      persistentVolumeClaimRetentionPolicy: {}
  - name: stateful-set-rollout
    types: [io.k8s.api.apps.v1.RollingUpdateStatefulSetStrategy]
    defaults: {partition: 0, maxUnavailable: 1}
  - name: claim-retention
    types: [io.k8s.api.apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy]
    defaults: {whenDeleted: Retain, whenScaled: Retain}
  - name: replica-set
    types: [io.k8s.api.apps.v1.ReplicaSetSpec, io.k8s.api.core.v1.ReplicationControllerSpec]
    defaults: {replicas: 1}
  - name: replication-controller-selector
    match: {group: "", kind: ReplicationController}
    paths: [$.spec]
    when: "!has(desired.spec.selector)"
    computed:
      selector: &template-labels >-
        has(observed.spec.template) && has(observed.spec.template.metadata) && has(observed.spec.template.metadata.labels)
        ? observed.spec.template.metadata.labels : null
  # The server copies all of them, and only to an object that arrives with none. A deployer's stamp prevents that.
  - name: labels-from-template
    match: [{group: "", kind: ReplicationController}, {group: batch, kind: Job}]
    paths: [$.metadata]
    when: >-
      !has(desired.metadata.labels) && has(self.labels) && has(observed.spec.template) &&
      has(observed.spec.template.metadata) && has(observed.spec.template.metadata.labels) &&
      observed.spec.template.metadata.labels.all(label, label in self.labels)
    computed: {labels: *template-labels}
