apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/keda
  version: 2.0.0
  description: Replica counts that a ScaledObject allows, zero included, and what KEDA writes into its own objects.
variables:
  scalers: >-
    resource.namespace == '' || coverage('ScaledObject.keda.sh', resource.namespace) == 'unstated' ? []
    : related('ScaledObject.keda.sh', resource.namespace).filter(scaler, scaler.spec.scaleTargetRef.name == resource.name)
rules:
  # The count must follow from the scaler as observed and as declared. One that kubectl made and nothing declares explains none.
  - name: scaled-replicas
    paths: ["$.spec.replicas"]
    codes: [added, changed]
    when: >-
      type(difference.observed) == int && variables.scalers.exists(live,
        cel.bind(written, declaration('ScaledObject.keda.sh', resource.namespace, live.metadata.name),
          (size(written) > 0
            || !managers('ScaledObject.keda.sh', resource.namespace, live.metadata.name, 'spec').exists(name, name.startsWith('kubectl')))
          && ([live] + written).all(scaler, cel.bind(target, scaler.spec.scaleTargetRef,
            cel.bind(notes, has(scaler.metadata.annotations) ? scaler.metadata.annotations : {},
              target.name == resource.name && (has(target.kind) ? target.kind : 'Deployment') == resource.kind
              && (has(target.apiVersion) ? target.apiVersion : 'apps/v1').matches(
                resource.group == '' ? '^[^/]+$' : '^' + resource.group + '/')
              && ('autoscaling.keda.sh/paused-replicas' in notes
                ? notes['autoscaling.keda.sh/paused-replicas'] == string(difference.observed)
                : difference.observed >= (has(scaler.spec.minReplicaCount) ? scaler.spec.minReplicaCount : 0)
                  && difference.observed <= (has(scaler.spec.maxReplicaCount) ? scaler.spec.maxReplicaCount : 100)
                  || has(scaler.spec.idleReplicaCount) && difference.observed == scaler.spec.idleReplicaCount))))
          && cel.bind(pauses, ([live] + written).map(scaler, has(scaler.metadata.annotations)
              && scaler.metadata.annotations.exists(key, key == 'autoscaling.keda.sh/paused-replicas'
                || key == 'autoscaling.keda.sh/paused' && scaler.metadata.annotations[key] != 'false')),
            pauses[0] ? size(written) > 0 && pauses[1]
            : difference.observed > 0 || !(has(live.status) && has(live.status.conditions)
              && live.status.conditions.exists(each, each.type == 'Active' && each.status == 'True')))))
    reason: A ScaledObject targets this workload, and the count is its idle count, its declared pause or within its range
  - name: name-label
    match: {group: keda.sh, kind: [ScaledObject, ScaledJob]}
    paths:
      - "$.metadata.labels['scaledobject.keda.sh/name']"
      - "$.metadata.labels['scaledjob.keda.sh/name']"
      - "$.spec.jobTargetRef.template.metadata.labels['scaledjob.keda.sh/name']"
    codes: [added]
    when: difference.observed == resource.name
    reason: KEDA labels a scaler with its name, to select its metrics and Jobs
  - name: empty-settings
    match: {group: keda.sh, kind: [ScaledObject, ScaledJob]}
    paths:
      - $.spec.advanced.scalingModifiers
      - $.spec.rollout
      - $.spec.scalingStrategy
      - $.spec.jobTargetRef.template.metadata
      - "$.spec.jobTargetRef.template.spec.containers[*].resources"
      - "$.spec.jobTargetRef.template.spec.initContainers[*].resources"
    codes: [added]
    when: >-
      difference.key in ['scalingModifiers', 'rollout', 'scalingStrategy', 'metadata', 'resources']
      && type(difference.observed) == map && difference.observed.all(key, difference.observed[key] == null)
    reason: KEDA writes back these empty blocks when it adds its finalizer
