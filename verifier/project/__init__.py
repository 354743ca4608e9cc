"""`verifier.yaml`."""
