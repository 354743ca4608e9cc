apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Widget ready
    desired: &widget {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live:
      status:
        conditions:
          - {type: Ready, status: 'True'}
          - {type: Stalled, status: 'False'}
          - {type: Reconciling, status: 'False'}
    expect: {verdict: converged}
  - name: Widget not ready
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'False', reason: Provisioning}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget of unknown readiness
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: Unknown, reason: ProbeFailed}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget stalled
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'False'}, {type: Stalled, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready but reconciling
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready but degraded
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Degraded, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget whose reason names a failure
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'False', reason: CreateFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget whose severity is Error
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'False', reason: Unreachable, severity: Error}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget that failed at an earlier generation
    desired: *widget
    live:
      metadata: {generation: 2}
      status: {conditions: [{type: Ready, status: 'False', reason: CreateFailed, observedGeneration: 1}]}
    expect: {verdict: pending}
  - name: Widget ready without an optional part
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: CacheAvailable, status: 'False'}]}}
    expect: {verdict: converged}
  - name: Widget available with a part unhealthy
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: WorkersHealthy, status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget available with a part failed
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: BackupFailed, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget available with a negated failure
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: NoError, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget rolled out like a Deployment
    desired: *widget
    live:
      status:
        conditions:
          - {type: Available, status: 'True'}
          - {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}
    expect: {verdict: converged}
  - name: Widget available but progressing
    desired: *widget
    live:
      status: {conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True', reason: Upgrading}]}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget of unknown progress
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: Progressing, status: Unknown}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget past its deadline
    desired: *widget
    live:
      status:
        conditions:
          - {type: Available, status: 'True'}
          - {type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget complete by failing
    desired: *widget
    live: {status: {conditions: [{type: Complete, status: 'True', reason: JobFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget synced and ready
    desired: *widget
    live:
      status: {conditions: [{type: Ready, status: 'True'}, {type: Synced, status: 'True', reason: ReconcileSuccess}]}
    expect: {verdict: converged}
  - name: Widget only synced
    desired: *widget
    live: {status: {conditions: [{type: Synced, status: 'True', reason: ReconcileSuccess}]}}
    expect: {verdict: pending, findings: [{check: ready-is-reported}]}
  - name: Widget ready but no longer synced
    desired: *widget
    live:
      status: {conditions: [{type: Ready, status: 'True'}, {type: Synced, status: 'False', reason: ReconcileError}]}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget installed but not healthy
    desired: *widget
    live: {status: {conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: Unknown}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget only accepted
    desired: *widget
    live: {status: {conditions: [{type: Accepted, status: 'True'}]}}
    expect: {verdict: unknown}
  - name: Widget with conditions of its own
    desired: *widget
    live: {status: {conditions: [{type: Painted, status: 'True'}]}}
    expect: {verdict: unknown}
  - name: Widget with conditions that are no list
    desired: *widget
    live: {status: {conditions: {a: b}}}
    expect: {verdict: unknown}
  - name: Widget ready with a part failed
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: BackupFailed, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready with a part unhealthy
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: NodesUnhealthy, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready with a part not ready
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: WorkersReady, status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready with a part that could not be applied
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: ConfigApplied, status: 'False',
        reason: RenderError}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready with a condition of its own that failed
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Archiving, status: 'False',
        reason: UploadFailing}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready with a condition of its own that waits
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Resized, status: 'False',
        reason: WaitingForVolume}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready with an upgrade under way
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: UpgradeInProgress, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready but scaling up
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: ScalingUp, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready but due for a restart
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: RestartRequired, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready with a part missing
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: SecretMissing, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready with too few workers
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: WorkersAvailable, status: 'False',
        reason: MinimumReplicasUnavailable}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready after an upgrade that failed
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Upgrading, status: 'False',
        reason: UpgradeFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready and rolling, under a prefixed name
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: shop.example/rolling, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready with a part switched off
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: MetricsReady, status: 'False',
        reason: MetricsDisabled}]}}
    expect: {verdict: converged}
  - name: Widget ready with a note on a part
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: TracingReady, status: 'False', severity: Info}]}}
    expect: {verdict: converged}
  - name: Widget ready with a part never probed
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: TracingReady, status: Unknown}]}}
    expect: {verdict: converged}
  - name: Widget ready with a failure that is false
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: BackupFailed, status: 'False',
        reason: BackupFailed}]}}
    expect: {verdict: converged}
  - name: Widget ready with a lack that is false
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: WorkersNotReady, status: 'False'}]}}
    expect: {verdict: converged}
  - name: Widget ready with no errors
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Alerting, status: 'False', reason: NoErrors}]}}
    expect: {verdict: converged}
  - name: Widget ready with no upgrade under way
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Upgrading, status: 'False', reason: Upgrading}]}}
    expect: {verdict: converged}
  - name: Widget ready with a negated activity
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: NoUpgradePending, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget ready and not upgradeable
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Upgradeable, status: 'False',
        reason: InvalidTarget}]}}
    expect: {verdict: converged}
  - name: Widget ready with autoscaling on
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Autoscaling, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget ready without failover
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True'}, {type: Standby, status: 'False', reason: FailoverOff}]}}
    expect: {verdict: converged}
  - name: Widget ready with progress that has ended
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Progressing, status: 'True', reason: Succeeded}]}}
    expect: {verdict: converged}
  - name: Widget ready with a failure left from an earlier generation
    desired: *widget
    live:
      {metadata: {generation: 3}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 3},
        {type: UpgradeFailed, status: 'True', observedGeneration: 2}]}}
    expect: {verdict: converged}
  - name: Widget ready for a reason of progress
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True', reason: Updating}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready for a reason of trouble
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'True', reason: RefreshFailed}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget available with no update on offer
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: UpdateAvailable, status: 'False'}]}}
    expect: {verdict: converged}
  - name: Widget available with a lack that is false
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True'}, {type: WorkersNotReady, status: 'False'}]}}
    expect: {verdict: converged}
  - name: Widget whose playbook ran well
    desired: *widget
    live:
      {status: {conditions: [{type: Running, status: 'True', reason: Successful}, {type: Successful, status: 'True',
        reason: Successful}, {type: Failure, status: 'False', reason: Failed}]}}
    expect: {verdict: converged}
  - name: Widget whose reason is null
    desired: *widget
    live: {status: {conditions: [{type: Ready, status: 'False', reason: null}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget available, in the words of a template
    desired: *widget
    live: {status: {conditions: [{type: Available, status: 'True', reason: Reconciling}]}}
    expect: {verdict: converged}
  - name: Widget ready after a stage that stays true
    desired: *widget
    live:
      {status: {conditions: [{type: Creating, status: 'True', lastTransitionTime: '2030-01-01T00:00:00Z'},
        {type: Ready, status: 'True', lastTransitionTime: '2030-01-02T00:00:00Z'}]}}
    expect: {verdict: converged}
  - name: Widget ready before a stage began
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True', lastTransitionTime: '2030-01-01T00:00:00Z'},
        {type: Provisioning, status: 'True', lastTransitionTime: '2030-01-02T00:00:00Z'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready in the middle of an upgrade
    desired: *widget
    live:
      {status: {conditions: [{type: UpgradeInProgress, status: 'True', lastTransitionTime: '2030-01-01T00:00:00Z'},
        {type: Ready, status: 'True', lastTransitionTime: '2030-01-02T00:00:00Z'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget running with references unresolved
    desired: *widget
    live: {status: {phase: Running, conditions: [{type: ReferencesResolved, status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Widget ready and not suspended
    desired: *widget
    live:
      {status: {conditions: [{type: Ready, status: 'True'}, {type: Suspended, status: 'False', reason: Reconciling}]}}
    expect: {verdict: converged}
