apiVersion: verifier/v1
kind: IgnorePolicy
metadata:
  name: kubernetes/unfollowed-applications
  version: 1.0.0
  optIn: true
  description: >-
    Accepts that a declared HelmRelease, Kustomization, Application or ApplicationSet is verified without what it
    deploys. The report then lists it as not checked, in place of the finding `not-followed`.
params:
  # Globs of Kind/namespace/name.
  applications: ["*"]
rules: []
