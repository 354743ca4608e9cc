apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: all that a CronJob needs exists
    desired: &job
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: report}
      spec:
        schedule: "@daily"
        jobTemplate:
          spec:
            template:
              spec:
                serviceAccountName: report
                initContainers: [{name: prepare, image: "report:1", envFrom: [{configMapRef: {name: settings}}]}]
                containers:
                  - name: report
                    image: "report:1"
                    env:
                      - {name: DB, valueFrom: {secretKeyRef: {name: db, key: url}}}
                      - {name: EXTRA, valueFrom: {configMapKeyRef: {name: absent, key: a, optional: true}}}
                      - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                    volumeMounts: [{name: files, mountPath: /files}]
                volumes:
                  - {name: files, projected: {sources: [{configMap: {name: files, items: [{key: logo, path: logo}]}}]}}
                  - {name: data, persistentVolumeClaim: {claimName: data}}
                  - {name: unmounted, secret: {secretName: absent}}
    related:
      - &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: report}}
      - &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
      - &files {apiVersion: v1, kind: ConfigMap, metadata: {name: files}, binaryData: {logo: AA==}}
      - &db {apiVersion: v1, kind: Secret, metadata: {name: db}, data: {url: AA==}}
      - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
    expect: &converged {verdict: converged}
  - name: the service account is missing
    desired: *job
    related: [*settings, *files, *db, *claim]
    expect: &broken {verdict: drift, findings: [{check: resolve}]}
  - {name: a ConfigMap is missing, desired: *job, related: [*account, *files, *db, *claim], expect: *broken}
  - {name: a mounted ConfigMap is missing, desired: *job, related: [*account, *settings, *db, *claim], expect: *broken}
  - {name: the Secret is missing, desired: *job, related: [*account, *settings, *files, *claim], expect: *broken}
  - {name: the claim is missing, desired: *job, related: [*account, *settings, *files, *db], expect: *broken}
  - name: the Secret lacks the key
    desired: *job
    related: [*account, *settings, *files, *claim, {<<: *db, data: {uri: AA==}}]
    expect: *broken
  - name: a partial dump cannot show that something is missing
    desired: *job
    related: [*account, *files, *db, *claim]
    complete: false
    expect: &unseen {verdict: unknown, findings: [{code: not-observed, check: observed}]}
  - name: Secrets that cannot be read are not missing
    desired: *job
    related: [*account, *settings, *files, *claim]
    unreadable: [Secret]
    expect: *unseen
  - name: an Ingress's Services exist
    desired: &ingress
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec:
        defaultBackend: {service: {name: web, port: {number: 80}}}
        rules:
          - host: bare.example.com
          - http:
              paths:
                - {path: /api, pathType: Prefix, backend: {service: {name: api, port: {name: http}}}}
                - {path: /old, pathType: Prefix, backend: {service: {name: redirect, port: {name: use-annotation}}}}
    live: &admitted {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
    related:
      - &web {apiVersion: v1, kind: Service, metadata: {name: web}}
      - &api {apiVersion: v1, kind: Service, metadata: {name: api}}
    expect: *converged
  - {name: a path's Service is missing, desired: *ingress, live: *admitted, related: [*web], expect: *broken}
  - {name: the default Service is missing, desired: *ingress, live: *admitted, related: [*api], expect: *broken}
