"""Files, programs, git and plugin loading."""
