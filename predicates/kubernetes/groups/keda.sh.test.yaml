apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: ScaledObject ready and idle
    desired: &scaledobject {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: sample}}
    live:
      status:
        conditions: [{type: Ready, status: 'True'}, {type: Active, status: 'False'}, {type: Fallback, status: 'False'}]
    expect: {verdict: converged}
  - name: ScaledObject with a broken trigger
    desired: *scaledobject
    live: {status: {conditions: [{type: Ready, status: Unknown, reason: PartialTriggerError}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ScaledObject on its fallback
    desired: *scaledobject
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Fallback, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ScaledObject paused by hand
    desired: *scaledobject
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: not-paused}]}
  - name: ScaledObject with no status
    desired: *scaledobject
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: TriggerAuthentication has no readiness
    desired: {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: ScaledObject ready, whose autoscaler has no metrics
    desired: *scaledobject
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: HPAActive, status: 'False',
        reason: FailedGetExternalMetric}]}}
    expect: {verdict: pending, findings: [{check: has-metrics}]}
  - name: ScaledObject paused as declared from the start
    desired:
      {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: sample,
        annotations: {autoscaling.keda.sh/paused: 'true'}}}
    live: {status: {conditions: [{type: Ready, status: Unknown}, {type: Paused, status: 'True'}]}}
    expect: {verdict: converged}
