apiVersion: verifier/v1
kind: Predicate
metadata:
  name: kubernetes/disruption-budgets
  version: 1.0.0
  description: A PodDisruptionBudget covers each workload that has several replicas.
  optIn: true
match: {group: apps, kind: [Deployment, StatefulSet]}
params:
  # A budget for a single Pod either protects nothing or blocks the drain of its node.
  replicas: 2
checks:
  - name: has-budget
    when: "(has(observed.spec.replicas) ? observed.spec.replicas : 1) >= params.replicas"
    expect: size(selecting('PodDisruptionBudget.policy', resource.namespace, observed.spec.template.metadata.labels)) > 0
    otherwise: drift
    message: No PodDisruptionBudget covers the workload's Pods
    next: Declare a budget whose selector fits the labels of the Pod template
