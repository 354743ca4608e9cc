apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: PipelineRun succeeded
    desired: &pipelinerun {apiVersion: tekton.dev/v1, kind: PipelineRun, metadata: {name: sample}}
    live: {status: {conditions: [{type: Succeeded, status: 'True'}]}}
    expect: {verdict: converged}
  - name: PipelineRun timed out
    desired: *pipelinerun
    live: {status: {conditions: [{type: Succeeded, status: 'False', reason: PipelineRunTimeout}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: PipelineRun running
    desired: *pipelinerun
    live: {status: {conditions: [{type: Succeeded, status: Unknown, reason: Running}]}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: PipelineRun with no status
    desired: *pipelinerun
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Task has no readiness
    desired: {apiVersion: tekton.dev/v1, kind: Task, metadata: {name: sample}}
    expect: {verdict: converged}
