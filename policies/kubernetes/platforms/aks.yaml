apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/aks
  version: 1.0.0
  description: What AKS adds to admission webhooks, and to Pods that ask for a workload identity.
params:
  expressions:
    - {key: control-plane, operator: DoesNotExist}
    - {key: control-plane, operator: NotIn, values: ["true"]}
    - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
variables:
  injected: >-
    difference.ownershipKnown && size(difference.managers) == 0
    && 'azure.workload.identity/use' in resource.labels && resource.labels['azure.workload.identity/use'] == 'true'
rules:
  - name: enforced-selector
    match: {group: admissionregistration.k8s.io, kind: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]}
    paths: ["$.webhooks[*].namespaceSelector.matchExpressions[*]"]
    codes: [added]
    when: difference.observed in params.expressions && 'admissionsenforcer' in difference.managers
    reason: AKS keeps every webhook off its own namespaces
  - name: identity-variables
    match: &pod {group: "", kind: Pod}
    paths: ["$.spec.containers[*].env[*]", "$.spec.initContainers[*].env[*]"]
    codes: [added]
    when: >-
      variables.injected && (difference.items[1].name in ['AZURE_TENANT_ID', 'AZURE_FEDERATED_TOKEN_FILE', 'AZURE_AUTHORITY_HOST']
        || difference.items[1].name == 'AZURE_CLIENT_ID' && has(observed.spec.serviceAccountName)
          && coverage('ServiceAccount', resource.namespace) != 'unstated'
          && related('ServiceAccount', resource.namespace, observed.spec.serviceAccountName).exists(account,
            has(account.metadata.annotations) && 'azure.workload.identity/client-id' in account.metadata.annotations
            && has(difference.items[1].value)
            && account.metadata.annotations['azure.workload.identity/client-id'] == difference.items[1].value))
    reason: The Pod asks for a workload identity, and admission told it the one of its account
  - name: identity-token
    match: *pod
    paths: ["$.spec.volumes[*]", "$.spec.containers[*].volumeMounts[*]", "$.spec.initContainers[*].volumeMounts[*]"]
    codes: [added]
    when: >-
      variables.injected && type(difference.observed) == map && has(difference.observed.name)
      && difference.observed.name == 'azure-identity-token'
      && (has(difference.observed.mountPath) ? difference.observed.mountPath == '/var/run/secrets/azure/tokens'
        : has(difference.observed.projected) && difference.observed.projected.sources.all(each, has(each.serviceAccountToken)))
    reason: The Pod asks for a workload identity, and admission mounted its token
