"""A report for a person: the decision first, then what needs attention, worst first."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from verifier.model.finding import Finding
from verifier.model.report import Report, full_name
from verifier.model.sides import ResourceId
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict, worst
from verifier.output.advisories import advisory_lines
from verifier.output.findings import Row, creation_text, finding_lines, indented, labelled, place, row_lines
from verifier.output.groups import Group, Member, alike, edit_of, groups_of, step_without_fingerprint
from verifier.output.summary import MAX_NAMES, closing_lines, heading_lines, hidden_lines
from verifier.output.text import counted, paint, plain, shortened
from verifier.output.values import ValueFormatter
from verifier.output.view import USUAL, View

_LEADING_COMMAND = re.compile(r"`[^`]+`(?= prints )")
_VALUE_WIDTH = 60


def render_report(report: Report, *, colour: bool = False, view: View = USUAL) -> str:
    writer = GroupWriter(report, view, colour)
    blocks = [
        heading_lines(report, colour, verbose=view.verbose),
        [line for each in worst_first(report.findings) for line in writer.about_the_run(each)],
        *map(writer.lines, groups_of(report, view)),
        advisory_lines(report.advisories, colour, view),
        hidden_lines(report, view) + closing_lines(report, verbose=view.verbose),
    ]
    return paragraphs(blocks)


def paragraphs(blocks: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def title(verdict: Verdict, name: str, colour: bool) -> str:
    return f"{paint(verdict.upper(), verdict.value, colour)} {paint(name, 'bold', colour)}"


def worst_first(findings: list[Finding]) -> list[Finding]:
    """Another revision comes before all else, since it may explain the rest."""
    return sorted(findings, key=lambda finding: (finding.code != "other-revision", -finding.verdict.severity))


def namer(report: Report) -> Callable[[ResourceId], str]:
    """Names resources as `explain` accepts them, adding the group only where two names would be the same."""
    uses = Counter((each.kind, each.namespace, each.name) for each in report.resources)
    return lambda id: full_name(id, group=uses[id[1:]] > 1)


class GroupWriter:
    """Gives each piece of advice once, where it first applies. A command that fixes something is always given."""

    def __init__(self, report: Report, view: View, colour: bool) -> None:
        self.name = namer(report)
        self._verbose, self._colour = view.verbose, colour
        self._steps_given: set[str] = set()
        self._paths = [finding.path for finding in report.all_findings() if finding.path]
        self._now: datetime | None = None
        with suppress(ValueError):
            self._now = parse_time(report.evaluated_at)

    def about_the_run(self, finding: Finding) -> list[str]:
        return self._alone(finding)

    def lines(self, group: Group) -> list[str]:
        if group.shares == "fault":
            return self._fault(group)
        if group.shares == "resource":
            findings, name = worst_first([each.finding for each in group.members]), self.name(group.members[0][0].id)
            edits = alike(findings, lambda each: edit_of(each) or id(each))
            body = (self._one_edit(each, name) if len(each) > 1 else self._alone(each[0], name) for each in edits)
            return [title(group.verdict, name, self._colour), *indented([line for each in body for line in each])]
        findings, lines = [each.finding for each in group.members], []
        for members in group.by_resource:
            name, own = self.name(members[0].resource.id), [each.finding for each in members]
            lines += [title(worst(each.verdict for each in own), name, self._colour), *indented(self._bare(own, name))]
        return [paint(_edit_heading(findings), "bold", self._colour), *lines, *indented(self._steps(findings))]

    def _finding(self, finding: Finding, name: str | None) -> list[str]:
        return finding_lines(
            finding, colour=self._colour, next_step=False, resource=name, brief=not self._verbose, now=self._now
        )

    def _alone(self, finding: Finding, name: str | None = None) -> list[str]:
        return self._finding(finding, name) + indented(self._steps([finding]))

    def _one_edit(self, findings: list[Finding], name: str) -> list[str]:
        return [plain(_edit_heading(findings)), *self._bare(findings, name), *indented(self._steps(findings))]

    def _bare(self, findings: list[Finding], name: str) -> list[str]:
        """The findings of one edit, without the manager that its heading names."""
        lines = []
        for finding in findings:
            edit = edit_of(finding)
            others = [each for each in finding.evidence if (each.get("name"), each.get("time")) != edit]
            lines += self._finding(replace(finding, evidence=others), name)
        return lines

    def _fault(self, group: Group) -> list[str]:
        findings = [each.finding for each in group.members]
        first, listed = findings[0], group.members if self._verbose else group.members[:MAX_NAMES]
        same_values = len({repr((each.desired, each.observed)) for each in findings}) == 1
        same_edit = len(set(map(edit_of, findings))) == 1
        shared = [each | {"values": None} for each in first.cited("check")]
        shared += [{key: each.get(key) for key in ("type", "reason", "message")} for each in first.cited("cause")]
        shown = replace(first, evidence=shared + (first.cited("manager") if same_edit else []))
        names = [self._member(each, values=not same_values, edit=not same_edit) for each in listed]
        if more := len(findings) - len(listed):
            names.append(f"and {more:,} more (--verbose lists all)")
        body = self._finding(shown if same_values else replace(shown, desired=None, observed=None), None)
        body += indented(row_lines(labelled("affects", names), self._colour) + self._steps(findings))
        heading = title(group.verdict, counted(len(group.by_resource), "resource"), self._colour)
        return [heading, *indented(body)]

    def _member(self, found: Member, *, values: bool, edit: bool) -> str:
        finding, notes = found.finding, []
        if values:
            before, after = ValueFormatter(full=False).pair(finding.desired, finding.observed)
            sides = {"added": [after], "removed": [before]}.get(finding.code, [before, after])
            notes.append(" -> ".join(shortened(side, _VALUE_WIDTH) for side in sides))
        if edit and (written := edit_of(finding)):
            notes.append(f"by {written.manager} at {written.time}")
        notes += [f"created {made}" for each in finding.cited("creation") if (made := creation_text(each, self._now))]
        if finding.verdict is not Verdict.UNKNOWN:
            notes += filter(None, map(place, finding.cited("declaration")))
        return self.name(found.resource.id) + (f" ({', '.join(notes)})" if notes else "")

    def _steps(self, findings: list[Finding]) -> list[str]:
        rows: list[Row] = []
        for same in alike(findings, step_without_fingerprint):
            advice, step = step_without_fingerprint(same[0]), self._joint_step(same)
            if advice in self._steps_given:
                command = _LEADING_COMMAND.match(step) if step != advice else None
                step = command[0] if command else "" if step == advice else step
            self._steps_given.add(advice)
            rows += labelled("next", step.strip().split("\n")) if step else []
        return row_lines(rows, self._colour)

    def _joint_step(self, findings: Sequence[Finding]) -> str:
        """One command for all. It picks them by their path if there are many, and no other finding is there."""
        first = findings[0]
        is_many = len(findings) > MAX_NAMES and not self._verbose
        # Whole objects have no path to pick them by, so the command is for those that are listed.
        picked = findings[:MAX_NAMES] if is_many and not first.path else findings
        picks = " ".join(f"--fingerprint {each.fingerprint}" for each in picked)
        if is_many and first.path and self._are_all_at(first.path, findings):
            picks = f"--path {shlex.quote(first.path)}"
        return first.next_step.replace(f"--fingerprint {first.fingerprint}", picks)

    def _are_all_at(self, path: str, findings: Sequence[Finding]) -> bool:
        there = sum(each.startswith(path) for each in self._paths)
        return there == len(findings) and all(each.path == path for each in findings)


def _edit_heading(findings: list[Finding]) -> str:
    """A manager has one time for all its fields in an object, which is that of its last write."""
    edit = edit_of(findings[0])
    assert edit
    return f"{counted(len(findings), 'field')} last written by {edit.manager} at {edit.time}:"
