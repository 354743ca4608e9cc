apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Kustomization ready
    desired: &kustomization {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Kustomization reconciling
    desired: *kustomization
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Kustomization waiting for a dependency
    desired: *kustomization
    live: {status: {conditions: [{type: Ready, status: 'False', reason: DependencyNotReady}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Kustomization failing
    desired: *kustomization
    live:
      status:
        conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed}, {type: Reconciling, status: 'True'}]
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Kustomization stalled
    desired: *kustomization
    live: {status: {conditions: [{type: Stalled, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Kustomization that failed at an earlier generation
    desired: *kustomization
    live:
      metadata: {generation: 2}
      status: {conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed, observedGeneration: 1}]}
    expect: {verdict: pending}
  - name: Kustomization with no status
    desired: *kustomization
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Kustomization that is declared as suspended
    desired: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: sample}, spec: {suspend: true}}
    live: {metadata: {generation: 2}, status: {observedGeneration: -1}}
    expect: {verdict: converged}
