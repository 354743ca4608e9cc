apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a budget covers the Pods
    desired: &web
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
    live: &ready
      metadata: {generation: 1}
      status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}
    related:
      - &budget
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec: {selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
    expect: {verdict: converged}
  - name: another workload's budget does not
    desired: *web
    live: *ready
    related: [{<<: *budget, spec: {selector: {matchLabels: {app: api}}}}]
    expect: {verdict: drift, findings: [{check: has-budget}]}
  - name: a workload with fewer replicas needs none
    desired: *web
    live: *ready
    params: {kubernetes/disruption-budgets: {replicas: 3}}
    expect: {verdict: converged}
  - name: budgets that cannot be read prove nothing
    desired: *web
    live: *ready
    unreadable: [PodDisruptionBudget.policy]
    expect: {verdict: unknown}
