apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the enforcer's expressions are excused beside a declared one
    desired: &guard
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: guard}
      webhooks: [{name: a.shop.example, namespaceSelector: {matchExpressions: [&own {key: team, operator: Exists}]}}]
    live:
      metadata: &enforced
        managedFields:
          - {manager: admissionsenforcer, fieldsV1: {"f:webhooks": {'k:{"name":"a.shop.example"}': {"f:namespaceSelector": {}}}}}
      webhooks:
        - name: a.shop.example
          namespaceSelector:
            matchExpressions:
              - *own
              - {key: control-plane, operator: DoesNotExist}
              - &managed {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
    expect: {differences: [], excused: [enforced-selector]}
  - name: another expression is drift, though the enforcer owns the selector
    desired: *guard
    live:
      metadata: *enforced
      webhooks: [{name: a.shop.example, namespaceSelector: {matchExpressions: [*own, *managed, {key: tier, operator: Exists}]}}]
    expect: {differences: [{code: added}]}
  - name: an identity that was asked for is excused
    desired: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: job, labels: {azure.workload.identity/use: "true"}}
      spec: {serviceAccountName: job, containers: [&job {name: job, image: "job:1"}]}
    live:
      metadata: &admitted {managedFields: [{manager: helm, fieldsV1: {"f:spec": {"f:serviceAccountName": {}}}}]}
      spec:
        volumes: [{name: azure-identity-token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
        containers:
          - <<: *job
            env: [{name: AZURE_CLIENT_ID, value: till}, {name: AZURE_TENANT_ID, value: shop}]
            volumeMounts: [{name: azure-identity-token, mountPath: /var/run/secrets/azure/tokens}]
    related: &account
      - {apiVersion: v1, kind: ServiceAccount, metadata: {name: job, annotations: {azure.workload.identity/client-id: till}}}
    expect: {differences: [], excused: [identity-variables, identity-token]}
  - name: another client, and another volume under that name, are drift
    desired: *pod
    live:
      metadata: *admitted
      spec:
        volumes: [{name: azure-identity-token, hostPath: {path: /}}]
        containers: [{<<: *job, env: [{name: AZURE_CLIENT_ID, value: admin}]}]
    related: *account
    expect: {differences: [{code: added}, {code: added}]}
