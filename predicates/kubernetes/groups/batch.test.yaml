apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: CronJob that has not run yet
    desired: &cronjob {apiVersion: batch/v1, kind: CronJob, metadata: {name: sample}}
    live: {status: {}}
    expect: {verdict: converged}
  - name: CronJob whose last run succeeded
    desired: *cronjob
    live: {status: {lastScheduleTime: '2030-01-02T00:00:00Z', lastSuccessfulTime: '2030-01-02T00:00:09Z'}}
    expect: {verdict: converged}
  - name: CronJob whose last run failed
    desired: *cronjob
    live: {status: {lastScheduleTime: '2030-01-02T00:00:00Z', lastSuccessfulTime: '2030-01-01T00:01:00Z'}}
    expect: {verdict: drift, findings: [{check: last-run-succeeded}]}
  - name: CronJob that never succeeded
    desired: *cronjob
    live: {status: {lastScheduleTime: '2030-01-02T00:00:00Z'}}
    expect: {verdict: drift, findings: [{check: last-run-succeeded}]}
  - name: CronJob suspended as declared after a failure
    desired: {apiVersion: batch/v1, kind: CronJob, metadata: {name: sample}, spec: {suspend: true}}
    live: {status: {lastScheduleTime: '2030-01-02T00:00:00Z', lastSuccessfulTime: '2030-01-01T00:01:00Z'}}
    expect: {verdict: converged}
  - name: CronJob that is running, with no Jobs in the evidence
    desired: *cronjob
    live:
      {status: {lastScheduleTime: '2030-01-02T00:00:00Z', lastSuccessfulTime: '2030-01-01T00:01:00Z',
        active: [{name: sample-3}]}}
    unreadable: [Job.batch]
    expect: {verdict: converged}
  - name: CronJob that is running after a failure
    desired: *cronjob
    live:
      {metadata: {uid: cron}, status: {lastScheduleTime: '2030-01-02T00:00:00Z',
        lastSuccessfulTime: '2030-01-01T00:01:00Z', active: [{name: sample-3}]}}
    related:
      [{apiVersion: batch/v1, kind: Job, metadata: {name: sample-2, namespace: default,
        creationTimestamp: '2030-01-01T12:00:00Z', ownerReferences: [{apiVersion: batch/v1, kind: CronJob,
        name: sample, uid: cron}]}, status: {conditions: [{type: Failed, status: 'True'}]}}]
    expect: {verdict: drift, findings: [{check: previous-run-succeeded}]}
  - name: CronJob that has succeeded since a failure
    desired: *cronjob
    live:
      {metadata: {uid: cron}, status: {lastScheduleTime: '2030-01-02T00:00:00Z',
        lastSuccessfulTime: '2030-01-01T00:01:00Z', active: [{name: sample-3}]}}
    related:
      [{apiVersion: batch/v1, kind: Job, metadata: {name: sample-2, namespace: default,
        creationTimestamp: '2029-12-31T00:00:00Z', ownerReferences: [{apiVersion: batch/v1, kind: CronJob,
        name: sample, uid: cron}]}, status: {conditions: [{type: Failed, status: 'True'}]}}]
    expect: {verdict: converged}
  - name: CronJob that is running beside another's failed Job
    desired: *cronjob
    live:
      {metadata: {uid: cron}, status: {lastScheduleTime: '2030-01-02T00:00:00Z',
        lastSuccessfulTime: '2030-01-01T00:01:00Z', active: [{name: sample-3}]}}
    related:
      [{apiVersion: batch/v1, kind: Job, metadata: {name: sample-2, namespace: default,
        creationTimestamp: '2030-01-01T12:00:00Z', ownerReferences: [{apiVersion: batch/v1, kind: CronJob,
        name: sample, uid: other}]}, status: {conditions: [{type: Failed, status: 'True'}]}}]
    expect: {verdict: converged}
  - name: CronJob that is running, in a partial dump with its active Job
    desired: *cronjob
    live: {status: {lastScheduleTime: '2030-01-02T00:00:00Z', active: [{name: sample-3}]}}
    complete: false
    related: [{apiVersion: batch/v1, kind: Job, metadata: {name: sample-3, namespace: default}}]
    expect: {verdict: converged}
  - name: CronJob whose run cannot pull its image
    desired: {<<: *cronjob, spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: main}]}}}}}}
    live: &active {status: {lastScheduleTime: '2030-01-02T00:00:00Z', active: [{name: sample-3}]}}
    related:
      [{apiVersion: v1, kind: Pod, metadata: {name: sample-3-a, namespace: default,
        ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sample-3, uid: job}]}, spec: {containers: [{name: main}]},
        status: {phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull}}}]}}]
    expect: {verdict: pending, findings: [{check: run-can-start}]}
  - name: CronJob whose run is refused its Pods
    desired: *cronjob
    live: *active
    related:
      [{apiVersion: batch/v1, kind: Job, metadata: {name: sample-3, namespace: default},
        status: {startTime: '2030-01-02T00:00:00Z', ready: 0, uncountedTerminatedPods: {}}}]
    expect: {verdict: pending, findings: [{check: run-can-start}]}
  - name: CronJob whose run has its Pods
    desired: *cronjob
    live: *active
    related:
      [{apiVersion: batch/v1, kind: Job, metadata: {name: sample-3, namespace: default},
        status: {startTime: '2030-01-02T00:00:00Z', active: 1}}]
    expect: {verdict: converged}
