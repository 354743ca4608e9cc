"""Which policies there are, whether each is in force, and where it comes from."""

from __future__ import annotations

from typing import Any

from verifier.model.errors import usage_error
from verifier.model.near_misses import did_you_mean
from verifier.policy.formats import Check
from verifier.policy.library import Library
from verifier.policy.lock import Lock
from verifier.policy.policy import Policy

IN_FORCE = "in force"


def inventory(library: Library, lock: Lock | None) -> list[dict[str, Any]]:
    return [_entry(policy, library, lock) for policy in _everything(library)]


def definitions(library: Library, lock: Lock | None, wanted: str) -> list[dict[str, Any]]:
    """The definitions that `NAME[@VERSION][#RULE]` names, with those in force first. Raises InputError."""
    name, _, rule = wanted.partition("#")
    policies, next_step = _everything(library), "`verifier policy list --all` shows the names."
    found = [policy for policy in policies if name in (policy.name, policy.label)]
    if not found:
        names = [policy.label if "@" in name else policy.name for policy in policies]
        raise usage_error(f"there is no policy `{name}`{did_you_mean(name, names)}", next_step)
    rules = {member.name for policy in found for member in policy.members}
    if rule and rule not in rules:
        message = f"{name} has no rule or check `{rule}`{did_you_mean(rule, rules)}"
        raise usage_error(message, f"`verifier policy show {name}` shows them.")
    shown = []
    for policy in found:
        entry = _entry(policy, library, lock) | {"definition": policy.document.value}
        positions = [index for index, member in enumerate(policy.members) if member.name == rule]
        if positions:
            member = policy.document.child([policy.members_key, positions[0]])
            entry |= {"line": member.line, "definition": policy.document.value | {policy.members_key: [member.value]}}
            if entry["state"] == IN_FORCE and rule in policy.switched_off:
                entry["state"] = "disabled"
        if positions or not rule:
            shown.append(entry)
    return sorted(shown, key=lambda entry: entry["state"] != IN_FORCE)


def _everything(library: Library) -> list[Policy]:
    policies = library.own + library.shipped.everything()
    return [library.configured(each) for each in sorted(policies, key=lambda each: (each.shipped, each.name))]


def _entry(policy: Policy, library: Library, lock: Lock | None) -> dict[str, Any]:
    locked = None
    if lock and not policy.shipped:
        meaning = lock.policies.get(policy.label)
        locked = "not locked" if meaning is None else "locked" if meaning == policy.digest else "changed since locked"
    return {
        "name": policy.name,
        "version": policy.version,
        "kind": policy.body.kind,
        "description": policy.body.metadata.description,
        "state": _state(policy, library),
        "origin": "shipped" if policy.shipped else f"pack {policy.pack}" if policy.pack else "own",
        "file": policy.document.file,
        "line": policy.document.line,
        "digest": policy.digest,
        "lock": locked,
        "rules": [member.name for member in policy.members],
        "disabledRules": sorted(policy.switched_off & {member.name for member in policy.members}),
        "advisoryChecks": [
            each.name for each in policy.members if isinstance(each, Check) and policy.only_advises(each)
        ],
        "advisory": policy.is_advisory,
        "params": policy.params,
        "paramsSet": sorted(policy.overrides),
    }


def _state(policy: Policy, library: Library) -> str:
    selection = library.selection
    namesakes = [each for each in library.own if each.name == policy.name]
    if policy.shipped and any(each.body.kind != "Comparison" and not each.is_gate for each in namesakes):
        return "replaced"
    if library.is_on(policy):
        return "needs a pin" if len(namesakes) > 1 and policy.name not in selection.versions else IN_FORCE
    if policy.name in selection.disable:
        return "disabled"
    return "opt-in" if selection.versions.get(policy.name, policy.version) == policy.version else "other version"
