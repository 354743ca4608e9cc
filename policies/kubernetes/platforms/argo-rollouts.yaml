apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/argo-rollouts
  version: 1.0.0
  description: The selectors, weights and replica counts that a Rollout's status accounts for.
variables:
  # One that kubectl made and nothing declares explains nothing.
  rollouts: >-
    coverage('Rollout.argoproj.io', resource.namespace) == 'unstated' ? []
    : related('Rollout.argoproj.io', resource.namespace).filter(rollout, has(rollout.status) && has(rollout.spec.strategy)
      && (size(declaration('Rollout.argoproj.io', resource.namespace, rollout.metadata.name)) > 0
        || !managers('Rollout.argoproj.io', resource.namespace, rollout.metadata.name, 'spec').exists(name, name.startsWith('kubectl'))))
  # For each Rollout that routes traffic: its canary settings, its routers, its status, and the weights that this names.
  routing: >-
    variables.rollouts.filter(rollout, has(rollout.spec.strategy.canary) && has(rollout.spec.strategy.canary.trafficRouting)).map(rollout, {
      'plan': dyn(rollout.spec.strategy.canary), 'via': dyn(rollout.spec.strategy.canary.trafficRouting), 'status': dyn(rollout.status),
      'name': dyn(rollout.metadata.name),
      'shares': dyn(!has(rollout.status.canary) || !has(rollout.status.canary.weights) ? []
        : cel.bind(weights, rollout.status.canary.weights,
          [weights.stable, weights.canary] + (has(weights.additional) ? weights.additional : [])))})
  # Those that name this VirtualService, each with the names of the routes that it steers.
  steering: >-
    variables.routing.filter(each, has(each.via.istio)).map(each, {'by': dyn(each), 'named': dyn(
      ((has(each.via.istio.virtualService) ? [each.via.istio.virtualService] : [])
        + (has(each.via.istio.virtualServices) ? each.via.istio.virtualServices : []))
      .filter(named, named.name in [resource.name, resource.name + '.' + resource.namespace]))})
  weight: "difference.observed == null ? 0 : difference.observed"
  byController: "'rollouts-controller' in difference.managers"
rules:
  # Until the new Pods are available, and after an abort, the canary's Service stays on the stable ones.
  - name: service-hash
    match: {group: "", kind: Service}
    paths: ["$.spec.selector['rollouts-pod-template-hash']"]
    codes: [added]
    when: >-
      variables.rollouts.exists(rollout, cel.bind(status, rollout.status, has(rollout.spec.strategy.blueGreen)
        ? has(status.blueGreen) && [['activeService', 'activeSelector'], ['previewService', 'previewSelector']].exists(role,
          role[0] in rollout.spec.strategy.blueGreen && rollout.spec.strategy.blueGreen[role[0]] == resource.name
          && role[1] in status.blueGreen && status.blueGreen[role[1]] == difference.observed)
        : has(rollout.spec.strategy.canary) && cel.bind(plan, rollout.spec.strategy.canary,
          cel.bind(stable, has(status.stableRS) && status.stableRS == difference.observed,
            cel.bind(current, has(status.currentPodHash) && status.currentPodHash == difference.observed,
              has(plan.stableService) && plan.stableService == resource.name && stable
              || has(plan.canaryService) && plan.canaryService == resource.name && (current || stable && variables.byController)
              || has(plan.pingPong) && resource.name in [plan.pingPong.pingService, plan.pingPong.pongService]
                && (resource.name == (has(status.canary) && has(status.canary.stablePingPong) && status.canary.stablePingPong == 'ping'
                    ? plan.pingPong.pingService : plan.pingPong.pongService)
                  ? stable : current || variables.byController))))))
    reason: A Rollout names this Service, and its status names this hash
  - name: subset-hash
    match: {group: networking.istio.io, kind: DestinationRule}
    paths: ["$.spec.subsets[*].labels['rollouts-pod-template-hash']"]
    codes: [added]
    when: >-
      variables.routing.exists(each, has(each.via.istio) && has(each.via.istio.destinationRule)
        && cel.bind(named, each.via.istio.destinationRule, named.name == resource.name
          && (has(each.status.stableRS) && each.status.stableRS == difference.observed
              && (difference.items[0].name == named.stableSubsetName
                || difference.items[0].name == named.canarySubsetName && variables.byController)
            || has(each.status.currentPodHash) && each.status.currentPodHash == difference.observed
              && difference.items[0].name == named.canarySubsetName)))
    reason: A Rollout names this subset, and its status names this hash
  - name: istio-weights
    match: &virtualService {group: networking.istio.io, kind: VirtualService}
    paths: ["$.spec.http[*].route[*].weight", "$.spec.tls[*].route[*].weight", "$.spec.tcp[*].route[*].weight"]
    when: >-
      has(difference.items[1].destination) && cel.bind(to, difference.items[1].destination, variables.steering.exists(each,
        size(each.by.shares) > 0 && each.named.exists(named,
          !difference.path.startsWith('$.spec.http') || !has(named.routes)
          || has(difference.items[0].name) && difference.items[0].name in named.routes)
        && [[0, 'stableService', 'stableSubsetName'], [1, 'canaryService', 'canarySubsetName']].exists(role,
          each.by.shares[role[0]].weight == variables.weight
          && (role[1] in each.by.plan && each.by.plan[role[1]] == to.host.split('.')[0]
            || has(each.by.shares[role[0]].serviceName) && each.by.shares[role[0]].serviceName == to.host.split('.')[0]
            || has(to.subset) && has(each.by.via.istio.destinationRule) && each.by.via.istio.destinationRule[role[2]] == to.subset))))
    reason: A Rollout steers this route, and its status names this weight
  - name: experiment-destinations
    match: *virtualService
    paths: ["$.spec.http[*].route[*]"]
    codes: [added]
    when: >-
      type(difference.observed) == map && has(difference.observed.destination) && has(difference.observed.weight)
      && variables.steering.exists(each, size(each.named) > 0 && size(each.by.shares) > 2 && each.by.shares.exists(share,
        has(share.serviceName) && share.serviceName == difference.observed.destination.host
        && share.weight == difference.observed.weight))
    reason: A Rollout's status gives this share of the traffic to an experiment
  - name: managed-routes
    match: *virtualService
    paths: ["$.spec.http[*]"]
    codes: [added]
    when: >-
      variables.byController && size(difference.items) == 1 && difference.observed == difference.items[0]
      && has(difference.observed.name) && has(difference.observed.route) && variables.steering.exists(each,
        size(each.named) > 0 && !(has(each.by.status.phase) && each.by.status.phase == 'Healthy')
        && has(each.by.via.managedRoutes) && each.by.via.managedRoutes.exists(route, route.name == difference.observed.name)
        && difference.observed.route.all(route, has(route.destination.subset) && has(each.by.via.istio.destinationRule)
          || ['stableService', 'canaryService'].exists(role,
            role in each.by.plan && each.by.plan[role] == route.destination.host.split('.')[0])))
    reason: A Rollout that is under way adds the header and mirror routes that it names
  # The settings of the Gateway API and OpenShift plugins are not typed, so any of their values may name the route.
  - name: backend-weights
    match:
      - {group: [traefik.io, traefik.containo.us], kind: TraefikService}
      - {group: split.smi-spec.io, kind: TrafficSplit}
      - {group: apisix.apache.org, kind: ApisixRoute}
      - {group: gateway.networking.k8s.io, kind: [HTTPRoute, GRPCRoute, TCPRoute, TLSRoute]}
      - {group: route.openshift.io, kind: Route}
    paths:
      - "$.spec.weighted.services[*].weight"
      - "$.spec.backends[*].weight"
      - "$.spec.http[*].backends[*].weight"
      - "$.spec.rules[*].backendRefs[*].weight"
      - "$.spec.alternateBackends[*].weight"
      - $.spec.to.weight
    when: >-
      cel.bind(backend, size(difference.items) == 0 ? observed.spec.to : difference.items[size(difference.items) - 1],
        variables.routing.exists(each, cel.bind(via, each.via,
          resource.kind == 'TraefikService' ? has(via.traefik) && via.traefik.weightedTraefikServiceName == resource.name
          : resource.kind == 'TrafficSplit'
            ? has(via.smi) && (has(via.smi.trafficSplitName) ? via.smi.trafficSplitName : each.name) == resource.name
          : resource.kind == 'ApisixRoute' ? has(via.apisix) && via.apisix.route.name == resource.name
          : has(via.plugins) && via.plugins.exists(plugin, via.plugins[plugin].exists(key, cel.bind(value, via.plugins[plugin][key],
            key.lowerAscii().startsWith(resource.kind.lowerAscii()) && (type(value) == list ? value : [value]).exists(route,
              (type(route) == map ? route.name : route) == resource.name)))))
          && each.shares.exists(share, has(share.serviceName) && share.weight == variables.weight
            && ['name', 'service', 'serviceName'].exists(key, key in backend && backend[key] == share.serviceName))))
    reason: A Rollout steers this route, and its status names this weight
  - name: alb-action
    match: {group: networking.k8s.io, kind: Ingress}
    paths: ["$.metadata.annotations.*"]
    codes: [added]
    when: >-
      difference.key.contains('/actions.') && cel.bind(action, json(difference.observed),
        type(action) == map && has(action.ForwardConfig) && has(action.ForwardConfig.TargetGroups)
        && variables.routing.exists(each, has(each.via.alb) && cel.bind(alb, each.via.alb,
          (has(alb.ingress) && alb.ingress == resource.name || has(alb.ingresses) && resource.name in alb.ingresses)
          && difference.key.endsWith('/actions.' + (has(alb.rootService) ? alb.rootService : each.plan.stableService))
          && size(action.ForwardConfig.TargetGroups) == size(each.shares)
          && each.shares.all(share, action.ForwardConfig.TargetGroups.exists(group,
            has(group.ServiceName) && has(group.Weight) && group.ServiceName == share.serviceName && group.Weight == share.weight)))))
    reason: A Rollout steers this Ingress, and its status names these weights
  - name: gateway-label
    match: {group: gateway.networking.k8s.io}
    paths: ["$.metadata.labels['rollouts.argoproj.io/gatewayapi-canary']"]
    codes: [added]
    when: >-
      difference.observed == 'in-progress' && variables.routing.exists(each,
        has(each.via.plugins) && !(has(each.status.phase) && each.status.phase == 'Healthy'))
    reason: The Gateway API plugin labels a route while a Rollout is under way
  # The controller scales the Deployment down once, when the first revision is healthy or as it becomes so.
  - name: referenced-workload
    match: {group: apps, kind: Deployment}
    paths: [$.spec.replicas]
    codes: [added, changed]
    when: >-
      variables.rollouts.exists(live, ([live] + declaration('Rollout.argoproj.io', resource.namespace, live.metadata.name)).all(rollout,
        has(rollout.spec.workloadRef) && cel.bind(ref, rollout.spec.workloadRef,
          ref.kind == 'Deployment' && ref.name == resource.name && has(ref.scaleDown)
          && (has(live.status.phase) && live.status.phase == 'Healthy'
            ? difference.observed == 0 && ref.scaleDown in ['onsuccess', 'progressively']
            : variables.byController && (ref.scaleDown == 'progressively' || ref.scaleDown == 'onsuccess' && difference.observed == 0)))))
    reason: A Rollout runs this Deployment's template, and asks to scale the Deployment down
  - name: restart
    match: &rollout {group: argoproj.io, kind: Rollout}
    paths: [$.spec.restartAt]
    codes: [added]
    reason: Restarting a Rollout stamps it with the time
  - name: written-back
    match: *rollout
    paths:
      - $.spec.replicas
      - $.spec.paused
      - $.spec.template.metadata.creationTimestamp
      - "$.spec.template.spec.containers[*].resources"
      - "$.spec.template.spec.initContainers[*].resources"
    codes: [added]
    when: >-
      difference.key == 'replicas' ? difference.observed == 1
      : difference.key == 'paused' ? difference.observed == false
      : difference.key == 'resources' ? difference.observed == {}
      : difference.key == 'creationTimestamp' && difference.observed == null
    reason: The controller writes back its defaults
---
apiVersion: verifier/v1
kind: Normalization
metadata:
  name: kubernetes/argo-rollouts-routes
  version: 1.0.0
  description: A Rollout puts its own routes before the declared ones, so routes are paired by name.
rules:
  - name: named-routes
    match: {group: networking.istio.io, kind: VirtualService}
    paths: [$.spec]
    keyed: {http: [name]}
    ordered: [http]
