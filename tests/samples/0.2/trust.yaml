apiVersion: verifier/v1
kind: Trust
signers:
- identity: ci
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHqEYTj2BjIsHX1Mp3IVbHm87UppHXNlxmYJqqW6Uih5
  roles:
  - attester
  - release
  environments:
  - shop
