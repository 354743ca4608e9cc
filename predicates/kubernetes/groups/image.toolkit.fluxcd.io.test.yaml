apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: ImagePolicy ready
    desired: &imagepolicy {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImagePolicy, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ImagePolicy reconciling
    desired: *imagepolicy
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ImagePolicy waiting for a dependency
    desired: *imagepolicy
    live: {status: {conditions: [{type: Ready, status: 'False', reason: DependencyNotReady}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ImagePolicy failing
    desired: *imagepolicy
    live:
      status:
        conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed}, {type: Reconciling, status: 'True'}]
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ImagePolicy stalled
    desired: *imagepolicy
    live: {status: {conditions: [{type: Stalled, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ImagePolicy that failed at an earlier generation
    desired: *imagepolicy
    live:
      metadata: {generation: 2}
      status: {conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed, observedGeneration: 1}]}
    expect: {verdict: pending}
  - name: ImagePolicy with no status
    desired: *imagepolicy
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ImageRepository that is declared as suspended
    desired: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageRepository, metadata: {name: sample}, spec: {suspend: true}}
    live: {metadata: {generation: 2}, status: {observedGeneration: -1}}
    expect: {verdict: converged}
