"""The lock: what each version of a policy means, and which policies each environment is judged by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.policy.field_types import Digest, WrittenSelection
from verifier.policy.validation import Strict, check_api_version, validated

if TYPE_CHECKING:
    from verifier.policy.policy import Policy
    from verifier.reading import Document


class LockedSet(WrittenSelection):
    domain: str
    policies: list[str]
    """The `name@version` of each policy in force that is not shipped."""
    gates: list[str] = Field(default_factory=list)
    """The `name@version` of each Gate policy in force. They are listed apart because no report names them."""


class Lock(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["Lock"]
    policies: dict[str, Digest]
    """Every `name@version` that was ever locked, so that none comes back with another meaning."""
    shipped: dict[str, Digest]
    """For each domain, one digest of all the policies that are shipped with it."""
    environments: dict[str, LockedSet] = Field(default_factory=dict)
    default: LockedSet | None = None
    """The set for runs without an environment."""


def read_lock(documents: list[Document], file: str) -> Lock:
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("a lock file holds one map", "Restore it from version control.", file))
    check_api_version(documents[0])
    return validated(Lock, documents[0], code="invalid-input", reference="docs/write-a-policy.md")


def changed_meanings(policies: Iterable[Policy], locked: Mapping[str, str]) -> list[Problem]:
    return [
        Problem(
            f"{policy.label} is locked with another meaning",
            "Undo the change, or give it a new version and run `verifier policy lock`.",
            policy.document.file,
            policy.document.line_of(["metadata", "version"]),
            "lock-mismatch",
        )
        for policy in policies
        if locked.get(policy.label, policy.digest) != policy.digest
    ]


def departures(lock: Lock, environment: str | None, domain: str | None, used: Mapping[str, Any]) -> list[str]:
    """How a report's `policies` differ from the lock. Empty only if exactly the locked set was used."""
    locked = lock.default if environment is None else lock.environments.get(environment)
    if locked is None:
        what = "runs without an environment" if environment is None else f"the environment {environment}"
        return [f"no policy set is locked for {what}"]
    if not {"inForce", "selection", "shipped"} <= used.keys():
        return ["the report does not say which policies were used"]
    if domain != locked.domain:
        return [f"the domain is {domain}, and {locked.domain} is locked"]
    own = {f"{each['name']}@{each['version']}": each["digest"] for each in used["inForce"] if not each["shipped"]}
    found = [*_other_policies(lock, locked.policies, own), *_other_choices(locked, used["selection"])]
    if used["shipped"] != lock.shipped.get(locked.domain):
        found.append(f"the policies shipped for {domain} are not those that were locked")
    return found


def gate_departures(lock: Lock, environment: str | None, gates: Iterable[Policy]) -> Iterator[str]:
    """How the Gate policies in force differ from the lock."""
    locked = lock.default if environment is None else lock.environments.get(environment)
    if locked is None:
        return
    by_label = {policy.label: policy for policy in gates}
    yield from _other_policies(lock, locked.gates, {label: policy.digest for label, policy in by_label.items()})
    for label, policy in by_label.items():
        off = {name.partition("#")[2] for name in locked.disable if name.startswith(f"{policy.name}#")}
        if off != policy.switched_off:
            yield f"{label} has other rules disabled than in the lock"
        if digest(locked.params.get(policy.name) or None) != digest(dict(policy.overrides) or None):
            yield f"{label} has other params than in the lock"


def _other_policies(lock: Lock, labels: list[str], meanings: Mapping[str, str]) -> Iterator[str]:
    yield from (f"{label} is locked but not in force" for label in labels if label not in meanings)
    for label, meaning in meanings.items():
        if label not in labels:
            yield f"{label} is in force but not locked"
        elif lock.policies.get(label) != meaning:
            yield f"{label} is locked with another meaning"


def _other_choices(locked: WrittenSelection, used: Mapping[str, Any]) -> Iterator[str]:
    for key, state in (("enable", "enabled"), ("disable", "disabled"), ("advisory", "advisory")):
        then, now = set(getattr(locked, key)), set(used.get(key, ()))
        yield from (f"{name} is {state}, but not in the lock" for name in sorted(now - then))
        yield from (f"{name} is {state} only in the lock" for name in sorted(then - now))
    for key, what in (("versions", "another pinned version"), ("params", "other params")):
        recorded, given = getattr(locked, key), used.get(key, {})
        for name in sorted(recorded.keys() | given.keys()):
            # Digests are compared because in Python True equals 1.
            if digest(recorded.get(name) or None) != digest(given.get(name) or None):
                yield f"{name} has {what} than in the lock"
