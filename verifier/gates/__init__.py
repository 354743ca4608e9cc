"""Decisions on reports."""
