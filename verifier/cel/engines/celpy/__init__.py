"""cel-python, the second engine."""
