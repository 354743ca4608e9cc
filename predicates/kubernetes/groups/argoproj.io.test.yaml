apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Rollout healthy
    desired: &rollout
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: sample}
      spec: {replicas: 2, strategy: {canary: {}}}
    live: {metadata: {generation: 2}, status: {phase: Healthy, observedGeneration: '2'}}
    expect: {verdict: converged}
  - name: Rollout healthy at an earlier generation
    desired: *rollout
    live: {metadata: {generation: 2}, status: {phase: Healthy, observedGeneration: '1'}}
    expect: {verdict: pending, findings: [{check: current}]}
  - name: Rollout behind its workload
    desired: *rollout
    live:
      metadata: {annotations: {rollout.argoproj.io/workload-generation: '2'}}
      status: {phase: Healthy, workloadObservedGeneration: '1'}
    expect: {verdict: pending, findings: [{check: current}]}
  - name: Rollout paused
    desired: *rollout
    live: {status: {phase: Paused}}
    expect: {verdict: pending, findings: [{check: ready}, {check: not-paused}]}
  - name: Rollout degraded
    desired: *rollout
    live: {status: {phase: Degraded}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Rollout with no status
    desired: *rollout
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Rollout promoted, with no phase
    desired: *rollout
    live:
      metadata: {generation: 2}
      status:
        observedGeneration: 9fd
        replicas: 2
        updatedReplicas: 2
        availableReplicas: 2
        currentPodHash: b
        stableRS: b
    expect: {verdict: converged}
  - name: Rollout in its steps, with no phase
    desired: *rollout
    live: {status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2, currentPodHash: b, stableRS: a}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Rollout aborted, with no phase
    desired: *rollout
    live: {status: {conditions: [{type: Progressing, status: 'False', reason: RolloutAborted}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Application synced and healthy
    desired: &application {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: sample}}
    live: {status: {sync: {status: Synced}, health: {status: Healthy}}}
    expect: {verdict: converged}
  - name: Application out of sync
    desired: *application
    live: {status: {sync: {status: OutOfSync}, health: {status: Healthy}}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Application degraded
    desired: *application
    live: {status: {sync: {status: Synced}, health: {status: Degraded}}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Application whose source is broken
    desired: *application
    live: {status: {conditions: [{type: ComparisonError, message: no such path}]}}
    expect: {verdict: drift}
  - name: Application whose sync failed
    desired: *application
    live: {status: {operationState: {phase: Failed}}}
    expect: {verdict: drift}
  - name: Application with no status
    desired: *application
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ApplicationSet up to date
    desired: &applicationset {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: sample}}
    live: {status: {conditions: [{type: ErrorOccurred, status: 'False'}, {type: ResourcesUpToDate, status: 'True'}]}}
    expect: {verdict: converged}
  - name: ApplicationSet rolling out
    desired: *applicationset
    live:
      status: {conditions: [{type: ResourcesUpToDate, status: 'True'}, {type: RolloutProgressing, status: 'True'}]}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ApplicationSet with an error
    desired: *applicationset
    live: {status: {conditions: [{type: ErrorOccurred, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ApplicationSet with no status
    desired: *applicationset
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: AnalysisRun Successful
    desired: &analysisrun {apiVersion: argoproj.io/v1alpha1, kind: AnalysisRun, metadata: {name: sample}}
    live: {status: {phase: Successful}}
    expect: {verdict: converged}
  - name: AnalysisRun Failed
    desired: *analysisrun
    live: {status: {phase: Failed}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: AnalysisRun with no status
    desired: *analysisrun
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: AnalysisRun Running
    desired: *analysisrun
    live: {status: {phase: Running}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: AnalysisRun in a state from a later release
    desired: *analysisrun
    live: {status: {phase: Novel}}
    expect: {verdict: unknown, findings: [{check: recognised}]}
  - name: CronWorkflow with no status
    desired: &cronworkflow {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: CronWorkflow with a bad spec
    desired: *cronworkflow
    live: {status: {conditions: [{type: SpecError, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: EventBus deployed
    desired: &eventbus {apiVersion: argoproj.io/v1alpha1, kind: EventBus, metadata: {name: sample}}
    live: {status: {conditions: [{type: Configured, status: 'True'}, {type: Deployed, status: 'True'}]}}
    expect: {verdict: converged}
  - name: EventBus misconfigured
    desired: *eventbus
    live: {status: {conditions: [{type: Configured, status: 'False'}, {type: Deployed, status: Unknown}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: EventBus only configured
    desired: *eventbus
    live: {status: {conditions: [{type: Configured, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: AppProject has no readiness
    desired: {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: Rollout due for a restart
    desired:
      {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: sample},
        spec: {restartAt: '2030-01-02T00:00:00Z'}}
    live: {status: {phase: Healthy, restartedAt: '2030-01-01T00:00:00Z'}}
    expect: {verdict: pending, findings: [{check: restarted}]}
  - name: Rollout restarted
    desired:
      {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: sample},
        spec: {restartAt: '2030-01-02T00:00:00Z'}}
    live: {status: {phase: Healthy, restartedAt: '2030-01-02T00:00:00Z'}}
    expect: {verdict: converged}
  - name: Rollout with no phase that keeps old pods behind its traffic routing
    desired:
      {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: sample}, spec: {replicas: 1,
        strategy: {canary: {trafficRouting: {smi: {}}}}}}
    live: {status: {currentPodHash: b, stableRS: b, replicas: 2, updatedReplicas: 1, availableReplicas: 2}}
    expect: {verdict: converged}
  - name: Application whose hooks still run
    desired: {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: sample}}
    live: {status: {health: {status: Healthy}, sync: {status: Synced}, operationState: {phase: Running}}}
    expect: {verdict: pending, findings: [{check: no-operation}]}
