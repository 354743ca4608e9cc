"""A scan for a person: each release or application with what is wrong in it, worst first, on about two screens."""

from __future__ import annotations

import json
import re
import shlex
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from verifier.model.finding import FIELD_CODES, Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.verdict import Verdict, worst
from verifier.output.findings import gist, indented
from verifier.output.terminal import paragraphs, title, worst_first
from verifier.output.text import counted, paint, plain
from verifier.output.values import ValueFormatter

MAX_GROUPS = 12
MAX_LINES = 54
"""For the groups together. The heading and the closing lines come on top."""

_NOBODY = "Managed by nobody"
_FEWEST_LINES, _MAX_FIELDS, _MAX_NAMES, _MAX_PENDING = 3, 3, 6, 2
_VALUE_WIDTH, _MESSAGE_WIDTH = 48, 140
_WORDS = ("edited", "missing", "failing", "unmanaged", "pending", "unknown")
_NAMED_ITEM = re.compile(r"\[\?\(@\.name=='([^']*)'\)\]")


@dataclass
class _Group:
    name: str
    resources: list[ResourceReport] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Those about the release as a whole."""

    @property
    def verdict(self) -> Verdict:
        return worst([*(each.verdict for each in self.resources), *(each.verdict for each in self.findings)])

    @property
    def tally(self) -> Counter[str]:
        words = [_state(each.findings) for each in self.resources if each.findings]
        return Counter(words + [_word(each) for each in self.findings])

    def rank(self) -> tuple[Any, ...]:
        tally = self.tally
        harmed = tally["edited"] + tally["missing"] + tally["failing"]
        return -self.verdict.severity, -harmed, -tally.total(), self.name


def render_scan(report: Report, context: str, kubeconfig: str | None, *, colour: bool, full: bool) -> str:
    groups = _groups(report)
    troubled = sorted((each for each in groups if each.verdict is not Verdict.CONVERGED), key=_Group.rank)
    # What nobody manages is in no other group, so it is never among those that are only counted.
    shown = [each for place, each in enumerate(troubled) if full or place < MAX_GROUPS or each.name == _NOBODY]
    bodies = [_entries(each, colour, full) for each in shown]
    limit = None if full else _lines_for_each([sum(map(len, body)) for body in bodies])
    blocks = [_heading(report, context, groups, colour)]
    for group, body in zip(shown, bodies, strict=True):
        heading = title(group.verdict, group.name, colour) + f": {_tallied(group.tally)}"
        blocks.append([heading, *indented(_cut(body, limit))])
    rest = [each.name for each in troubled if each not in shown]
    sound = [each.name for each in groups if each.verdict is Verdict.CONVERGED]
    lists = [(f"{len(rest)} more with findings (--verbose shows them)", rest), ("As deployed, and ready", sound)]
    blocks.append([plain(f"{label}: {_few(names, full)}") for label, names in lists if names])
    return paragraphs([*blocks, _limits(report), _onward(report, context, kubeconfig)])


def _groups(report: Report) -> list[_Group]:
    groups: dict[str, _Group] = {}
    for resource in report.resources:
        name = _application(resource.evidence) or _NOBODY
        groups.setdefault(name, _Group(name)).resources.append(resource)
    for finding in report.findings:
        if name := _application(finding.evidence):
            groups.setdefault(name, _Group(name)).findings.append(finding)
    return [groups[name] for name in sorted(groups)]


def _application(evidence: list[dict[str, Any]]) -> str:
    return next((str(each["application"]) for each in evidence if "application" in each), "")


def _heading(report: Report, context: str, groups: list[_Group], colour: bool) -> list[str]:
    tally: Counter[str] = sum((each.tally for each in groups), Counter())
    converged = report.counts["converged"]
    parts = [_tallied(tally), f"{converged:,} as deployed" if converged else ""]
    summary = ", ".join(filter(None, parts)) or "no deployment was found, and nothing that nobody manages"
    if not report.resources and report.coverage.get("unreadable"):
        summary = "nothing was found in what could be read"
    namespace = f", namespace {report.scope['namespace']}" if report.scope.get("namespace") else ""
    verdict = paint(report.verdict.upper(), report.verdict.value, colour)
    return [
        verdict + plain(f" in {context}{namespace}: {summary}"),
        "  The cluster vouched for itself: it is compared with what it remembers of its deployments, not with sources.",
    ]


def _word(finding: Finding) -> str:
    if finding.verdict is not Verdict.DRIFT:
        return "pending" if finding.verdict is Verdict.PENDING else "unknown"
    if finding.code in FIELD_CODES:
        return "edited"
    return {"missing-live": "missing", "orphan-live": "unmanaged"}.get(finding.code, "failing")


def _state(findings: list[Finding]) -> str:
    """The one word for an object with these findings."""
    return min(map(_word, _drifts(findings) or worst_first(findings)[:1]), key=_WORDS.index)


def _drifts(findings: list[Finding]) -> list[Finding]:
    return [each for each in findings if each.verdict is Verdict.DRIFT]


def _tallied(tally: Counter[str]) -> str:
    return ", ".join(f"{tally[word]:,} {word}" for word in _WORDS if tally[word])


def _entries(group: _Group, colour: bool, full: bool) -> list[list[str]]:
    """The lines of each thing that is wrong in the group, worst first. Objects that share a cause share an entry."""
    entries = [[_line(_word(each), each.message, each.verdict, colour)] for each in worst_first(group.findings)]
    troubled = [each for each in group.resources if each.findings]
    alike: dict[str, list[ResourceReport]] = {}
    for resource in sorted(troubled, key=_urgency):
        if resource.verdict is Verdict.DRIFT:
            entries.append(_drifted(resource, colour, full))
        else:
            alike.setdefault(gist(worst_first(resource.findings)[0]), []).append(resource)
    waiting = [each for each in troubled if each.verdict is Verdict.PENDING]
    if len(waiting) > _MAX_PENDING and not full:
        alike = {message: each for message, each in alike.items() if each[0].verdict is not Verdict.PENDING}
        alike["not ready yet"] = sorted(waiting, key=_urgency)
    for message, resources in alike.items():
        subject = _few([_name(each) for each in resources], True) if full else _name(resources[0])
        subject += f" and {len(resources) - 1:,} more" if len(resources) > 1 and not full else ""
        text = f"{subject}: {_brief(message, _MESSAGE_WIDTH)}"
        entries.append([_line(_state(resources[0].findings), text, resources[0].verdict, colour)])
    return entries


def _urgency(resource: ResourceReport) -> tuple[Any, ...]:
    """Among equals, what reaches beyond one namespace comes first, and then what was written last."""
    times = [cited.get("time") or "" for finding in resource.findings for cited in finding.cited("manager")]
    latest = [-ord(each) for each in max(times, default="")] or [0]
    return -resource.verdict.severity, _WORDS.index(_state(resource.findings)), bool(resource.namespace), latest


def _drifted(resource: ResourceReport, colour: bool, full: bool) -> list[str]:
    findings = sorted(_drifts(resource.findings), key=lambda each: _WORDS.index(_word(each)))
    word, name = _word(findings[0]), _name(resource)
    if word in ("missing", "unmanaged"):
        return [_line(word, name + _who(findings[0]), Verdict.DRIFT, colour)]
    details = [_edit(each) if _word(each) == "edited" else _brief(gist(each), _MESSAGE_WIDTH) for each in findings]
    if word == "failing" and len(details) == 1:
        return [_line(word, f"{name}: {details[0]}", Verdict.DRIFT, colour)]
    if len(details) > _MAX_FIELDS + 1 and not full:
        details[_MAX_FIELDS:] = [f"and {len(details) - _MAX_FIELDS:,} more"]
    return [_line(word, name, Verdict.DRIFT, colour), *(plain(f"{'':12}{each}") for each in details)]


def _edit(finding: Finding) -> str:
    path = _NAMED_ITEM.sub(r"[\1]", (finding.path or "").removeprefix("$."))
    if finding.code == "removed":
        return f"{path} was removed"
    if finding.code == "added":
        return f"{path} set to {_value(_without_name(finding))}{_who(finding)}"
    before, after = ValueFormatter(full=False).pair(finding.desired, finding.observed)
    if before == after or "\\n" in before + after:
        return f"{path} changed{_who(finding)}"
    shared = len(before) > _VALUE_WIDTH and before[:_VALUE_WIDTH] == after[:_VALUE_WIDTH]
    before, after = (f"...{each[-_VALUE_WIDTH:]}" if shared else _brief(each, _VALUE_WIDTH) for each in (before, after))
    return f"{path}: {before} -> {after}{_who(finding)}"


def _without_name(finding: Finding) -> Any:
    """The value of an added variable, whose name the path has already given."""
    item = finding.observed
    return item["value"] if isinstance(item, dict) and item.keys() == {"name", "value"} else item


def _value(value: Any) -> str:
    return _brief(json.dumps(value, ensure_ascii=False, default=str), _VALUE_WIDTH)


def _who(finding: Finding) -> str:
    """The last writer, or for a whole object its first. A manager's time is that of its last write to the object."""
    managers = sorted(finding.cited("manager"), key=lambda each: each.get("time") or "")
    if not managers:
        return ""
    manager = managers[-1 if finding.path else 0]
    time = str(manager.get("time") or "")[:16].replace("T", " ")
    return f"  (by {manager.get('name')}{f', {time} UTC' if time else ''})"


def _line(word: str, text: str, verdict: Verdict, colour: bool) -> str:
    return paint(f"{word:<9}", verdict.value, colour) + " " + plain(text)


def _name(resource: ResourceReport) -> str:
    return full_name(resource.id, group=False)


def _brief(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def _few(names: list[str], full: bool) -> str:
    if full or len(names) <= _MAX_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[:_MAX_NAMES])} and {len(names) - _MAX_NAMES:,} more"


def _lines_for_each(sizes: list[int]) -> int:
    """The largest share with which all groups fit. Each also takes a title, a blank line and a count of the rest."""
    limit = MAX_LINES
    while limit > _FEWEST_LINES and sum(min(size, limit + 1) + 2 for size in sizes) > MAX_LINES:
        limit -= 1
    return limit


def _cut(entries: list[list[str]], limit: int | None) -> list[str]:
    lines: list[str] = []
    for place, entry in enumerate(entries):
        if limit and lines and len(lines) + len(entry) > limit + (place == len(entries) - 1):
            return [*lines, f"and {len(entries) - place:,} more (--verbose shows them)"]
        lines += entry
    return lines


def _limits(report: Report) -> list[str]:
    lines = []
    for finding in report.findings:
        if not _application(finding.evidence) and finding.code != "nothing-declared":
            lines += [f"Not seen: {finding.message}", f"  {finding.next_step}"]
    for entry in report.coverage.get("unchecked") or ():
        lines.append(f"Not checked in {counted(len(entry.get('resources') or ()), 'object')}: {entry.get('message')}")
    return [plain(line) for line in lines]


def _onward(report: Report, context: str, kubeconfig: str | None) -> list[str]:
    flags = str(report.desired["sources"][0].get("init") or "--desired PATH")
    words = ["verifier", "init", _environment_name(context), "--context", context]
    words += ["--kubeconfig", kubeconfig] if kubeconfig else []
    if (namespace := report.scope.get("namespace")) and "--namespace" not in flags:
        words += ["--namespace", namespace]
    lead = "To verify the cluster against your sources, run this in their repository:"
    return [lead, plain(f"  {shlex.join(words)} {flags}")]


def _environment_name(context: str) -> str:
    """The last part of the context's name, which for a cloud's cluster is the one that people use."""
    last = re.split(r"[/:@]", context.lower())[-1]
    return re.sub(r"[^a-z0-9]+", "-", last).strip("-")[:40].strip("-") or "prod"
