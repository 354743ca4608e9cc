apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/istio
  version: 1.0.0
  description: What Istio's injector adds to pods and templates, and what istiod writes.
  optIn: true
params:
  # Put your registry in front to accept no other.
  image: '(^|/)proxyv2[:@]'
variables:
  pod: >-
    resource.kind == 'Pod' ? observed.spec
    : resource.kind == 'CronJob' ? observed.spec.jobTemplate.spec.template.spec : observed.spec.template.spec
  injected: >-
    (variables.pod.containers + (has(variables.pod.initContainers) ? variables.pod.initContainers : [])).exists(container,
      container.name == 'istio-proxy' && container.image.matches(params.image))
rules:
  - name: containers
    match: &workloads
      - {group: "", kind: [Pod, ReplicationController]}
      - {group: apps, kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
      - {group: batch, kind: [Job, CronJob]}
    paths:
      - "$..containers[?(@.name=='istio-proxy')]"
      - "$..initContainers[?(@.name =~ '^istio-(proxy|init|validation)$')]"
    codes: [added]
    when: type(difference.observed) == map && has(difference.observed.image) && difference.observed.image.matches(params.image)
    reason: Istio injects its proxy, and a container that redirects traffic to it
  - name: volumes
    match: *workloads
    paths:
      - "$..volumes[?(@.name =~ '^(istio-(envoy|data|podinfo|token|ca-crl)|istiod-ca-cert)$')]"
      - "$..volumes[?(@.name =~ '^(workload-socket|workload-certs|credential-socket)$')]"
    codes: [added]
    when: >-
      type(difference.observed) == map && has(difference.observed.name) && variables.injected
      && ['emptyDir', 'downwardAPI', 'projected', 'configMap'].exists(source, source in difference.observed)
    reason: Istio injects the volumes of its proxy
  - name: labels
    match: *workloads
    paths:
      - "$..metadata.labels['security.istio.io/tlsMode']"
      - "$..metadata.labels['service.istio.io/canonical-name']"
      - "$..metadata.labels['service.istio.io/canonical-revision']"
      - "$..metadata.labels['topology.istio.io/network']"
    codes: [added]
    when: variables.injected
    reason: Istio labels the pods that it injects
  - name: http-probes
    match: *workloads
    paths:
      - "$..readinessProbe.httpGet"
      - "$..livenessProbe.httpGet"
      - "$..startupProbe.httpGet"
    codes: [added, changed]
    when: >-
      (difference.key == 'port' && difference.observed == 15020 || difference.key == 'scheme' && difference.observed == 'HTTP'
        || difference.key == 'path' && difference.observed.matches('^/app-health/[a-z0-9-]+/(readyz|livez|startupz)$'))
      && variables.injected
    reason: Istio sends the kubelet's probes through its agent
  - name: merged-metrics
    match: *workloads
    paths: ["$..metadata.annotations['prometheus.io/port']", "$..metadata.annotations['prometheus.io/path']"]
    codes: [added, changed]
    when: difference.observed in ['15020', '/stats/prometheus'] && variables.injected
    reason: Istio points Prometheus at its agent, which merges in the application's metrics
  - name: validator-closed
    match: {group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration}
    paths: ["$.webhooks[?(@.name =~ '^(rev[.])?validation[.]istio[.]io$')].failurePolicy"]
    codes: [changed]
    when: difference.observed == 'Fail'
    reason: istiod makes its validating webhook fail closed once it is serving
  - name: root-certificate
    match: {group: "", kind: ConfigMap, name: [istio-ca-root-cert, istio-ca-crl]}
    codes: [orphan-live]
    reason: istiod publishes the mesh's CA in every namespace
