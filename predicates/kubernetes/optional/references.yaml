apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/references
  version: 1.0.0
  description: The objects that a workload or an Ingress needs exist.
  optIn: true
match:
  - {group: apps, kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
  - {group: batch, kind: [Job, CronJob]}
  - {group: "", kind: Pod}
  - {group: networking.k8s.io, kind: Ingress}
# What has ended needs nothing any more.
when: >-
  !(has(observed.status) && (has(observed.status.completionTime)
    || has(observed.status.phase) && observed.status.phase in ['Succeeded', 'Failed']))
variables:
  spec: >-
    resource.kind in ['Pod', 'Ingress'] ? observed.spec
    : resource.kind == 'CronJob' ? observed.spec.jobTemplate.spec.template.spec : observed.spec.template.spec
  containers: >-
    (has(variables.spec.containers) ? variables.spec.containers : [])
    + (has(variables.spec.initContainers) ? variables.spec.initContainers : [])
  # A StatefulSet's claim template takes the place of a volume with its name.
  volumes: >-
    (has(variables.spec.volumes) ? variables.spec.volumes : []).filter(v, !(has(observed.spec.volumeClaimTemplates)
      && observed.spec.volumeClaimTemplates.exists(t, t.metadata.name == v.name)))
  # Groups of references, since not every engine can flatten a list. The kubelet skips a volume that nothing mounts.
  sources: >-
    variables.containers.map(c, dyn((has(c.envFrom) ? c.envFrom : [])
      + (has(c.env) ? c.env.filter(e, has(e.valueFrom)).map(e, e.valueFrom) : [])))
    + variables.volumes
      .filter(v, variables.containers.exists(c, has(c.volumeMounts) && c.volumeMounts.exists(m, m.name == v.name)))
      .map(v, has(v.projected) && has(v.projected.sources) ? v.projected.sources : dyn([v]))
  # Kubernetes puts kube-root-ca.crt and the account `default` into every namespace.
  configuration: >-
    variables.sources.map(group, dyn(group.map(r,
      has(r.configMapRef) ? ['ConfigMap', r.configMapRef] : has(r.secretRef) ? ['Secret', r.secretRef]
      : has(r.configMapKeyRef) ? ['ConfigMap', r.configMapKeyRef] : has(r.secretKeyRef) ? ['Secret', r.secretKeyRef]
      : has(r.configMap) ? ['ConfigMap', r.configMap] : has(r.secret) ? ['Secret', r.secret] : [])
      .filter(r, size(r) > 0 && !(has(dyn(r[1]).optional) && dyn(r[1]).optional))
      .map(r, cel.bind(to, dyn(r[1]), {
        'kind': dyn(r[0]),
        'name': has(to.secretName) ? to.secretName : to.name,
        'keys': dyn(has(to.key) ? [to.key] : has(to.items) ? to.items.map(item, item.key) : [])}))
      .filter(r, !(r.kind == 'ConfigMap' && r.name == 'kube-root-ca.crt'))))
  backends: >-
    [dyn(has(variables.spec.defaultBackend) ? [variables.spec.defaultBackend] : [])]
    + (has(variables.spec.rules) ? variables.spec.rules : [])
      .filter(rule, has(rule.http)).map(rule, dyn(rule.http.paths.map(path, path.backend)))
  # AWS's load balancer controller takes the port `use-annotation` to mean that the name is that of an action.
  needed: >-
    variables.configuration
    + [dyn(variables.volumes.filter(v, has(v.persistentVolumeClaim))
      .map(v, {'kind': 'PersistentVolumeClaim', 'name': v.persistentVolumeClaim.claimName}))]
    + [dyn((has(variables.spec.serviceAccountName) ? [variables.spec.serviceAccountName] : [])
      .filter(name, !(name in ['', 'default'])).map(name, {'kind': 'ServiceAccount', 'name': name}))]
    + variables.backends.map(group, dyn(group
      .filter(b, has(b.service)
        && !(has(b.service.port) && has(b.service.port.name) && b.service.port.name == 'use-annotation'))
      .map(b, {'kind': 'Service', 'name': b.service.name})))
  # Each kind is written out, because a live run reads only the kinds that a policy names.
  broken: >-
    variables.needed.map(group, group.filter(r, coverage(r.kind, resource.namespace, r.name) == 'listed').map(r,
      cel.bind(found,
        r.kind == 'ConfigMap' ? related('ConfigMap', resource.namespace, r.name)
        : r.kind == 'Secret' ? related('Secret', resource.namespace, r.name)
        : r.kind == 'Service' ? related('Service', resource.namespace, r.name)
        : r.kind == 'ServiceAccount' ? related('ServiceAccount', resource.namespace, r.name)
        : related('PersistentVolumeClaim', resource.namespace, r.name),
        !found.exists(o, o.apiVersion == 'v1') ? r.kind + ' ' + r.name
        : (has(r.keys) ? r.keys : [])
          .filter(key, !found.exists(o, has(o.data) && key in o.data || has(o.binaryData) && key in o.binaryData))
          .map(key, 'the key ' + key + ' of ' + r.kind + ' ' + r.name).join(', '))
    ).filter(text, text != '').join(', ')).filter(text, text != '')
  unseen: >-
    variables.needed.map(group, group.filter(r, coverage(r.kind, resource.namespace, r.name) != 'listed')
      .map(r, r.kind + ' ' + r.name).join(', ')).filter(text, text != '')
checks:
  - name: resolve
    expect: size(variables.broken) == 0
    otherwise: drift
    message: It refers to something that does not exist
    detail: variables.broken.join(', ')
    next: Create it, correct the name, or mark the reference as optional
  - name: observed
    expect: size(variables.unseen) == 0
    otherwise: unknown
    code: not-observed
    message: The evidence does not say whether something that it refers to exists
    detail: variables.unseen.join(', ')
    next: Include that kind in the observation, or pass --complete if the dump holds everything
