apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Widget ready but paused
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: not-paused}]}
  - name: Widget ready in a suspended phase
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {phase: Suspended, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: not-paused}]}
  - name: Widget not paused
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'False'}]}}
    expect: {verdict: converged}
  - name: Widget paused by its spec
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}, spec: {rollout: {paused: true}}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget paused by its desired phase
    desired:
      {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}, spec: {lifecycle: {desiredPhase: Paused}}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget paused by an annotation
    desired:
      {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample, annotations: {shop.example/paused: ''}}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget paused against its spec
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}, spec: {paused: false}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: not-paused}]}
  - name: A declared pause does not explain readiness
    desired: {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}, spec: {paused: true}}
    live: {status: {conditions: [{type: Paused, status: 'True'}]}}
    expect: {verdict: unknown}
