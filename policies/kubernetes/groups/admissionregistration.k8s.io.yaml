apiVersion: verifier/v1
kind: Normalization
metadata:
  name: admissionregistration.k8s.io/defaults
  version: 1.0.0
  description: Defaults and list order of admission webhooks and policies.
rules:
  - name: webhook
    types: [io.k8s.api.admissionregistration.v1.ValidatingWebhook, io.k8s.api.admissionregistration.v1.MutatingWebhook]
    defaults: {failurePolicy: Fail, timeoutSeconds: 10}
  - name: matching
    types:
      - io.k8s.api.admissionregistration.v1.ValidatingWebhook
      - io.k8s.api.admissionregistration.v1.MutatingWebhook
      - io.k8s.api.admissionregistration.v1.MatchResources
      - io.k8s.api.admissionregistration.v1beta1.MatchResources
      - io.k8s.api.admissionregistration.v1alpha1.MatchResources
    defaults: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
    unordered: [rules, resourceRules, excludeResourceRules]
  - name: reinvocation
    types: [io.k8s.api.admissionregistration.v1.MutatingWebhook]
    defaults: {reinvocationPolicy: Never}
  # Each mutating webhook sees what those before it wrote.
  - name: mutation-order
    types: [io.k8s.api.admissionregistration.v1.MutatingWebhookConfiguration]
    ordered: [webhooks]
  - name: rule
    types:
      - io.k8s.api.admissionregistration.v1.RuleWithOperations
      - io.k8s.api.admissionregistration.v1.NamedRuleWithOperations
      - io.k8s.api.admissionregistration.v1beta1.NamedRuleWithOperations
      - io.k8s.api.admissionregistration.v1alpha1.NamedRuleWithOperations
    defaults: {scope: "*"}
    unordered: [operations, apiGroups, apiVersions, resources, resourceNames]
  # Later versions require the field.
  - name: missing-parameter
    types: [io.k8s.api.admissionregistration.v1alpha1.ParamRef]
    defaults: {parameterNotFoundAction: Deny}
  - name: service-port
    types: [io.k8s.api.admissionregistration.v1.ServiceReference]
    defaults: {port: 443}
  - name: policy
    match: {group: admissionregistration.k8s.io, kind: [ValidatingAdmissionPolicy, MutatingAdmissionPolicy]}
    paths: [$.spec]
    defaults: {failurePolicy: Fail}
    keyed: {auditAnnotations: [key]}
