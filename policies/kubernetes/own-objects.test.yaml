apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a namespace of the API server is excused
    observed: {apiVersion: v1, kind: Namespace, metadata: {name: kube-public, labels: &in {in: scope}}}
    scope: &scope {selector: in=scope, allNamespaces: true}
    expect: {verdict: converged, excused: [system-namespace]}
  - name: a namespace with a name like theirs is an orphan
    observed: {apiVersion: v1, kind: Namespace, metadata: {name: kube-tools, labels: *in}}
    scope: *scope
    expect: &orphan {findings: [{code: orphan-live}]}
  - name: a default binding is excused
    observed: &binding
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: &default
        name: system:basic-user
        labels: {in: scope, kubernetes.io/bootstrapping: rbac-defaults}
        managedFields: [&server {manager: kube-apiserver}]
    scope: *scope
    expect: {verdict: converged, excused: [default-rbac]}
  - name: a default binding that somebody changed is an orphan
    observed: {<<: *binding, metadata: {<<: *default, managedFields: [*server, {manager: some-script}]}}
    scope: *scope
    expect: *orphan
  - name: a binding that copies the name and the label is an orphan
    observed: {<<: *binding, metadata: {<<: *default, managedFields: [&create {manager: kubectl-create}]}}
    scope: *scope
    expect: *orphan
  - name: a binding that borrows only the API server's name is an orphan
    observed: {<<: *binding, metadata: {<<: *default, labels: *in}}
    scope: *scope
    expect: *orphan
  - name: a binding of kubeadm is excused
    observed: {<<: *binding, metadata: {name: "kubeadm:node-proxier", labels: *in, managedFields: [&kubeadm {manager: kubeadm}]}}
    scope: *scope
    expect: &platform {verdict: converged, excused: [platform-object]}
  - name: what kubeadm put into kube-system is excused, even after a restart
    observed: &dns
      apiVersion: v1
      kind: ConfigMap
      metadata: &system {name: coredns, namespace: kube-system, labels: *in, managedFields: [*kubeadm, {manager: kubectl-rollout}]}
    scope: *scope
    expect: *platform
  - name: it is an orphan once it was edited
    observed: {<<: *dns, metadata: {<<: *system, managedFields: [*kubeadm, &edit {manager: kubectl-edit}]}}
    scope: *scope
    expect: *orphan
  - name: the same manager excuses nothing in another namespace
    observed: {<<: *dns, metadata: {<<: *system, namespace: shop}}
    scope: *scope
    expect: *orphan
  - name: a script's workload in kube-system is an orphan, although the controller manager writes to it
    observed:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {<<: *system, managedFields: [{manager: some-script}, {manager: kube-controller-manager}]}
    scope: *scope
    expect: *orphan
  - name: an add-on that the add-on manager applied is excused
    observed:
      <<: *dns
      metadata: &addOn
        <<: *system
        labels: {in: scope, addonmanager.kubernetes.io/mode: Reconcile}
        managedFields: [&apply {manager: kubectl-client-side-apply}]
    scope: *scope
    expect: {verdict: converged, excused: [add-on]}
  - name: an add-on that was edited is an orphan
    observed: {<<: *dns, metadata: {<<: *addOn, managedFields: [*apply, *edit]}}
    scope: *scope
    expect: *orphan
  - name: what Helm left behind is an orphan, although its chart has an add-on's label
    observed: {<<: *dns, metadata: {<<: *addOn, managedFields: [{manager: helm}]}}
    scope: *scope
    expect: *orphan
  - name: so is what kubectl applied with that label in another namespace
    observed: {<<: *dns, metadata: {<<: *addOn, namespace: shop}}
    scope: *scope
    expect: *orphan
  - name: a binding that kubectl created with an add-on's label is an orphan
    observed:
      <<: *binding
      metadata: {name: door, labels: {in: scope, addonmanager.kubernetes.io/mode: EnsureExists}, managedFields: [*create]}
    scope: *scope
    expect: *orphan
  - name: an add-on of k3s is excused
    observed:
      <<: *dns
      metadata: &k3s
        name: local-path-config
        namespace: storage
        labels: {in: scope, objectset.rio.cattle.io/hash: 183f35c6}
        annotations: {objectset.rio.cattle.io/owner-gvk: "k3s.cattle.io/v1, Kind=Addon"}
        managedFields: [{manager: deploy@server-1}]
    scope: *scope
    expect: {verdict: converged, excused: [k3s-add-on]}
  - name: a copy of it that was made by hand is an orphan
    observed: {<<: *dns, metadata: {<<: *k3s, managedFields: [*create]}}
    scope: *scope
    expect: *orphan
  - name: a controller's account is excused
    observed: &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: job-controller, namespace: kube-system}}
    scope: &whole {wholeNamespaces: [kube-system]}
    expect: {verdict: converged, excused: [controller-account]}
  - name: another account in kube-system is an orphan
    observed: {<<: *account, metadata: {name: admin-controller, namespace: kube-system}}
    scope: *whole
    expect: *orphan
  - name: a controller's account with something added is an orphan
    observed: {<<: *account, imagePullSecrets: [{name: registry}]}
    scope: *whole
    expect: *orphan
  - name: a node that a kubelet registered is excused, even with labels of the user's
    observed: &node
      apiVersion: v1
      kind: Node
      metadata: {name: one, labels: *in, managedFields: [{manager: kubelet}, {manager: kubectl-label}]}
    scope: *scope
    expect: {verdict: converged, excused: [node]}
  - name: a node that was made by hand is an orphan
    observed: {<<: *node, metadata: {name: one, labels: *in, managedFields: [*create]}}
    scope: *scope
    expect: *orphan
  - name: a provisioned volume is excused
    observed: &volume
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: pvc-1, labels: *in, annotations: {pv.kubernetes.io/provisioned-by: ebs.csi.aws.com}}
      spec: {claimRef: {name: data, namespace: shop}}
    scope: *scope
    expect: {verdict: converged, excused: [provisioned-volume]}
  - name: a volume that was made by hand is an orphan
    observed: {<<: *volume, metadata: {name: pvc-1, labels: *in}}
    scope: *scope
    expect: *orphan
