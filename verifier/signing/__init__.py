"""Keys, trust and DSSE envelopes, for any kind of statement."""
