apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: CloneSet at its partition
    desired:
      &cloneset {apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, metadata: {name: sample}, spec: {replicas: 4,
        updateStrategy: {partition: 50%}}}
    live: {status: {replicas: 4, availableReplicas: 4, updatedReplicas: 2}}
    expect: {verdict: converged}
  - name: CloneSet that cannot scale
    desired: *cloneset
    live: {status: {replicas: 1, conditions: [{type: FailedScale, status: 'True'}]}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: CloneSet below its partition
    desired: *cloneset
    live: {status: {replicas: 4, availableReplicas: 4, updatedReplicas: 1}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: CloneSet with no status
    desired: *cloneset
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: StatefulSet at its partition
    desired:
      {apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, metadata: {name: sample}, spec: {replicas: 3,
        updateStrategy: {rollingUpdate: {partition: 2}}}}
    live: {status: {replicas: 3, availableReplicas: 3, updatedReplicas: 1}}
    expect: {verdict: converged}
  - name: DaemonSet on every node
    desired: &daemonset {apiVersion: apps.kruise.io/v1alpha1, kind: DaemonSet, metadata: {name: sample}}
    live: {status: {desiredNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 2}}
    expect: {verdict: converged}
  - name: DaemonSet with an old pod
    desired: *daemonset
    live: {status: {desiredNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 1}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: DaemonSet with no status
    desired: *daemonset
    expect: {verdict: pending, findings: [{check: ready}]}
