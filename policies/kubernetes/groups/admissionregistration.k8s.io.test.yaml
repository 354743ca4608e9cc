apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the defaults of a webhook are no difference
    desired: &mutating-webhook-configuration
      {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: web},
        webhooks: [{name: a, clientConfig: {service: {name: a}}, rules: [{operations: [CREATE, UPDATE]}]}]}
    live:
      {webhooks: [{name: a, failurePolicy: Fail, timeoutSeconds: 10, matchPolicy: Equivalent, namespaceSelector: {},
            objectSelector: {}, reinvocationPolicy: Never, clientConfig: {service: {port: 443, name: a}},
            rules: [{operations: [UPDATE, CREATE], scope: "*"}]}]}
    expect: {differences: [], excused: [webhook, matching, reinvocation, service-port]}
  - name: other values in a webhook are added
    desired: *mutating-webhook-configuration
    live:
      {webhooks: [{name: a, failurePolicy: Ignore, objectSelector: {matchLabels: {a: b}}, reinvocationPolicy: IfNeeded,
            clientConfig: {service: {port: 1, name: a}}, rules: [{operations: [CREATE, UPDATE]}]}]}
    expect: {differences: [{code: added}, {code: added}, {code: added}, {code: added}]}
  - name: a narrower scope is drift
    desired: *mutating-webhook-configuration
    live:
      {webhooks: [{name: a, clientConfig: {service: {name: a}}, rules: [{operations: [CREATE, UPDATE], scope: Cluster}]}]}
    expect: {verdict: drift}
  - name: mutating webhooks run in order
    desired:
      {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: web},
        webhooks: [{name: a}, {name: b}]}
    live: {webhooks: [{name: b}, {name: a}]}
    expect: {differences: [{code: changed, path: $.webhooks}]}
  - name: validating ones do not
    desired:
      {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: web},
        webhooks: [{name: a}, {name: b}]}
    live: {webhooks: [{name: b}, {name: a}]}
    expect: {differences: []}
  - name: the defaults of a policy are no difference
    desired: &validating-admission-policy
      {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: web},
        spec: {}}
    live: {spec: {failurePolicy: Fail}}
    expect: {differences: [], excused: [policy]}
  - name: other values in a policy are added
    desired: *validating-admission-policy
    live: {spec: {failurePolicy: Ignore}}
    expect: {differences: [{code: added, path: $.spec.failurePolicy}]}
  - name: mutating webhooks in their declared order are not reordered
    desired:
      {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: web},
        webhooks: [{name: a}, {name: b}]}
    live: {metadata: {labels: {a: b}}}
    expect: {differences: [{code: added, path: "$.metadata.labels.a"}]}
  - name: a mutating policy gets the defaults of matching
    desired:
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: sidecars}
      spec: {matchConstraints: {resourceRules: [{resources: [pods]}]}}
    live:
      spec:
        failurePolicy: Fail
        matchConstraints: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, resourceRules: [{resources: [pods], scope: "*"}]}
    expect: {differences: []}
  - name: an alpha binding denies when its parameter is missing
    desired: &alpha-binding
      apiVersion: admissionregistration.k8s.io/v1alpha1
      kind: MutatingAdmissionPolicyBinding
      metadata: {name: sidecars}
      spec: {paramRef: {name: settings}}
    live: {spec: {paramRef: {parameterNotFoundAction: Deny}}}
    expect: {differences: [], excused: [missing-parameter]}
  - name: a binding that allows instead is drift
    desired: *alpha-binding
    live: {spec: {paramRef: {parameterNotFoundAction: Allow}}}
    expect: {differences: [{code: added}]}
