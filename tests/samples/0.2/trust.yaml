apiVersion: verifier/v1
kind: Trust
signers:
- identity: ci
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIErsKqVr26ED+DYXQjaSAd5wPmVtPeouv3o5aryEYAIh
  roles:
  - attester
  - release
  environments:
  - shop
