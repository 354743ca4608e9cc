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
      uid: ad6cc7cb-ca49-4dea-966f-8a57f340e04c
    scope:
      namespace: default
