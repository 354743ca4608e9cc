# A name or a place proves nothing, since anybody can call a binding system:something or put it into kube-system. Each
# rule asks for the mark that the platform leaves, and that nobody has changed the object by hand since.
apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/own-objects
  version: 1.0.0
  description: The undeclared objects that Kubernetes, its installers and the managed clouds make for themselves.
params:
  # The managers of the tools with which people and their scripts change objects. `verifier scan` reads these three too.
  hands: "(?i)^(kubectl|oc$|k9s|lens|freelens|openlens|headlamp|dashboard|node-fetch|mozilla|curl|wget|postman|python|\
    openapi-generator|swagger-codegen|go-http-client|before-first-apply|unknown$)"
  # These leave only an annotation, or restart a workload.
  notes: [kubectl-annotate, kubectl-rollout]
  platform: "^(kube-(apiserver|controller-manager|scheduler)|kubelet|cloud-controller-manager|clusterrole-aggregation-controller|\
    api-priority-and-fairness-config-(producer|consumer)-v1|(kubernetes-)?service-cidr-controller|kubeadm|kops|\
    k3s|rke2|(k3s-supervisor|rke2-supervisor|deploy|helm-controller)@.+|k0s|talos|eks|eks-internal|kube-addon-manager)$"
  deployers: [helm, helm-controller, kustomize-controller, argocd-controller, argocd-application-controller]
  namespaces: [kube-system, kube-public, kube-node-lease]
  # The labels with which a platform marks its add-ons, and the values that they take.
  addOnLabels:
    addonmanager.kubernetes.io/mode: ^(Reconcile|EnsureExists)$
    components.gke.io/component-name: .
    eks.amazonaws.com/component: .
    kubernetes.azure.com/managedby: ^aks$
    addon.kops.k8s.io/name: .
  # The accounts that the controller manager and kubeadm make in kube-system.
  accounts:
    [attachdetach-controller, bootstrap-signer, certificate-controller, cloud-controller-manager, cloud-node-controller,
     cloud-provider, clusterrole-aggregation-controller, coredns, cronjob-controller, daemon-set-controller,
     deployment-controller, device-taint-eviction-controller, disruption-controller, endpoint-controller,
     endpointslice-controller, endpointslicemirroring-controller, ephemeral-volume-controller, expand-controller,
     generic-garbage-collector, horizontal-pod-autoscaler, job-controller, kube-dns, kube-proxy,
     legacy-service-account-token-cleaner, namespace-controller, node-controller, persistent-volume-binder,
     pod-garbage-collector, pv-protection-controller, pvc-protection-controller, replicaset-controller,
     replication-controller, resource-claim-controller, resourcequota-controller, root-ca-cert-publisher,
     route-controller, selinux-warning-controller, service-account-controller, service-cidrs-controller,
     service-controller, statefulset-controller, token-cleaner, ttl-after-finished-controller, ttl-controller,
     validatingadmissionpolicy-status-controller, volumeattributesclass-protection-controller,
     aws-cloud-provider, tagging-controller]
variables:
  writers: difference.managers.filter(name, !(name in params.notes))
  # What a deploy tool left behind is the user's, whatever labels its chart gave it.
  hands: variables.writers.filter(name, name.matches(params.hands) || name in params.deployers)
  onlyPlatform: size(variables.writers) > 0 && variables.writers.all(name, name.matches(params.platform))
  isRbac: resource.group == 'rbac.authorization.k8s.io'
rules:
  - name: system-namespace
    match: {group: "", kind: Namespace, name: [default, kube-system, kube-public, kube-node-lease]}
    codes: [orphan-live]
    reason: The API server makes this namespace
  - name: default-rbac
    match: {group: rbac.authorization.k8s.io, labels: {kubernetes.io/bootstrapping: rbac-defaults}}
    codes: [orphan-live]
    when: variables.onlyPlatform || !difference.ownershipKnown
    reason: The API server makes the default roles and bindings, and nobody has changed this one
  - name: platform-object
    codes: [orphan-live]
    # The API server labels each role and binding of its own, so its name alone does not do for those.
    when: >-
      (resource.namespace == '' || resource.namespace in params.namespaces)
      && (variables.isRbac ? variables.onlyPlatform && variables.writers.exists(name, !name.startsWith('kube-'))
          && !('kube-apiserver' in variables.writers)
        : size(variables.hands) == 0 && variables.writers.exists(name,
          name.matches(params.platform) && name != 'kube-controller-manager') || variables.onlyPlatform)
    reason: The control plane or its installer made this, in a place that is theirs, and nobody has changed it by hand
  - name: add-on
    codes: [orphan-live]
    # The add-on manager runs kubectl. A binding that kubectl created is too much of a risk to take for its work.
    when: >-
      params.addOnLabels.exists(key, key in resource.labels && resource.labels[key].matches(params.addOnLabels[key]))
      && variables.hands.all(name, 'addonmanager.kubernetes.io/mode' in resource.labels
        && resource.namespace.matches('^(|kube-system|gke-.*|gmp-.*)$')
        && (name in ['kubectl', 'kubectl-client-side-apply'] || name == 'kubectl-create' && !resource.kind.endsWith('Binding')))
    reason: The platform labels this as one of its add-ons, and nobody has changed it by hand
  - name: k3s-add-on
    codes: [orphan-live]
    when: >-
      has(observed.metadata.annotations) && 'objectset.rio.cattle.io/owner-gvk' in observed.metadata.annotations
      && size(variables.hands) == 0
      && observed.metadata.annotations['objectset.rio.cattle.io/owner-gvk'].matches('^(k3s|helm)[.]cattle[.]io/')
    reason: k3s or RKE2 applied this from one of its manifests, and nobody has changed it by hand
  - name: controller-account
    match: {group: "", kind: ServiceAccount, namespace: kube-system}
    codes: [orphan-live]
    when: >-
      resource.name in params.accounts && size(variables.hands) == 0 && size(resource.labels) == 0
      && !has(observed.imagePullSecrets)
    reason: The control plane makes this account for one of its controllers
  - name: node
    match: {group: "", kind: Node}
    codes: [orphan-live]
    when: >-
      'kubelet' in difference.managers || has(observed.status) && has(observed.status.nodeInfo)
      && has(observed.status.nodeInfo.kubeletVersion) && observed.status.nodeInfo.kubeletVersion != ''
    reason: A kubelet registered this node
  - name: provisioned-volume
    match: {group: "", kind: PersistentVolume}
    codes: [orphan-live]
    when: >-
      has(observed.metadata.annotations) && 'pv.kubernetes.io/provisioned-by' in observed.metadata.annotations
      && has(observed.spec) && has(observed.spec.claimRef) && !('kubectl-create' in difference.managers)
    reason: A provisioner made this volume for a claim
