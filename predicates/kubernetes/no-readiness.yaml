apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/no-readiness
  version: 1.1.0
  description: These built-in kinds take effect as soon as they are stored.
match:
  - {group: '', kind: [ConfigMap, Endpoints, Event, LimitRange, PodTemplate, Secret, ServiceAccount]}
  - group: admissionregistration.k8s.io
    kind: [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding, MutatingWebhookConfiguration,
      ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding, ValidatingWebhookConfiguration]
  - {group: apps, kind: ControllerRevision}
  - {group: certificates.k8s.io, kind: ClusterTrustBundle}
  - {group: coordination.k8s.io, kind: [Lease, LeaseCandidate]}
  - {group: discovery.k8s.io, kind: EndpointSlice}
  - {group: events.k8s.io, kind: Event}
  - {group: flowcontrol.apiserver.k8s.io, kind: PriorityLevelConfiguration}
  - {group: networking.k8s.io, kind: [IPAddress, IngressClass, NetworkPolicy]}
  - {group: node.k8s.io, kind: RuntimeClass}
  - {group: policy, kind: PodSecurityPolicy}
  - {group: rbac.authorization.k8s.io, kind: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]}
  - {group: resource.k8s.io, kind: [DeviceClass, ResourceClaimTemplate, ResourceSlice]}
  - {group: scheduling.k8s.io, kind: PriorityClass}
  - group: storage.k8s.io
    kind: [CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttributesClass]
readiness: true
checks: []
