apiVersion: verifier/v1
kind: Trust
signers:
- identity: ci
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIN9AMsu25H6kfsO6NrOh9OrOnaqZP9GSoR2fTHWm55To
  roles:
  - attester
  - planner
  - executor
  - gatekeeper
  - deviator
  environments:
  - '*'
- identity: first
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMnQw1BiGYfSVk4TOn0aZ+IviP8pmepf+11kHrHO6POq
  roles:
  - release
  environments:
  - '*'
- identity: second
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKnWTQWgEW72wvefBpo+O8jwtpmq7M++3wr24krmhCkp
  roles:
  - audit
  environments:
  - '*'
