apiVersion: verifier/v1
kind: Trust
signers:
- identity: ci
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAB5EnQB2/JO1SkVGag45eNPi8vSe6n+fkUdqphKQ1b+
  roles:
  - attester
  - planner
  - executor
  - gatekeeper
  - deviator
  environments:
  - '*'
- identity: first
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINjwukqKRqd2pMWPj222jl3wWqDrEjJC03NZ8mIsqNwK
  roles:
  - release
  environments:
  - '*'
- identity: second
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOXo6BczSY6qzvPWbvd/2gBjyjIHOcQcJYeSq0azBvl9
  roles:
  - audit
  environments:
  - '*'
