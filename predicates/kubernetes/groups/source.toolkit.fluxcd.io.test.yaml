apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: GitRepository ready
    desired: &gitrepository {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: GitRepository reconciling
    desired: *gitrepository
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: GitRepository waiting for a dependency
    desired: *gitrepository
    live: {status: {conditions: [{type: Ready, status: 'False', reason: DependencyNotReady}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: GitRepository failing
    desired: *gitrepository
    live:
      status:
        conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed}, {type: Reconciling, status: 'True'}]
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: GitRepository stalled
    desired: *gitrepository
    live: {status: {conditions: [{type: Stalled, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: GitRepository that failed at an earlier generation
    desired: *gitrepository
    live:
      metadata: {generation: 2}
      status: {conditions: [{type: Ready, status: 'False', reason: ReconciliationFailed, observedGeneration: 1}]}
    expect: {verdict: pending}
  - name: GitRepository with no status
    desired: *gitrepository
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HelmRepository of type oci
    desired:
      apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmRepository
      metadata: {name: sample}
      spec: {type: oci}
    expect: {verdict: converged}
  - name: HelmRepository with an index
    desired: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: sample}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: GitRepository retrying a fetch that failed
    desired: {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: sample}}
    live:
      {status: {conditions: [{type: Ready, status: Unknown, reason: Progressing}, {type: FetchFailed,
        status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: GitRepository with an outdated artifact
    desired: {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: ArtifactOutdated, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: GitRepository that is declared as suspended
    desired: {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: sample}, spec: {suspend: true}}
    live: {metadata: {generation: 2}, status: {observedGeneration: -1}}
    expect: {verdict: converged}
