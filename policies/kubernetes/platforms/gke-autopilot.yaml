apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/gke-autopilot
  version: 1.0.0
  description: The resources that Autopilot says it adjusted, and its fixed settings for Pods.
variables:
  marked: >-
    has(observed.metadata.annotations) && ('autopilot.gke.io/warden-version' in observed.metadata.annotations
      || 'autopilot.gke.io/resource-adjustment' in observed.metadata.annotations)
  admitted: size(difference.managers) == 0
  record: >-
    has(observed.metadata.annotations) && 'autopilot.gke.io/resource-adjustment' in observed.metadata.annotations
    ? json(observed.metadata.annotations['autopilot.gke.io/resource-adjustment']) : null
  # The amounts that the record gives for this container and resource: those that came in, and those that went out.
  amounts: >-
    ['input', 'output'].map(side, cel.bind(part, difference.path.contains('.resources.limits') ? 'limits' : 'requests',
      cel.bind(held, difference.path.contains('.initContainers[') ? 'initContainers' : 'containers',
        type(variables.record) == map && side in variables.record && type(variables.record[side]) == map
        && held in variables.record[side] && type(variables.record[side][held]) == list
        ? variables.record[side][held]
          .filter(each, has(each.name) && each.name == difference.items[0].name && part in each && difference.key in each[part])
          .map(each, quantity(each[part][difference.key]))
        : [])))
  pod: >-
    resource.kind == 'Pod' ? desired.spec
    : resource.kind == 'CronJob' ? desired.spec.jobTemplate.spec.template.spec : desired.spec.template.spec
rules:
  # On a later write, what Autopilot added before comes in again. Unlike an amount set by hand, it has no manager.
  - name: adjusted-resources
    match: &workloads
      - {group: "", kind: [Pod, ReplicationController]}
      - {group: apps, kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
      - {group: batch, kind: [Job, CronJob]}
    paths:
      - "$.spec..containers[*].resources.requests.*"
      - "$.spec..containers[*].resources.limits.*"
      - "$.spec..initContainers[*].resources.requests.*"
      - "$.spec..initContainers[*].resources.limits.*"
    codes: [added, changed]
    when: >-
      quantity(difference.observed) in variables.amounts[1]
      && (difference.code == 'changed' ? quantity(difference.desired) in variables.amounts[0]
        : size(variables.amounts[0]) == 0 || difference.ownershipKnown && variables.admitted)
    reason: Autopilot recorded the declared amount as its input, and this one as its output
  - name: dropped-capability
    match: *workloads
    paths: ["$.spec..securityContext.capabilities.drop[*]"]
    codes: [added]
    when: variables.marked && difference.observed == 'NET_RAW'
    reason: Autopilot takes NET_RAW from every container
  - name: default-seccomp-profile
    match: *workloads
    paths: ["$.spec..securityContext.seccompProfile.type"]
    codes: [added]
    when: variables.marked && variables.admitted && difference.observed == 'RuntimeDefault'
    reason: Autopilot applies the runtime's default seccomp profile
  - name: tolerations
    match: *workloads
    paths: ["$.spec..tolerations[*]"]
    codes: [added]
    when: >-
      variables.marked && type(difference.observed) == map && cel.bind(each, difference.observed,
        has(each.key) && has(each.effect) && each.effect == 'NoSchedule' && (has(each.value)
          ? (has(variables.pod.nodeSelector) && each.key in variables.pod.nodeSelector
            ? each.value == variables.pod.nodeSelector[each.key] && each.key.matches('^(kubernetes[.]io/arch$|cloud[.]google[.]com/)')
            : each.key == 'kubernetes.io/arch' && each.value == 'amd64')
          : each.key in ['nvidia.com/gpu', 'google.com/tpu'] && variables.pod.containers.exists(container,
            has(container.resources) && has(container.resources.limits) && each.key in container.resources.limits)))
    reason: Autopilot lets a Pod onto the nodes that it asks for, which are amd64 by default
  - name: webhook-selector
    match: {group: admissionregistration.k8s.io, kind: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]}
    paths: ["$.webhooks[*].namespaceSelector.matchExpressions[*]"]
    codes: [added]
    when: >-
      cel.bind(each, difference.items[1], each == difference.observed
        && each.key == 'kubernetes.io/metadata.name' && each.operator == 'NotIn' && 'gke-managed-cim' in each.values
        && each.values.all(name, name.matches('^(kube-system|gke-gmp-system|gke-managed-.+)$')))
    reason: Autopilot keeps every webhook off its own namespaces
  - name: scheduler
    match: *workloads
    paths: ["$.spec..schedulerName"]
    codes: [added]
    when: variables.marked && difference.observed == 'gke.io/optimize-utilization-scheduler'
    reason: Autopilot has its own scheduler
