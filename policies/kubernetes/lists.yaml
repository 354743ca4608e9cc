apiVersion: verifier/v1
kind: Normalization
metadata:
  name: kubernetes/lists
  version: 1.0.0
  description: Where order counts in the lists of pods and core kinds, beyond what their schemas say.
rules:
  - name: init-containers
    types: [io.k8s.api.core.v1.PodSpec]
    ordered: [initContainers]
  # A reference expands only to a variable above it.
  - name: env-references
    types: [io.k8s.api.core.v1.Container, io.k8s.api.core.v1.EphemeralContainer]
    orderedWhen:
      env: has(self.env) && self.env.exists(e, has(e.value) && readable(e.value).contains('$('))
  - name: label-selectors
    types:
      - io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelector
      - io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelectorRequirement
      - io.k8s.api.core.v1.NodeSelector
      - io.k8s.api.core.v1.NodeSelectorTerm
      - io.k8s.api.core.v1.NodeSelectorRequirement
      - io.k8s.api.core.v1.ScopeSelector
      - io.k8s.api.core.v1.ScopedResourceSelectorRequirement
      - io.k8s.api.core.v1.TopologySelectorTerm
      - io.k8s.api.core.v1.TopologySelectorLabelRequirement
    unordered: [nodeSelectorTerms, matchExpressions, matchFields, matchLabelExpressions, values]
  - name: scheduling
    types:
      - io.k8s.api.core.v1.PodSpec
      - io.k8s.api.core.v1.NodeAffinity
      - io.k8s.api.core.v1.PodAffinity
      - io.k8s.api.core.v1.PodAntiAffinity
      - io.k8s.api.core.v1.PodAffinityTerm
      - io.k8s.api.core.v1.TopologySpreadConstraint
    unordered:
      - tolerations
      - readinessGates
      - preferredDuringSchedulingIgnoredDuringExecution
      - requiredDuringSchedulingIgnoredDuringExecution
      - namespaces
      - matchLabelKeys
      - mismatchLabelKeys
  - name: privileges
    types: [io.k8s.api.core.v1.Capabilities, io.k8s.api.core.v1.PodSecurityContext]
    unordered: [add, drop, supplementalGroups]
    keyed: {sysctls: [name]}
  - name: named-settings
    types: [io.k8s.api.core.v1.Container, io.k8s.api.core.v1.HTTPGetAction, io.k8s.api.core.v1.PodDNSConfig]
    keyed: {resizePolicy: [resourceName], httpHeaders: [name], options: [name]}
  - name: projected-files
    types:
      - io.k8s.api.core.v1.ConfigMapVolumeSource
      - io.k8s.api.core.v1.ConfigMapProjection
      - io.k8s.api.core.v1.SecretVolumeSource
      - io.k8s.api.core.v1.SecretProjection
      - io.k8s.api.core.v1.DownwardAPIVolumeSource
      - io.k8s.api.core.v1.DownwardAPIProjection
    keyed: {items: [path]}
  - name: access-modes
    types: [io.k8s.api.core.v1.PersistentVolumeClaimSpec, io.k8s.api.core.v1.PersistentVolumeSpec]
    unordered: [accessModes]
  - name: addresses
    types: [io.k8s.api.core.v1.ServiceSpec, io.k8s.api.core.v1.Endpoints, io.k8s.api.core.v1.EndpointSubset]
    unordered: [externalIPs, loadBalancerSourceRanges, subsets, addresses, notReadyAddresses, ports]
  - name: pull-secrets
    types: [io.k8s.api.core.v1.ServiceAccount]
    keyed: {imagePullSecrets: [name]}
  - name: namespace-limits
    types: [io.k8s.api.core.v1.LimitRangeSpec, io.k8s.api.core.v1.ResourceQuotaSpec, io.k8s.api.core.v1.NamespaceSpec]
    keyed: {limits: [type]}
    unordered: [scopes, finalizers]
  - name: taints
    types: [io.k8s.api.core.v1.NodeSpec]
    keyed: {taints: [key, effect]}
