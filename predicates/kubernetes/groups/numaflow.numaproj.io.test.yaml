apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: MonoVertex running
    desired: &monovertex {apiVersion: numaflow.numaproj.io/v1alpha1, kind: MonoVertex, metadata: {name: sample}}
    live:
      {status: {phase: Running, conditions: [{type: Deployed, status: 'True'}, {type: PodsHealthy, status: 'True'}]}}
    expect: {verdict: converged}
  - name: MonoVertex whose pods crash
    desired: *monovertex
    live: {status: {phase: Running, conditions: [{type: PodsHealthy, status: 'False', reason: PodCrashLoopBackOff}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: MonoVertex being updated
    desired: *monovertex
    live: {status: {phase: Running, currentHash: a, updateHash: b, conditions: [{type: Deployed, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: MonoVertex with no status
    desired: *monovertex
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Pipeline whose progressive upgrade failed
    desired:
      {apiVersion: numaflow.numaproj.io/v1alpha1, kind: Pipeline, metadata: {name: sample,
        labels: {numaplane.numaproj.io/progressive-result-state: failed}}}
    live: {status: {phase: Running, conditions: [{type: Deployed, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Pipeline paused as declared
    desired:
      {apiVersion: numaflow.numaproj.io/v1alpha1, kind: Pipeline, metadata: {name: sample},
        spec: {lifecycle: {desiredPhase: Paused}}}
    live: {status: {phase: Paused, conditions: [{type: Deployed, status: 'True'}]}}
    expect: {verdict: converged}
