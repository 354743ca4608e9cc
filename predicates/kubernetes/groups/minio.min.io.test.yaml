apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Tenant initialized
    desired: &tenant {apiVersion: minio.min.io/v2, kind: Tenant, metadata: {name: sample}}
    live: {status: {currentState: Initialized, healthStatus: green}}
    expect: {verdict: converged}
  - name: Tenant without quorum
    desired: *tenant
    live: {status: {currentState: Initialized, healthStatus: red}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Tenant restarting
    desired: *tenant
    live: {status: {currentState: Restarting MinIO}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Tenant with no status
    desired: *tenant
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Tenant without credentials
    desired: *tenant
    live: {status: {currentState: Tenant credentials are not set properly}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
