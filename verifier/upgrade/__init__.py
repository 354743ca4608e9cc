"""Upgrades of a standard package under a customer's overlay: assessment, decisions and bindings."""
