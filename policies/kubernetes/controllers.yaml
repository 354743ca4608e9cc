apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/controllers
  version: 1.1.0
  description: Fields that a controller is meant to fill, where the cause is there.
rules:
  - name: finalizers
    paths: ["$.metadata.finalizers"]
    codes: [added]
    reason: Controllers add finalizers so that they can clean up before a deletion
  - name: autoscaled-replicas
    paths: ["$.spec.replicas"]
    codes: [added, changed]
    # An autoscaler stops acting on a workload that was scaled to 0, so 0 is never its doing.
    when: >-
      resource.namespace != '' && type(difference.observed) == int && difference.observed >= 1
      && coverage('HorizontalPodAutoscaler.autoscaling', resource.namespace) != 'unstated'
      && related('HorizontalPodAutoscaler.autoscaling', resource.namespace).exists(scaler,
        scaler.spec.scaleTargetRef.name == resource.name && scaler.spec.scaleTargetRef.kind == resource.kind
        && (has(scaler.spec.scaleTargetRef.apiVersion) && scaler.spec.scaleTargetRef.apiVersion.contains('/')
          ? scaler.spec.scaleTargetRef.apiVersion.startsWith(resource.group + '/') : resource.group == '')
        && (!has(scaler.spec.minReplicas) || difference.observed >= scaler.spec.minReplicas)
        && difference.observed <= scaler.spec.maxReplicas)
    reason: An autoscaler targets this workload, and the count is within its range
  - name: rollout-counters
    match: {group: apps, kind: [Deployment, DaemonSet]}
    paths:
      - "$.metadata.annotations['deployment.kubernetes.io/revision']"
      - "$.metadata.annotations['deprecated.daemonset.template.generation']"
    codes: [added, changed]
    reason: Kubernetes counts rollouts here, and overwrites a declared count
  - name: aggregated-rules
    match: {group: rbac.authorization.k8s.io, kind: ClusterRole}
    paths: ["$.rules"]
    when: has(desired.aggregationRule)
    reason: The controller replaces the rules of a role that declares an aggregationRule
  - name: ca-bundle
    match:
      - {group: admissionregistration.k8s.io, kind: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]}
      - {group: apiextensions.k8s.io, kind: CustomResourceDefinition}
      - {group: apiregistration.k8s.io, kind: APIService}
    paths:
      - "$.webhooks[*].clientConfig.caBundle"
      - "$.spec.conversion.webhook.clientConfig.caBundle"
      - "$.spec.caBundle"
    codes: [added, changed]
    # Cg== is a lone newline, which scaffolding tools write for an empty bundle.
    when: difference.code == 'added' || difference.desired in ['', 'Cg==']
    reason: A CA bundle that is left empty is filled in the cluster
  - name: bound-volume
    match: {group: "", kind: PersistentVolumeClaim}
    paths: ["$.spec.volumeName"]
    codes: [added]
    reason: The controller names the volume when it binds the claim
  - name: bound-claim
    match: {group: "", kind: PersistentVolume}
    paths: ["$.spec.claimRef"]
    codes: [added]
    reason: The controller names the claim when it binds the volume
  - name: volume-bookkeeping
    match: {group: "", kind: [PersistentVolume, PersistentVolumeClaim]}
    paths:
      - "$.metadata.annotations['pv.kubernetes.io/bind-completed']"
      - "$.metadata.annotations['pv.kubernetes.io/bound-by-controller']"
      - "$.metadata.annotations['volume.kubernetes.io/selected-node']"
      - "$.metadata.annotations['volume.kubernetes.io/storage-provisioner']"
      - "$.metadata.annotations['volume.beta.kubernetes.io/storage-provisioner']"
    codes: [added]
    reason: The scheduler and the volume controller record how far binding has come
  - name: account-token
    match: {group: "", kind: Secret}
    paths:
      - "$.data.token"
      - "$.data.namespace"
      - "$.data['ca.crt']"
      - "$.metadata.annotations['kubernetes.io/service-account.uid']"
      - "$.metadata.labels['kubernetes.io/legacy-token-last-used']"
      - "$.metadata.labels['kubernetes.io/legacy-token-invalid-since']"
    codes: [added]
    when: >-
      has(desired.type) && desired.type == 'kubernetes.io/service-account-token'
      && !(difference.key in resource.replacedKeys)
    reason: Kubernetes fills a service account's token Secret and tracks its use
  - name: generated-token-reference
    match: {group: "", kind: ServiceAccount}
    paths: ["$.secrets[?(@.name =~ '^.*-token-[a-z0-9]{5}$')]"]
    codes: [added]
    when: >-
      type(difference.observed) == map && difference.observed.name.startsWith(resource.name + '-token-')
      && size(difference.observed.name) == size(resource.name + '-token-') + 5
    reason: Before version 1.24, Kubernetes made a token Secret for each account and listed it here
  - name: local-api-service
    match: {group: apiregistration.k8s.io, kind: APIService}
    paths: ["$.metadata.labels['kube-aggregator.kubernetes.io/automanaged']"]
    codes: [added]
    when: "!has(desired.spec.service) && difference.observed in ['true', 'onstart']"
    reason: The API server labels the groups that it serves itself
  - name: lease-holder
    match: {group: coordination.k8s.io, kind: Lease}
    paths:
      - "$.spec.holderIdentity"
      - "$.spec.acquireTime"
      - "$.spec.renewTime"
      - "$.spec.leaseDurationSeconds"
      - "$.spec.leaseTransitions"
    codes: [added]
    reason: Whoever holds a lease writes these
