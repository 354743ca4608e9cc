"""Predicates for undeclared objects, in a run that has no scope to look for those in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from verifier.model.finding import Finding
from verifier.model.sides import Pair, Pairing
from verifier.model.verdict import Verdict
from verifier.policy.rulebook import Judge, Rulebook

_NEXT_STEP = "Verify with a scope, such as --selector."


def unsought_checks(rulebook: Rulebook, pairing: Pairing) -> Iterator[dict[str, Any]]:
    for judge in () if pairing.orphan_scope else rulebook.undeclared_judges:
        message = "Undeclared objects were not looked for"
        yield {"check": judge.policy.label, "message": message, "nextStep": _NEXT_STEP, "resources": []}


def unjudged_offspring(rulebook: Rulebook, pairing: Pairing) -> list[Finding]:
    """A predicate that matches what a declared object gives rise to, and not that object, has judged neither."""
    if pairing.orphan_scope or not rulebook.undeclared_judges:
        return []
    found: dict[Judge, Finding] = {}
    for pair in (pair for pair in pairing.pairs if pair.desired):
        for judge, kind in _judges_of_offspring(rulebook, pair, pairing.offspring.get(pair.id[:2], ())):
            message = f"{judge.policy.label} judges each {kind}, and those of {pair.id} were not looked for"
            found.setdefault(judge, Finding("not-observed", Verdict.UNKNOWN, message, _NEXT_STEP))
    return list(found.values())


def _judges_of_offspring(
    rulebook: Rulebook, pair: Pair, kinds: Sequence[tuple[str, str]]
) -> Iterator[tuple[Judge, str]]:
    own = rulebook.judging.matching(pair.id, pair.labels)
    for group, kind in kinds:
        for judge in rulebook.judging.matching(pair.id._replace(group=group, kind=kind), pair.labels):
            if judge.body.undeclared and judge not in own and not judge.policy.is_advisory:
                yield judge, kind
