apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Pod running and ready
    desired: &pod {apiVersion: v1, kind: Pod, metadata: {name: sample}}
    live: {status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}}
    expect: {verdict: converged}
  - name: Pod succeeded
    desired: *pod
    live: {status: {phase: Succeeded, conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: converged}
  - name: Pod failed
    desired: *pod
    live: {status: {phase: Failed}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Pod in a crash loop
    desired: *pod
    live:
      status:
        phase: Running
        containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}}]
        conditions: [{type: Ready, status: 'False'}]
    expect: {verdict: drift, findings: [{check: no-crash-loop, code: failed}, {check: ready}]}
  - name: Pod that is starting
    desired: *pod
    live: {status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Pod being resized
    desired: *pod
    live:
      status:
        phase: Running
        conditions: [{type: Ready, status: 'True'}, {type: PodResizePending, status: 'True', reason: Deferred}]
    expect: {verdict: pending, findings: [{check: resized}]}
