"""Turn a declaration, an observation, policies and a time into a report. It uses no network and no clock."""
