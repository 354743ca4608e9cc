"""What stands above and below the findings: the decision, what it rests on, and what was excused."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from verifier.model.coverage import ANY
from verifier.model.finding import Finding
from verifier.model.report import Report
from verifier.model.verdict import Verdict
from verifier.output.findings import described, indented
from verifier.output.text import counted, paint, plain
from verifier.output.view import View

MAX_NAMES = 10

_PROOFS = {
    "uid": "the target's uid",
    "server-ca": "the server's URL and certificate authority, not by the target's uid",
}


def heading_lines(report: Report, colour: bool, *, verbose: bool = True) -> list[str]:
    verdict = report.verdict
    where = f" in {report.environment}" if report.environment else ""
    decision = paint(verdict.upper(), verdict.value, colour) + plain(f"{where}: {tally(report)}")
    return [decision, *indented([plain(line) for line in basis(report, verbose=verbose)])]


def tally(report: Report) -> str:
    if not report.resources:
        # The wording must also suit refusals from commands that verify nothing.
        refused = report.verdict is Verdict.REFUSED
        return f"{counted(len(report.findings), 'problem')} to fix first" if refused else "nothing was verified"
    counts = report.counts
    parts = [f"{counts[each]:,} {each}" for each in reversed(Verdict) if counts[each]]
    if report.findings:
        parts.append(f"{counted(len(report.findings), 'finding')} about the whole run")
    if report.advisories:
        parts.append(advisory_tally(len(report.advisories), sum(not each.evaluated for each in report.advisories)))
    return ", ".join(parts)


def advisory_tally(total: int, unevaluated: int) -> str:
    failed = f" ({unevaluated:,} not evaluated)" if unevaluated else ""
    return f"{total:,} {'advisory' if total == 1 else 'advisories'}{failed}"


def run_findings(report: Report) -> list[Finding]:
    """The findings about the whole run. An empty report gets one, since some formats show no findings as green."""
    if report.resources or any(each.verdict is not Verdict.PENDING for each in report.findings):
        return report.findings
    empty = Finding("nothing-declared", Verdict.UNKNOWN, "nothing was verified", "Check the desired source.")
    return [empty, *report.findings]


def basis(report: Report, *, verbose: bool = True) -> list[str]:
    """What the verdict rests on. All that limits its meaning is said even without `verbose`."""
    coverage, lines = report.coverage, []
    if report.resources and "expected" in coverage:
        orphans = coverage.get("orphans")
        lines += [
            f"{coverage.get('observed', 0):,} of {counted(coverage['expected'], 'expected object')} observed",
            f"Orphans looked for: {orphans}" if orphans else "Orphans not looked for: no scope was given",
        ]
    for key, how in (("kinds", "all kinds but"), ("exclude", "the excluded")):
        if names := report.scope.get(key):
            lines.append(f"Left out of the scope: {how} {', '.join(first_few([str(name) for name in names]))}")
    rendered = [source for source in report.desired.get("sources", ()) if verbose and source.get("type") != "path"]
    lines += first_few([f"Declared by {each.get('type')}: {described(each, 'type', 'digest')}" for each in rendered])
    if report.observation:
        lines += _evidence(report.observation, verbose)
    unreadable = defaultdict(list)
    for read in coverage.get("unreadable") or ():
        unreadable[read.get("cause")].append(_what_was_read(read))
    causes = [f"Could not read {', '.join(first_few(reads))}: {cause}" for cause, reads in unreadable.items()]
    return lines + first_few(causes) + first_few([*map(_not_checked, coverage.get("unchecked") or ())])


def _not_checked(entry: Mapping[str, Any]) -> str:
    resources = entry.get("resources") or []
    subject = resources[0] if len(resources) == 1 else counted(len(resources), "resource")
    where = f"in {subject}" if resources else f"by {entry.get('check')}"
    return f"Not checked {where}: {entry.get('message')}"


def _evidence(observation: Mapping[str, Any], verbose: bool) -> list[str]:
    if observation.get("source") == "dump":
        return ["Evidence: a dump, which proves neither its target nor its time"]
    identity = observation.get("target") or {}
    target = described(identity, "proof", "pinned", "problem")
    if not verbose and (name := identity.get("context") or identity.get("server")):
        target = name
    time = f" at {observation['ended']}" if observation.get("ended") else ""
    lines = [f"Evidence: a live read{time}" + (f" of {target}" if target else "")]
    if (proof := identity.get("proof")) and (verbose or identity.get("pinned") == "no"):
        unpinned = ", but nothing pinned it when it was read; pin it under `target`" * (identity.get("pinned") == "no")
        lines.append(f"Identified by {_PROOFS.get(proof, proof)}{unpinned}")
    return lines


def _what_was_read(read: Mapping[str, Any]) -> str:
    read = {key: value for key, value in read.items() if value != ANY}
    kind = read.get("kind") or (f"the group {read['group']}" if read.get("group") else "anything")
    name = f" {read['name']}" if read.get("name") else ""
    return f"{kind}{name}" + (f" in {read['namespace']}" if read.get("namespace") else "")


def hidden_lines(report: Report, view: View) -> list[str]:
    hidden = Counter(one.verdict for each in report.resources for one in each.findings if not view.shows(each, one))
    kinds = ", ".join(f"{hidden[each]:,} {each}" for each in reversed(Verdict) if hidden[each])
    return [f"The filter hides {counted(hidden.total(), 'finding')} ({kinds})."] if hidden else []


def closing_lines(report: Report, *, verbose: bool = True) -> list[str]:
    if not report.resources:
        return []
    in_resources = [excuse for resource in report.resources for excuse in resource.excused]
    waived = [each for each in [*in_resources, *report.excused] if each.check]
    excused = [
        f"{counted(count, noun)} {how}"
        for count, noun, how in (
            (sum(not each.check for each in in_resources), "difference", "by ignore rules"),
            (sum(not each.check for each in report.excused), "whole object", "as absent or undeclared"),
            (len(waived), "failed check", f"by {' and '.join(first_few(sorted({each.rule for each in waived})))}"),
            (sum(report.equivalences.values()) if verbose else 0, "value", "as defaults or other spellings"),
        )
        if count
    ]
    command = f"verifier explain RESOURCE {report.environment or ''}".rstrip()
    lines = [f"Excused: {', '.join(excused)}. See `{command}`."] if excused else []
    lines = lines or ["Nothing was excused."] * verbose
    if unused := report.policies.get("unused"):
        lines.append(f"Your rules that matched nothing: {', '.join(first_few(unused))}")
    told = {rule.partition("#")[0] for rule in unused or ()}
    if unapplied := [label for label in report.policies.get("unapplied", ()) if label not in told]:
        lines.append(f"Your policies that applied to nothing: {', '.join(first_few(unapplied))}")
    return [plain(line) for line in lines]


def first_few(names: Sequence[str]) -> list[str]:
    if len(names) <= MAX_NAMES + 1:
        return list(names)
    return [*names[:MAX_NAMES], f"and {len(names) - MAX_NAMES:,} more (--format json lists all)"]
