apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/derived-objects
  version: 1.0.0
  description: Undeclared objects that follow from others, or that Kubernetes and Helm keep for themselves.
params:
  # An annotation with one of these words may lend the account an identity, or change what it can use.
  identityWords: (?i)iam|role|identity|account|auth|token|secret|credential|arn|client|tenant|audience|vault|spiffe|aws|azure|gke|google
rules:
  - name: owned
    codes: [orphan-live]
    when: resource.owner in ['declared', 'in-scope']
    reason: The object follows from its owner, which is the one to declare or to remove
  - name: stateful-set-claim
    match: {group: "", kind: PersistentVolumeClaim}
    codes: [orphan-live]
    # The prefix is tested as text first, since a dot in a name is a wildcard in the pattern.
    when: >-
      resource.declaredOwners.exists(owner, owner.startsWith('StatefulSet/') && cel.bind(name, owner.split('/')[1],
        resource.name.contains('-' + name + '-') && related('StatefulSet.apps', resource.namespace, name).exists(set,
          has(set.spec.volumeClaimTemplates) && set.spec.volumeClaimTemplates.exists(claim,
            has(claim.metadata.name) && resource.name.startsWith(claim.metadata.name + '-' + name + '-')
            && resource.name.matches('^' + claim.metadata.name + '-' + name + '-(0|[1-9][0-9]*)$')))))
    reason: A declared StatefulSet made this claim from one of its templates
  - name: service-endpoints
    match: {group: "", kind: Endpoints}
    codes: [orphan-live]
    # Kubernetes writes no Endpoints for a Service without a selector: those are somebody's own.
    when: >-
      coverage('Service', resource.namespace) == 'listed'
      ? related('Service', resource.namespace, resource.name).exists(service, has(service.spec.selector))
      : ('Service/' + resource.name) in resource.declaredOwners
    reason: Kubernetes keeps Endpoints for each Service with a selector
  - name: api-server-service
    match:
      - {group: "", kind: [Service, Endpoints], namespace: default, name: kubernetes}
      - {group: discovery.k8s.io, kind: EndpointSlice, namespace: default, name: kubernetes}
    codes: [orphan-live]
    # The API server keeps the addresses right, but leaves what is added to the Service.
    when: >-
      resource.kind != 'Service' || !has(observed.spec)
      || !has(observed.spec.selector) && !has(observed.spec.externalIPs)
        && (!has(observed.spec.type) || observed.spec.type == 'ClusterIP')
        && (!has(observed.spec.ports) || size(observed.spec.ports) == 1)
    reason: The API server publishes its own address
  - name: root-ca
    match: {group: "", kind: ConfigMap, name: kube-root-ca.crt}
    codes: [orphan-live]
    # The publisher undoes a change to the data, unless the map was made immutable.
    when: >-
      size(resource.labels) == 0 && !has(observed.binaryData) && !(has(observed.immutable) && observed.immutable)
      && has(observed.data) && observed.data.all(key, key == 'ca.crt')
    reason: Kubernetes publishes the cluster's CA in every namespace
  - name: default-service-account
    match: {group: "", kind: ServiceAccount, name: default}
    codes: [orphan-live]
    # Each Pod that names no account gets what this one has.
    when: >-
      size(resource.labels) == 0 && !has(observed.imagePullSecrets) && !has(observed.automountServiceAccountToken)
      && (!has(observed.secrets)
        || observed.secrets.all(secret, has(secret.name) && secret.name.matches('^default-token-[a-z0-9]{5}$')))
      && (!has(observed.metadata.annotations) || !observed.metadata.annotations.exists(key, key.matches(params.identityWords)))
    reason: Kubernetes makes this account in every namespace, and nothing was added to it
  - name: generated-token
    match: {group: "", kind: Secret, name: "*-token-?????"}
    codes: [orphan-live]
    when: >-
      has(observed.type) && observed.type == 'kubernetes.io/service-account-token'
      && has(observed.metadata.annotations) && 'kubernetes.io/service-account.name' in observed.metadata.annotations
      && [observed.metadata.annotations['kubernetes.io/service-account.name']].exists(name,
        (name == 'default' || ('ServiceAccount/' + name) in resource.declaredOwners)
        && resource.name.startsWith(name + '-token-') && coverage('ServiceAccount', resource.namespace) != 'unstated'
        && related('ServiceAccount', resource.namespace, name).exists(account,
          has(account.secrets) && account.secrets.exists(secret, has(secret.name) && secret.name == resource.name)))
    reason: Before version 1.24, Kubernetes made a token Secret for each account
  - name: records
    match:
      - {group: ["", events.k8s.io], kind: Event}
      - {group: [metrics.k8s.io, custom.metrics.k8s.io, external.metrics.k8s.io]}
    codes: [orphan-live]
    reason: Events and metrics report on other objects
  - name: leader-lease
    match: {group: coordination.k8s.io, kind: Lease}
    codes: [orphan-live]
    when: has(observed.spec) && has(observed.spec.renewTime)
    reason: A running program made this lease to elect its leader
  - name: helm-release-record
    match: {group: "", kind: [Secret, ConfigMap], name: "sh.helm.release.v1.*"}
    codes: [orphan-live]
    when: >-
      !resource.switchedOff && (resource.kind == 'Secret' ? has(observed.type) && observed.type == 'helm.sh/release.v1'
        : has(resource.labels.owner) && resource.labels.owner == 'helm')
    reason: Helm keeps each revision of a release in a Secret or a ConfigMap
  # Anybody can annotate an object as a hook, so only one that has run to its end and does nothing more is excused.
  - name: finished-helm-hook
    match: [{group: batch, kind: Job}, {group: "", kind: Pod}]
    codes: [orphan-live]
    when: >-
      has(observed.metadata.annotations) && 'helm.sh/hook' in observed.metadata.annotations && has(observed.status)
      && (resource.kind == 'Pod' ? has(observed.status.phase) && observed.status.phase == 'Succeeded'
        : has(observed.status.conditions) && observed.status.conditions.exists(c, c.type == 'Complete' && c.status == 'True'))
    reason: Helm leaves a finished hook in place until it runs again
