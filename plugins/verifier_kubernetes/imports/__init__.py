"""Argo CD's and Flux's rules as policies. What has no faithful translation is listed instead."""
