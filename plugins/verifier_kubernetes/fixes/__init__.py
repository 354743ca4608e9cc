"""What would fix a finding: commands that put a cluster back, and edits of the sources."""
