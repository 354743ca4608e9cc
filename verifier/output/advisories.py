"""Advisories as text: one entry for each check, with the resources that it speaks of."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model.report import Advisory, ResourceReport, full_name
from verifier.output.findings import indented, labelled, place, row_lines
from verifier.output.groups import alike
from verifier.output.summary import first_few
from verifier.output.text import paint, plain
from verifier.output.view import USUAL, View


def advisory_lines(advisories: Sequence[Advisory], colour: bool = False, view: View = USUAL) -> list[str]:
    lines = []
    for group in by_check(advisories, view):
        first = group[0]
        lines.append(f"{paint('ADVISORY', 'pending', colour)} {paint(first.check, 'bold', colour)} ({weight(first)})")
        members = [plain(_member(each)) for each in group]
        lines += indented(members if view.verbose else first_few(members))
        lines += indented(row_lines(labelled("next", first.finding.next_step.strip().split("\n")), colour))
    return lines


def by_check(advisories: Sequence[Advisory], view: View = USUAL) -> list[list[Advisory]]:
    shown = [each for each in advisories if view.shows(ResourceReport(*each.resource or ("",) * 4), each.finding)]
    return alike(shown, lambda each: (each.check, each.evaluated))


def weight(advisory: Advisory) -> str:
    return f"would be {advisory.finding.verdict}" if advisory.evaluated else "could not be evaluated"


def subject_of(advisory: Advisory) -> str:
    return full_name(advisory.resource) if advisory.resource else "The whole run"


def _member(advisory: Advisory) -> str:
    finding = advisory.finding
    where = "".join(f" ({each})" for each in map(place, finding.cited("declaration")) if each)
    return " ".join(filter(None, [f"{subject_of(advisory)}:", finding.path, *finding.message.split()])) + where
