apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: what a claim shares with its composite is excused
    desired: &claim {apiVersion: shop.example/v1, kind: Cache, metadata: {name: web}, spec: {size: 1}}
    live: &bound
      metadata: &managed
        managedFields: [{manager: crossplane, fieldsV1: {"f:spec": {"f:resourceRef": {}, "f:compositionRef": {}, "f:crossplane": {}, "f:writeConnectionSecretToRef": {}}}}]
      spec: {resourceRef: {apiVersion: shop.example/v1, kind: XCache, name: web-1}, compositionRef: {name: small}}
    related:
      - &composite
        apiVersion: shop.example/v1
        kind: XCache
        metadata: {name: web-1, namespace: ""}
        spec: &pointing {claimRef: {kind: Cache, namespace: default, name: web}, compositionRef: {name: small}}
    expect: {differences: [], excused: [bound-claim]}
  - name: a composition that the composite does not use is drift
    desired: *claim
    live: *bound
    related: [{<<: *composite, spec: {<<: *pointing, compositionRef: {name: large}}}]
    expect: &added {differences: [{code: added}]}
  - name: a composition that was set by hand on the composite is drift
    desired: *claim
    live: *bound
    related:
      - <<: *composite
        metadata: {name: web-1, namespace: "", managedFields: [{manager: kubectl-edit, fieldsV1: {"f:spec": {"f:compositionRef": {}}}}]}
    expect: *added
  - name: the composite of another claim explains nothing
    desired: *claim
    live: *bound
    related: [{<<: *composite, spec: {<<: *pointing, claimRef: {kind: Cache, namespace: default, name: other}}}]
    expect: &both {differences: [{code: added}, {code: added}]}
  - name: what Crossplane records on a composite is excused
    desired: *claim
    live:
      metadata: &labelled {<<: *managed, uid: a-1, labels: {crossplane.io/composite: web}}
      spec:
        crossplane: {compositionRef: {name: small}, compositionRevisionRef: {name: small-1}, resourceRefs: [{name: web-1}]}
        writeConnectionSecretToRef: {name: a-1, namespace: default}
    expect: {differences: [], excused: [composed, composite-label, connection-secret]}
  - name: another connection Secret is drift
    desired: *claim
    live: {metadata: *labelled, spec: {writeConnectionSecretToRef: {name: mine}}}
    expect: *added
  - name: the same by hand is drift
    desired: *claim
    live: {metadata: {labels: {crossplane.io/composite: other}}, spec: {compositionRef: {name: small}}}
    expect: *both
  - name: what a provider fills in is excused
    desired: &subnet
      apiVersion: ec2.aws.upbound.io/v1
      kind: Subnet
      metadata: {name: web}
      spec: {forProvider: {vpcIdSelector: {matchLabels: {app: web}}}}
    live:
      metadata:
        annotations: &external {crossplane.io/external-name: subnet-1}
        managedFields: &provider
          - manager: provider
            fieldsV1: {"f:metadata": {"f:annotations": {"f:crossplane.io/external-name": {}}}, "f:spec": {"f:forProvider": {}}}
          - {manager: provider, subresource: status, fieldsV1: {"f:status": {"f:atProvider": {}}}}
      spec: {forProvider: {zone: a, vpcId: vpc-1, vpcIdRef: {name: web}, tags: {crossplane-name: web, crossplane-kind: subnet.ec2.aws.upbound.io}}}
      status: &seen {atProvider: {zone: a}}
    expect: {differences: [], excused: [late-initialization, resolved-reference, provider-tags, external-name]}
  - name: a value that the status does not show is drift, and so is another tag
    desired: *subnet
    live: {metadata: {managedFields: *provider}, spec: {forProvider: {zone: b, tags: {team: web}}}, status: *seen}
    expect: *both
  - name: an external name that the provider did not write is drift
    desired: *subnet
    live: {metadata: {annotations: *external}}
    expect: *added
