"""Match declared objects with observed ones by id, and find the orphans in a scope."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from verifier.plugin import (
    ANY,
    Coverage,
    Declaration,
    Entry,
    Finding,
    Gap,
    Observation,
    Pairing,
    Read,
    ResourceId,
    Verdict,
    pair_by_id,
    scope_slips,
)
from verifier_documents.identities import Found

_READ_ALL = "Read every page: set `paging` for the request, or have the command or the dump hold the whole list."


def partial_reads(found: Found, sign: str | None, label: str, kind: str | None = None) -> list[Read]:
    """The kinds of which objects were read, or should have been, but not all."""
    kinds = [kind] if kind else sorted(found.listed | {entry.id.kind for entry in found.entries}) or [ANY]
    reads = [Read("", each, failure=f"{label}: {sign}", next_step=_READ_ALL) for each in kinds if sign]
    next_step = "Correct the identity's `listedIn`, or the list."
    return reads + [
        Read("", each, failure=f"{label}: {why}", next_step=next_step) for each, why in found.unread.items()
    ]


def details_of(finds: Sequence[Found]) -> dict[str, Any]:
    """What pairing must know of the lists that no identity names."""
    unnamed = sorted({name for found in finds for name in found.unnamed_lists})
    return (
        {"unnamedLists": unnamed, "listed": sorted({kind for found in finds for kind in found.listed})}
        if unnamed
        else {}
    )


def pairing(
    declaration: Declaration,
    observation: Observation,
    scope: Mapping[str, Any],
    labels: Callable[[Entry], Mapping[str, Any]],
) -> Pairing:
    kinds, namespaces = scope.get("kinds") or (), scope.get("namespaces") or (ANY,)

    def in_scope(id: ResourceId) -> bool:
        excluded = any(
            all(fnmatchcase(getattr(id, part), glob) for part, glob in each.items() if glob is not None)
            for each in scope.get("exclude", ())
        )
        return _fits(id.kind, kinds) and _fits(id.namespace, namespaces) and not excluded

    pairs = pair_by_id(
        declaration, observation, in_scope=in_scope, labels=labels, gap=partial(_gap, observation.coverage)
    )
    if not kinds:
        return Pairing(pairs)
    declared = {entry.id for entry in declaration.entries}
    others = {entry.id for entry in observation.entries} - declared
    findings = _unlisted(kinds, {id.kind for id in declared | others}, observation.coverage)
    if unnamed := observation.details.get("unnamedLists"):
        seen = {*observation.details["listed"], *(entry.id.kind for entry in observation.entries)}
        if unseen := [glob for glob in kinds if glob not in seen]:
            message = f"orphans of the kind {unseen[0]} may be in `{unnamed[0]}`, a list that no identity names"
            next_step = "Name it in an identity's `listedIn`, or in `beside` if it holds nothing to verify."
            findings.append(Finding("scope-not-listed", Verdict.UNKNOWN, message, next_step))
    for part, globs in (("kind", kinds), ("namespace", namespaces)):
        known, undeclared = ({getattr(id, part) for id in ids} for ids in (declared | others, others))
        if part == "kind":  # A list that was read shows that its kind is real, even if it is empty.
            known |= {read.kind for read in observation.coverage.reads}
        findings += scope_slips(
            part, globs, known, [each for each in undeclared if not _fits(each, globs)], fnmatchcase
        )
    where = f" in {', '.join(namespaces)}" if scope.get("namespaces") else ""
    return Pairing(pairs, f"kinds {', '.join(kinds)}{where}", findings)


def _unlisted(globs: Sequence[str], known: set[str], coverage: Coverage) -> list[Finding]:
    known = known | ({read.kind for read in coverage.reads} - {ANY})
    kinds = {kind for glob in globs for kind in [each for each in known if fnmatchcase(each, glob)] or [glob]}
    gaps = {kind: _gap(coverage, "", kind) for kind in sorted(kinds)}
    return [
        Finding(gap.code, Verdict.UNKNOWN, f"orphans of the kind {kind}: {gap.message}", gap.next_step, f"$['{kind}']")
        for kind, gap in gaps.items()
        if gap
    ]


def _gap(coverage: Coverage, group: str, kind: str, *place: str) -> Gap | None:
    """Any failed read might have held the object, however many others succeeded."""
    for read in coverage.reads:
        if read.failure and read.kind in (kind, ANY):
            return Gap("unreadable", read.failure, read.next_step or "Observe again.")
    return coverage.gap(group, kind, *place)


def _fits(value: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(value, glob) for glob in globs)
