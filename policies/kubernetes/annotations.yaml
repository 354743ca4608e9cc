apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/annotations
  version: 2.0.0
  description: Undeclared annotations are notes, unless their key, their words or their group says that they change behaviour.
params:
  # Set these two in a PolicySet to extend the two lists below.
  alsoBehavioural: []
  alsoHarmless: []
  # An annotation changes behaviour if its key contains one of these.
  behavioural:
    # Ingress controllers and gateways
    - ingress.kubernetes.io/  # with any prefix: nginx, alb, traefik, appgw
    - kubernetes.io/ingress.
    - ingress.gcp.kubernetes.io/
    - ingress.cilium.io/
    - nginx.org/
    - nginx.com/
    - haproxy.org/
    - haproxy-ingress.github.io/
    - haproxy.router.openshift.io/
    - konghq.com/
    - projectcontour.io/
    - k8s.apisix.apache.org/
    - getambassador.io/config
    - zalando.org/skipper-
    # Load balancers, DNS and certificates
    - service.beta.kubernetes.io/
    - service.alpha.kubernetes.io/
    - service.kubernetes.io/ibm-
    - cloud.google.com/app-protocols
    - cloud.google.com/backend-config
    - cloud.google.com/l4-rbs
    - cloud.google.com/load-balancer-type
    - cloud.google.com/neg
    - cloud.google.com/network-tier
    - networking.gke.io/
    - oci.oraclecloud.com/
    - oci-network-load-balancer.oraclecloud.com/
    - load-balancer.hetzner.cloud/
    - loadbalancer.openstack.org/
    - metallb.io/
    - metallb.universe.tf/
    - lbipam.cilium.io/
    - service.cilium.io/
    - tailscale.com/
    - external-dns.alpha.kubernetes.io/
    - cert-manager.io/cluster-issuer
    - cert-manager.io/issuer
    - cert-manager.io/inject-
    - cert-manager.io/allow-direct-injection
    - kubernetes.io/tls-acme
    # Workload identity and access to secrets
    - eks.amazonaws.com/
    - iam.amazonaws.com/
    - iam.gke.io/
    - azure.workload.identity/
    - kubernetes.io/enforce-mountable-secrets
    - rbac.authorization.kubernetes.io/autoupdate
    - reflector.v1.k8s.emberstack.com/reflection-
    - replicator.v1.mittwald.de/replicate-
    # Default classes and storage
    - /is-default-class
    - volume.beta.kubernetes.io/storage-class
    - volume.beta.kubernetes.io/mount-options
    - pv.beta.kubernetes.io/gid
    - snapshot.storage.kubernetes.io/allow-volume-mode-change
    # Sidecar injection and meshes
    - sidecar.istio.io/
    - proxy.istio.io/config
    - inject.istio.io/
    - istio.io/dry-run
    - ambient.istio.io/bypass-inbound-capture
    - networking.istio.io/
    - linkerd.io/inject
    - config.linkerd.io/
    - config.alpha.linkerd.io/
    - consul.hashicorp.com/connect-
    - kuma.io/sidecar-injection
    - vault.hashicorp.com/
    - dapr.io/
    - opentelemetry.io/inject
    - gke-gcsfuse/
    # Confinement
    - apparmor.security.beta.kubernetes.io/
    - seccomp.security.alpha.kubernetes.io/
    - io.kubernetes.cri-o.
    # Topology, traffic and scheduling
    - service.kubernetes.io/topology-
    - kubernetes.io/ingress-bandwidth
    - kubernetes.io/egress-bandwidth
    - k8s.v1.cni.cncf.io/networks
    - cni.projectcalico.org/ip
    - scheduler.alpha.kubernetes.io/
    - openshift.io/node-selector
    - cluster-autoscaler.kubernetes.io/safe-to-evict
    - karpenter.sh/do-not-
    # Where autoscaling/v1 keeps the fields of autoscaling/v2
    - autoscaling.alpha.kubernetes.io/metrics
    - autoscaling.alpha.kubernetes.io/behavior
    # Switches that stop a controller or a deployer
    - apf.kubernetes.io/autoupdate-spec
    - argocd.argoproj.io/skip-reconcile
    - argocd.argoproj.io/sync-options
    - argocd.argoproj.io/compare-options
    - kustomize.toolkit.fluxcd.io/reconcile
    - kustomize.toolkit.fluxcd.io/prune
    - kustomize.toolkit.fluxcd.io/ssa
    - helm.toolkit.fluxcd.io/driftDetection
    - helm.sh/resource-policy
    - admissions.enforcer/disabled
    - autoscaling.keda.sh/
    - crossplane.io/external-name
    - downscaler/
    - janitor/
    - reloader.stakater.com/auto
    - reloader.stakater.com/reload
    - reloader.stakater.com/search
    - reloader.stakater.com/match
    # Projects, user IDs and what OpenShift does on request
    - field.cattle.io/projectId
    - field.cattle.io/resourceQuota
    - field.cattle.io/containerDefaultResourceLimit
    - openshift.io/sa.scc.
    - openshift.io/required-scc
    - openshift.io/inject-cabundle
    - openshift.io/serving-cert-secret-name
    - image.openshift.io/triggers
    - router.openshift.io/
    # Scraping, logging and backups
    - prometheus.io/
    - k8s.grafana.com/
    - profiles.grafana.com/
    - ad.datadoghq.com/
    - co.elastic.
    - fluentbit.io/
    - splunk.com/
    - sumologic.com/
    - backup.velero.io/
    - restore.velero.io/
    - kanister.kasten.io/blueprint
    - k8up.io/backup
    - k8up.io/file-extension
    - stash.appscode.com/backup-
    - stash.appscode.com/schedule
  # Whole keys that would be caught, but that controllers write back as status.
  harmless:
    - ingress.kubernetes.io/backends
    - ingress.kubernetes.io/firewall-rule
    - ingress.kubernetes.io/forwarding-rule
    - ingress.kubernetes.io/https-forwarding-rule
    - ingress.kubernetes.io/https-target-proxy
    - ingress.kubernetes.io/redirect-url-map
    - ingress.kubernetes.io/ssl-cert
    - ingress.kubernetes.io/static-ip
    - ingress.kubernetes.io/target-proxy
    - ingress.kubernetes.io/url-map
    - ingress.gcp.kubernetes.io/instance-groups
    - cloud.google.com/neg-status
    - networking.gke.io/addresses
    - networking.gke.io/backend-services
    - networking.gke.io/firewalls
    - networking.gke.io/forwarding-rules
    - networking.gke.io/health-checks
    - networking.gke.io/last-reconcile-time
    - networking.gke.io/lb-route-extensions
    - networking.gke.io/lb-traffic-extensions
    - networking.gke.io/ssl-certificates
    - networking.gke.io/target-http-proxies
    - networking.gke.io/target-https-proxies
    - networking.gke.io/target-pool
    - networking.gke.io/url-maps
    - service.beta.kubernetes.io/scw-loadbalancer-id
    - service.beta.kubernetes.io/vultr-loadbalancer-id
    - loadbalancer.openstack.org/load-balancer-address
    - loadbalancer.openstack.org/load-balancer-id
    - metallb.io/ip-allocated-from-pool
    - metallb.universe.tf/ip-allocated-from-pool
    - cert-manager.io/issuer-group
    - cert-manager.io/issuer-kind
    - cert-manager.io/issuer-name
    - sidecar.istio.io/status
    - consul.hashicorp.com/connect-inject-status
    - vault.hashicorp.com/agent-inject-status
    - k8s.v1.cni.cncf.io/networks-status
    - field.cattle.io/resourceQuotaProjectId
    - openshift.io/host.generated
    - autoscaling.alpha.kubernetes.io/current-metrics
    - kubectl.kubernetes.io/default-logs-container
    - velero.io/backup-name
    - viz.linkerd.io/tap-enabled
    - downscaler/original-replicas
    - volumes.kubernetes.io/controller-managed-attach-detach
  # The lists above will always be short, so words count too. These are regular expressions for a key in lower case.
  # Words of a switch that stops something when it is on
  stopping: >-
    paus|suspen[ds]|hibernat|freez|frozen|fenc(ed|ing)|quiesc|maintenance|unmanaged|disabl|skip|ignor|exclu[ds]|bypass|detach|dry-?run|opt-?out|do-?not-?|(^|[^a-z])(no|stop|stopped|halt|halted|hold|lock|locked|sleep|shutdown|offline)([^a-z]|$)
  # Words of a switch that is on unless somebody turns it off
  running: reconcil|driftdetection|(^|[^a-z])(managed?|management|sync|prune|active)([^a-z]|$)
  # What an annotation may steer
  topics: back-?up|snapshot|scrap(e|ing)|(^|[^a-z])(logs?|logging|metrics|monitor|monitoring|enabled?)([^a-z]|$)
  # Words of a setting. Controllers use them in their bookkeeping too, so they count only where a person may have written them.
  settings: >-
    ^(admission|retry|timeout|balancer|resize)[.]|password.*/|/.*(inject([^e]|$)|whitelist|privileged|authenticated|replication|reflects|balancer|time-?(out|zone)|[.]class$|[-._]role$)|/(.*[^a-z])?(allow[a-z]*|public|deny|policy|force|ips|cidrs?|hook|retries|iops|throughput|reload|global|evict|deletion|hostname|redirect|redirection|automated)([^a-z]|$)|/(sync|.*[-._]limit)$
  # Values that stop something, whatever the key
  stopped: [paused, suspended, hibernated, frozen, unmanaged, disabled, skip, ignore]
  # Last words of a key that records something and steers nothing
  records:
    [at, by, for, time, timestamp, date, since, reason, why, note, notes, comment, description, message, summary, ticket, issue,
     owner, team, contact, author, creator, requester, approver, url, link, doc, docs, runbook, dashboard, status, result, hash,
     checksum, digest, version, revision, generation, id, uid, count, verified, tested, reviewed]
  # Endings of keys for which `false` is the same as no annotation, though none of their words says so
  offByDefault:
    - prometheus.io/scrape
    - prometheus.io/probe
    - grafana.com/scrape
    - /is-default-class
    - /tls-acme
    - /canary
    - /enable-cors
    - /force-ssl-redirect
    - /force-activation
    - load-balancer-internal
    - reloader.stakater.com/auto
    - reloader.stakater.com/search
    - reloader.stakater.com/match
    - vault.hashicorp.com/agent-inject
    - dapr.io/enabled
  # Switches that are on whatever their value
  onIfPresent: [cluster.x-k8s.io/paused, cluster.x-k8s.io/skip-remediation, baremetalhost.metal3.io/paused, baremetalhost.metal3.io/detached]
variables:
  key: difference.key.lowerAscii()
  # A value that is sealed as a credential is no switch.
  value: "!difference.sealed && type(difference.observed) == string ? difference.observed.lowerAscii() : '?'"
  users: params.alsoBehavioural.exists(part, difference.key.contains(part))
  listed: params.behavioural.exists(part, difference.key.contains(part))
  # The key's prefix is the group of the custom resource that carries it, or lies above or below that. So it speaks to its operator.
  addressed: >-
    !resource.builtin && difference.key.contains('/') && cel.bind(prefix, '.' + difference.key.split('/')[0],
      prefix.endsWith('.' + resource.group) || ('.' + resource.group).endsWith(prefix) && !prefix.matches('^[.](x-)?k8s[.]io$'))
  isOn: variables.value in ['true', 'on', 'yes', 'enabled']
  isOff: variables.value in ['false', 'off', 'no', 'disabled']
  worded: >-
    variables.key.matches(params.stopping + '|' + params.topics) || variables.value in params.stopped
    || variables.key.matches(params.running) && (variables.isOff || variables.value.matches(params.stopping))
  # No controller looks after a Secret until it is asked to.
  handedOver: resource.kind == 'Secret' && variables.isOn && variables.key.matches('/(managed?|sync)$')
  # Injection is often on for a whole namespace, so to switch it off is a setting too.
  setting: >-
    (variables.handedOver || variables.key.matches(params.settings) && (!variables.isOff || variables.key.contains('inject')))
    && variables.key.contains('/') && !variables.key.startsWith('checksum/')
    && (!difference.ownershipKnown || difference.managers.exists(name, name.startsWith('kubectl')))
rules:
  # Nearly every workload has these, so they skip the costlier tests of words.
  - name: stamp
    paths:
      - $.metadata.annotations['deployment.kubernetes.io/revision']
      - $.metadata.annotations['meta.helm.sh/release-name']
      - $.metadata.annotations['meta.helm.sh/release-namespace']
    codes: [added]
    when: "!variables.users"
    reason: Kubernetes and Helm keep their own records here
  - name: undeclared-annotation
    paths: &annotations ["$..metadata.annotations.*"]
    codes: [added]
    when: >-
      difference.key in params.harmless || difference.key in params.alsoHarmless
      || !(variables.users || variables.listed || variables.worded || variables.addressed || variables.setting)
    reason: Tools and people leave notes in annotations, and nothing says that this one changes behaviour
  - name: switched-off
    paths: *annotations
    codes: [added]
    when: >-
      !variables.users && !(difference.key in params.onIfPresent) && !variables.handedOver
      && (variables.key.matches(params.stopping) ? variables.isOff || variables.value in ['[]', 'none']
          || variables.value == '' && variables.key.contains('excludes')
        : variables.key.matches(params.running) ? variables.isOn && !variables.key.matches(params.topics) || variables.value == 'managed'
        : variables.isOff && (params.offByDefault.exists(ending, difference.key.endsWith(ending))
          || variables.addressed && !variables.listed && !variables.worded))
    reason: A switch that was set back is the same as no annotation
  - name: idle-scrape-settings
    paths: *annotations
    codes: [added]
    when: >-
      !variables.users && difference.key.startsWith('prometheus.io/') && !difference.key.startsWith('prometheus.io/probe')
      && (difference.path.startsWith('$.metadata') ? [observed.metadata]
        : difference.path.startsWith('$.spec.template.metadata') ? [observed.spec.template.metadata] : []).exists(each,
        'prometheus.io/scrape' in each.annotations && each.annotations['prometheus.io/scrape'] == 'false')
    reason: Scraping is switched off here, so its settings steer nothing
  # By convention a key with no prefix is the user's own, and programs do not read sentences or dates.
  - name: record
    paths: *annotations
    codes: [added]
    when: >-
      !variables.users && !variables.listed && !(difference.key in params.onIfPresent)
      && !variables.key.matches('/(paused?|suspend(ed)?)$') && !(variables.setting && variables.key.startsWith('admission.'))
      && (params.records.exists(word, variables.key.matches('(^|[^a-z])' + word + '$')
          || difference.key.endsWith(word.charAt(0).upperAscii() + word.substring(1)))
        && !(variables.isOn && variables.key.matches(params.stopping))
        || !variables.isOn && !variables.isOff && !(variables.value in params.stopped) && !variables.key.contains('until')
          && !(variables.addressed && variables.key.matches(params.stopping))
          && (!difference.key.contains('/') || variables.key.matches('[/.-]last')
            || variables.value.matches('^([0-9]{4}-[0-9]{2}-[0-9]{2}|https?://|[a-z]+:? [a-z0-9]|[a-z]+, [a-z]+ )'))
        || !variables.worded && !variables.setting && (!variables.isOn || difference.ownershipKnown && size(difference.managers) == 0)
          && !difference.managers.exists(name, name.startsWith('kubectl')))
    reason: This annotation records something, and steers nothing
  - name: controller-bookkeeping
    paths: ["$.metadata.annotations.*"]
    codes: [added]
    when: >-
      !variables.users && !variables.listed && size(difference.managers) > 0
      && difference.managers.all(name, !name.startsWith('kubectl')
        && name in managers(resource.kind + '.' + resource.group, resource.namespace, resource.name, 'status'))
    reason: The controller that reports this object's status wrote this for itself
  - name: default-endpoint-groups
    match: {group: "", kind: Service}
    paths: ["$.metadata.annotations['cloud.google.com/neg']"]
    codes: [added]
    when: >-
      difference.observed in ['{"ingress":true}', '{"ingress": true}']
    reason: GKE puts this value on every Service where container-native load balancing is the default
