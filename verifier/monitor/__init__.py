"""Keeping the report of each environment current, for `verifier serve`. There is no HTTP here."""
