apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/linkerd
  version: 1.0.0
  description: What Linkerd's injector adds to pods, templates and Services.
  optIn: true
params:
  # Put your registry in front to accept no other.
  image: '(^|/)linkerd/proxy(-init)?[:@]'
variables:
  pod: >-
    resource.kind == 'Pod' ? observed.spec
    : resource.kind == 'CronJob' ? observed.spec.jobTemplate.spec.template.spec : observed.spec.template.spec
  injected: >-
    (variables.pod.containers + (has(variables.pod.initContainers) ? variables.pod.initContainers : [])).exists(container,
      container.name == 'linkerd-proxy' && container.image.matches(params.image))
rules:
  - name: containers
    match: &workloads
      - {group: "", kind: [Pod, ReplicationController]}
      - {group: apps, kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
      - {group: batch, kind: [Job, CronJob]}
    paths:
      - "$..containers[?(@.name=='linkerd-proxy')]"
      - "$..initContainers[?(@.name =~ '^linkerd-(proxy|init|network-validator)$')]"
    codes: [added]
    when: type(difference.observed) == map && has(difference.observed.image) && difference.observed.image.matches(params.image)
    reason: Linkerd injects its proxy, and a container that redirects traffic to it
  - name: volumes
    match: *workloads
    paths: ["$..volumes[?(@.name =~ '^linkerd-(proxy-init-xtables-lock|identity-end-entity|identity-token|podinfo)$')]"]
    codes: [added]
    when: >-
      type(difference.observed) == map && has(difference.observed.name) && variables.injected
      && ['emptyDir', 'downwardAPI', 'projected'].exists(source, source in difference.observed)
    reason: Linkerd injects the volumes of its proxy
  - name: labels
    match: *workloads
    paths: ["$..metadata.labels.*"]
    codes: [added]
    when: >-
      difference.key.matches('^linkerd[.]io/(control-plane-ns|workload-ns|proxy-[a-z]+)$') && variables.injected
    reason: Linkerd labels the pods that it injects
  - name: namespace-settings
    match: {group: "", kind: [Pod, Service]}
    paths: ["$.metadata.annotations.*"]
    codes: [added]
    when: >-
      difference.key.matches('^(linkerd[.]io/inject$|config[.](alpha[.]|beta[.])?linkerd[.]io/)')
      && coverage('Namespace', '') != 'unstated'
      && related('Namespace', '', resource.namespace).exists(space,
        has(space.metadata.annotations) && difference.key in space.metadata.annotations
        && space.metadata.annotations[difference.key] == difference.observed)
    reason: Linkerd copies its settings from the namespace
