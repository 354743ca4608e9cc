"""Layered configuration: merged under a Precedence policy, with the origin of every field."""
