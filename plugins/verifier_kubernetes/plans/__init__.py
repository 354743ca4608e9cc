"""What plans and rollbacks need to know about Kubernetes."""
