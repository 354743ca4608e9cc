apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: one ready Pod is enough
    desired: &web {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
    related:
      - &ready
        apiVersion: v1
        kind: Pod
        metadata: {name: web-1, labels: {app: web, tier: front}}
        status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
      - &unready
        <<: *ready
        metadata: {name: web-2, labels: {app: web}}
        status: {phase: Running, conditions: [{type: Ready, status: "False"}]}
    expect: &converged {verdict: converged}
  - name: Pods that are unready, going, elsewhere or of another application do not count
    desired: *web
    related:
      - *unready
      - {<<: *ready, metadata: {name: web-3, labels: {app: web}, deletionTimestamp: "2030-01-01T00:00:00Z"}}
      - {<<: *ready, metadata: {name: web-4, namespace: other, labels: {app: web}}}
      - {<<: *ready, metadata: {name: api-1, labels: {app: api}}}
    expect: {verdict: pending, findings: [{check: ready-pod}]}
  - name: a Service may publish unready Pods
    desired: {<<: *web, spec: {selector: {app: web}, publishNotReadyAddresses: true}}
    related: [*unready]
    expect: *converged
  - name: a Service without a selector is not asked
    desired: {<<: *web, spec: {type: ExternalName, externalName: db.example.com}}
    expect: *converged
  - name: a partial dump cannot show that no Pod is ready
    desired: *web
    related: [*unready]
    complete: false
    expect: {verdict: unknown}
  - name: a partial dump can show that one is
    desired: *web
    related: [*ready]
    complete: false
    expect: *converged
