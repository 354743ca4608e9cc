"""Helm's records of a release, as evidence of its status and of what no render can reproduce."""
