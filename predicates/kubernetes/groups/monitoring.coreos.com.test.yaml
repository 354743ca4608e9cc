apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Prometheus available
    desired: &prometheus {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: sample}}
    live:
      status:
        replicas: 2
        updatedReplicas: 2
        conditions: [{type: Available, status: 'True'}, {type: Reconciled, status: 'True'}]
    expect: {verdict: converged}
  - name: Prometheus with an old pod
    desired: *prometheus
    live:
      status:
        replicas: 2
        updatedReplicas: 1
        conditions: [{type: Available, status: 'True'}, {type: Reconciled, status: 'True'}]
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Prometheus partly available
    desired: *prometheus
    live: {status: {conditions: [{type: Available, status: Degraded}, {type: Reconciled, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Prometheus not reconciled
    desired: *prometheus
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: Reconciled, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Prometheus with no status
    desired: *prometheus
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ServiceMonitor with no status
    desired: &servicemonitor {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: ServiceMonitor accepted
    desired: *servicemonitor
    live: {status: {bindings: [{conditions: [{type: Accepted, status: 'True'}]}]}}
    expect: {verdict: converged}
  - name: ServiceMonitor rejected
    desired: *servicemonitor
    live: {status: {bindings: [{conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration}]}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Prometheus starting
    desired: *prometheus
    live:
      {status: {conditions: [{type: Available, status: 'False', reason: NoPodReady,
        lastTransitionTime: '2030-01-01T00:00:00Z'}, {type: Reconciled, status: 'True'}]}}
    at: '2030-01-01T00:10:00Z'
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Prometheus down for an hour
    desired: *prometheus
    live:
      {status: {conditions: [{type: Available, status: 'False', reason: NoPodReady,
        lastTransitionTime: '2030-01-01T00:00:00Z'}, {type: Reconciled, status: 'True'}]}}
    at: '2030-01-01T01:00:00Z'
    expect: {verdict: drift, findings: [{check: ready}, {check: not-down}]}
  - name: Prometheus reconciled, but available at an earlier generation
    desired: *prometheus
    live:
      {metadata: {generation: 2}, status: {conditions: [{type: Available, status: 'True', observedGeneration: 1},
        {type: Reconciled, status: 'True', observedGeneration: 2}]}}
    expect: {verdict: pending, findings: [{check: current}]}
