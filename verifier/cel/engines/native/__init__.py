"""cel-expr-python, the default engine."""
