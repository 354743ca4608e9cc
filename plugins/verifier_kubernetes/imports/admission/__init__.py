"""Kubernetes' ValidatingAdmissionPolicies and Kyverno's ValidatingPolicies, as Predicates on what already runs."""
