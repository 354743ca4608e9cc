"""A reversal as a shell script."""

from __future__ import annotations

from verifier.domain.fixes import Reversal
from verifier.model.report import Report
from verifier.output.text import plain_lines


def render_script(reversal: Reversal, report: Report) -> str:
    return plain_lines(["#!/bin/sh", *(f"# Left: {each.finding.fingerprint}: {each.reason}" for each in reversal.left)])
