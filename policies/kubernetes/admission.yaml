apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/admission
  version: 1.0.0
  description: What built-in admission and the scheduler add to claims, Ingresses and bare Pods, never to templates.
params:
  tokenProjection:
    defaultMode: 420
    sources:
      - serviceAccountToken: {expirationSeconds: 3607, path: token}
      - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
      - downwardAPI: {items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]}
  defaultTolerations:
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
variables:
  account: "has(observed.spec.serviceAccountName) ? observed.spec.serviceAccountName : 'default'"
  mountsToken: >-
    has(desired.spec.automountServiceAccountToken) ? desired.spec.automountServiceAccountToken
    : coverage('ServiceAccount', resource.namespace) != 'listed'
      || related('ServiceAccount', resource.namespace, variables.account).all(account,
        !has(account.automountServiceAccountToken) || account.automountServiceAccountToken)
rules:
  # Admission writes after ownership is recorded, so a class with no owner is the best evidence where no class was seen.
  - name: default-storage-class
    match: {group: "", kind: PersistentVolumeClaim}
    paths: ["$.spec.storageClassName"]
    codes: [added]
    when: >-
      difference.ownershipKnown && size(difference.managers) == 0
        && (coverage('StorageClass.storage.k8s.io', '') != 'listed' || size(related('StorageClass.storage.k8s.io', '')) == 0)
      || coverage('StorageClass.storage.k8s.io', '') != 'unstated'
        && related('StorageClass.storage.k8s.io', '', difference.observed).exists(found,
          has(found.metadata.annotations)
          && ['storageclass.kubernetes.io/is-default-class', 'storageclass.beta.kubernetes.io/is-default-class'].exists(key,
            key in found.metadata.annotations && found.metadata.annotations[key] == 'true'))
    reason: A claim that names no class gets the default StorageClass
  - name: default-ingress-class
    match: {group: networking.k8s.io, kind: Ingress}
    paths: ["$.spec.ingressClassName"]
    codes: [added]
    when: >-
      difference.ownershipKnown && size(difference.managers) == 0
        && (coverage('IngressClass.networking.k8s.io', '') != 'listed' || size(related('IngressClass.networking.k8s.io', '')) == 0)
      || coverage('IngressClass.networking.k8s.io', '') != 'unstated'
        && related('IngressClass.networking.k8s.io', '', difference.observed).exists(found,
          has(found.metadata.annotations) && 'ingressclass.kubernetes.io/is-default-class' in found.metadata.annotations
          && found.metadata.annotations['ingressclass.kubernetes.io/is-default-class'] == 'true')
    reason: An Ingress that names no class gets the default IngressClass
  - name: default-priority-class
    match: &pod {group: "", kind: Pod}
    paths: ["$.spec.priorityClassName"]
    codes: [added]
    when: >-
      difference.ownershipKnown && size(difference.managers) == 0
        && (coverage('PriorityClass.scheduling.k8s.io', '') != 'listed' || size(related('PriorityClass.scheduling.k8s.io', '')) == 0)
      || coverage('PriorityClass.scheduling.k8s.io', '') != 'unstated'
        && related('PriorityClass.scheduling.k8s.io', '', difference.observed).exists(found,
          has(found.globalDefault) && found.globalDefault)
    reason: A Pod that names no class gets the default PriorityClass
  - name: pod-priority
    match: *pod
    paths: ["$.spec.priority", "$.spec.preemptionPolicy"]
    codes: [added]
    # Admission refuses values other than the class's, and the class's name is compared by itself.
    when: >-
      has(observed.spec.priorityClassName)
      || (difference.key == 'priority' ? difference.observed == 0 : difference.observed == 'PreemptLowerPriority')
    reason: Admission copies these from the Pod's PriorityClass
  - name: default-account
    match: *pod
    paths: ["$.spec.serviceAccountName", "$.spec.serviceAccount"]
    codes: [added, changed]
    when: difference.observed == 'default' && difference.desired in [null, '']
    reason: A Pod that names no service account runs as the default one
  - name: token-volume
    match: *pod
    paths: ["$.spec.volumes[?(@.name =~ '^kube-api-access-[a-z0-9]{5}$')]"]
    codes: [added]
    when: >-
      type(difference.observed) == map && size(difference.observed) == 2 && has(difference.observed.projected)
      && difference.observed.projected == params.tokenProjection && variables.mountsToken
    reason: Admission gives a Pod its service account's token
  - name: token-mount
    match: *pod
    paths:
      - "$.spec.containers[*].volumeMounts[?(@.name =~ '^kube-api-access-[a-z0-9]{5}$')]"
      - "$.spec.initContainers[*].volumeMounts[?(@.name =~ '^kube-api-access-[a-z0-9]{5}$')]"
    codes: [added]
    when: >-
      type(difference.observed) == map && size(difference.observed) == 3
      && has(difference.observed.readOnly) && difference.observed.readOnly
      && difference.observed.mountPath == '/var/run/secrets/kubernetes.io/serviceaccount' && variables.mountsToken
    reason: Admission mounts the service account's token in each container
  - name: account-pull-secrets
    match: *pod
    paths: ["$.spec.imagePullSecrets[*]"]
    codes: [added]
    when: >-
      !has(desired.spec.imagePullSecrets) && coverage('ServiceAccount', resource.namespace) != 'unstated'
      && related('ServiceAccount', resource.namespace, variables.account).exists(account,
        has(account.imagePullSecrets) && difference.observed in account.imagePullSecrets)
    reason: A Pod with no pull secrets gets those of its service account
  - name: default-tolerations
    match: *pod
    paths: ["$.spec.tolerations[*]"]
    codes: [added]
    when: >-
      difference.observed in params.defaultTolerations
      && !(has(desired.spec.tolerations) && desired.spec.tolerations.exists(own,
        (!has(own.key) || own.key == difference.observed.key) && (!has(own.effect) || own.effect == 'NoExecute')))
    reason: Admission lets a Pod stay five minutes on a failing node, unless the Pod says otherwise
  - name: extended-resource-tolerations
    match: *pod
    paths: ["$.spec.tolerations[?(@.operator=='Exists' && @.effect=='NoSchedule')]"]
    codes: [added]
    when: >-
      type(difference.observed) == map && has(difference.observed.key)
      && difference.observed.key.contains('/') && !difference.observed.key.contains('kubernetes.io/')
      && (desired.spec.containers + (has(desired.spec.initContainers) ? desired.spec.initContainers : [])).exists(container,
        has(container.resources) && has(container.resources.limits) && difference.observed.key in container.resources.limits)
    reason: Admission lets a Pod onto the nodes that are reserved for a device that it asks for
  - name: default-limits
    match: *pod
    paths: ["$.spec.containers[*].resources.limits.*", "$.spec.initContainers[*].resources.limits.*"]
    codes: [added]
    when: >-
      coverage('LimitRange', resource.namespace) != 'unstated'
      && related('LimitRange', resource.namespace).exists(range, has(range.spec.limits) && range.spec.limits != null
        && range.spec.limits.exists(limit, limit.type == 'Container' && 'default' in limit && difference.key in limit['default']
          && quantity(limit['default'][difference.key]) == quantity(difference.observed)))
    reason: A LimitRange gives a container its default limits
  - name: default-requests
    match: *pod
    paths: ["$.spec.containers[*].resources.requests.*", "$.spec.initContainers[*].resources.requests.*"]
    codes: [added]
    when: >-
      coverage('LimitRange', resource.namespace) != 'unstated'
      && related('LimitRange', resource.namespace).exists(range, has(range.spec.limits) && range.spec.limits != null
        && range.spec.limits.exists(limit, limit.type == 'Container' && has(limit.defaultRequest) && difference.key in limit.defaultRequest
          && quantity(limit.defaultRequest[difference.key]) == quantity(difference.observed)))
    reason: A LimitRange gives a container its default requests
  - name: runtime-overhead
    match: *pod
    paths: ["$.spec.overhead"]
    codes: [added]
    when: has(desired.spec.runtimeClassName)
    reason: Admission copies the overhead of the Pod's RuntimeClass, and refuses any other
  - name: runtime-node-selector
    match: *pod
    paths: ["$.spec.nodeSelector"]
    codes: [added]
    when: >-
      has(desired.spec.runtimeClassName) && coverage('RuntimeClass.node.k8s.io', '') != 'unstated'
      && related('RuntimeClass.node.k8s.io', '', desired.spec.runtimeClassName).exists(runtime,
        has(runtime.scheduling) && has(runtime.scheduling.nodeSelector) && difference.key in runtime.scheduling.nodeSelector
        && runtime.scheduling.nodeSelector[difference.key] == difference.observed)
    reason: Admission adds the node selector of the Pod's RuntimeClass
  - name: runtime-tolerations
    match: *pod
    paths: ["$.spec.tolerations[*]"]
    codes: [added]
    when: >-
      has(desired.spec.runtimeClassName) && coverage('RuntimeClass.node.k8s.io', '') != 'unstated'
      && related('RuntimeClass.node.k8s.io', '', desired.spec.runtimeClassName).exists(runtime,
        has(runtime.scheduling) && has(runtime.scheduling.tolerations) && difference.observed in runtime.scheduling.tolerations)
    reason: Admission adds the tolerations of the Pod's RuntimeClass
  - name: scheduled-node
    match: *pod
    paths:
      - "$.spec.nodeName"
      - "$.metadata.labels['topology.kubernetes.io/zone']"
      - "$.metadata.labels['topology.kubernetes.io/region']"
      - "$.metadata.labels['topology.k8s.io/zone']"
      - "$.metadata.labels['topology.k8s.io/region']"
    codes: [added]
    # A binding records no owner. With one, somebody wrote the field into the Pod.
    when: has(observed.spec.nodeName) && size(difference.managers) == 0
    reason: Binding a Pod sets its node, and copies that node's zone and region
