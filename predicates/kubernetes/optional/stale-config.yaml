apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/stale-config
  version: 1.0.0
  description: A container that started before the ConfigMap or Secret data that it reads only at start is pending a restart.
  optIn: true
match: {group: [apps, ""], kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet, Pod]}
params:
  # The read-back of a change lists what it changed, and only that counts then.
  # Each has kind, namespace, name, the fields that lead to the value, and removedAt if the value was removed.
  changes: []
variables:
  spec: "resource.kind == 'Pod' ? observed.spec : observed.spec.template.spec"
  changes: params.changes.filter(c, c.namespace == resource.namespace)
  # For each container, groups of references. CEL cannot flatten a list, so each volume is a group of its own.
  # A volume mounted without subPath is refreshed in place, and is left out.
  references: >-
    (variables.spec.containers + (has(variables.spec.initContainers) ? variables.spec.initContainers : [])).map(c, {
      'container': c.name,
      'groups': dyn(
        [dyn((has(c.envFrom) ? c.envFrom : [])
          + (has(c.env) ? c.env.filter(e, has(e.valueFrom)).map(e, e.valueFrom) : []))]
        + (has(c.volumeMounts) && has(variables.spec.volumes)
          ? variables.spec.volumes.filter(v,
              c.volumeMounts.exists(m, m.name == v.name && (has(m.subPath) || has(m.subPathExpr))))
            .map(v, has(v.projected) && has(v.projected.sources) ? v.projected.sources : dyn([v]))
          : []))})
  # The same groups, as the objects that they name. An optional one that is known not to exist is left out.
  # Server-side apply records a Secret's owner under stringData if that is what was sent.
  sources: >-
    variables.references.map(reader, {
      'container': reader.container,
      'groups': dyn(reader.groups.map(group,
        group.filter(r, has(r.configMapRef) || has(r.configMapKeyRef) || has(r.configMap))
          .map(r, has(r.configMapRef) ? r.configMapRef : has(r.configMapKeyRef) ? r.configMapKeyRef : r.configMap)
          .filter(r, !has(r.optional) || !r.optional || size(related('ConfigMap', resource.namespace, r.name)) > 0
            || coverage('ConfigMap', resource.namespace, r.name) != 'listed')
          .map(r, {'kind': 'ConfigMap', 'name': r.name, 'key': has(r.key) ? r.key : '',
            'fields': ['data', 'binaryData']})
        + group.filter(r, has(r.secretRef) || has(r.secretKeyRef) || has(r.secret))
          .map(r, has(r.secretRef) ? r.secretRef : has(r.secretKeyRef) ? r.secretKeyRef : r.secret)
          .filter(r, !has(r.optional) || !r.optional
            || size(related('Secret', resource.namespace, has(r.secretName) ? r.secretName : r.name)) > 0
            || coverage('Secret', resource.namespace, has(r.secretName) ? r.secretName : r.name) != 'listed')
          .map(r, {'kind': 'Secret', 'name': has(r.secretName) ? r.secretName : r.name, 'key': has(r.key) ? r.key : '',
            'fields': ['data', 'stringData']})
        ).map(group, group.map(source, {
          'kind': source.kind, 'name': source.name, 'fields': source.fields,
          'changes': dyn(variables.changes.filter(c, c.kind == source.kind && c.name == source.name
            && (size(c.fields) == 0 || c.fields[0] in source.fields)
            && (size(c.fields) < 2 || source.key in ['', c.fields[1]])))
        }).filter(source, size(params.changes) == 0 || size(source.changes) > 0)).filter(group, size(group) > 0))
    }).filter(reader, size(reader.groups) > 0)
  pods: >-
    resource.kind == 'Pod' ? dyn([observed]) : related('Pod', resource.namespace).filter(pod,
      cel.bind(labels, has(pod.metadata.labels) ? pod.metadata.labels : {},
        (!has(observed.spec.selector.matchLabels) || observed.spec.selector.matchLabels.all(key,
          key in labels && labels[key] == observed.spec.selector.matchLabels[key]))
        && (!has(observed.spec.selector.matchExpressions) || observed.spec.selector.matchExpressions.all(term,
          (term.key in labels && (term.operator in ['Exists', 'DoesNotExist'] || labels[term.key] in term.values))
            == (term.operator in ['In', 'Exists']))))
      && !has(pod.metadata.deletionTimestamp)
      && !(has(pod.status) && has(pod.status.phase) && pod.status.phase in ['Succeeded', 'Failed']))
  # For each container, when it last started in each pod, oldest first: the API writes times in UTC, so their text sorts.
  # One that has yet to start will read the current data.
  readers: >-
    variables.sources.map(reader, {
      'container': reader.container,
      'groups': reader.groups,
      'starts': variables.pods.map(pod, cel.bind(statuses,
        has(pod.status)
          ? ((has(pod.status.containerStatuses) ? pod.status.containerStatuses : [])
            + (has(pod.status.initContainerStatuses) ? pod.status.initContainerStatuses : []))
            .filter(s, s.name == reader.container && has(s.state))
          : [],
        string(size(statuses) == 0
          ? (has(pod.status) && has(pod.status.phase) && pod.status.phase == 'Pending' ? '' : pod.metadata.creationTimestamp)
          : has(statuses[0].state.running) ? statuses[0].state.running.startedAt
          : has(statuses[0].state.terminated) ? statuses[0].state.terminated.startedAt : '')
      )).filter(start, start != '').sort()
    }).filter(reader, size(reader.starts) > 0)
  # Removing a key leaves no time on the object.
  stale: >-
    variables.readers.map(reader, reader.groups.map(group,
      group.filter(source, source.fields.exists(field,
        timestamp(reader.starts[0]) < timestamp(lastWritten(source.kind, resource.namespace, source.name, field)))
        || source.changes.exists(c, has(c.removedAt) && timestamp(reader.starts[0]) < timestamp(c.removedAt)))
      .map(source, source.kind + ' ' + source.name + ', read by ' + reader.container)
    ).filter(names, size(names) > 0)).filter(groups, size(groups) > 0)
checks:
  - name: pods-observed
    when: >-
      size(variables.sources) > 0 && has(observed.status)
      && (has(observed.status.readyReplicas) && observed.status.readyReplicas > 0
        || has(observed.status.numberReady) && observed.status.numberReady > 0)
    expect: size(variables.pods) > 0
    otherwise: unknown
    code: not-observed
    message: The workload reports ready pods, but the evidence holds none of them
    next: Include the namespace's Pods in the observation
  - name: config-loaded
    when: >-
      size(variables.sources) > 0
      && !(resource.kind == 'Pod' && has(observed.status) && has(observed.status.phase)
        && observed.status.phase in ['Succeeded', 'Failed'])
    expect: size(variables.stale) == 0
    otherwise: pending
    code: restart-pending
    message: A container started before its configuration was last written
    detail: variables.stale[0][0][0]
    next: Restart the workload with kubectl rollout restart
