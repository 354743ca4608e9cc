apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/pods-of-workloads
  version: 1.0.0
  description: A workload's Pods are as they were made, and do not crash in a loop that nothing ends.
match:
  - {group: apps, kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
  - {group: batch, kind: [Job, CronJob]}
  - {group: '', kind: ReplicationController}
  - {group: argoproj.io, kind: Rollout}
params:
  # The words, in lower case, of an annotation that acts on a Pod that is running already
  steering: >-
    /.*(backup-volumes|scrape|exclude|ignore|skip|disabl|paus|evict|disrupt|deletion-cost|bandwidth|logs?$)|^(prometheus[.]io|fluentbit[.]io|ad[.]datadoghq[.]com|co[.]elastic[.][a-z]+|.*backup[.]velero[.]io|k8up[.]io)/
variables:
  status: "has(observed.status) ? observed.status : {}"
  pods: podsOf(resource.group, resource.kind, resource.namespace, resource.name)
  anyWriterInDoubt: variables.pods.containers.exists(c, c.imageWriter != 'creator')
  reported: >-
    has(variables.status.replicas) ? variables.status.replicas
    : has(variables.status.currentNumberScheduled) ? variables.status.currentNumberScheduled
    : !has(variables.status.active) ? 0
    : resource.kind == 'CronJob' ? size(variables.status.active) : variables.status.active
  # A Pod that has ended runs nothing, but a Job's result is that of the image that ran.
  containers: variables.pods.containers.filter(c, resource.kind == 'Job' || !(c.phase in ['Succeeded', 'Failed']))
  template: >-
    cel.bind(spec, has(observed.spec.jobTemplate) ? observed.spec.jobTemplate.spec : observed.spec,
      has(spec.template) && has(spec.template.spec) ? spec.template.spec : {})
  # Those that do not have the template's image. Admission and older revisions cause that too.
  differing: >-
    variables.containers.map(c, {
      'container': dyn(c),
      'due': dyn((c.list in variables.template ? variables.template[c.list] : [])
        .filter(t, t.name == c.name && has(t.image)).map(t, t.image))
    }).filter(each, !(each.container.image in each.due))
  allUpdated: >-
    resource.kind in ['ReplicaSet', 'ReplicationController', 'Job']
    || (has(variables.status.updatedReplicas) ? variables.status.updatedReplicas
      : has(variables.status.updatedNumberScheduled) ? variables.status.updatedNumberScheduled : -1) >= variables.reported
  # Where no record tells who wrote the image, an edit of the spec and the restart that a new image causes do.
  swapped: >-
    variables.differing.filter(each, each.container.imageWriter == 'other'
      || each.container.imageWriter == 'unknown' && each.container.specEdited == true && each.container.restarted
        && size(each.due) > 0 && variables.allUpdated)
  root: "(resource.kind == 'CronJob' ? '$.spec.jobTemplate' : '$') + '.spec.template'"
  overwritten: variables.pods.edits.filter(e, e.desired != null)
  # An annotation that the template lacks is a note, unless it steers something and is not set back to off.
  added: >-
    variables.pods.edits.filter(e, e.desired == null && (e.annotation == '' || cel.bind(key, e.annotation.lowerAscii(),
      key.matches(params.steering) && !key.matches('[/.-](at|by|reason|note|ticket|owner)$') && e.observed != ''
      && (e.observed != 'false' || key.matches('safe-to-evict|enabled$|/scrape$') && key != 'prometheus.io/scrape'))))
  # Nothing replaces the Pods of a bare ReplicaSet. Admission may change a registry or pin a digest, but keeps name and tag.
  outdated: >-
    variables.differing.filter(each, size(each.due) > 0 && !(each in variables.swapped)
      && cel.bind(image, each.container.image, cel.bind(due, each.due[0].substring(each.due[0].lastIndexOf('/') + 1),
        due.contains('@') ? !image.endsWith(due.split('@')[1])
        : ![due, due + ':latest', due.split(':')[0]].exists(name, image.contains(name + '@'))
          && !image.endsWith(due) && !image.endsWith(due + ':latest')))
      && cel.bind(kind, resource.kind + '.' + resource.group,
        size(managers(kind, resource.namespace, resource.name, 'spec')) == 0
        || each.container.since <= lastWritten(kind, resource.namespace, resource.name, 'spec')))
  # The progress deadline of a Deployment runs only during a rollout. Jobs and Rollouts give up by themselves.
  hasNoDeadline: >-
    resource.kind == 'Deployment'
    ? has(observed.spec.paused) && observed.spec.paused
      || has(observed.spec.progressDeadlineSeconds) && observed.spec.progressDeadlineSeconds == 2147483647
      || has(variables.status.conditions) && variables.status.conditions.exists(c,
        c.type == 'Progressing' && has(c.reason) && c.reason == 'NewReplicaSetAvailable')
    : !(resource.kind in ['Job', 'CronJob', 'Rollout'])
  isCurrent: >-
    !has(variables.status.observedGeneration) || !has(observed.metadata.generation)
    || variables.status.observedGeneration >= observed.metadata.generation
  # The revision that is taking the place of all others. An ordered StatefulSet waits for a crashing Pod for ever.
  replacement: >-
    has(observed.spec.updateStrategy) && has(observed.spec.updateStrategy.type)
      && observed.spec.updateStrategy.type == 'OnDelete' ? ''
    : has(observed.metadata.annotations) && 'deprecated.daemonset.template.generation' in observed.metadata.annotations
      ? observed.metadata.annotations['deprecated.daemonset.template.generation']
    : has(observed.spec.podManagementPolicy) && observed.spec.podManagementPolicy == 'Parallel'
      && has(variables.status.updateRevision)
      && !(has(observed.spec.updateStrategy) && has(observed.spec.updateStrategy.rollingUpdate)
        && has(observed.spec.updateStrategy.rollingUpdate.partition)
        && observed.spec.updateStrategy.rollingUpdate.partition > 0)
      ? variables.status.updateRevision : ''
  looping: >-
    variables.containers.filter(c, c.crashLoop
      && (variables.replacement == '' || c.revision == '' || c.revision == variables.replacement))
  unsteady: variables.containers.filter(c, c.steadyAt != '' && now < timestamp(c.steadyAt))
checks:
  - name: pods-observed
    expect: variables.pods.count >= variables.reported
    otherwise: unchecked
    message: the images and crash loops of Pods that the evidence does not hold
    next: Add the Pods to the dump, or grant list on pods
  - name: images-kept
    when: variables.anyWriterInDoubt
    expect: size(variables.swapped) == 0
    otherwise: drift
    code: changed
    message: The image of a Pod was changed after its creation
    detail: variables.swapped.map(each, each.container.name + ' in ' + each.container.pod).join(', ')
    differences: >-
      variables.swapped.map(each, {
        'path': dyn(variables.root + '.spec.' + each.container.list + "[?(@.name=='" + each.container.name + "')].image"),
        'desired': size(each.due) > 0 ? each.due[0] : null,
        'observed': each.container.image})
    next: &delete Delete the Pod, so that it is made again from the template. Deploying again does not undo the change
  - name: fields-kept
    when: size(variables.pods.edits) > 0
    expect: size(variables.overwritten) == 0
    otherwise: drift
    code: changed
    message: A Pod was changed by hand after its creation
    detail: variables.overwritten[0].pod
    differences: >-
      variables.overwritten.map(e, {'path': dyn(variables.root + e.path), 'desired': e.desired, 'observed': e.observed})
    next: *delete
  - name: nothing-added
    when: size(variables.pods.edits) > 0
    expect: size(variables.added) == 0
    otherwise: drift
    code: added
    message: Something was added to a Pod by hand after its creation
    detail: variables.added[0].pod
    differences: >-
      variables.added.map(e, {'path': dyn(variables.root + e.path), 'observed': e.observed})
    next: *delete
  - name: images-current
    when: >-
      resource.kind in ['ReplicaSet', 'ReplicationController'] && has(observed.metadata.generation)
      && observed.metadata.generation > 1
    expect: size(variables.outdated) == 0
    otherwise: pending
    code: not-ready
    message: A Pod runs the image of an earlier template
    detail: variables.outdated[0].container.name + ' in ' + variables.outdated[0].container.pod
    next: Delete the Pod, since this kind does not replace its Pods when its template changes
  - name: image-writers-known
    when: variables.anyWriterInDoubt
    expect: >-
      !variables.allUpdated || size(variables.swapped) > 0 || !variables.differing.exists(each, size(each.due) > 0
        && each.container.imageWriter == 'unknown' && each.container.specEdited != false)
    otherwise: unchecked
    message: who gave a Pod another image than the template's, since no record of its fields' managers tells
    next: Capture the Pods with --show-managed-fields
  - name: no-crash-loop
    when: variables.pods.containers.exists(c, c.crashLoop)
    expect: "!variables.hasNoDeadline || !variables.isCurrent || size(variables.looping) == 0"
    otherwise: drift
    code: failed
    message: A container crashes in a loop, and no deadline will end that
    detail: variables.looping[0].name + ' in ' + variables.looping[0].pod
    next: Read `kubectl logs --previous`, then fix it or roll back
  # Between two crashes, a container without a readiness probe counts as ready.
  - name: steady-after-crashes
    when: variables.pods.containers.exists(c, c.steadyAt != '') && !(resource.kind in ['Job', 'CronJob'])
    expect: size(variables.unsteady) == 0
    otherwise: pending
    code: not-ready
    message: A container has crashed several times, and has only just started again
    detail: variables.unsteady[0].name + ' in ' + variables.unsteady[0].pod
    next: Read `kubectl logs --previous`, or wait to see whether it keeps running
