apiVersion: verifier/v1
kind: Project
ledger: ledger.db
trust: trust.yaml
environments:
  shop:
    desired:
      paths:
      - old
    target:
      context: lab
      uid: 9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d
    scope:
      namespace: default
