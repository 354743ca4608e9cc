apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: the Pod is as it was made
    desired: &deployment
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: till}
      spec: &spec
        template: &template
          spec: {initContainers: [{name: prepare, image: "prepare:1"}], containers: [{name: main, image: "till:1"}]}
    live: &ready {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}
    related:
      - &pod
        apiVersion: v1
        kind: Pod
        metadata: &made
          name: till-7c9-x
          creationTimestamp: "2030-01-01T00:00:00Z"
          labels: {pod-template-hash: 7c9}
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: till-7c9, uid: o, controller: true}]
          managedFields:
            - &maker
              manager: kube-controller-manager
              time: "2030-01-01T00:00:00Z"
              fieldsV1:
                f:metadata: &owns {f:ownerReferences: {'k:{"uid":"o"}': {}}}
                f:spec: &main {f:containers: {'k:{"name":"main"}': {f:image: {}}}}
        spec: {initContainers: [{name: prepare, image: "prepare:1"}], containers: [{name: main, image: "till:1"}]}
    expect: &converged {verdict: converged, findings: [], unchecked: []}
  - name: an image was swapped
    desired: *deployment
    live: *ready
    related:
      - &swapped
        <<: *pod
        metadata: &edited
          <<: *made
          managedFields:
            - {manager: kube-controller-manager, fieldsV1: {f:metadata: *owns}}
            - {manager: kubectl-set, fieldsV1: {f:spec: *main}}
        spec: &other {containers: [{name: main, image: "till:debug"}]}
    expect: &changed
      verdict: drift
      findings: [{code: changed, path: "$.spec.template.spec.containers[?(@.name=='main')].image"}]
  - name: an image was swapped and put back
    desired: *deployment
    live: *ready
    related: [{<<: *pod, metadata: *edited}]
    expect: *converged
  - name: the images of an init container and of an injected one were swapped
    desired: *deployment
    live: *ready
    related:
      - <<: *pod
        metadata:
          <<: *made
          managedFields:
            - *maker
            - manager: kubectl-edit
              fieldsV1:
                f:spec:
                  f:initContainers: {'k:{"name":"prepare"}': {f:image: {}}}
                  f:containers: {'k:{"name":"proxy"}': {f:image: {}}}
        spec:
          initContainers: [{name: prepare, image: "prepare:2"}]
          containers: [{name: main, image: "till:1"}, {name: proxy, image: "proxy:2"}]
    expect:
      findings:
        - {path: "$.spec.template.spec.initContainers[?(@.name=='prepare')].image"}
        - {path: "$.spec.template.spec.containers[?(@.name=='proxy')].image"}
  - name: admission chose a mirror and added a container
    desired: *deployment
    live: *ready
    related: [{<<: *pod, spec: {containers: [{name: main, image: "mirror/till:1"}, {name: proxy, image: "proxy:1"}]}}]
    expect: *converged
  - name: the swapped Pod is of a Deployment with a longer name
    desired: *deployment
    live: *ready
    related:
      - *pod
      - <<: *swapped
        metadata:
          <<: *edited
          name: till-two-7c9-x
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: till-two-7c9, uid: o}]
    expect: *converged
  - name: the swapped Pod is going, or has ended
    desired: *deployment
    live: *ready
    related:
      - {<<: *swapped, metadata: {<<: *edited, deletionTimestamp: "2030-01-02T00:00:00Z"}}
      - {<<: *swapped, metadata: {<<: *edited, name: evicted}, status: {phase: Failed}}
    expect: *converged
  - name: a swap under the controller's name
    desired: *deployment
    live: *ready
    related:
      - <<: *swapped
        metadata: {<<: *made, generation: 2, managedFields: [{<<: *maker, time: "2030-01-02T00:00:00Z"}]}
        status: &restarted {containerStatuses: [{name: main, restartCount: 1}]}
    expect: *changed
  - name: a mirrored Pod was resized and restarted
    desired: *deployment
    live: *ready
    related: [{<<: *swapped, metadata: {<<: *made, generation: 2}, status: *restarted}]
    expect: *converged
  - name: without managers, an edited spec and a restart show the swap
    desired: *deployment
    live: *ready
    related: [{<<: *swapped, metadata: {<<: *made, generation: 2, managedFields: []}, status: *restarted}]
    expect: *changed
  - name: without managers, a spec that was never edited shows admission
    desired: *deployment
    live: *ready
    related: [{<<: *swapped, metadata: {<<: *made, generation: 1, managedFields: []}, status: *restarted}]
    expect: *converged
  - name: without managers or a generation, nothing tells
    desired: *deployment
    live: *ready
    related: [{<<: *swapped, metadata: {<<: *made, managedFields: []}}]
    expect: {verdict: converged, unchecked: [image-writers-known]}
  - name: no Pods in the dump
    desired: *deployment
    live: *ready
    complete: false
    expect: &unseen {verdict: converged, unchecked: [pods-observed]}
  - name: Pods may not be read
    desired: *deployment
    live: *ready
    unreadable: [Pod]
    expect: *unseen
  - name: a swap under a CronJob
    desired: {apiVersion: batch/v1, kind: CronJob, metadata: {name: till}, spec: {jobTemplate: {spec: *spec}}}
    related:
      - <<: *swapped
        metadata: {<<: *edited, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: till-31557600, uid: o}]}
    expect:
      findings: [{path: "$.spec.jobTemplate.spec.template.spec.containers[?(@.name=='main')].image"}]
  - name: a swap under a DaemonSet
    desired: &agent {<<: *deployment, kind: DaemonSet}
    live: {status: {observedGeneration: 1}}
    related:
      - <<: *swapped
        metadata: {<<: *edited, ownerReferences: &daemon [{apiVersion: apps/v1, kind: DaemonSet, name: till, uid: o}]}
    expect: *changed
  - name: a crash loop under a StatefulSet
    desired: &set {<<: *deployment, kind: StatefulSet}
    live: &unready {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1}}
    related:
      - &member
        <<: *pod
        metadata: {<<: *made, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: till, uid: o}]}
        status: &looping {containerStatuses: [{name: main, restartCount: 6, state: &off {waiting: {reason: CrashLoopBackOff}}}]}
    expect: &failed {verdict: drift, findings: [{code: failed, check: no-crash-loop}, {code: not-ready}]}
  - name: an init container crashes in a loop
    desired: *set
    live: *unready
    related: [{<<: *member, status: {phase: Pending, initContainerStatuses: [{name: prepare, state: *off}]}}]
    expect: *failed
  - name: a crash loop between two back-offs
    desired: *set
    live: *unready
    related: [{<<: *member, status: {containerStatuses: [{name: main, restartCount: 6, state: {terminated: {exitCode: 2}}}]}}]
    expect: *failed
  - name: a container is ready between two crashes
    at: "2030-01-01T10:05:20Z"
    desired: *set
    live: &available {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}
    related: &restarted
      - <<: *member
        status:
          containerStatuses:
            - name: main
              ready: true
              restartCount: 6
              state: {running: {startedAt: "2030-01-01T10:05:00Z"}}
              lastState: {terminated: {exitCode: 2, startedAt: "2030-01-01T10:00:00Z", finishedAt: "2030-01-01T10:00:30Z"}}
    expect: {verdict: pending, findings: [{check: steady-after-crashes}]}
  - name: a container has outlasted its last run
    at: "2030-01-01T10:07:00Z"
    desired: *set
    live: *available
    related: *restarted
    expect: {verdict: converged}
  - name: a Pod is starting
    desired: *set
    live: *unready
    related: [{<<: *member, status: {containerStatuses: [{name: main, state: {waiting: {reason: ContainerCreating}}}]}}]
    expect: &pending {verdict: pending}
  - name: a crash loop during a rollout is left to the deadline
    desired: *deployment
    live:
      status:
        observedGeneration: 1
        replicas: 1
        conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated}]
    related: [{<<: *pod, status: *looping}]
    expect: *pending
  - name: after the rollout no deadline runs
    desired: *deployment
    live:
      status:
        observedGeneration: 1
        replicas: 1
        conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]
    related: [{<<: *pod, status: *looping}]
    expect: *failed
  - name: a DaemonSet is replacing the Pod that crashes
    desired: *agent
    live: &rolling
      metadata: {annotations: {deprecated.daemonset.template.generation: "2"}}
      status: {observedGeneration: 2, desiredNumberScheduled: 1}
    related: [{<<: *pod, metadata: {<<: *made, ownerReferences: *daemon, labels: {pod-template-generation: "1"}}, status: *looping}]
    expect: *pending
  - name: the new Pod of a DaemonSet crashes
    desired: *agent
    live: *rolling
    related: [{<<: *pod, metadata: {<<: *made, ownerReferences: *daemon, labels: {pod-template-generation: "2"}}, status: *looping}]
    expect: *failed
  - name: a label and an annotation of the template were overwritten by hand
    desired: &labelled
      <<: *deployment
      spec:
        template:
          metadata: {labels: {net: closed}, annotations: {prometheus.io/scrape: "true"}}
          spec: {containers: [{name: main, image: "till:1", resources: {limits: {cpu: "1"}}}]}
    live: *ready
    related:
      - <<: *pod
        metadata: &relabelled
          <<: *made
          labels: {pod-template-hash: 7c9, net: open, leader: "true"}
          annotations: {prometheus.io/scrape: "false"}
          managedFields:
            - *maker
            - manager: kubectl-edit
              fieldsV1: &marks {f:metadata: {f:labels: {f:net: {}, f:leader: {}}, f:annotations: {f:prometheus.io/scrape: {}}}}
    expect:
      verdict: drift
      findings:
        - {code: changed, path: $.spec.template.metadata.labels.net}
        - {code: changed, path: "$.spec.template.metadata.annotations['prometheus.io/scrape']"}
  - name: an operator overwrote them
    desired: *labelled
    live: *ready
    related: [{<<: *pod, metadata: {<<: *relabelled, managedFields: [*maker, {manager: till-operator, fieldsV1: *marks}]}}]
    expect: *converged
  - name: they were put back by hand
    desired: *labelled
    live: *ready
    related:
      - <<: *pod
        metadata: {<<: *relabelled, labels: {pod-template-hash: 7c9, net: closed}, annotations: {prometheus.io/scrape: "true"}}
    expect: *converged
  - name: of the annotations that were added by hand, only one steers something
    desired: *deployment
    live: *ready
    related:
      - <<: *pod
        metadata:
          <<: *made
          annotations: {backup.velero.io/backup-volumes-excludes: data, fluentbit.io/exclude: "false", shop.example/ticket: "7"}
          managedFields:
            - *maker
            - manager: kubectl-annotate
              fieldsV1:
                f:metadata:
                  f:annotations: {f:backup.velero.io/backup-volumes-excludes: {}, f:fluentbit.io/exclude: {}, f:shop.example/ticket: {}}
    expect: {findings: [{code: added, path: "$.spec.template.metadata.annotations['backup.velero.io/backup-volumes-excludes']"}]}
  - name: a Pod was resized by hand
    desired: *labelled
    live: *ready
    related:
      - &resized
        <<: *pod
        metadata:
          <<: *made
          managedFields:
            - *maker
            - manager: kubectl-patch
              subresource: resize
              fieldsV1: &limit {f:spec: {f:containers: {'k:{"name":"main"}': {f:resources: {f:limits: {f:cpu: {}}}}}}}
        spec: {containers: [{name: main, image: "till:1", resources: {limits: {cpu: "4"}}}]}
    expect: {findings: [{code: changed, path: "$.spec.template.spec.containers[?(@.name=='main')].resources.limits.cpu"}]}
  - name: it was resized back, in another spelling
    desired: *labelled
    live: *ready
    related: [{<<: *resized, spec: {containers: [{name: main, image: "till:1", resources: {limits: {cpu: 1000m}}}]}}]
    expect: *converged
  - name: an autoscaler resized one Pod, and admission another
    desired: *labelled
    live: *ready
    related:
      - {<<: *resized, metadata: {<<: *made, managedFields: [*maker, {manager: updater, subresource: resize, fieldsV1: *limit}]}}
      - {<<: *resized, metadata: {<<: *made, name: till-7c9-y}}
    expect: *converged
  - name: a deadline and a toleration were added by hand
    desired: *deployment
    live: *ready
    related:
      - <<: *pod
        metadata:
          <<: *made
          managedFields: [*maker, {manager: kubectl-patch, fieldsV1: {f:spec: {f:activeDeadlineSeconds: {}, f:tolerations: {}}}}]
        spec: {activeDeadlineSeconds: 60, tolerations: [{operator: Exists}], containers: [{name: main, image: "till:1"}]}
    expect:
      findings:
        - {code: added, path: $.spec.template.spec.activeDeadlineSeconds}
        - {code: added, path: $.spec.template.spec.tolerations}
  - name: a debug container runs
    desired: *deployment
    live: *ready
    related:
      - &debugged
        <<: *pod
        spec: {containers: [{name: main, image: "till:1"}], ephemeralContainers: [{name: shell, image: "tools:1"}]}
        status: {ephemeralContainerStatuses: [{name: shell, state: {running: {}}}]}
    expect: {findings: [{code: added, path: "$.spec.template.spec.ephemeralContainers[?(@.name=='shell')]"}]}
  - name: a debug container has ended
    desired: *deployment
    live: *ready
    related: [{<<: *debugged, status: {ephemeralContainerStatuses: [{name: shell, state: {terminated: {exitCode: 0}}}]}}]
    expect: *converged
  - name: the Pod of a bare ReplicaSet runs an earlier image
    desired: &bare
      {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: till-7c9}, spec: {template: {spec: {containers: [{name: main, image: "till:2"}]}}}}
    live: &moved
      metadata: {generation: 2, managedFields: [{manager: helm, time: "2030-01-02T00:00:00Z", fieldsV1: {f:spec: {f:template: {}}}}]}
      status: {observedGeneration: 2, replicas: 1, availableReplicas: 1}
    related: [*pod]
    expect: {verdict: pending, findings: [{check: images-current}]}
  - name: admission mirrored or pinned the image of a bare ReplicaSet
    desired: *bare
    live: *moved
    related:
      - {<<: *pod, spec: {containers: [{name: main, image: "mirror.example/till:2"}]}}
      - {<<: *pod, metadata: {<<: *made, name: pinned}, spec: {containers: [{name: main, image: "till@sha256:ab"}]}}
    expect: *converged
  - name: a Pod that is younger than the template has its image from admission
    desired: *bare
    live: *moved
    related: [{<<: *pod, metadata: {<<: *made, creationTimestamp: "2030-01-03T00:00:00Z"}}]
    expect: *converged
