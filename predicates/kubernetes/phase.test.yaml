apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Widget in phase Available
    desired: &widget {apiVersion: shop.example/v1, kind: Widget, metadata: {name: sample}}
    live: {status: {phase: Available}}
    expect: {verdict: converged}
  - name: Widget in phase Enabled
    desired: *widget
    live: {status: {phase: Enabled}}
    expect: {verdict: converged}
  - name: Widget in phase RUNNING
    desired: *widget
    live: {status: {phase: RUNNING}}
    expect: {verdict: converged}
  - name: Widget in phase Pending
    desired: *widget
    live: {status: {phase: Pending}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: Widget in state initializing
    desired: *widget
    live: {status: {state: initializing}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: Widget in phase NotReady
    desired: *widget
    live: {status: {phase: NotReady}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: Widget in phase FailedValidation
    desired: *widget
    live: {status: {phase: FailedValidation}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget ready but of red health
    desired: *widget
    live: {status: {phase: Ready, health: red}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget in a phase of its own
    desired: *widget
    live: {status: {phase: Marinating}}
    expect: {verdict: unknown, findings: [{check: recognised}]}
  - name: Widget in a phase of its own, and Ready
    desired: *widget
    live: {status: {phase: Marinating, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget Ready in a failed phase
    desired: *widget
    live: {status: {phase: Failed, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget active with a failed operation
    desired: *widget
    live: {status: {phase: Active, syncState: Failed}}
    expect: {verdict: unknown, findings: [{check: uncontested}]}
  - name: Widget active with an error
    desired: *widget
    live: {status: {phase: Active, error: no route}}
    expect: {verdict: unknown, findings: [{check: uncontested}]}
  - name: Widget whose state is a number
    desired: *widget
    live: {status: {state: 1}}
    expect: {verdict: unknown}
  - name: WidgetBackup still running
    desired: &widgetbackup {apiVersion: shop.example/v1, kind: WidgetBackup, metadata: {name: sample}}
    live: {status: {phase: Running}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: WidgetBackup completed
    desired: *widgetbackup
    live: {status: {phase: Completed}}
    expect: {verdict: converged}
  - name: Widget that completed without success
    desired: *widget
    live: {status: {phase: Completed, success: false}}
    expect: {verdict: unknown, findings: [{check: uncontested}]}
  - name: Widget that runs degraded
    desired: *widget
    live: {status: {phase: Running, degraded: true}}
    expect: {verdict: unknown, findings: [{check: uncontested}]}
  - name: Widget whose flags agree with its phase
    desired: *widget
    live: {status: {phase: Completed, success: true, failed: false, paused: false}}
    expect: {verdict: converged}
  - name: Widget Ready while it restores
    desired: *widget
    live: {status: {phase: RestoringData, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: Widget Ready after its provisioning
    desired: *widget
    live: {status: {phase: ProvisioningComplete, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget Ready in a degraded phase
    desired: *widget
    live: {status: {phase: PartiallyDegraded, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Widget Ready with a part under way
    desired: *widget
    live: {status: {lastOperation: {state: Processing}, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: pending, findings: [{check: settled}]}
  - name: Widget Ready with a part failed
    desired: *widget
    live: {status: {backup: {phase: Failed}, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: unknown, findings: [{check: uncontested}]}
  - name: Widget Ready with an error
    desired: *widget
    live: {status: {error: no route, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: unknown, findings: [{check: uncontested}]}
  - name: Widget Ready with parts that agree
    desired: *widget
    live:
      {status: {backup: {phase: Done}, syncState: Idle, previousPhase: Failed, conditions: [{type: Ready,
        status: 'True'}]}}
    expect: {verdict: converged}
  - name: Widget not Ready, with an error
    desired: *widget
    live: {status: {error: no route, conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: pending}
  - name: Widget with a terminal failure
    desired: *widget
    live: {status: {ready: true, failureReason: CreateError}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: The state of a part does not explain readiness
    desired: *widget
    live: {status: {backup: {phase: Ready}}}
    expect: {verdict: unknown}
