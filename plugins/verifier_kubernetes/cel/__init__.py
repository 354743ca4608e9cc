"""The CEL libraries that a Kubernetes 1.34 API server gives to admission policies. `library.py` lists them."""
