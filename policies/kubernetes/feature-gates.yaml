apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/feature-gates
  version: 1.0.0
  description: Declared fields that the server accepted but did not store, because their feature gate is off.
# The server records who sent a field before it drops it, so a dropped field still has a manager. Whoever removes a
# field by hand removes that record too. A list that has one manager as a whole keeps it, and so must be wholly absent.
variables:
  sent: size(difference.managers) > 0
  pod: >-
    resource.kind == 'Pod' ? observed.spec : resource.kind == 'PodTemplate' ? observed.template.spec
    : resource.kind == 'CronJob' ? observed.spec.jobTemplate.spec.template.spec : observed.spec.template.spec
  declaredPod: >-
    resource.kind == 'Pod' ? desired.spec : resource.kind == 'PodTemplate' ? desired.template.spec
    : resource.kind == 'CronJob' ? desired.spec.jobTemplate.spec.template.spec : desired.spec.template.spec
  containers: "variables.pod.containers + (has(variables.pod.initContainers) ? variables.pod.initContainers : [])"
rules:
  - name: pod-fields
    match: &pods
      - {group: "", kind: [Pod, PodTemplate, ReplicationController]}
      - {group: apps, kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
      - {group: batch, kind: [Job, CronJob]}
    paths:
      - $..spec.hostUsers
      - $..spec.hostnameOverride
      - $..spec.resourceClaims
      - $..spec.schedulingGroup
      - $..spec.workloadRef
      - $..spec.securityContext.seLinuxChangePolicy
      - $..spec.securityContext.supplementalGroupsPolicy
      - $..spec.topologySpreadConstraints[*].minDomains
      - $..securityContext.appArmorProfile
      - $..resources.claims
      - $..lifecycle.stopSignal
      - $..volumeMounts[*].recursiveReadOnly
      - $..env[*].valueFrom.fileKeyRef
      - $..spec.containers[*].restartPolicy
      - $..spec.initContainers[*].restartPolicy
    codes: [removed]
    when: variables.sent
    reason: &reason The field was deployed, but the server does not store it while its feature gate is off
  - name: container-lists
    match: *pods
    paths: [$..restartPolicyRules, $..resizePolicy]
    codes: [removed]
    when: >-
      variables.sent && cel.bind(field, difference.path.contains('.resizePolicy') ? 'resizePolicy' : 'restartPolicyRules',
        !variables.containers.exists(container, field in container))
    reason: *reason
  - name: pod-resources
    match: *pods
    paths: [$.spec.resources, $..template.spec.resources]
    codes: [removed]
    when: variables.sent && !has(variables.pod.resources)
    reason: *reason
  - name: image-volume
    match: *pods
    paths: ["$..spec.volumes[*]", "$..volumeMounts[*]"]
    codes: [removed]
    when: >-
      variables.sent && type(difference.desired) == map && has(difference.desired.name) && difference.path.endsWith(']')
      && has(variables.declaredPod.volumes)
      && variables.declaredPod.volumes.exists(volume, volume.name == difference.desired.name && has(volume.image))
      && !(has(variables.pod.volumes) && variables.pod.volumes.exists(volume, has(volume.image)))
    reason: *reason
  # The server leaves an empty source in its place, which an edit does not.
  - name: projected-source
    match: *pods
    paths: ["$..projected.sources[*].clusterTrustBundle", "$..projected.sources[*].podCertificate"]
    codes: [removed]
    when: >-
      variables.sent && variables.pod.volumes.exists(volume, difference.path.contains("[?(@.name=='" + volume.name + "')]")
        && volume.projected.sources.exists(source, size(source) == 0))
    reason: *reason
  - name: workload-fields
    match: [{group: apps, kind: StatefulSet}, {group: batch, kind: [Job, CronJob]}]
    paths:
      - $.spec.updateStrategy.rollingUpdate.maxUnavailable
      - $..spec.backoffLimitPerIndex
      - $..spec.maxFailedIndexes
      - $..spec.podReplacementPolicy
      - $..spec.managedBy
    codes: [removed]
    when: variables.sent
    reason: *reason
  - name: job-success-policy
    match: {group: batch, kind: [Job, CronJob]}
    paths: [$..spec.successPolicy]
    codes: [removed]
    when: "variables.sent && !('successPolicy' in (resource.kind == 'Job' ? observed.spec : observed.spec.jobTemplate.spec))"
    reason: *reason
  - name: other-fields
    match:
      - {group: "", kind: [Service, PersistentVolume, PersistentVolumeClaim]}
      - {group: autoscaling, kind: HorizontalPodAutoscaler}
      - {group: coordination.k8s.io, kind: Lease}
      - {group: policy, kind: PodDisruptionBudget}
      - {group: resource.k8s.io, kind: DeviceClass}
      - {group: storage.k8s.io, kind: CSIDriver}
    paths:
      - $.spec.trafficDistribution
      - $.spec.volumeAttributesClassName
      - $.spec.behavior.*.tolerance
      - $.spec.strategy
      - $.spec.preferredHolder
      - $.spec.unhealthyPodEvictionPolicy
      - $.spec.extendedResourceName
      - $.spec.seLinuxMount
      - $.spec.nodeAllocatableUpdatePeriodSeconds
      - $.spec.serviceAccountTokenInSecrets  # lint: allow no-such-field
      - $.spec.preventPodSchedulingIfMissing  # lint: allow no-such-field
    codes: [removed]
    when: variables.sent
    reason: *reason
  - name: data-source-namespace
    match: {group: "", kind: PersistentVolumeClaim}
    paths: [$.spec.dataSourceRef]
    codes: [removed]
    when: variables.sent && 'namespace' in desired.spec.dataSourceRef && !has(observed.spec.dataSourceRef)
    reason: *reason
