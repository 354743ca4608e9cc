apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/server-rewrites
  version: 1.0.0
  description: Where the API server drops a declared setting that has no effect, or completes a map or a list.
params:
  appArmorPrefix: container.apparmor.security.beta.kubernetes.io/
  appArmorNames: {RuntimeDefault: runtime/default, Unconfined: unconfined}
variables:
  containers: "observed.spec.containers + (has(observed.spec.initContainers) ? observed.spec.initContainers : [])"
  containerRange: observed.spec.limits.filter(item, item.type == 'Container')[0]
rules:
  - name: requests-from-limits
    match: &pod {group: "", kind: Pod}
    paths: ["$.spec.containers[*].resources.requests.*", "$.spec.initContainers[*].resources.requests.*"]
    codes: [added]
    when: >-
      variables.containers.exists(container, difference.path.contains("[?(@.name=='" + container.name + "')]")
        && has(container.resources) && has(container.resources.limits) && difference.key in container.resources.limits
        && container.resources.limits[difference.key] == difference.observed)
    reason: In a Pod, but not in a template, a container requests its limit unless it says otherwise
  # CEL cannot add up a list, so a request that is the sum of several containers' is still reported.
  - name: pod-level-requests
    match: *pod
    paths: [$.spec.resources.requests.*]
    codes: [added]
    when: >-
      has(observed.spec.resources.limits) && [variables.containers.filter(container,
        has(container.resources) && has(container.resources.requests) && difference.key in container.resources.requests)
      ].exists(asking, size(asking) == 0
        ? difference.key in observed.spec.resources.limits && observed.spec.resources.limits[difference.key] == difference.observed
        : size(asking) == 1 && asking[0].resources.requests[difference.key] == difference.observed)
    reason: A Pod with limits of its own requests what its containers request, or else its limit
  # Each rule finds the term that a requirement was added to by its place, which is in the difference's path.
  - name: spread-label-keys
    match: *pod
    paths: ["$.spec.topologySpreadConstraints[*].labelSelector.matchExpressions[*]"]
    codes: [added]
    when: >-
      desired.spec.topologySpreadConstraints.exists(term, has(term.matchLabelKeys)
        && difference.path.contains("'" + term.topologyKey + "'") && difference.path.contains("'" + term.whenUnsatisfiable + "'")
        && term.matchLabelKeys.exists(key, key in resource.labels
          && difference.observed == {'key': dyn(key), 'operator': dyn('In'), 'values': dyn([resource.labels[key]])}))
    reason: The server adds the Pod's own value of each of matchLabelKeys to the selector
  - name: affinity-label-keys
    match: *pod
    paths:
      - "$.spec.affinity.*.requiredDuringSchedulingIgnoredDuringExecution[*].labelSelector.matchExpressions[*]"
      - "$.spec.affinity.*.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm.labelSelector.matchExpressions[*]"
    codes: [added]
    when: >-
      cel.bind(steps, difference.path.replace('[', '.').replace(']', '').split('.'),
        cel.bind(item, observed.spec.affinity[steps[3]][steps[4]][int(steps[5])],
          cel.bind(term, has(item.podAffinityTerm) ? item.podAffinityTerm : item,
            cel.bind(field, difference.observed.operator == 'NotIn' ? 'mismatchLabelKeys' : 'matchLabelKeys',
              difference.observed.operator in ['In', 'NotIn'] && field in term
              && difference.observed.key in term[field] && difference.observed.key in resource.labels
              && difference.observed.values == [resource.labels[difference.observed.key]]))))
    reason: The server adds the Pod's own value of each of matchLabelKeys and mismatchLabelKeys to the selector
  - name: apparmor-field
    match: *pod
    paths: ["$.spec.containers[*].securityContext.appArmorProfile", "$.spec.initContainers[*].securityContext.appArmorProfile"]
    codes: [added]
    when: >-
      has(desired.metadata.annotations) && variables.containers.exists(container,
        difference.path.contains("[?(@.name=='" + container.name + "')]")
        && cel.bind(key, params.appArmorPrefix + container.name, key in desired.metadata.annotations
          && desired.metadata.annotations[key] == (difference.observed.type == 'Localhost'
            ? 'localhost/' + difference.observed.localhostProfile : params.appArmorNames[difference.observed.type])))
    reason: The server copies a container's AppArmor annotation into its field
  - name: apparmor-annotation
    match: *pod
    paths: ["$.metadata.annotations.*"]
    codes: [added]
    when: >-
      difference.key.startsWith(params.appArmorPrefix) && variables.containers.exists(container,
        difference.key == params.appArmorPrefix + container.name
        && [container, observed.spec].filter(level, has(level.securityContext) && has(level.securityContext.appArmorProfile))
          .map(level, level.securityContext.appArmorProfile).exists(profile, difference.observed
            == (profile.type == 'Localhost' ? 'localhost/' + profile.localhostProfile : params.appArmorNames[profile.type])))
    reason: Up to version 1.33, the server copies a container's AppArmor profile into an annotation
  - name: range-default-limit
    match: &range {group: "", kind: LimitRange}
    paths: ["$.spec.limits[?(@.type=='Container')].default.*"]
    codes: [added]
    when: >-
      has(variables.containerRange.max) && difference.key in variables.containerRange.max
      && variables.containerRange.max[difference.key] == difference.observed
    reason: A container's default limit is the maximum unless one is given
  - name: range-default-request
    match: *range
    paths: ["$.spec.limits[?(@.type=='Container')].defaultRequest.*"]
    codes: [added]
    when: >-
      has(variables.containerRange.default) && difference.key in variables.containerRange.default
      ? variables.containerRange.default[difference.key] == difference.observed
      : has(variables.containerRange.min) && difference.key in variables.containerRange.min
        && variables.containerRange.min[difference.key] == difference.observed
    reason: A container's default request is its default limit, or else the minimum, unless one is given
  - name: unused-affinity-config
    match: &service {group: "", kind: Service}
    paths: [$.spec.sessionAffinityConfig]
    codes: [removed]
    when: desired.spec.sessionAffinity == 'None'
    reason: The server drops the settings of a session affinity that is off
  - name: second-ip-family
    match: *service
    paths: ["$.spec.ipFamilies[1]", "$.spec.clusterIPs[1]"]
    codes: [added]
    when: has(observed.spec.ipFamilyPolicy) && observed.spec.ipFamilyPolicy != 'SingleStack'
    reason: A dual-stack Service gets the family and the address that it does not declare
  - name: namespace-finalizer
    match: {group: "", kind: Namespace}
    paths: ["$.spec.finalizers[?(@=='kubernetes')]"]
    codes: [added]
    reason: The server adds its own finalizer to every Namespace
  - name: revision-data-nulls
    match: {group: apps, kind: ControllerRevision}
    paths: [$.data]
    codes: [removed]
    when: difference.desired == null
    reason: Client-side apply drops a null before it sends the object
  - name: node-condition-taints
    match: {group: "", kind: Node}
    paths: ["$.spec.taints[?(@.key=='node.kubernetes.io/not-ready')]", "$.spec.taints[?(@.key=='node.kubernetes.io/unreachable')]"]
    codes: [added]
    when: >-
      !has(observed.status) || !has(observed.status.conditions)
      || !observed.status.conditions.exists(condition, condition.type == 'Ready' && condition.status == 'True')
    reason: A Node is tainted until it is ready
