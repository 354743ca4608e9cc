"""What a report says of the policies: which were in force, and which of the user's did nothing."""

from __future__ import annotations

from typing import Any

from verifier.engine.subject import Setting
from verifier.model.digest import digest
from verifier.policy.formats import IgnorePolicy, Normalization, Predicate
from verifier.policy.library import Library


def describe_policies(library: Library, setting: Setting) -> dict[str, Any]:
    rulebook, used_rules = setting.rulebook, setting.used_rules
    in_force = [
        {"name": policy.name, "version": policy.version, "kind": policy.body.kind, "digest": policy.digest}
        | {"shipped": policy.shipped}
        for policy in rulebook.policies
        if not policy.is_gate and not policy.is_deviation
    ]
    selection = library.selection.model_dump(exclude_defaults=True)
    written = (rule for rule in rulebook.ignore_rules if not rule.policy.shipped and not rule.policy.is_deviation)
    unused = [rule.label for rule in written if rule.label not in used_rules]
    deviations = [{"name": each.name, "version": each.version, "digest": each.digest} for each in library.deviations]
    described: dict[str, Any] = {
        "digest": digest([in_force, selection, *deviations]),
        "selection": selection,
        "unused": unused,
    }
    described |= {"unapplied": _unapplied(setting), "inForce": in_force}
    return described | ({"deviations": deviations} if deviations else {})


def _unapplied(setting: Setting) -> list[str]:
    """The user's policies that had no part in the verdict."""
    rulebook = setting.rulebook
    applied = setting.applied | {rule.policy for rule in rulebook.ignore_rules if rule.label in setting.used_rules}
    own = (policy for policy in rulebook.policies if not policy.shipped and not policy.is_deviation)
    judging = (policy for policy in own if isinstance(policy.body, IgnorePolicy | Normalization | Predicate))
    return [policy.label for policy in judging if policy not in applied]
