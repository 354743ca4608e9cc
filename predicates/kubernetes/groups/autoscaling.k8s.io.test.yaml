apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: VerticalPodAutoscaler with a recommendation
    desired:
      &verticalpodautoscaler {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler,
        metadata: {name: sample}}
    live:
      {status: {conditions: [{type: RecommendationProvided, status: 'True'}, {type: LowConfidence, status: 'True'}]}}
    expect: {verdict: converged}
  - name: VerticalPodAutoscaler that is not supported
    desired: *verticalpodautoscaler
    live: {status: {conditions: [{type: ConfigUnsupported, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: VerticalPodAutoscaler that matches no pods
    desired: *verticalpodautoscaler
    live: {status: {conditions: [{type: RecommendationProvided, status: 'False', reason: NoPodsMatched}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: VerticalPodAutoscaler with no status
    desired: *verticalpodautoscaler
    expect: {verdict: pending, findings: [{check: ready}]}
