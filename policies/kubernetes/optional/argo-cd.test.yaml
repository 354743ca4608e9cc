apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the tracking label is excused
    desired: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {app.kubernetes.io/instance: web}}}
    live: {metadata: {labels: {app.kubernetes.io/instance: shop-web}}}
    expect: {differences: [], excused: [tracking-label]}
  - name: another label is drift
    desired: *settings
    live: {metadata: {labels: {team: shop}}}
    expect: {differences: [{code: added}]}
  - name: an absent hook is excused
    desired: {<<: *settings, metadata: {name: web, annotations: {argocd.argoproj.io/hook: PreSync}}}
    observed: null
    expect: {verdict: converged, excused: [hook]}
  - name: any other absent object is missing
    desired: *settings
    observed: null
    expect: {findings: [{code: missing-live}]}
  - name: a finished hook with a generated name is no orphan
    observed: &ran
      apiVersion: batch/v1
      kind: Job
      metadata: {name: migrate-1, labels: {app: web}, annotations: &presync {argocd.argoproj.io/hook: PreSync}}
      status: {conditions: [{type: Complete, status: "True"}]}
    alsoDeclared: &generated [{apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-, annotations: *presync}}]
    scope: {selector: app=web}
    expect: {verdict: converged, excused: [finished-hook]}
  - name: it is one while it runs
    observed: {<<: *ran, status: {active: 1}}
    alsoDeclared: *generated
    scope: {selector: app=web}
    expect: {findings: [{code: orphan-live}]}
  - name: it is one if no declared hook has that name
    observed: {<<: *ran, metadata: {name: other-1, labels: {app: web}, annotations: *presync}}
    alsoDeclared: *generated
    scope: {selector: app=web}
    expect: {findings: [{code: orphan-live}]}
