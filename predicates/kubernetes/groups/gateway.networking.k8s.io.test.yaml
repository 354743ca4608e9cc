apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: GatewayClass accepted
    desired: &gatewayclass {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: sample}}
    live: {status: {conditions: [{type: Accepted, status: 'True'}]}}
    expect: {verdict: converged}
  - name: GatewayClass waiting
    desired: *gatewayclass
    live: {status: {conditions: [{type: Accepted, status: Unknown, reason: Pending}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: GatewayClass rejected
    desired: *gatewayclass
    live: {status: {conditions: [{type: Accepted, status: 'False', reason: InvalidParameters}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Gateway programmed
    desired: &gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: sample}}
    live:
      status:
        listeners: [{conditions: [{type: Programmed, status: 'True'}, {type: Conflicted, status: 'False'}]}]
        conditions: [{type: Accepted, status: 'True'}, {type: Programmed, status: 'True'}]
    expect: {verdict: converged}
  - name: Gateway with no address
    desired: *gateway
    live:
      status:
        conditions: [{type: Accepted, status: 'True'}, {type: Programmed, status: 'False', reason: AddressNotAssigned}]
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Gateway with a listener on its way
    desired: *gateway
    live:
      status:
        listeners: [{conditions: [{type: Programmed, status: 'False', reason: Pending}]}]
        conditions: [{type: Programmed, status: 'True'}]
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Gateway with a bad certificate
    desired: *gateway
    live:
      status:
        listeners: [{conditions: [{type: ResolvedRefs, status: 'False', reason: InvalidCertificateRef}]}]
        conditions: [{type: Programmed, status: 'True'}]
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Gateway with no status
    desired: *gateway
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HTTPRoute accepted
    desired: &httproute
      apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata: {name: sample}
      spec: {parentRefs: [{name: edge}]}
    live:
      status:
        parents:
          - parentRef: {name: edge}
            conditions: [{type: Accepted, status: 'True'}, {type: ResolvedRefs, status: 'True'}]
    expect: {verdict: converged}
  - name: HTTPRoute with a missing backend
    desired: *httproute
    live:
      status:
        parents:
          - parentRef: {name: edge}
            conditions:
              - {type: Accepted, status: 'True'}
              - {type: ResolvedRefs, status: 'False', reason: BackendNotFound}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: HTTPRoute accepted at an earlier generation
    desired: *httproute
    live:
      metadata: {generation: 2}
      status:
        parents: [{parentRef: {name: edge}, conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]}]
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HTTPRoute with a report left by a former parent
    desired: *httproute
    live:
      metadata: {generation: 2}
      status:
        parents:
          - parentRef: {name: old}
            conditions: [{type: Accepted, status: 'False', reason: NoMatchingParent, observedGeneration: 1}]
          - {parentRef: {name: edge}, conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]}
    expect: {verdict: converged}
  - name: HTTPRoute accepted only by another parent
    desired: *httproute
    live: {status: {parents: [{parentRef: {name: old}, conditions: [{type: Accepted, status: 'True'}]}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: HTTPRoute with no status
    desired: *httproute
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ReferenceGrant has no readiness
    desired: {apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: Gateway accepted but programmed for an earlier generation
    desired: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: sample}}
    live:
      {metadata: {generation: 2}, status: {conditions: [{type: Accepted, status: 'True', observedGeneration: 2},
        {type: Programmed, status: 'True', observedGeneration: 1}]}}
    expect: {verdict: pending, findings: [{check: current}]}
  - name: Gateway programmed for this generation
    desired: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: sample}}
    live:
      {metadata: {generation: 2}, status: {conditions: [{type: Accepted, status: 'True', observedGeneration: 2},
        {type: Programmed, status: 'True', observedGeneration: 2}]}}
    expect: {verdict: converged}
