apiVersion: verifier/v1
kind: Normalization
metadata:
  name: networking.k8s.io/defaults
  version: 1.0.0
  description: Defaults, list order and fixed fields of NetworkPolicies, Ingresses and their classes.
rules:
  # By the declared rules: egress rules do nothing while policyTypes is left over from a version without them.
  - name: policy-types
    types: [io.k8s.api.networking.v1.NetworkPolicySpec]
    computed:
      policyTypes: "has(desired.spec) && has(desired.spec.egress) ? ['Ingress', 'Egress'] : ['Ingress']"
  - name: policy-port
    types: [io.k8s.api.networking.v1.NetworkPolicyPort]
    defaults: {protocol: TCP}
  - name: policy-rules
    types:
      - io.k8s.api.networking.v1.NetworkPolicySpec
      - io.k8s.api.networking.v1.NetworkPolicyIngressRule
      - io.k8s.api.networking.v1.NetworkPolicyEgressRule
      - io.k8s.api.networking.v1.IPBlock
    unordered: [policyTypes, ingress, egress, from, to, ports, except]
  # An Ingress's rules and paths stay ordered: some controllers take the first that matches.
  - name: tls-hosts
    types: [io.k8s.api.networking.v1.IngressTLS]
    unordered: [hosts]
  - name: class-parameters
    types: [io.k8s.api.networking.v1.IngressClassParametersReference]
    defaults: {scope: Cluster}
  - name: fixed-fields
    types: [io.k8s.api.networking.v1.IngressClassSpec, io.k8s.api.networking.v1.IPAddressSpec, io.k8s.api.networking.v1.ServiceCIDRSpec]
    cost: {controller: replace, parentRef: replace, cidrs: replace}
