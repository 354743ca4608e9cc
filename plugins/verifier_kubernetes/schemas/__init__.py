"""What is known about each kind: its fields, their types and defaults, and the spellings of their values."""
