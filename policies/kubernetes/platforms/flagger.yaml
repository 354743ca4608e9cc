apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/flagger
  version: 1.0.0
  description: How Flagger parks a Canary's target, and points its Service and routes at the primary copy.
variables:
  # One that kubectl made and nothing declares explains nothing.
  canaries: >-
    coverage('Canary.flagger.app', resource.namespace) == 'unstated' ? []
    : related('Canary.flagger.app', resource.namespace).filter(canary, has(canary.status) && has(canary.status.phase)
      && cel.bind(written, declaration('Canary.flagger.app', resource.namespace, canary.metadata.name), size(written) > 0
        ? written[0].spec.targetRef.name == canary.spec.targetRef.name
        : !managers('Canary.flagger.app', resource.namespace, canary.metadata.name, 'spec').exists(name, name.startsWith('kubectl'))))
  targeting: >-
    variables.canaries.filter(canary, canary.spec.targetRef.name == resource.name && canary.spec.targetRef.kind == resource.kind)
  serving: >-
    variables.canaries.filter(canary, has(canary.spec.service)
      && (has(canary.spec.service.name) ? canary.spec.service.name : canary.spec.targetRef.name) == resource.name)
  primaries: >-
    resource.kind == 'Deployment' ? related('Deployment.apps', resource.namespace, resource.name + '-primary')
    : related('DaemonSet.apps', resource.namespace, resource.name + '-primary')
  # Flagger copies the target's containers, and renames only the ConfigMaps and Secrets that they refer to.
  faithful: >-
    variables.primaries.filter(primary, cel.bind(both, [primary, observed].map(workload,
      workload.spec.template.spec.containers.map(each, [
        ['name', 'command', 'args', 'resources', 'securityContext'].map(key, key in each ? each[key] : null),
        (has(each.env) ? each.env : []).map(one, dyn([one.name, has(one.value) ? one.value : dyn('')]))
      ])), both[0] == both[1]))
  byFlagger: "'flagger' in difference.managers"
  resting: "['Initialized', 'Succeeded', 'Finalising']"
rules:
  # While a release waits or after it failed, the primary runs the one before. The Canary's own verdict then says so.
  - name: parked-target
    match: {group: apps, kind: [Deployment, DaemonSet]}
    paths: [$.spec.replicas, "$.spec.template.spec.nodeSelector['flagger.app/scale-to-zero']"]
    codes: [added, changed]
    when: >-
      (difference.key == 'replicas' ? difference.observed == 0 : difference.observed == 'true')
      && variables.targeting.exists(canary, variables.primaries.exists(primary,
        (!has(primary.spec.replicas) || primary.spec.replicas > 0 || has(canary.spec.autoscalerRef))
        && (canary.status.phase in variables.resting
          ? primary.spec.template.spec.containers.map(each, each.image) == desired.spec.template.spec.containers.map(each, each.image)
            && primary in variables.faithful
            && (difference.code == 'added' || has(canary.spec.autoscalerRef) || !has(primary.spec.replicas)
              || primary.spec.replicas == difference.desired)
          : canary.status.phase in ['Initializing', 'Waiting', 'Failed']
            && size(declaration('Canary.flagger.app', resource.namespace, canary.metadata.name)) > 0)))
    reason: A Canary targets this workload, and its primary copy runs in its place
  - name: woken-target
    match: {group: apps, kind: Deployment}
    paths: [$.spec.replicas]
    codes: [added]
    when: >-
      variables.byFlagger && difference.observed > 0
      && variables.targeting.exists(canary, canary.status.phase in ['Progressing', 'WaitingPromotion', 'Promoting', 'Finalising'])
      && variables.primaries.exists(primary, has(primary.spec.replicas) && primary.spec.replicas == difference.observed)
    reason: For an analysis, Flagger gives the target as many replicas as its primary copy
  # The whole selector becomes one label, whose value gains a suffix.
  - name: primary-selector
    match: &service {group: "", kind: Service}
    paths: [$.spec.selector]
    when: >-
      size(variables.serving) > 0 && has(observed.spec.selector) && size(observed.spec.selector) == 1
      && variables.serving.exists(canary, observed.spec.selector.all(key,
        observed.spec.selector[key] == (has(desired.spec.selector) && key in desired.spec.selector
          ? desired.spec.selector[key] : canary.spec.targetRef.name) + '-primary'))
    reason: Flagger points a Canary's Service at the primary copy
  - name: canary-ports
    match: *service
    paths: [$.spec.ports]
    when: >-
      variables.serving.exists(canary, cel.bind(asked, canary.spec.service,
        observed.spec.ports.exists(each, each.port == asked.port) && observed.spec.ports.all(each, each.port == asked.port
          ? has(each.name) && each.name == (has(asked.portName) ? asked.portName : 'http')
            && has(each.targetPort) && each.targetPort == (has(asked.targetPort) ? asked.targetPort : asked.port)
          : has(asked.portDiscovery) && asked.portDiscovery && has(each.targetPort) && each.targetPort == each.port
            && declaration(canary.spec.targetRef.kind + '.apps', resource.namespace, canary.spec.targetRef.name).exists(target,
              target.spec.template.spec.containers.exists(container,
                has(container.ports) && container.ports.exists(port, port.containerPort == each.port))))))
      && managers('Service', resource.namespace, resource.name, 'spec').exists(name, name == 'flagger')
    reason: Flagger replaces the ports of a Canary's Service with those that the Canary gives
  - name: routes
    match: {group: networking.istio.io, kind: VirtualService}
    paths: ["$.spec.http[*].route", "$.spec.tcp[*].route"]
    when: >-
      has(difference.items[0].route) && variables.serving.exists(canary,
        cel.bind(share, has(canary.status.canaryWeight) ? canary.status.canaryWeight : 0,
          difference.items[0].route.map(each, each.destination.host + ' ' + string(has(each.weight) ? each.weight : 0))
          == [resource.name + '-primary ' + string(100 - share), resource.name + '-canary ' + string(share)]))
    reason: Flagger splits the traffic between primary and canary as the Canary's status says
  - name: hands-off-marks
    match: [*service, {group: networking.istio.io, kind: VirtualService}]
    paths:
      - "$.metadata.annotations['kustomize.toolkit.fluxcd.io/reconcile']"
      - "$.metadata.annotations['helm.toolkit.fluxcd.io/driftDetection']"
    codes: [added]
    when: variables.byFlagger && difference.observed == 'disabled' && size(variables.serving) > 0
    reason: Flagger keeps Flux off what it has taken over
  - name: parked-scaler
    match: {group: keda.sh, kind: ScaledObject}
    paths: ["$.metadata.annotations['autoscaling.keda.sh/paused-replicas']"]
    codes: [added]
    when: >-
      variables.byFlagger && difference.observed == '0' && variables.canaries.exists(canary,
        has(canary.spec.autoscalerRef) && canary.spec.autoscalerRef.kind == 'ScaledObject'
        && canary.spec.autoscalerRef.name == resource.name)
    reason: Flagger pauses the scaler of a target that it has parked
