apiVersion: verifier/v1
kind: Project
ledger: ledger.db
trust: trust.yaml
policies:
- policies
notify:
- urlVariable: CHANNEL
  environments:
  - other
environments:
  shop:
    desired:
      paths:
      - desired
    probes:
    - name: self
      dns: localhost
    approvals:
      count: 2
      exclude:
      - planner
      - executor
    target: &id001
      context: lab
      uid: 9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d
    scope: &id002
      namespace: default
  other:
    desired:
      paths:
      - other
    target: *id001
    scope: *id002
