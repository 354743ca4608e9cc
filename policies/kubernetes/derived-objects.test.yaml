apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a declared object's child is excused
    observed: &child
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata:
        name: web-1
        labels: &labels {app: web}
        ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1}]
    alsoDeclared: [&web {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: u1}}]
    scope: &scope {selector: app=web}
    expect: {verdict: converged, excused: [owned]}
  - name: the child of an undeclared object outside the scope is an orphan
    observed: *child
    related: [*web]
    scope: *scope
    expect: &orphan {findings: [{code: orphan-live}]}
  - name: the child of an owner that does not exist is an orphan
    observed: *child
    scope: *scope
    expect: *orphan
  - name: a later object of the owner's name owns nothing
    observed: *child
    alsoDeclared: [{<<: *web, metadata: {name: web, uid: u2}}]
    scope: *scope
    expect: *orphan
  - name: the child of an owner that may exist is unknown
    observed: *child
    complete: false
    scope: *scope
    expect: {findings: [{code: unreadable}]}
  - name: an object with no owner is an orphan
    observed: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: *labels}}
    scope: *scope
    expect: *orphan

  - name: a declared StatefulSet's claim is excused
    observed: &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-10, labels: *labels}}
    alsoDeclared: &db
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}
    scope: *scope
    expect: {verdict: converged, excused: [stateful-set-claim]}
  - name: a claim of no template is an orphan
    observed: {<<: *claim, metadata: {name: logs-db-0, labels: *labels}}
    alsoDeclared: *db
    scope: *scope
    expect: *orphan
  - name: a claim with more than an ordinal is an orphan
    observed: {<<: *claim, metadata: {name: data-db-old-0, labels: *labels}}
    alsoDeclared: *db
    scope: *scope
    expect: *orphan
  - name: an undeclared StatefulSet's claim is an orphan
    observed: *claim
    related: *db
    scope: *scope
    expect: *orphan

  - name: a Service's Endpoints are excused
    observed: &endpoints {apiVersion: v1, kind: Endpoints, metadata: {name: web, labels: *labels}}
    alsoDeclared: [&service {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: *labels}}]
    scope: *scope
    expect: {verdict: converged, excused: [service-endpoints]}
  - name: Endpoints of a Service with no selector are an orphan
    observed: *endpoints
    alsoDeclared: [{<<: *service, spec: {ports: [{port: 80}]}}]
    scope: *scope
    expect: *orphan
  - name: Endpoints with no Service are an orphan
    observed: *endpoints
    scope: *scope
    expect: *orphan

  - name: the API server's Service is excused
    observed: {<<: *service, metadata: {name: kubernetes, namespace: default, labels: *labels}, spec: {ports: [{port: 443}]}}
    scope: *scope
    expect: {verdict: converged, excused: [api-server-service]}
  - name: the API server's Service is compared if it is declared
    desired: {<<: *service, metadata: {name: kubernetes, namespace: default}}
    live: &relabelled {metadata: {labels: {extra: "1"}}}
    expect: &added {differences: [{code: added}]}
  - name: the API server's Service with an external address is an orphan
    observed: {<<: *service, metadata: {name: kubernetes, namespace: default}, spec: {externalIPs: [192.0.2.1]}}
    scope: &whole {wholeNamespaces: [default]}
    expect: *orphan
  - name: the root CA is excused
    observed: &ca {<<: *settings, metadata: {name: kube-root-ca.crt}, data: {ca.crt: one}}
    scope: *whole
    expect: {verdict: converged, excused: [root-ca]}
  - name: a root CA that the publisher cannot repair is an orphan
    observed: {<<: *ca, immutable: true}
    scope: *whole
    expect: *orphan
  - name: a root CA with more content is an orphan
    observed: {<<: *ca, binaryData: {more: YQ==}}
    scope: *whole
    expect: *orphan
  - name: the root CA is compared if it is declared
    desired: *ca
    live: *relabelled
    expect: *added
  - name: the default account is excused
    observed: &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
    scope: *whole
    expect: &as-made {verdict: converged, excused: [default-service-account]}
  - name: the default account may have a generated token and a remark
    observed: {<<: *account, metadata: {name: default, annotations: {shop.example/note: hello}}, secrets: [{name: default-token-x7k2p}]}
    scope: *whole
    expect: *as-made
  - name: the default account with a pull secret is an orphan
    observed: {<<: *account, imagePullSecrets: [{name: registry}]}
    scope: *whole
    expect: *orphan
  - name: the default account with another Secret is an orphan
    observed: {<<: *account, secrets: [{name: database}]}
    scope: *whole
    expect: *orphan
  - name: the default account with a cloud identity is an orphan
    observed: {<<: *account, metadata: {name: default, annotations: {iam.gke.io/gcp-service-account: admin}}}
    scope: *whole
    expect: *orphan
  - name: the default account with a setting is an orphan
    observed: {<<: *account, automountServiceAccountToken: true}
    scope: *whole
    expect: *orphan
  - name: the default account is compared if it is declared
    desired: *account
    live: *relabelled
    expect: *added
  - name: an event is excused
    observed: &event {apiVersion: v1, kind: Event, metadata: {name: web.1, labels: *labels}}
    scope: *scope
    expect: {verdict: converged, excused: [records]}
  - name: an event is compared if it is declared
    desired: *event
    live: *relabelled
    expect: *added

  - name: a declared account's generated token is excused
    observed: &token
      apiVersion: v1
      kind: Secret
      metadata: {name: robot-token-x7k2p, labels: *labels, annotations: {kubernetes.io/service-account.name: robot}}
      type: kubernetes.io/service-account-token
    alsoDeclared: [{<<: *account, metadata: {name: robot}, secrets: [{name: robot-token-x7k2p}]}]
    scope: *scope
    expect: {verdict: converged, excused: [generated-token]}
  - name: a token that the account does not list is an orphan
    observed: *token
    alsoDeclared: [{<<: *account, metadata: {name: robot}}]
    scope: *scope
    expect: *orphan

  - name: a leader's lease is excused
    observed: &lease
      apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata: {name: leader, labels: *labels}
      spec: {holderIdentity: web-1, renewTime: "2030-01-01T00:00:00.000000Z"}
    scope: *scope
    expect: {verdict: converged, excused: [leader-lease]}
  - name: a lease that was never held is an orphan
    observed: {<<: *lease, spec: {}}
    scope: *scope
    expect: *orphan

  - name: Helm's release record is excused
    observed: &record {apiVersion: v1, kind: Secret, metadata: {name: sh.helm.release.v1.web.v1, labels: *labels}, type: helm.sh/release.v1}
    scope: *scope
    expect: {verdict: converged, excused: [helm-release-record]}
  - name: a Secret that only has such a name is an orphan
    observed: {<<: *record, type: Opaque}
    scope: *scope
    expect: *orphan
  - name: a release record in a ConfigMap is excused
    observed: {apiVersion: v1, kind: ConfigMap, metadata: {name: sh.helm.release.v1.web.v1, labels: {owner: helm}}}
    scope: {selector: owner}
    expect: {verdict: converged, excused: [helm-release-record]}
  - name: a ConfigMap that only has such a name is an orphan
    observed: {apiVersion: v1, kind: ConfigMap, metadata: {name: sh.helm.release.v1.web.v1, labels: {owner: me}}}
    scope: {selector: owner}
    expect: *orphan
  - name: a finished hook is excused
    observed: &hook
      apiVersion: batch/v1
      kind: Job
      metadata: {name: migrate, labels: *labels, annotations: {helm.sh/hook: pre-upgrade}}
      status: {conditions: [{type: Complete, status: "True"}]}
    scope: *scope
    expect: {verdict: converged, excused: [finished-helm-hook]}
  - name: a running Pod cannot hide as a hook
    observed: {<<: *hook, apiVersion: v1, kind: Pod, status: {phase: Running}}
    scope: *scope
    expect: *orphan
