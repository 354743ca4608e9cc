# CEL cannot sum a list, so the wanted nodes are those of the first eight node sets.
apiVersion: verifier/v1
kind: Predicate
metadata:
  name: elasticsearch.k8s.elastic.co/elasticsearch
  version: 1.1.0
  description: An Elasticsearch cluster is ready when it is at its spec, green, and has all its nodes.
match: {group: elasticsearch.k8s.elastic.co, kind: Elasticsearch}
readiness: true
params:
  ready: [Ready]
  failed: [Invalid, Stalled]
  busy: [ApplyingChanges, MigratingData]
variables:
  status: "has(observed.status) && type(observed.status) == map ? observed.status : {}"
  state: "has(variables.status.phase) ? variables.status.phase : ''"
  health: "has(variables.status.health) ? variables.status.health : 'unknown'"
  available: "has(variables.status.availableNodes) ? variables.status.availableNodes : 0"
  counts: >-
    (has(observed.spec.nodeSets) ? observed.spec.nodeSets : []).map(s, has(s.count) ? s.count
    : 0) + [0, 0, 0, 0, 0, 0, 0, 0]
  wanted: "[variables.counts].map(n, n[0] + n[1] + n[2] + n[3] + n[4] + n[5] + n[6] + n[7])[0]"
  unmet: >-
    (has(variables.status.conditions) ? variables.status.conditions : []).filter(c, c.status == 'False' &&
    c.type in ['ReconciliationComplete', 'RunningDesiredVersion', 'ElasticsearchIsReachable'])
checks:
  - name: not-failed
    expect: "!(variables.state in params.failed)"
    otherwise: drift
    message: Its controller reports a failure
    detail: variables.state
    next: Read its conditions and events with `kubectl describe`, and its controller's log
  - name: ready
    expect: variables.state != '' && !(variables.state in params.busy)
    otherwise: pending
    message: It is not ready
    detail: >-
      variables.state == '' ? 'its controller has not reported on it'
      : variables.state
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: recognised
    expect: variables.state == '' || variables.state in params.ready + params.failed + params.busy
    otherwise: unknown
    code: readiness-unknown
    message: No predicate says what this state means
    detail: variables.state
    next: Add it to this policy's params in a PolicySet
  - name: not-red
    when: variables.state == 'Ready'
    expect: variables.health != 'red'
    otherwise: drift
    message: Primary shards are unassigned
    next: Ask the cluster allocation explain API why
  - name: green
    when: variables.state == 'Ready'
    expect: variables.health in ['green', 'red']
    otherwise: pending
    message: The cluster is not green
    detail: "'health ' + variables.health"
    next: Ask the cluster allocation explain API why
  - name: all-nodes
    when: variables.state == 'Ready'
    expect: variables.available >= variables.wanted
    otherwise: pending
    message: Not all nodes are available
    detail: string(variables.available) + ' of ' + string(variables.wanted)
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
  - name: reconciled
    when: variables.state == 'Ready'
    expect: size(variables.unmet) == 0
    otherwise: pending
    message: The operator has not finished
    detail: >-
      variables.unmet.map(c, c.type + '=' + c.status + (has(c.reason) ? ' ' + c.reason : '') + (has(c.message) ? ': ' +
      c.message : ''))[0]
    next: Verify again when its controller has finished. If this stays, read its events with `kubectl describe`
