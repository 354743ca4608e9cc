apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: HelmRelease ready
    desired: &helmrelease {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: HelmRelease reconciling
    desired: *helmrelease
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HelmRelease waiting for a dependency
    desired: *helmrelease
    live: {status: {conditions: [{type: Ready, status: 'False', reason: DependencyNotReady}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HelmRelease failing
    desired: *helmrelease
    live:
      status:
        conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed}, {type: Reconciling, status: 'True'}]
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: HelmRelease stalled
    desired: *helmrelease
    live: {status: {conditions: [{type: Stalled, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: HelmRelease that failed at an earlier generation
    desired: *helmrelease
    live:
      metadata: {generation: 2}
      status: {conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed, observedGeneration: 1}]}
    expect: {verdict: pending}
  - name: HelmRelease with no status
    desired: *helmrelease
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HelmRelease waiting for its source
    desired: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'False', reason: SourceNotReady}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HelmRelease ready but drifted
    desired: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: sample}}
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Drifted, status: 'True', reason: DriftDetected}]}}
    expect: {verdict: drift, findings: [{check: not-drifted}]}
  - name: HelmRelease with no drift
    desired: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Drifted, status: 'False'}]}}
    expect: {verdict: converged}
  - name: HelmRelease that is declared as suspended
    desired: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: sample}, spec: {suspend: true}}
    live: {metadata: {generation: 2}, status: {observedGeneration: -1}}
    expect: {verdict: converged}
