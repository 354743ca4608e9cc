apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: ExternalSecret ready
    desired: &externalsecret {apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ExternalSecret not ready
    desired: *externalsecret
    live: {status: {conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ExternalSecret undecided
    desired: *externalsecret
    live: {status: {conditions: [{type: Ready, status: Unknown}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ExternalSecret with no status
    desired: *externalsecret
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ClusterExternalSecret ready
    desired: &clusterexternalsecret {apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ClusterExternalSecret recovered
    desired: *clusterexternalsecret
    live: {status: {conditions: [{type: NotReady, status: 'True'}, {type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ClusterExternalSecret partly ready
    desired: *clusterexternalsecret
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: PartiallyReady, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ClusterExternalSecret not ready
    desired: *clusterexternalsecret
    live: {status: {conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ClusterExternalSecret with no status
    desired: *clusterexternalsecret
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ExternalSecret synced at an earlier generation
    desired: {apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: sample}}
    live:
      {metadata: {generation: 2}, status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: synced-this-generation}]}
  - name: ExternalSecret synced at this generation
    desired: {apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: sample}}
    live:
      {metadata: {generation: 2}, status: {syncedResourceVersion: 2-abc, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ExternalSecret that is never refreshed
    desired:
      {apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: sample},
        spec: {refreshInterval: 0s}}
    live:
      {metadata: {generation: 2}, status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ExternalSecret with nothing to merge into
    desired: {apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: sample}}
    live: {status: {conditions: [{type: Ready, status: 'True', reason: SecretMissing}]}}
    expect: {verdict: pending, findings: [{check: target-exists}]}
