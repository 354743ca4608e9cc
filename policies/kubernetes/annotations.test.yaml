apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: a note is excused
    desired: &service {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
    live: {metadata: {annotations: {team.example/ticket: "7"}}}
    expect: &excused {differences: [], excused: [undeclared-annotation]}
  - name: a note on a template is excused
    desired: &workload
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}
    live: {spec: {template: {metadata: {annotations: {team.example/ticket: "7"}}}}}
    expect: *excused
  - name: a declared annotation is compared
    desired: {apiVersion: v1, kind: ConfigMap, metadata: {name: web, annotations: {a: "1", b: "2"}}}
    live: {metadata: {annotations: {a: "3", b: null}}}
    expect: {differences: [{code: changed}, {code: removed}]}
  - name: a load balancer's setting is drift, and the note beside it is not
    desired: *service
    live: {metadata: {annotations: {service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing, note: x}}}
    expect:
      differences: [{code: added, path: "$.metadata.annotations['service.beta.kubernetes.io/aws-load-balancer-scheme']"}]
  - name: an ingress controller's setting is drift
    desired: &ingress {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}}
    live: {metadata: {annotations: {nginx.ingress.kubernetes.io/ssl-redirect: "false"}}}
    expect: &added {differences: [{code: added}]}
  - name: what an ingress controller writes back is excused
    desired: *ingress
    live: {metadata: {annotations: {ingress.kubernetes.io/url-map: map-1}}}
    expect: *excused
  - name: a workload identity is drift
    desired: {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
    live: {metadata: {annotations: {eks.amazonaws.com/role-arn: admin}}}
    expect: *added
  - name: switching off injection in a template is drift
    desired: *workload
    live: {spec: {template: {metadata: {annotations: {sidecar.istio.io/inject: "false"}}}}}
    expect: *added
  - name: a map that is only called annotations is compared
    desired: {apiVersion: shop.example/v1, kind: Till, metadata: {name: web}, spec: {annotations: {a: "1"}}}
    live: {spec: {annotations: {b: "2"}}}
    expect: *added
  - name: a user can name more annotations that change behaviour
    desired: *service
    live: {metadata: {annotations: {edge.example/public: "true"}}}
    params: {kubernetes/annotations: {alsoBehavioural: [edge.example/]}}
    expect: *added
  - name: a user can name more annotations that are harmless
    desired: *service
    live: {metadata: {annotations: {metallb.io/address-pool: main}}}
    params: {kubernetes/annotations: {alsoHarmless: [metallb.io/address-pool]}}
    expect: *excused
  - name: GKE's default endpoint groups are excused
    desired: *service
    live: {metadata: {annotations: {cloud.google.com/neg: '{"ingress":true}'}}}
    expect: {differences: [], excused: [default-endpoint-groups]}
  - name: other endpoint groups are drift
    desired: *service
    live: {metadata: {annotations: {cloud.google.com/neg: '{"exposed_ports":{"80":{}}}'}}}
    expect: *added
  - name: backups and scraping are steered by annotations
    desired: *workload
    live: {spec: {template: {metadata: {annotations: {backup.velero.io/backup-volumes: data, prometheus.io/port: "80", vault.example/noBackup: "1"}}}}}
    expect: &three {differences: [{code: added}, {code: added}, {code: added}]}
  - name: an unknown operator's switches are known by their words and values
    desired: *service
    live: {metadata: {annotations: {till.example/skipReconcile: "true", till.example/managed: "false", till.example/mode: Paused}}}
    expect: *three
  - name: switches that were set back are excused
    desired: *service
    live: {metadata: {annotations: {till.example/hibernation: "off", kustomize.toolkit.fluxcd.io/reconcile: enabled, prometheus.io/scrape: "false"}}}
    expect: {differences: [], excused: [switched-off]}
  - name: a switch that is on whatever its value is drift, and so is a backup that was turned off
    desired: *service
    live: {metadata: {annotations: {cluster.x-k8s.io/paused: "false", k8up.io/backup: "false", autoscaling.keda.sh/paused-replicas: "0"}}}
    expect: *three
  - name: the settings of scraping that is off are excused
    desired: *service
    live: {metadata: {annotations: {prometheus.io/scrape: "false", prometheus.io/port: "80"}}}
    expect: {differences: [], excused: [idle-scrape-settings]}
  - name: notes with a switch's words are excused
    desired: *service
    live:
      metadata:
        annotations:
          team.example/paused-by: ada
          team.example/backupOwner: ada
          team.example/last-backup: monday
          team.example/maintenance: ask the team first
          team.example/snapshot: "2030-01-01"
          backup: weekly
    expect: {differences: [], excused: [record]}
  - name: a pause until a date is drift
    desired: *service
    live: {metadata: {annotations: {till.example/paused-until: "2030-01-01"}}}
    expect: *added
  - name: what somebody tells a resource's own operator is drift
    desired: &till {apiVersion: tills.shop.example/v1, kind: Till, metadata: {name: web}}
    live:
      metadata:
        annotations: {shop.example/drawer: open, shop.example/openedAt: noon}
        managedFields:
          - {manager: kubectl-annotate, fieldsV1: &drawer {"f:metadata": {"f:annotations": {"f:shop.example/drawer": {}, "f:shop.example/openedAt": {}}}}}
    expect: {differences: [{code: added, path: "$.metadata.annotations['shop.example/drawer']"}]}
  - name: a pause addressed to that operator is drift, whatever reason it gives
    desired: *till
    live: {metadata: {annotations: {shop.example/paused: for the move}}}
    expect: *added
  - name: a note under a neighbouring domain is excused
    desired: *till
    live: {metadata: {annotations: {team.shop.example/audited: "true"}}}
    expect: *excused
  - name: what that operator notes for itself is excused
    desired: *till
    live:
      metadata:
        annotations: {shop.example/drawer: "true"}
        managedFields: [{manager: tills, fieldsV1: *drawer}, {manager: tills, subresource: status, fieldsV1: {"f:status": {"f:ready": {}}}}]
    expect: {differences: [], excused: [controller-bookkeeping]}
  - name: a sealed value is judged by its key
    desired: *service
    live: {metadata: {annotations: {till.example/last-applied: '{"data":{"a":"b"}}', checksum/secret: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08}}}
    expect: {differences: []}
  - name: the words of a setting, written by hand
    desired: *service
    live: {metadata: {annotations: {edge.example/allowed-sources: all}, managedFields: [{manager: kubectl-annotate, fieldsV1: {f:metadata: {f:annotations: {f:edge.example/allowed-sources: {}}}}}]}}
    expect: *added
  - name: the same words in a controller's bookkeeping
    desired: *service
    live: {metadata: {annotations: {edge.example/allowed-sources: all}, managedFields: [{manager: edge-controller, fieldsV1: {f:metadata: {f:annotations: {f:edge.example/allowed-sources: {}}}}}]}}
    expect: {differences: []}
  - name: a setting that was set back to off
    desired: *service
    live: {metadata: {annotations: {edge.example/force: "false"}}}
    expect: {differences: []}
  - name: injection that is switched off
    desired: *service
    live: {metadata: {annotations: {agent.example/inject: "false"}}}
    expect: *added
  - name: a setting's word in the prefix alone
    desired: *service
    live: {metadata: {annotations: {policy.example/standard: cis}}}
    expect: {differences: []}
  - name: the version that admission is asked to inject
    desired: *service
    live: {metadata: {annotations: {admission.agent.example/lib.version: v1}}}
    expect: *added
  - name: scraping may be on by default for another collector
    desired: *service
    live: {metadata: {annotations: {agent.example/scrape: "false"}}}
    expect: *added
  - name: a pause with a sentence for its value
    desired: *service
    live: {metadata: {annotations: {till.example/paused: during the incident}}}
    expect: *added
  - name: a Secret that is handed over to a controller
    desired: {apiVersion: v1, kind: Secret, metadata: {name: web}}
    live: {metadata: {annotations: {sealer.example/managed: "true"}}}
    expect: *added
  - name: a stamp is excused
    desired: *service
    live: &stamped {metadata: {annotations: {deployment.kubernetes.io/revision: "2"}}}
    expect: {differences: [], excused: [stamp]}
  - name: a stamp counts once you call it behavioural
    desired: *service
    live: *stamped
    params: {kubernetes/annotations: {alsoBehavioural: [deployment.kubernetes.io]}}
    expect: {differences: [{code: added}]}
