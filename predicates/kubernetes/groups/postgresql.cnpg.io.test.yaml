apiVersion: verifier/v1
kind: PolicyTest
tests:
  - name: Cluster Cluster in healthy state
    desired: &cluster {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: sample}, spec: {instances: 2}}
    live: {status: {phase: Cluster in healthy state, readyInstances: 2}}
    expect: {verdict: converged}
  - name: Cluster Cluster is unrecoverable and needs manual intervention
    desired: *cluster
    live: {status: {phase: Cluster is unrecoverable and needs manual intervention, readyInstances: 2}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Cluster with no status
    desired: *cluster
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster Setting up primary
    desired: *cluster
    live: {status: {phase: Setting up primary, readyInstances: 2}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Cluster in a state from a later release
    desired: *cluster
    live: {status: {phase: Novel, readyInstances: 2}}
    expect: {verdict: unknown, findings: [{check: recognised}]}
  - name: Cluster short of an instance
    desired: *cluster
    live: {status: {phase: Cluster in healthy state, readyInstances: 1}}
    expect: {verdict: pending, findings: [{check: all-instances}]}
  - name: Backup completed
    desired: &backup {apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: sample}}
    live: {status: {phase: completed}}
    expect: {verdict: converged}
  - name: Backup failed
    desired: *backup
    live: {status: {phase: failed}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Backup with no status
    desired: *backup
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Backup running
    desired: *backup
    live: {status: {phase: running}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Backup in a state from a later release
    desired: *backup
    live: {status: {phase: Novel}}
    expect: {verdict: unknown, findings: [{check: recognised}]}
  - name: Database applied
    desired: &database {apiVersion: postgresql.cnpg.io/v1, kind: Database, metadata: {name: sample}}
    live: {status: {applied: true}}
    expect: {verdict: converged}
  - name: Database not applied
    desired: *database
    live: {status: {applied: false}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: Database with no status
    desired: *database
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: ScheduledBackup has no readiness
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: ScheduledBackup, metadata: {name: sample}}
    expect: {verdict: converged}
  - name: Cluster healthy, whose archiving fails
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: sample}, spec: {instances: 1}}
    live:
      {status: {phase: Cluster in healthy state, readyInstances: 1, conditions: [{type: Ready, status: 'True'},
        {type: ContinuousArchiving, status: 'False', reason: ContinuousArchivingFailing}]}}
    expect: {verdict: drift, findings: [{check: backed-up}]}
  - name: Cluster healthy, with a backup under way
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: sample}, spec: {instances: 1}}
    live:
      {status: {phase: Cluster in healthy state, readyInstances: 1, conditions: [{type: Ready, status: 'True'},
        {type: LastBackupSucceeded, status: 'False', reason: BackupStarted}]}}
    expect: {verdict: converged}
  - name: Cluster healthy but not Ready
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: sample}, spec: {instances: 1}}
    live: {status: {phase: Cluster in healthy state, readyInstances: 1, conditions: [{type: Ready, status: 'False'}]}}
    expect: {verdict: pending, findings: [{check: conditions-agree}]}
  - name: Pooler active
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: sample}}
    live: {status: {phase: active, instances: 1}}
    expect: {verdict: converged}
  - name: Pooler without its cluster
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: sample}}
    live: {status: {phase: inactive}}
    expect: {verdict: pending, findings: [{check: ready}]}
  - name: Pooler failed
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: sample}}
    live: {status: {phase: failed}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ScheduledBackup with an error
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: ScheduledBackup, metadata: {name: sample}}
    live: {status: {error: bad schedule}}
    expect: {verdict: drift, findings: [{check: not-failed}]}
  - name: ScheduledBackup that was checked
    desired: {apiVersion: postgresql.cnpg.io/v1, kind: ScheduledBackup, metadata: {name: sample}}
    live: {status: {lastCheckTime: '2030-01-01T00:00:00Z'}}
    expect: {verdict: converged}
