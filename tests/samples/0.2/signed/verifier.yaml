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
      uid: ad6cc7cb-ca49-4dea-966f-8a57f340e04c
    scope: &id002
      namespace: default
  other:
    desired:
      paths:
      - other
    target: *id001
    scope: *id002
