apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/argo-cd-applications
  version: 1.0.0
  description: The marks by which Argo CD tracks what a followed Application deploys, and its hooks.
params:
  # The `application.instanceLabelKey` of a declared argocd-cm counts too, and so does a like key that Argo CD wrote.
  trackingLabels: [app.kubernetes.io/instance, argocd.argoproj.io/instance]
variables:
  declaredNotes: "desired != null && has(desired.metadata.annotations) ? desired.metadata.annotations : {}"
  liveNotes: "observed != null && has(observed.metadata.annotations) ? observed.metadata.annotations : {}"
  liveLabels: "observed != null && has(observed.metadata.labels) ? observed.metadata.labels : {}"
  # The source `argocd` gives each object this annotation, as Argo CD does. It starts with the Application's name.
  followed: "'argocd.argoproj.io/tracking-id' in variables.declaredNotes"
  name: "variables.declaredNotes['argocd.argoproj.io/tracking-id'].split(':')[0]"
  applications: declaration('Application.argoproj.io', '*')
  # Where the controller has not said in which namespace it runs, the name may also follow the Application's namespace.
  qualified: >-
    cel.bind(same, variables.applications.filter(each, each.metadata.name == variables.name),
      size(same) == 1 && has(same[0].metadata.namespace) ? same[0].metadata.namespace + '_' + variables.name : variables.name)
  isTrackingLabel: >-
    difference.key in params.trackingLabels
    || difference.key.matches('argo|/(instance|appname)$') && difference.managers.exists(name, name.startsWith('argocd'))
    || declaration('ConfigMap', '*', 'argocd-cm').exists(settings,
      has(settings.data) && 'application.instanceLabelKey' in settings.data
      && settings.data['application.instanceLabelKey'] == difference.key)
  declaredHook: >-
    variables.followed && ('argocd.argoproj.io/hook' in variables.declaredNotes
      || 'helm.sh/hook' in variables.declaredNotes && variables.declaredNotes['helm.sh/hook'] != 'crd-install')
  liveHook: >-
    ('argocd.argoproj.io/hook' in variables.liveNotes || 'helm.sh/hook' in variables.liveNotes)
    && ('argocd.argoproj.io/tracking-id' in variables.liveNotes
      || variables.applications.exists(each, params.trackingLabels.exists(key,
        key in variables.liveLabels && variables.liveLabels[key] == each.metadata.name)))
  ended: >-
    has(observed.status) && (has(observed.status.phase) ? observed.status.phase in ['Succeeded', 'Failed', 'Error']
      : has(observed.status.conditions)
        && observed.status.conditions.exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True'))
rules:
  - name: tracked-by-label
    paths: [&id "$.metadata.annotations['argocd.argoproj.io/tracking-id']"]
    codes: [removed]
    reason: Argo CD writes this annotation only if it is set to track by annotation
  # Versions of Argo CD differ in the namespace that they write for an object that has none.
  - name: tracking-id
    paths: [*id]
    codes: [changed]
    when: >-
      cel.bind(parts, difference.observed.split(':'), cel.bind(kind, ':' + resource.group + '/' + resource.kind + ':',
        (parts[0] == variables.name || parts[0] == variables.qualified) && difference.observed.startsWith(parts[0] + kind)
        && difference.observed.endsWith((resource.namespace == '' ? '' : kind + resource.namespace) + '/' + resource.name)))
    reason: The annotation names this object and the Application that declares it
  # A label holds at most 63 characters, and ends in a letter or a digit.
  - name: tracking-label
    paths: ["$.metadata.labels.*"]
    codes: [added, changed]
    when: >-
      variables.followed && variables.isTrackingLabel
      && (difference.observed == variables.name || difference.observed == variables.qualified
        || size(variables.name) > 63 && variables.name.startsWith(difference.observed)
          && variables.name.substring(size(difference.observed), 63).matches('^[-_.]*$'))
    reason: Argo CD sets this label to the name of the Application that declares the object
  # The Application that deploys the first Applications is often made by hand, and stands in no file.
  - name: bootstrap-label
    paths: ["$.metadata.labels.*"]
    codes: [added]
    when: >-
      !variables.followed && variables.isTrackingLabel
      && (resource.group == 'argoproj.io' && resource.kind in ['Application', 'ApplicationSet', 'AppProject']
        && !has(observed.metadata.ownerReferences)
        || resource.group == '' && resource.kind in ['ConfigMap', 'Secret'] && (resource.name.startsWith('argocd-')
          || 'argocd.argoproj.io/secret-type' in resource.labels))
    reason: Argo CD's own settings are tracked by an Application that the files do not declare
  - name: absent-hook
    codes: [missing-live, not-observed]
    when: variables.declaredHook && !(has(resource.keptHook) && resource.keptHook)
    reason: A hook exists only around the sync that runs it
  # A change to a hook starts no sync, so the last run may be older than the files.
  - name: past-hook-run
    match: &work [{group: batch, kind: Job}, {group: "", kind: Pod}, {group: argoproj.io, kind: Workflow}]
    when: variables.declaredHook && variables.liveHook && variables.ended
    reason: This run of a hook has ended, and the next sync replaces it
  # Anybody can annotate an object as a hook, so only one that does nothing more is excused.
  - name: left-hook-run
    match: *work
    codes: [orphan-live]
    when: variables.liveHook && variables.ended
    reason: Argo CD does not prune the run of a hook that has ended
  - name: generated-hook
    codes: [orphan-live]
    when: >-
      variables.liveHook && declaration(resource.kind + '.' + resource.group, resource.namespace).exists(hook,
        has(hook.metadata.generateName) && resource.name.startsWith(hook.metadata.generateName))
      && variables.applications.exists(each, has(each.metadata.namespace)
        && related('Application.argoproj.io', each.metadata.namespace, each.metadata.name).exists(live,
          has(live.status) && has(live.status.operationState) && has(live.status.operationState.syncResult)
          && has(live.status.operationState.syncResult.resources)
          && live.status.operationState.syncResult.resources.exists(made,
            has(made.hookType) && made.kind == resource.kind && made.name == resource.name)))
    reason: The Application's latest sync made this from a declared hook
