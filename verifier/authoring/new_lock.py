"""Work out the lock that the policies call for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem, gathered
from verifier.policy.formats import API_VERSION
from verifier.policy.lock import Lock, changed_meanings
from verifier.reading.value_text import as_yaml
from verifier.run.context import RunContext
from verifier.run.request import Request

_HEADING = "# Written by `verifier policy lock`. Keep it in version control.\n"


def lock_content(lock: Lock | None) -> dict[str, Any]:
    return lock.model_dump(by_alias=True, exclude_defaults=True) if lock else {}


def relocked(requests: Sequence[Request], old: Lock | None, *, whole_project: bool) -> dict[str, Any]:
    """The content of the new lock. Raises InputError if a locked version of a policy has changed its meaning."""
    before = lock_content(old)
    meanings: dict[str, str] = dict(before.get("policies", {}))
    shipped = dict(before.get("shipped", {}))
    sets: dict[str | None, Any] = {} if whole_project else dict(before.get("environments", {}))
    sets[None] = before.get("default")
    problems: list[Problem] = []
    for request in requests:
        with gathered(problems):
            library = RunContext(request).read_library()
            problems += changed_meanings(library.own, meanings)
            meanings = {policy.label: policy.digest for policy in library.own} | meanings
            shipped[request.domain] = library.shipped.digest
            own = [policy for policy in library.in_force(()) if not policy.shipped]
            gates = [policy.label for policy in own if policy.is_gate]
            sets[request.question.environment] = {
                "domain": request.domain,
                "policies": [policy.label for policy in own if not policy.is_gate],
                **({"gates": gates} if gates else {}),
                **library.selection.choices(),
            }
    if problems:
        raise InputError(dict.fromkeys(problems))
    default = sets.pop(None)
    optional = {"environments": dict(sorted(sets.items())), "default": default}
    return {
        "apiVersion": API_VERSION,
        "kind": "Lock",
        "policies": dict(sorted(meanings.items())),
        "shipped": dict(sorted(shipped.items())),
        **{key: part for key, part in optional.items() if part},
    }


def lock_text(content: dict[str, Any]) -> str:
    return _HEADING + as_yaml(content)


def lock_changes(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    for key, what in (
        ("policies", "{}"),
        ("shipped", "the policies shipped for {}"),
        ("environments", "the set of {}"),
    ):
        old, new = before.get(key, {}), after.get(key, {})
        for name in sorted(old.keys() | new.keys()):
            if digest(old.get(name)) != digest(new.get(name)):
                how = "new" if name not in old else "changed" if name in new else "gone"
                yield f"{how}: {what.format(name)}"
    if digest(before.get("default")) != digest(after.get("default")):
        yield f"{'changed' if 'default' in before else 'new'}: the set for runs without an environment"
