apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Receiver ready
    desired: &receiver {apiVersion: notification.toolkit.fluxcd.io/v1, kind: Receiver, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Receiver reconciling
    desired: *receiver
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Receiver waiting for a dependency
    desired: *receiver
    live: {status: {conditions: [{type: Ready, status: 'False', reason: DependencyNotReady}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Receiver failing
    desired: *receiver
    live:
      status:
        conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed}, {type: Reconciling, status: 'True'}]
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Receiver stalled
    desired: *receiver
    live: {status: {conditions: [{type: Stalled, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Receiver that failed at an earlier generation
    desired: *receiver
    live:
      metadata: {generation: 2}
      status: {conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed, observedGeneration: 1}]}
    expect: {verdict: pending}
  - name: Receiver with no status
    desired: *receiver
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Alert has no readiness
    desired: {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Alert, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: Receiver that is declared as suspended
    desired: {apiVersion: notification.toolkit.fluxcd.io/v1, kind: Receiver, metadata: {name: sample}, spec: {suspend: true}}
    live: {metadata: {generation: 2}, status: {observedGeneration: -1}}
    expect: {verdict: converged}
