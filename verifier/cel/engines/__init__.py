"""A folder for each CEL engine."""
