apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a controller's finalizer is excused
    desired: &held {apiVersion: v1, kind: ConfigMap, metadata: {name: web, finalizers: [shop.example/keep]}}
    live: {metadata: {finalizers: [other.example/clean, shop.example/keep]}}
    expect: {differences: [], excused: [finalizers]}
  - name: a declared finalizer must stay
    desired: *held
    live: {metadata: {finalizers: [other.example/clean]}}
    expect: {differences: [{code: removed}]}

  - name: replicas within an autoscaler's range are excused
    desired: &web {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}
    live: &four {spec: {replicas: 4}}
    related:
      - &scaler
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: scaler}
        spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
    expect: &scaled {differences: [], excused: [autoscaled-replicas]}
  - name: undeclared replicas within the range are excused
    desired: {<<: *web, spec: {paused: true}}
    live: *four
    related: [*scaler]
    expect: *scaled
  - name: any scalable kind can be autoscaled
    desired: {<<: *web, apiVersion: shop.example/v1, kind: Till}
    live: *four
    related: [{<<: *scaler, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: shop.example/v1, kind: Till, name: web}}}]
    expect: *scaled
  - name: replicas above the range are drift
    desired: *web
    live: {spec: {replicas: 5}}
    related: [*scaler]
    expect: &changed {differences: [{code: changed}]}
  - name: replicas below the range are drift
    desired: *web
    live: {spec: {replicas: 1}}
    related: [*scaler]
    expect: *changed
  - name: zero is never in range
    desired: *web
    live: {spec: {replicas: 0}}
    related: [{<<: *scaler, spec: {minReplicas: 0, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}]
    expect: *changed
  - name: autoscalers of another name, kind, group or namespace excuse nothing
    desired: *web
    live: *four
    related:
      - {<<: *scaler, metadata: {name: a}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}}}
      - {<<: *scaler, metadata: {name: b}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}}
      - {<<: *scaler, metadata: {name: c}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps.example/v1, kind: Deployment, name: web}}}
      - {<<: *scaler, metadata: {name: d, namespace: elsewhere}}
    expect: *changed
  - name: in a dump without autoscalers, other replicas are drift
    desired: *web
    live: *four
    complete: false
    expect: {verdict: drift}
  - name: where autoscalers cannot be read, other replicas are unknown
    desired: *web
    live: *four
    unreadable: [HorizontalPodAutoscaler]
    expect: {verdict: unknown}
  - name: an exported revision is overwritten
    desired: {<<: *web, metadata: {name: web, annotations: {deployment.kubernetes.io/revision: "7"}}}
    live: {metadata: {annotations: {deployment.kubernetes.io/revision: "1"}}}
    expect: {differences: [], excused: [rollout-counters]}

  - name: aggregated rules are excused
    desired: &aggregate
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: readers}
      aggregationRule: &selectors {clusterRoleSelectors: [{matchLabels: {into: readers}}]}
    live: {rules: &rules [{apiGroups: [""], resources: [pods], verbs: [get]}]}
    expect: {differences: [], excused: [aggregated-rules]}
  - name: a live aggregationRule excuses nothing
    desired: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: readers}}
    live: {aggregationRule: *selectors, rules: *rules}
    expect: {differences: [{code: added}, {code: added}]}

  - name: an undeclared CA bundle is excused
    desired: &hooks
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: guard}
      webhooks: [{name: guard.example, clientConfig: {service: &guard {name: guard, namespace: shop}}}]
    live: &injected {webhooks: [{name: guard.example, clientConfig: {service: *guard, caBundle: bmV3}}]}
    expect: &filled {differences: [], excused: [ca-bundle]}
  - name: a blank CA bundle is excused
    desired: {<<: *hooks, webhooks: [{name: guard.example, clientConfig: {service: *guard, caBundle: Cg==}}]}
    live: *injected
    expect: *filled
  - name: a declared CA bundle is compared
    desired: {<<: *hooks, webhooks: [{name: guard.example, clientConfig: {service: *guard, caBundle: b2xk}}]}
    live: *injected
    expect: *changed
  - name: an APIService's empty CA bundle is excused
    desired: &api {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.shop.example}, spec: {service: *guard, caBundle: ""}}
    live: {spec: {caBundle: bmV3}}
    expect: *filled
  - name: a local APIService is labelled
    desired: {<<: *api, spec: {version: v1}}
    live: &automanaged {metadata: {labels: {kube-aggregator.kubernetes.io/automanaged: "true"}}}
    expect: {differences: [], excused: [local-api-service]}
  - name: an extension's APIService is not
    desired: *api
    live: *automanaged
    expect: &added {differences: [{code: added}]}

  - name: binding a claim is excused, even where no other annotation is
    desired: &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast}}
    live: {metadata: {annotations: {pv.kubernetes.io/bind-completed: "yes"}}, spec: {volumeName: pv-1}}
    params: {kubernetes/annotations: {alsoBehavioural: [/]}}
    expect: {differences: [], excused: [bound-volume, volume-bookkeeping]}
  - name: a declared volume is compared
    desired: {<<: *claim, spec: {volumeName: pv-1}}
    live: {spec: {volumeName: pv-2}}
    expect: *changed
  - name: binding a volume is excused
    desired: &volume {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-1}, spec: {storageClassName: fast}}
    live: &bound {spec: {claimRef: {kind: PersistentVolumeClaim, namespace: shop, name: data, uid: "1"}}}
    expect: {differences: [], excused: [bound-claim]}
  - name: a declared claim is compared
    desired: {<<: *volume, spec: {claimRef: {namespace: shop, name: logs}}}
    live: *bound
    expect: {differences: [{code: changed, path: $.spec.claimRef.name}]}

  - name: a token Secret is filled
    desired: &token {apiVersion: v1, kind: Secret, metadata: {name: robot}, type: kubernetes.io/service-account-token}
    live:
      metadata:
        labels: {kubernetes.io/legacy-token-last-used: "2030-01-01"}
        managedFields:
          - manager: controllers
            fieldsV1: {"f:data": {"f:token": {}}, "f:metadata": &noted {"f:annotations": {"f:kubernetes.io/service-account.uid": {}}}}
      data: {token: YQ==, namespace: Yg==, ca.crt: Yw==}
    expect: {differences: [], excused: [account-token]}
  - name: a token that somebody else wrote is drift
    desired: *token
    live:
      metadata:
        managedFields:
          - {manager: controllers, fieldsV1: {"f:metadata": *noted}}
          - {manager: kubectl-patch, fieldsV1: {"f:data": {"f:token": {}}}}
      data: {token: YQ==, namespace: Yg==}
    expect: &replaced {differences: [{code: added, path: $.data.token}]}
  - name: where no writers are recorded, a token that was not issued for the Secret is drift
    desired: *token
    live: {data: {token: YQ==, namespace: Yg==}}
    expect: *replaced
  - name: another key in a token Secret is drift
    desired: *token
    live: {data: {namespace: YQ==, extra: Yg==}}
    expect: {differences: [{code: added, path: $.data.extra}]}
  - name: a token in another Secret is drift
    desired: {<<: *token, type: Opaque}
    live: {data: {token: YQ==}}
    expect: *added
  - name: an account's generated token is excused
    desired: &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
    live: {secrets: [{name: robot-token-x7k2p}]}
    expect: {differences: [], excused: [generated-token-reference]}
  - name: another account's token is drift
    desired: *account
    live: {secrets: [{name: admin-token-x7k2p}]}
    expect: *added

  - name: a declared lease may be taken
    desired: &lease {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}}
    live: &taken {spec: {holderIdentity: web-1, leaseDurationSeconds: 15}}
    expect: {differences: [], excused: [lease-holder]}
  - name: a lease's declared duration is compared
    desired: {<<: *lease, spec: {leaseDurationSeconds: 60}}
    live: *taken
    expect: *changed
  - name: a declared node for a claim that changed is drift
    desired:
      {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: web, annotations: {
            volume.kubernetes.io/selected-node: a}}}
    live: {metadata: {annotations: {volume.kubernetes.io/selected-node: b}}}
    expect: {differences: [{code: changed}]}
