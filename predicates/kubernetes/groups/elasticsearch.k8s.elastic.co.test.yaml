apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Elasticsearch Ready
    desired: &elasticsearch
      apiVersion: elasticsearch.k8s.elastic.co/v1
      kind: Elasticsearch
      metadata: {name: sample}
      spec: {nodeSets: [{name: a, count: 2}, {name: b, count: 1}]}
    live: {status: {phase: Ready, health: green, availableNodes: 3}}
    expect: {verdict: converged}
  - name: Elasticsearch Invalid
    desired: *elasticsearch
    live: {status: {phase: Invalid, health: green, availableNodes: 3}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Elasticsearch with no status
    desired: *elasticsearch
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Elasticsearch ApplyingChanges
    desired: *elasticsearch
    live: {status: {phase: ApplyingChanges, health: green, availableNodes: 3}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Elasticsearch in a state from a later release
    desired: *elasticsearch
    live: {status: {phase: Novel, health: green, availableNodes: 3}}
    expect: {verdict: unknown, findings: [{check: recognised}]}
  - name: Elasticsearch red
    desired: *elasticsearch
    live: {status: {phase: Ready, health: red, availableNodes: 3}}
    expect: {verdict: drift, findings: [{check: not-red}]}
  - name: Elasticsearch yellow
    desired: *elasticsearch
    live: {status: {phase: Ready, health: yellow, availableNodes: 3}}
    expect: {verdict: pending, findings: [{check: green}]}
  - name: Elasticsearch short of a node
    desired: *elasticsearch
    live: {status: {phase: Ready, health: green, availableNodes: 2}}
    expect: {verdict: pending, findings: [{check: all-nodes}]}
  - name: Elasticsearch green on its old version
    desired:
      {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {name: sample},
        spec: {nodeSets: [{name: main, count: 1}]}}
    live:
      {status: {phase: Ready, health: green, availableNodes: 1, conditions: [{type: RunningDesiredVersion,
        status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: reconciled}]}
  - name: Elasticsearch green with only a note on its resources
    desired:
      {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {name: sample},
        spec: {nodeSets: [{name: main, count: 1}]}}
    live:
      {status: {phase: Ready, health: green, availableNodes: 1, conditions: [{type: RunningDesiredVersion,
        status: 'True'}, {type: ResourcesAwareManagement, status: 'False'}]}}
    expect: {verdict: converged}
