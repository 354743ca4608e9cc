apiVersion: verifier/v1
kind: Trust
signers:
- identity: ci
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIH7VDAnIj97T45baKF8zexPZDc0mNPbN0z18+ImXRfAs
  roles:
  - attester
  - planner
  - executor
  - gatekeeper
  - deviator
  environments:
  - '*'
- identity: first
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBLmuAuTHwy1Se8zniL9A7eMJmLYc295cCGljAPP2bRv
  roles:
  - release
  environments:
  - '*'
- identity: second
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIH3z8yNovqjJAFAuBWAQcAVkLhmy8k7oCqBlENH80dsQ
  roles:
  - audit
  environments:
  - '*'
