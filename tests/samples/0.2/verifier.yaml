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
      uid: 5e58f87a-8837-4306-8f95-e6740aa35559
    scope:
      namespace: default
