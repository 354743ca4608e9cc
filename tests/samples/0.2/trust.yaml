apiVersion: verifier/v1
kind: Trust
signers:
- identity: ci
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIF8l+4hi7S80ABADCkx/SRDYvDEG63e6qDgOJmdNbDJZ
  roles:
  - attester
  - release
  environments:
  - shop
