apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/reloader
  version: 1.0.0
  description: What Stakater Reloader writes to restart a workload that asks for it.
params:
  # Set this if Reloader runs with --auto-reload-all, so that no workload needs to ask.
  reloadAll: false
variables:
  template: >-
    has(desired.spec.jobTemplate) ? desired.spec.jobTemplate.spec.template
    : has(desired.spec.template) ? desired.spec.template : {}
  requests: >-
    ([desired.metadata] + (has(variables.template.metadata) ? [variables.template.metadata] : []))
      .filter(each, has(each.annotations)).map(each, each.annotations)
  # The kind that the variable's name ends in, as the annotations spell it.
  kind: >-
    difference.items[1].name.endsWith('_CONFIGMAP') ? 'configmap'
    : difference.items[1].name.endsWith('_SECRET') ? 'secret' : 'secretproviderclass'
  automatic: >-
    params.reloadAll || variables.requests.exists(notes,
      ['reloader.stakater.com/auto', 'reloader.stakater.com/search', variables.kind + '.reloader.stakater.com/auto']
        .exists(key, key in notes && notes[key] == 'true'))
  # Lists of names: those that the declaration asks for, and those that the Pod reads.
  named: >-
    variables.requests.filter(notes, (variables.kind + '.reloader.stakater.com/reload') in notes)
      .map(notes, notes[variables.kind + '.reloader.stakater.com/reload'].split(',').map(name, name.trim()))
  mounted: >-
    !has(variables.template.spec.volumes) ? [] : variables.template.spec.volumes.map(volume,
      (has(volume.projected) && has(volume.projected.sources) ? volume.projected.sources : [volume]).map(source,
        variables.kind == 'configmap' ? (has(source.configMap) ? source.configMap.name : '')
        : variables.kind == 'secret'
          ? (!has(source.secret) ? '' : has(source.secret.secretName) ? source.secret.secretName : source.secret.name)
        : has(source.csi) && has(source.csi.volumeAttributes) && has(source.csi.volumeAttributes.secretProviderClass)
          ? source.csi.volumeAttributes.secretProviderClass : ''))
  read: >-
    cel.bind(pod, variables.template.spec, (pod.containers + (has(pod.initContainers) ? pod.initContainers : [])).map(container,
      ((has(container.envFrom) ? container.envFrom : [])
        + (has(container.env) ? container.env.filter(each, has(each.valueFrom)).map(each, each.valueFrom) : [])).map(source,
        source.filter(key, key.lowerAscii() in [variables.kind + 'ref', variables.kind + 'keyref']).map(key, source[key].name).join())))
  names: >-
    (variables.named + (variables.automatic ? variables.mounted + variables.read : [])).map(names, names.join(',')).join(',').split(',')
  # The variable's name, and those that Reloader would make, in lower case with dashes.
  variable: difference.items[1].name.lowerAscii().replace('_', '-')
  exact: >-
    variables.names.filter(name, name != '')
      .map(name, 'stakater-' + name.replace('.', '-').split('-').filter(word, word != '').join('-') + '-' + variables.kind)
rules:
  # A name that the declaration asks for may be a regular expression.
  - name: hash-variable
    paths: ["$.spec..containers[*].env[*]"]
    codes: [added]
    when: >-
      difference.managers == ['Reloader'] && type(difference.observed) == map && has(difference.observed.value)
      && (variables.variable in variables.exact || variables.names.exists(name,
        !name.matches('^[a-z0-9.-]*$') && variables.variable.matches('^stakater-(' + name + ')-' + variables.kind + '$')))
    reason: The declaration asks Reloader to restart this workload when that ConfigMap or Secret changes
  - name: pause-period
    match: {group: apps, kind: Deployment}
    paths: [$.spec.paused]
    codes: [added]
    when: >-
      difference.managers == ['Reloader']
      && variables.requests.exists(notes, 'deployment.reloader.stakater.com/pause-period' in notes)
    reason: The declaration asks Reloader to pause the rollout while changes gather
