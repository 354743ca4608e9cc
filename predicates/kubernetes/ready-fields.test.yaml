apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Widget flagged ready
    desired: &widget {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}, spec: {replicas: 2}}
    live: {status: {ready: true, readyReplicas: 2}}
    expect: {verdict: converged}
  - name: Widget flagged unhealthy
    desired: *widget
    live: {status: {healthy: false}}
    expect: {verdict: pending, findings: [{check: flag-is-true}]}
  - name: Widget Ready with too few replicas
    desired: *widget
    live: {status: {readyReplicas: 1, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: replicas-are-ready}]}
  - name: Widget with enough replicas and no more to say
    desired: *widget
    live: {status: {readyReplicas: 2}}
    expect: {verdict: unknown}
  - name: Widget ready with fewer replicas ready than it has
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {replicas: 3, readyReplicas: 2, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: replicas-are-ready}]}
  - name: Widget ready with a replica unavailable
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {unavailableReplicas: 1, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: replicas-are-ready}]}
  - name: Widget ready on too few nodes
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {desiredNumberScheduled: 3, numberReady: 1, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: replicas-are-ready}]}
  - name: Widget ready with all that it has
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {replicas: 3, readyReplicas: 3, unavailableReplicas: 0, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
