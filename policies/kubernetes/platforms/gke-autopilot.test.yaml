apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: recorded amounts and the fixed settings are excused in a CronJob
    desired: &nightly
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: nightly}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                nodeSelector: {cloud.google.com/gke-spot: "true"}
                initContainers: [&warm {name: warm, image: "warm:1"}]
                containers: [&sum {name: sum, image: "sum:1", resources: {requests: {cpu: "0.1"}}}]
    live:
      metadata: &recorded
        annotations:
          autopilot.gke.io/resource-adjustment: >-
            {"input": {"containers": [{"name": "sum", "requests": {"cpu": "100m"}}], "initContainers": [{"name": "warm"}]},
            "output": {"containers": [{"name": "sum", "requests": {"cpu": "500m"}, "limits": {"cpu": "500m"}}],
            "initContainers": [{"name": "warm", "requests": {"memory": "1Gi"}}]}}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                schedulerName: gke.io/optimize-utilization-scheduler
                securityContext: {seccompProfile: {type: RuntimeDefault}}
                tolerations:
                  - {key: kubernetes.io/arch, operator: Equal, value: amd64, effect: NoSchedule}
                  - {key: cloud.google.com/gke-spot, operator: Equal, value: "true", effect: NoSchedule}
                initContainers: [{<<: *warm, resources: {requests: {memory: 1Gi}}}]
                containers:
                  - <<: *sum
                    resources: {requests: {cpu: 500m}, limits: {cpu: 500m}}
                    securityContext: {capabilities: {drop: [NET_RAW]}}
    expect: {differences: [], excused: [adjusted-resources, dropped-capability, default-seccomp-profile, tolerations, scheduler]}
  - name: an amount is drift if the record's input is not the declared one
    desired: &pod {apiVersion: v1, kind: Pod, metadata: {name: sum}, spec: {containers: [{<<: *sum, resources: {requests: {cpu: 50m}}}]}}
    live: &raised {metadata: *recorded, spec: {containers: [{<<: *sum, resources: {requests: {cpu: 500m}}}]}}
    expect: &changed {differences: [{code: changed}]}
  - name: an amount is drift if the record's output is another
    desired: {<<: *pod, spec: {containers: [*sum]}}
    live: {metadata: *recorded, spec: {containers: [{<<: *sum, resources: {requests: {cpu: "2"}}}]}}
    expect: *changed
  - name: an undeclared amount that somebody put in is drift
    desired: {<<: *pod, spec: {containers: [{name: sum, image: "sum:1"}]}}
    live:
      <<: *raised
      metadata:
        <<: *recorded
        managedFields:
          - manager: kubectl-set
            fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"sum"}': {"f:resources": {"f:requests": {"f:cpu": {}}}}}}}
    expect: {differences: [{code: added}]}
  - name: a record that is not JSON explains nothing
    desired: *pod
    live: {<<: *raised, metadata: {annotations: {autopilot.gke.io/resource-adjustment: "{"}}}
    expect: *changed
  - name: other settings are drift
    desired: {<<: *pod, spec: {containers: [*sum]}}
    live:
      metadata: *recorded
      spec:
        schedulerName: mine
        securityContext: {seccompProfile: {type: Unconfined}}
        tolerations: [{key: cloud.google.com/gke-spot, operator: Equal, value: "true", effect: NoSchedule}]
        containers: [{<<: *sum, securityContext: {capabilities: {drop: [CHOWN]}}}]
    expect: {differences: [{code: added}, {code: added}, {code: added}, {code: added}]}
  - name: a webhook is kept off Autopilot's namespaces
    desired: &guard
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: guard}
      webhooks: [{name: a.shop.example}]
    live:
      webhooks:
        - name: a.shop.example
          namespaceSelector: {matchExpressions: [&own {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, gke-managed-cim]}]}
    related: &marked [{<<: *pod, metadata: {name: sum, <<: *recorded}}]
    expect: {differences: [], excused: [webhook-selector]}
  - name: one more namespace there is drift
    desired: *guard
    live: {webhooks: [{name: a.shop.example, namespaceSelector: {matchExpressions: [{<<: *own, values: [gke-managed-cim, shop]}]}}]}
    related: *marked
    expect: {differences: [{code: added}]}
