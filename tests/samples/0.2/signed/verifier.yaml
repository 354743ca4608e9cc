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
      uid: 5e58f87a-8837-4306-8f95-e6740aa35559
    scope: &id002
      namespace: default
  other:
    desired:
      paths:
      - other
    target: *id001
    scope: *id002
