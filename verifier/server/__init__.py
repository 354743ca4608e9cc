"""`verifier serve`: the monitor's reports over HTTP."""
