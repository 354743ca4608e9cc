apiVersion: verifier/v1
kind: Normalization
metadata:
  name: kubernetes/pod-defaults
  version: 1.0.0
  description: What the API server fills into pods and pod templates.
params:
  # An image that is tagged latest, or has neither a tag nor a digest.
  floatingImage: '^([^/@]+/)*[a-z0-9][a-z0-9._-]*(:latest(@.+)?)?$'
rules:
  - name: pod-spec
    types: [io.k8s.api.core.v1.PodSpec]
    defaults:
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
  # The name follows only a declared alias: the live alias also keeps a name that is no longer declared.
  - name: service-account-alias
    types: [io.k8s.api.core.v1.PodSpec]
    computed:
      serviceAccount: "has(self.serviceAccountName) ? self.serviceAccountName : null"
      serviceAccountName: >-
        has(declared.serviceAccount) && !(declared.serviceAccount in [null, '']) && has(self.serviceAccount)
        ? self.serviceAccount : null
  - name: container
    types: [io.k8s.api.core.v1.Container, io.k8s.api.core.v1.EphemeralContainer]
    defaults: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  # The policy is set once, so it may stem from the declared image although the live one has changed.
  - name: image-pull-policy
    types: [io.k8s.api.core.v1.Container, io.k8s.api.core.v1.EphemeralContainer]
    computed:
      imagePullPolicy:
        - "has(self.image) && self.image.matches(params.floatingImage) ? 'Always' : 'IfNotPresent'"
        - >-
          has(declared.image) && type(declared.image) == string
          ? dyn(declared.image.matches(params.floatingImage) ? 'Always' : 'IfNotPresent') : null
  - name: image-volume-pull-policy
    types: [io.k8s.api.core.v1.ImageVolumeSource]
    computed:
      pullPolicy: "has(self.reference) && self.reference.matches(params.floatingImage) ? 'Always' : 'IfNotPresent'"
  - name: probe
    types: [io.k8s.api.core.v1.Probe]
    defaults: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
  - name: http-get
    types: [io.k8s.api.core.v1.HTTPGetAction]
    defaults: {path: /, scheme: HTTP}
  - name: field-reference
    types: [io.k8s.api.core.v1.ObjectFieldSelector]
    defaults: {apiVersion: v1}
  - name: volume-without-source
    types: [io.k8s.api.core.v1.Volume]
    when: declared.all(field, field == 'name' || declared[field] == null)
    defaults: {emptyDir: {}}
  - name: file-mode
    types:
      - io.k8s.api.core.v1.ConfigMapVolumeSource
      - io.k8s.api.core.v1.SecretVolumeSource
      - io.k8s.api.core.v1.DownwardAPIVolumeSource
      - io.k8s.api.core.v1.ProjectedVolumeSource
    defaults: {defaultMode: 420}
  - name: token-lifetime
    types: [io.k8s.api.core.v1.ServiceAccountTokenProjection]
    defaults: {expirationSeconds: 3600}
  - name: host-path
    types: [io.k8s.api.core.v1.HostPathVolumeSource]
    defaults: {type: ""}

  # The server gives the rest to Pods only, never to templates.
  - name: service-links
    match: &pod {group: "", kind: Pod}
    paths: [$.spec]
    defaults: {enableServiceLinks: true}
  - name: host-network-ports
    match: *pod
    types: [io.k8s.api.core.v1.ContainerPort]
    when: has(observed.spec.hostNetwork) && observed.spec.hostNetwork
    computed: {hostPort: self.containerPort}
