apiVersion: v2
name: verifier
description: Keeps a project's environments verified, with read-only rights
type: application
version: 0.2.0
appVersion: 0.2.0
# git-sync runs as a sidecar container, and those are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
