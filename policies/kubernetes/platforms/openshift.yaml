apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/openshift
  version: 1.0.0
  description: What OpenShift gives namespaces, accounts, Routes and Pods, and what it injects on request.
params:
  # Each namespace gets these bindings: the role, and the one subject.
  bindings:
    "system:image-pullers": ["system:image-puller", "system:serviceaccounts:"]
    "system:image-builders": ["system:image-builder", builder]
    "system:deployers": ["system:deployer", deployer]
variables:
  notes: "has(observed.metadata.annotations) ? observed.metadata.annotations : {}"
  asked: "has(desired.metadata.annotations) ? desired.metadata.annotations : {}"
  admitted: difference.ownershipKnown && size(difference.managers) == 0
rules:
  - name: pod-security-labels
    match: &namespace {group: "", kind: Namespace}
    paths: ["$.metadata.labels.*"]
    codes: [added]
    when: >-
      difference.key.matches('^pod-security[.]kubernetes[.]io/(audit|warn|enforce)(-version)?$')
      && difference.managers == ['pod-security-admission-label-synchronization-controller']
      && difference.observed.matches('^(restricted|baseline|privileged|latest|v1[.][0-9]+)$')
    reason: OpenShift derives the Pod Security levels from what the namespace's accounts may do
  - name: allocated-ranges
    match: *namespace
    paths:
      - "$.metadata.annotations['openshift.io/sa.scc.mcs']"
      - "$.metadata.annotations['openshift.io/sa.scc.supplemental-groups']"
      - "$.metadata.annotations['openshift.io/sa.scc.uid-range']"
    codes: [added]
    when: >-
      difference.managers.all(name, name in ['cluster-policy-controller', 'openshift-controller-manager'])
      && difference.observed.matches('^(s0:c[0-9]+,c[0-9]+|[1-9][0-9]{3,}/[0-9]+)$')
    reason: OpenShift gives each namespace its own user IDs and SELinux level
  - name: operator-labels
    match: *namespace
    paths: ["$.metadata.labels.*"]
    codes: [added]
    when: >-
      difference.key.startsWith('olm.operatorgroup.uid/') && difference.observed == '' && difference.managers == ['olm']
      || difference.key == 'openshift-pipelines.tekton.dev/namespace-reconcile-version'
        && difference.managers == ['openshift-pipelines-operator']
    reason: OpenShift's operators mark the namespaces that they serve
  # Before version 4.16 no annotation names the Secret, so only one name of that form is accepted.
  - name: registry-pull-secret
    match: {group: "", kind: ServiceAccount}
    paths: ["$.imagePullSecrets[*]", "$.secrets[*]"]
    codes: [added]
    when: >-
      has(difference.items[0].name) && cel.bind(name, difference.items[0].name,
        name.startsWith(resource.name + '-dockercfg-') && name.matches('-dockercfg-[a-z0-9]{5}$')
        && ('openshift.io/internal-registry-pull-secret-ref' in variables.notes
          ? variables.notes['openshift.io/internal-registry-pull-secret-ref'] == name
            && (!difference.ownershipKnown || managers('ServiceAccount', resource.namespace, resource.name, 'metadata')
              .exists(manager, manager.startsWith('openshift')))
          : difference.managers == ['openshift-controller-manager'] && has(observed.imagePullSecrets)
            && observed.imagePullSecrets.filter(each, each.name.contains('-dockercfg-')).map(each, each.name) == [name]))
    reason: OpenShift gives each account a Secret for its own registry
  - name: service-ca
    match:
      - {group: "", kind: ConfigMap}
      - {group: admissionregistration.k8s.io, kind: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]}
      - {group: apiextensions.k8s.io, kind: CustomResourceDefinition}
      - {group: apiregistration.k8s.io, kind: APIService}
    paths:
      - "$.data['service-ca.crt']"
      - "$.webhooks[*].clientConfig.caBundle"
      - $.spec.conversion.webhook.clientConfig.caBundle
      - $.spec.caBundle
    codes: [added, changed]
    when: >-
      (!difference.ownershipKnown || 'service-ca-operator' in difference.managers)
      && ['service.beta.openshift.io/inject-cabundle', 'service.alpha.openshift.io/inject-cabundle']
        .exists(key, key in variables.asked && variables.asked[key].lowerAscii() == 'true')
    reason: The declaration asks for the service CA
  - name: trusted-ca
    match: {group: "", kind: ConfigMap, labels: {config.openshift.io/inject-trusted-cabundle: "true"}}
    paths: ["$.data['ca-bundle.crt']"]
    codes: [added, changed]
    when: "!difference.ownershipKnown || difference.managers.exists(name, name.startsWith('cluster-network-operator'))"
    reason: The declaration asks for the cluster's trusted CAs
  - name: generated-host
    match: {group: route.openshift.io, kind: Route}
    paths: [$.spec.host]
    when: >-
      (difference.code == 'added' || difference.code == 'changed' && difference.desired == '')
      && 'openshift.io/host.generated' in variables.notes && variables.notes['openshift.io/host.generated'] == 'true'
      && difference.observed.startsWith(resource.name.replace('.', '-') + '-' + resource.namespace + '.')
      && (size(difference.managers) == 0 || difference.code == 'changed' && !difference.managers.exists(name,
        name in ['kubectl-patch', 'kubectl-edit', 'oc']))
    reason: OpenShift made this host from the Route's name and namespace
  - name: triggered-image
    match: [{group: [apps, batch]}, {group: apps.openshift.io, kind: DeploymentConfig}]
    paths: ["$.spec..containers[*].image", "$.spec..initContainers[*].image"]
    codes: [added, changed]
    when: >-
      difference.managers == ['openshift-controller-manager'] && cel.bind(name, difference.items[0].name,
        resource.kind == 'DeploymentConfig'
        ? has(desired.spec.triggers) && desired.spec.triggers.exists(trigger,
          has(trigger.imageChangeParams) && name in trigger.imageChangeParams.containerNames)
        : 'image.openshift.io/triggers' in variables.asked && cel.bind(triggers, json(variables.asked['image.openshift.io/triggers']),
          type(triggers) == list && triggers.exists(trigger, has(trigger.fieldPath)
            && trigger.fieldPath.replace("'", '"').contains('@.name=="' + name + '"'))))
    reason: The declaration asks OpenShift to keep this container on an image stream's tag
  - name: constrained-pod
    match: {group: "", kind: Pod}
    paths:
      - "$.metadata.annotations['seccomp.security.alpha.kubernetes.io/pod']"
      - $.spec.securityContext.fsGroup
      - $.spec.securityContext.seLinuxOptions.level
      - $.spec.securityContext.seccompProfile.type
      - "$.spec..securityContext.runAsUser"
      - "$.spec..securityContext.runAsNonRoot"
      - "$.spec..securityContext.allowPrivilegeEscalation"
      - "$.spec..securityContext.capabilities.drop[*]"
    codes: [added]
    when: >-
      variables.admitted && 'openshift.io/scc' in variables.notes
      && (difference.key in ['fsGroup', 'runAsUser'] ? difference.observed >= 1000
        : difference.key == 'runAsNonRoot' ? difference.observed
        : difference.key == 'allowPrivilegeEscalation' ? !difference.observed
        : difference.key in ['level', 'drop'] || difference.observed in ['RuntimeDefault', 'runtime/default'])
    reason: The security context constraint that admitted this Pod confines it
  - name: namespace-objects
    match:
      - {group: "", kind: ConfigMap, name: openshift-service-ca.crt}
      - {group: rbac.authorization.k8s.io, kind: RoleBinding, name: ["system:image-pullers", "system:image-builders", "system:deployers"]}
    codes: [orphan-live]
    when: >-
      !difference.managers.exists(name, name.startsWith('kubectl') || name == 'oc')
      && (resource.kind != 'RoleBinding' || cel.bind(due, params.bindings[resource.name],
        observed.roleRef.name == due[0] && has(observed.subjects) && observed.subjects.all(subject, subject.kind == 'Group'
          ? subject.name == due[1] + resource.namespace
          : subject.kind == 'ServiceAccount' && subject.name == due[1] && subject.namespace == resource.namespace)))
    reason: OpenShift makes this in every namespace
  - name: namespace-accounts
    match: {group: "", kind: ServiceAccount, name: [default, builder, deployer]}
    codes: [orphan-live]
    when: >-
      size(resource.labels) == 0 && !has(observed.automountServiceAccountToken)
      && variables.notes.all(key, key == 'openshift.io/internal-registry-pull-secret-ref')
      && !difference.managers.exists(name, name.startsWith('kubectl') || name == 'oc')
      && has(observed.imagePullSecrets) && size(observed.imagePullSecrets) == 1
      && cel.bind(own, observed.imagePullSecrets[0].name, own.matches('^' + resource.name + '-dockercfg-[a-z0-9]{5}$')
        && variables.notes.all(key, variables.notes[key] == own)
        && (!has(observed.secrets) || observed.secrets.all(secret,
          secret.name == own || secret.name.matches('^' + resource.name + '-token-[a-z0-9]{5}$'))))
    reason: OpenShift makes this account in every namespace, and it has only its Secret for the registry
  - name: registry-secret
    match: {group: "", kind: Secret, name: "*-dockercfg-?????"}
    codes: [orphan-live]
    when: >-
      has(observed.type) && observed.type == 'kubernetes.io/dockercfg' && coverage('ServiceAccount', resource.namespace) != 'unstated'
      && related('ServiceAccount', resource.namespace, resource.name.split('-dockercfg-')[0]).exists(account,
        has(account.imagePullSecrets) && account.imagePullSecrets.exists(each, each.name == resource.name))
      && difference.managers.all(name, name.startsWith('openshift'))
    reason: OpenShift keeps an account's credentials for its own registry in this Secret
---
apiVersion: verifier/v1
kind: Normalization
metadata:
  name: kubernetes/openshift-defaults
  version: 1.0.0
  description: The defaults of OpenShift's own kinds, which it serves without a CRD.
rules:
  - name: route
    match: &route {group: route.openshift.io, kind: Route}
    paths: [$.spec]
    defaults: {wildcardPolicy: None}
  - name: route-backend
    match: *route
    paths: [$.spec.to, "$.spec.alternateBackends[*]"]
    defaults: {kind: Service, weight: 100}
  - name: image-stream
    match: &stream {group: image.openshift.io, kind: ImageStream}
    paths: [$.spec]
    defaults: {lookupPolicy: {local: false}}
    keyed: {tags: [name]}
  - name: image-stream-tag
    match: *stream
    paths: ["$.spec.tags[*]"]
    defaults: {referencePolicy: {type: Source}, importPolicy: {}}
    emptyIsAbsent: [annotations]
    notCompared: [generation]
  - name: image-import
    match: *stream
    paths: ["$.spec.tags[*].importPolicy"]
    defaults: {importMode: Legacy}
  - name: build-config
    match: {group: build.openshift.io, kind: BuildConfig}
    paths: [$.spec]
    defaults: {runPolicy: Serial, successfulBuildsHistoryLimit: 5, failedBuildsHistoryLimit: 5}
    emptyIsAbsent: [nodeSelector, postCommit, resources, output, triggers]
