apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a pod that is older than its ConfigMap is pending
    desired: &web
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: &selector {matchLabels: &labels {app: web}}
        template: {spec: {containers: [&main {name: web, image: "web:1", envFrom: [{configMapRef: {name: settings}}]}]}}
    live: &ready
      metadata: {generation: 1}
      spec: {replicas: 1}
      status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
    related:
      - &settings
        apiVersion: v1
        kind: ConfigMap
        metadata: &written
          name: settings
          creationTimestamp: "2030-01-01T00:00:00Z"
          managedFields:
            - {manager: helm, operation: Apply, time: "2030-01-03T00:00:00Z", fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:a": {}}}}
            - {manager: me, operation: Update, time: "2030-01-09T00:00:00Z", fieldsType: FieldsV1, fieldsV1: {"f:metadata": {"f:labels": {"f:a": {}}}}}
      - &old
        apiVersion: v1
        kind: Pod
        metadata: &born {name: web-1, labels: *labels, creationTimestamp: "2030-01-02T00:00:00Z"}
        status: {phase: Running, containerStatuses: [{name: web, state: {running: {startedAt: "2030-01-02T00:00:00Z"}}}]}
    expect: &pending {verdict: pending, findings: [{code: restart-pending, check: config-loaded}]}
  - name: a container that restarted after the data was written has loaded it, whatever happened to the labels
    desired: *web
    live: *ready
    related:
      - *settings
      - &restarted
        <<: *old
        metadata: {<<: *born, name: web-0}
        status: {phase: Running, containerStatuses: [{name: web, state: {running: {startedAt: "2030-01-04T00:00:00Z"}}}]}
    expect: &converged {verdict: converged}
  - name: one old pod among new ones is enough
    desired: *web
    live: *ready
    related: [*settings, *restarted, *old]
    expect: *pending
  - name: other workloads' pods, and pods that are going or gone, do not count
    desired: *web
    live: *ready
    related:
      - *settings
      - *restarted
      - {<<: *old, metadata: {<<: *born, labels: {app: api}}}
      - {<<: *old, metadata: {<<: *born, name: web-2, deletionTimestamp: "2030-01-04T00:00:00Z"}}
      - {<<: *old, metadata: {<<: *born, name: web-3}, status: {phase: Failed}}
    expect: *converged
  - name: a selector's expressions pick the pods
    desired:
      <<: *web
      spec:
        selector:
          matchExpressions:
            - {key: app, operator: In, values: [web]}
            - {key: tier, operator: NotIn, values: [test]}
            - {key: canary, operator: DoesNotExist}
        template: {spec: {containers: [*main]}}
    live: *ready
    related:
      - *settings
      - *restarted
      - {<<: *old, metadata: {<<: *born, labels: {app: web, canary: "1"}}}
      - {<<: *old, metadata: {<<: *born, name: web-2, labels: {app: web, tier: test}}}
    expect: *converged
  - name: a Secret's key in the environment counts
    desired:
      <<: *web
      spec:
        selector: *selector
        template: {spec: {containers: [{name: web, image: "web:1", env: [{name: A, valueFrom: {secretKeyRef: {name: settings, key: a}}}]}]}}
    live: *ready
    related: [&secret {<<: *settings, kind: Secret}, *old]
    expect: *pending
  - name: a subPath mount counts
    desired:
      <<: *web
      spec:
        selector: *selector
        template:
          spec:
            containers: &bySubPath [{name: web, image: "web:1", volumeMounts: [{name: files, mountPath: /etc/a, subPath: a}]}]
            volumes: &volumes [{name: files, secret: {secretName: settings}}]
    live: *ready
    related: [*secret, *old]
    expect: *pending
  - name: a subPath mount of a projected volume counts
    desired:
      <<: *web
      spec:
        selector: *selector
        template: {spec: {containers: *bySubPath, volumes: [{name: files, projected: {sources: [{configMap: {name: settings}}]}}]}}
    live: *ready
    related: [*settings, *old]
    expect: *pending
  - name: a whole volume is refreshed in place
    desired:
      <<: *web
      spec:
        selector: *selector
        template: {spec: {containers: [{name: web, image: "web:1", volumeMounts: [{name: files, mountPath: /etc/a}]}], volumes: *volumes}}
    live: *ready
    related: [*secret, *old]
    expect: *converged
  - name: an optional ConfigMap may be absent
    desired: &optional
      <<: *web
      spec:
        selector: *selector
        template: {spec: {containers: [{<<: *main, envFrom: [{configMapRef: {name: settings, optional: true}}]}]}}
    live: *ready
    related: [*old]
    expect: *converged
  - name: a partial dump does not show that it is absent
    desired: *optional
    live: *ready
    complete: false
    related: [*old, {<<: *settings, metadata: {<<: *written, name: other}}]
    expect: {verdict: unknown}
  - name: without ownership records the time is unknown
    desired: *web
    live: *ready
    related: [{<<: *settings, metadata: {name: settings, creationTimestamp: "2030-01-01T00:00:00Z"}}, *old]
    expect: &unknown {verdict: unknown}
  - name: unreadable pods are unknown
    desired: *web
    live: *ready
    related: [*settings]
    unreadable: [Pod]
    expect: *unknown
  - name: ready pods that are not in the evidence are unknown
    desired: *web
    live: *ready
    related: [*settings]
    expect: {verdict: unknown, findings: [{check: pods-observed}]}
  - name: for a change, only what it changed counts
    desired: *web
    live: *ready
    related: [*settings, *old]
    params: {kubernetes/stale-config: {changes: [{kind: ConfigMap, namespace: default, name: settings, fields: [metadata, labels]}]}}
    expect: *converged
  - name: a key that a change removed is still there in a container that started before
    desired: *web
    live: *ready
    related: [*settings, *restarted]
    params:
      kubernetes/stale-config:
        changes: [{kind: ConfigMap, namespace: default, name: settings, fields: [data, b], removedAt: "2030-01-05T00:00:00Z"}]
    expect: *pending
  - name: a change of another key than the one that is read needs no restart
    desired:
      <<: *web
      spec:
        selector: *selector
        template: {spec: {containers: [{name: web, image: "web:1", env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}]}}
    live: *ready
    related: [*settings, *old]
    params: {kubernetes/stale-config: {changes: [{kind: ConfigMap, namespace: default, name: settings, fields: [data, b]}]}}
    expect: *converged
  - name: a pod of its own is judged too
    desired: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [*main]}}
    live:
      status:
        phase: Running
        conditions: [{type: Ready, status: "True"}]
        containerStatuses: [{name: web, ready: true, state: {running: {startedAt: "2030-01-02T00:00:00Z"}}}]
    related: [*settings]
    expect: *pending
