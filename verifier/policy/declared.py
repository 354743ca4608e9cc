"""Policies that the desired state brings along, each for some of its own objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from verifier.model.errors import InputError, Problem
from verifier.model.sides import DeclaredPolicy, Pair, Pairing, Place
from verifier.policy.formats import Predicate
from verifier.policy.matcher import RuleIndex
from verifier.policy.policy import Policy, validated_policy
from verifier.reading import Document

Check = Callable[[Policy], list[Problem]]


def declared_policies(
    pairing: Pairing, in_force: Sequence[Policy], check: Check, *, excusing: bool
) -> tuple[list[Policy], list[str]]:
    """The policies that the pairing brings, and a warning for each that is left out.

    One that cannot be used never helps: it excuses nothing, and a Predicate makes its objects unknown.
    Without `excusing`, only Predicates are taken.
    """
    policies, warnings = [], []
    for each in pairing.policies:
        is_predicate = each.value["kind"] == "Predicate"
        if not (is_predicate or excusing):
            continue
        try:
            policies.append(_loaded(each, check))
        except InputError as error:
            fault = error.problems[0].message
            if is_predicate:
                policies.append(_unknown(each, fault, pairing.pairs, in_force, check))
            else:
                warnings.append(f"{each.value['metadata']['name']} excuses nothing: {fault}")
    return policies, warnings


def _loaded(declared: DeclaredPolicy, check: Check) -> Policy:
    if declared.fault:
        raise InputError(Problem(declared.fault, ""))
    document = Document(declared.value, declared.place.file, _OneLine(declared.place))
    policy = validated_policy(document, reference="")
    assert isinstance(policy, Policy)
    policy.declared = declared
    if problems := check(policy):
        raise InputError(problems)
    return policy


def _unknown(
    declared: DeclaredPolicy, fault: str, pairs: Iterable[Pair], in_force: Sequence[Policy], check: Check
) -> Policy:
    """A Predicate that says `unknown`, except of the objects whose readiness one of the user's own explains."""
    unknown = {
        "name": "unusable",
        "expect": "false",
        "otherwise": "unknown",
        "code": "readiness-unknown",
        "message": f"Its declared health check cannot be used: {fault}",
        "next": "Correct the check, or write your own Predicate for this kind, with `readiness: true` and no `when`.",
    }
    kept = {key: declared.value[key] for key in ("apiVersion", "kind", "metadata", "match") if key in declared.value}
    own = RuleIndex(
        (each.body.match, each)
        for each in in_force
        if isinstance(each.body, Predicate) and each.body.readiness
        if not (each.shipped or each.body.when or each.is_advisory)
    )
    left = frozenset(
        each.id for each in pairs if each.id in declared.resources and not own.matching(each.id, each.labels)
    )
    value = kept | {"readiness": True, "checks": [unknown]}
    return _loaded(replace(declared, value=value, resources=left, fault=None), check)


class _OneLine:
    """The source of a document that was never text. Every part of it stands at one place."""

    comment = text = ""
    may_repeat_keys = False
    repeats = ()

    def __init__(self, place: Place) -> None:
        self.line = place.line or 1
        self.children: Mapping[str | int, Any] = {}
        self.root: Any = self
