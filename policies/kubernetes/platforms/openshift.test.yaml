apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: what OpenShift gives a namespace is excused
    desired: &namespace {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    live:
      metadata:
        labels: &labels {pod-security.kubernetes.io/warn: baseline, olm.operatorgroup.uid/1: ""}
        annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000}
        managedFields:
          - manager: pod-security-admission-label-synchronization-controller
            fieldsV1: {"f:metadata": {"f:labels": {"f:pod-security.kubernetes.io/warn": {}}}}
          - {manager: olm, fieldsV1: {"f:metadata": {"f:labels": {"f:olm.operatorgroup.uid/1": {}}}}}
          - {manager: cluster-policy-controller, fieldsV1: {"f:metadata": {"f:annotations": {"f:openshift.io/sa.scc.uid-range": {}}}}}
    expect: {differences: [], excused: [pod-security-labels, allocated-ranges, operator-labels]}
  - name: labels that it did not write are drift, and so is a range that starts at root
    desired: *namespace
    live: {metadata: {labels: *labels, annotations: {openshift.io/sa.scc.uid-range: 0/10000}}}
    expect: {differences: [{code: added}, {code: added}, {code: added}]}
  - name: the pull secret that the annotation names is excused
    desired: &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
    live: &pulling
      metadata: {annotations: {openshift.io/internal-registry-pull-secret-ref: web-dockercfg-a1b2c}}
      imagePullSecrets: [&own {name: web-dockercfg-a1b2c}]
    expect: &pulled {differences: [], excused: [registry-pull-secret]}
  - name: another of the same form is drift
    desired: *account
    live: {<<: *pulling, imagePullSecrets: [{name: web-dockercfg-other}, *own]}
    expect: &added {differences: [{code: added}]}
  - name: an older version's only pull secret is excused
    desired: *account
    live:
      metadata: &controlled
        managedFields: [{manager: openshift-controller-manager, fieldsV1: {"f:imagePullSecrets": {}, "f:spec": {"f:template": {"f:spec": {"f:containers": {}}}}}}]
      imagePullSecrets: [*own]
    expect: *pulled
  - name: the CAs that were asked for are excused
    desired:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: trust
        annotations: &request {service.beta.openshift.io/inject-cabundle: "true"}
        labels: {config.openshift.io/inject-trusted-cabundle: "true"}
    live:
      metadata:
        managedFields:
          - {manager: service-ca-operator, fieldsV1: {"f:data": {"f:service-ca.crt": {}}}}
          - {manager: cluster-network-operator, fieldsV1: {"f:data": {"f:ca-bundle.crt": {}}}}
      data: &bundles {service-ca.crt: one, ca-bundle.crt: two}
    expect: {differences: [], excused: [service-ca, trusted-ca]}
  - name: they are drift if somebody else wrote them
    desired: {apiVersion: v1, kind: ConfigMap, metadata: {name: trust, annotations: *request, labels: {config.openshift.io/inject-trusted-cabundle: "true"}}}
    live:
      metadata: {managedFields: [{manager: kubectl-edit, fieldsV1: {"f:data": {"f:service-ca.crt": {}, "f:ca-bundle.crt": {}}}}]}
      data: *bundles
    expect: {differences: [{code: added}, {code: added}]}
  - name: a placeholder that the service CA replaced is excused
    desired: {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.shop.example, annotations: *request}, spec: {caBundle: eA==}}
    live: {spec: {caBundle: eQ==}}
    expect: {differences: [], excused: [service-ca]}
  - name: a Route's generated host and defaults are excused
    desired: &route {apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: web}, spec: {to: {name: web}}}
    live:
      metadata: &generated {annotations: {openshift.io/host.generated: "true"}}
      spec: {host: web-default.apps.example, wildcardPolicy: None, to: {kind: Service, weight: 100}}
    expect: {differences: [], excused: [generated-host, route, route-backend]}
  - name: another host, policy or weight is drift
    desired: *route
    live: {metadata: *generated, spec: {host: pay.example, wildcardPolicy: Subdomain, to: {weight: 0}}}
    expect: &three {differences: [{code: added}, {code: added}, {code: added}]}
  - name: a host of that form is drift if somebody wrote it
    desired: *route
    live:
      metadata: {<<: *generated, managedFields: [{manager: oc, fieldsV1: {"f:spec": {"f:host": {}}}}]}
      spec: {host: web-default.elsewhere.example}
    expect: *added
  - name: the image that a declared trigger set is excused
    desired: &triggered
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        annotations: {image.openshift.io/triggers: '[{"fieldPath":"spec.template.spec.containers[?(@.name==\"web\")].image"}]'}
      spec: {template: {spec: {containers: [{name: web, image: "web:1"}]}}}
    live: &rolled {metadata: *controlled, spec: {template: {spec: {containers: [{name: web, image: "registry.example/web:1"}]}}}}
    expect: {differences: [], excused: [triggered-image]}
  - name: it is drift with no trigger
    desired: {<<: *triggered, metadata: {name: web}}
    live: *rolled
    expect: {differences: [{code: changed}]}
  - name: what confines a Pod is excused
    desired: &pod {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [&web {name: web, image: "web:1"}]}}
    live:
      metadata: &constrained
        annotations: {openshift.io/scc: restricted-v2}
        managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:dnsPolicy": {}}}}]
      spec:
        securityContext: {fsGroup: 1000650000, seLinuxOptions: {level: "s0:c1,c2"}, seccompProfile: {type: RuntimeDefault}}
        containers: [{<<: *web, securityContext: {runAsUser: 1000650000, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
    expect: {differences: [], excused: [constrained-pod]}
  - name: running as root is drift
    desired: *pod
    live: {metadata: *constrained, spec: {securityContext: {runAsUser: 0}}}
    expect: *added
  - name: a namespace's binding is no orphan
    observed: &binding
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: "system:deployers", labels: &seen {app: web}, annotations: {openshift.io/description: x}}
      roleRef: {kind: ClusterRole, name: "system:deployer"}
      subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]
    scope: &scope {selector: app=web}
    expect: {verdict: converged, excused: [namespace-objects]}
  - name: it is one with another subject
    observed: {<<: *binding, subjects: [{kind: User, name: deployer}]}
    scope: *scope
    expect: &orphan {findings: [{code: orphan-live}]}
  - name: the default account with its own pull secret is no orphan
    observed: &default
      <<: *account
      metadata: {name: default, annotations: {openshift.io/internal-registry-pull-secret-ref: default-dockercfg-a1b2c}}
      imagePullSecrets: [&registry {name: default-dockercfg-a1b2c}]
    scope: &whole {wholeNamespaces: [default]}
    expect: {verdict: converged, excused: [namespace-accounts]}
  - name: it is one with another pull secret
    observed: {<<: *default, imagePullSecrets: [*registry, {name: mine}]}
    scope: *whole
    expect: *orphan
  - name: an account's registry Secret is no orphan
    observed: &secret {apiVersion: v1, kind: Secret, type: kubernetes.io/dockercfg, metadata: {<<: [*controlled, *own], labels: *seen}}
    related: [{<<: *account, imagePullSecrets: [*own]}]
    scope: *scope
    expect: {verdict: converged, excused: [registry-secret]}
  - name: it is one if the account does not list it
    observed: *secret
    related: [*account]
    scope: *scope
    expect: *orphan
  - name: an image stream's defaults are no drift
    desired: &stream {apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: web}, spec: {tags: [{name: "1"}]}}
    live:
      spec:
        lookupPolicy: {local: false}
        tags: [{name: "1", annotations: null, generation: 2, referencePolicy: {type: Source}, importPolicy: {importMode: Legacy}}]
    expect: {differences: [], excused: [image-stream, image-stream-tag, image-import]}
  - name: other settings of a stream are drift
    desired: *stream
    live: {spec: {lookupPolicy: {local: true}, tags: [{name: "1", referencePolicy: {type: Local}, importPolicy: {importMode: PreserveOriginal}}]}}
    expect: *three
  - name: a build's defaults are no drift
    desired: &build {apiVersion: build.openshift.io/v1, kind: BuildConfig, metadata: {name: web}, spec: {source: {type: Git}}}
    live: {spec: {runPolicy: Serial, failedBuildsHistoryLimit: 5, nodeSelector: null, postCommit: {}}}
    expect: {differences: [], excused: [build-config]}
  - name: another run policy is drift
    desired: *build
    live: {spec: {runPolicy: Parallel}}
    expect: *added
