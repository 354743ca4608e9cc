"""What an observation needs for these sources: real names to ask for, and no secret in what is kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from verifier.plugin import Declaration, Entry, Observation, Opaque, Sealed, Sealer, put_sealed
from verifier_kubernetes.gitops.declaration import ANSWERS, Followed
from verifier_kubernetes.gitops.outcome import SECRET_RENDERS
from verifier_kubernetes.gitops.secret_places import (
    HOLDS_SECRETS,
    SHORTEST_INSIDE_A_TEXT,
    UnknownSecret,
    as_stored,
    setting_of,
)
from verifier_kubernetes.gitops.stand_ins import MASK
from verifier_kubernetes.records.outcome import RECIPES

Kinds = set[tuple[str, str]]
_Field = tuple[str, ...]


def observed(
    declaration: Declaration, related: Kinds, read: Callable[[Declaration, Kinds], Observation], sealer: Sealer
) -> Observation:
    """Read the target, and add what a later run needs in order to render without it."""
    if not isinstance(declaration, Followed):
        return read(declaration, related)
    real, names = declaration, declaration.names
    if names:
        real = replace(real, entries=list(map(names.entry, real.entries)), details=names.value(real.details))
    observation = read(real, {(kind, names.text(namespace)) for kind, namespace in related})
    observation = concealed(declaration, replace(observation, details=observation.details | _answers(real)), sealer)
    if not (recipes := declaration.details.get(SECRET_RENDERS)):
        return observation
    rendered = [
        replace(entry, notes=entry.notes | {"label": chain}, cited=dict(entry.cited), written=None)
        for entry in declaration.entries
        if (chain := entry.cited.get("chain")) in recipes
    ]
    details = {RECIPES: declaration.details.get(RECIPES, {})} | observation.details | {SECRET_RENDERS: recipes}
    return replace(observation, details=details, deployed=[*observation.deployed, *rendered])


def concealed(declaration: Declaration, observation: Observation, sealer: Sealer) -> Observation:
    """The observation with the secrets sealed where the declaration has them, and the same stand-ins in names."""
    if not isinstance(declaration, Followed):
        return observation
    aliases = declaration.aliases
    # A declared object has a namespace until the target says that its kind has none.
    holders = {
        id: entry
        for entry in declaration.entries
        if HOLDS_SECRETS in entry.notes
        for id in (entry.id._replace(namespace=""), entry.id)
    }

    landed: dict[str, dict[bytes | None, Sealed]] = {}
    for field, leaf in (each for entry in holders.values() for each in _leaves(entry.value, ())):
        if isinstance(leaf, Sealed) and leaf.outline:
            landed.setdefault(field[-1], {})[leaf.mac] = leaf

    def sealed(entry: Entry, *, is_live: bool) -> Entry:
        declared = holders.get(aliases.id(entry.id))
        if declared:
            return _sealed_like(entry, declared, declaration, sealer, is_live=is_live)
        return (
            _sealed_copies(entry, landed, sealer) if landed and "ownerReferences" in entry.value["metadata"] else entry
        )

    entries = [sealed(each, is_live=True) for each in observation.entries]
    deployed = [sealed(each, is_live=False) for each in observation.deployed]
    observation = replace(observation, entries=entries, deployed=deployed)
    return aliases.observation(observation) if aliases else observation


def _answers(declaration: Followed) -> dict[str, Any]:
    return {ANSWERS: declaration.answers} if declaration.answers else {}


def _sealed_like(entry: Entry, declared: Entry, followed: Followed, sealer: Sealer, *, is_live: bool) -> Entry:
    """Seals each copy of a declared secret, and whatever else stands in such a secret's field."""
    leaves = list(_leaves(declared.value, ()))
    secrets = {leaf.mac: leaf for _, leaf in leaves if isinstance(leaf, Sealed) and leaf.outline}
    fields: dict[_Field, list[str]] = {}
    for field, leaf in leaves:
        if isinstance(leaf, Sealed) and leaf.outline:
            fields.setdefault(field, []).append(leaf.outline)
    unknown = [field for field, leaf in leaves if isinstance(leaf, UnknownSecret)]
    public = {(field, leaf) for field, leaf in leaves if not isinstance(leaf, Opaque)}

    def sealed(value: Any, field: _Field) -> Any:
        if isinstance(value, dict):
            return {key: sealed(inner, (*field, followed.aliases.text(key))) for key, inner in value.items()}
        if isinstance(value, list):
            return [sealed(item, (*field, "*")) for item in value]
        if value is None or isinstance(value, bool | Opaque) or (field, value) in public:
            return value
        # A status may repeat a secret. Elsewhere, an equal value is likely a default that only happens to be equal.
        if field[-1] != "replicas" and any(field[: len(each)] == each for each in unknown):
            return sealer.seal_scalar(value, MASK)
        if field[-1] == "targetPort" and (*field[:-1], "port") in fields:  # Its default is the port.
            return secrets.get(sealer.seal_scalar(value, MASK).mac, value)
        if field not in fields and not (field[0] == "status" and isinstance(value, str) and "conditions" not in field):
            return value
        seal = sealer.seal_scalar(as_stored(value, field), MASK)
        if seal.mac in secrets or not (is_live and isinstance(value, str)):
            return secrets.get(seal.mac, seal)
        # The items of a list share one field, and most of them have nothing to do with the secret.
        is_in_its_place = field in fields and "*" not in field
        if is_in_its_place or (field in fields and _holds_any(value, followed.secrets)):
            return replace(seal, outline=_edited_outline(value, fields[field], followed.secrets))
        return value

    entry = replace(entry)
    put_sealed(entry, sealed(entry.value, ()))
    return entry


def _holds_any(text: str, secrets: Iterable[str]) -> bool:
    return any(each in text for each in secrets if len(each) >= SHORTEST_INSIDE_A_TEXT)


def _edited_outline(live: str, outlines: Sequence[str], secrets: Iterable[str]) -> str:
    """An edited or added line is shown only if it cannot hold a secret, whether the present one or an old one."""
    declared = {line for outline in outlines for line in outline.split("\n")}
    hidden = {line.removesuffix(MASK) for line in declared if line.endswith(MASK)}
    public = {setting_of(line) for line in declared} - hidden

    def shown(line: str) -> str:
        name = setting_of(line)
        if line in declared or not line.strip():
            return line
        is_other_setting = name and name not in hidden and (name in public or "" not in hidden)
        if is_other_setting and not _holds_any(line, secrets):
            return line
        return (name if name in hidden | public else "") + MASK

    return "\n".join(map(shown, live.split("\n")))


def _sealed_copies(entry: Entry, landed: Mapping[str, Mapping[bytes | None, Sealed]], sealer: Sealer) -> Entry:
    """A controller's child, such as a Pod, repeats its owner's secrets in fields of the same name."""

    def sealed(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: inner if name == "ownerReferences" else sealed(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [sealed(item, "*") for item in value]
        if key not in landed or not isinstance(value, str | int):
            return value
        return landed[key].get(sealer.seal_scalar(value, MASK).mac, value)

    entry, value = replace(entry), sealed(entry.value, "")
    value["metadata"] |= {key: each for key, each in entry.value["metadata"].items() if key in ("name", "namespace")}
    put_sealed(entry, value)
    return entry


def _leaves(value: Any, field: _Field) -> Iterator[tuple[_Field, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*field, key))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, (*field, "*"))
    else:
        yield field, value
