"""What a report says of its policies: which were in force, their digest, and which of the user's did nothing."""

from __future__ import annotations

from typing import Any

from verifier.engine.subject import Setting
from verifier.model.digest import digest
from verifier.policy.formats import IgnorePolicy, Normalization, Predicate
from verifier.policy.library import Library
from verifier.policy.policy import Policy


def describe_policies(library: Library, setting: Setting) -> dict[str, Any]:
    rulebook, used_rules = setting.rulebook, setting.used_rules
    in_force = [
        {"name": policy.name, "version": policy.version, "kind": policy.body.kind, "digest": policy.digest}
        | {"shipped": policy.shipped}
        for policy in rulebook.policies
        if not policy.is_gate and not policy.is_deviation and not policy.declared
    ]
    selection = library.selection.choices()
    written = (rule for rule in rulebook.ignore_rules if _is_own(rule.policy))
    unused = [rule.label for rule in written if rule.label not in used_rules]
    deviations = [{"name": each.name, "version": each.version, "digest": each.digest} for each in library.deviations]
    declared = [
        {"name": each.name, "kind": each.body.kind, "digest": each.digest, "resources": len(each.declared.resources)}
        | each.place_of("")
        for each in rulebook.policies
        if each.declared
    ]
    reach = ([each.digest, sorted(each.declared.resources)] for each in rulebook.policies if each.declared)
    described: dict[str, Any] = {
        "digest": digest([in_force, selection, *deviations, *reach]),
        "selection": selection,
        "unused": unused,
    }
    described |= {"unapplied": _unapplied(setting), "inForce": in_force}
    return described | {key: each for key, each in (("deviations", deviations), ("declared", declared)) if each}


def _is_own(policy: Policy) -> bool:
    return not (policy.shipped or policy.is_deviation or policy.declared)


def _unapplied(setting: Setting) -> list[str]:
    """The user's policies that had no part in the verdict."""
    rulebook = setting.rulebook
    applied = setting.applied | {rule.policy for rule in rulebook.ignore_rules if rule.label in setting.used_rules}
    own = (policy for policy in rulebook.policies if _is_own(policy))
    judging = (policy for policy in own if isinstance(policy.body, IgnorePolicy | Normalization | Predicate))
    ignoring = {rule.policy for rule in rulebook.ignore_rules}
    elsewhere = (
        each for each in rulebook.policies if getattr(each.body, "environments", None) and each not in ignoring
    )
    applied.update(elsewhere)
    return [policy.label for policy in judging if policy not in applied]
