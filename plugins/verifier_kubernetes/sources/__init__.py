"""Desired state that a program renders: Helm, Helmfile, Kustomize, or any command."""
