"""Trace each value that a tool computed to the source that set it."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.domain.question import Tools
from verifier.engine.normalize import identical
from verifier.engine.shape import Shape
from verifier.layers.fields import Claim, Field, Wording, leaves
from verifier.layers.merge import IDENTITY, Cited, Merge, Merged, unresolved
from verifier.layers.stack import VALUES, Object, Stacker
from verifier.model.digest import digest
from verifier.model.opaque import Sealed
from verifier.model.schema import ABSENT
from verifier.model.sides import Entry, Place
from verifier.model.values import Values, ValueSource
from verifier.policy.path import Path, format_path
from verifier.secrets.map_keys import with_keys_masked

# A template inside a value is evaluated later by the renderer, so it is not an unresolved expression.
_TEMPLATE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_SHORTEST_TELLING_VALUE = 6

Steps = tuple[str, ...]


def without_secret_keys(values: Values, tools: Tools) -> Values:
    effective, *layers = with_keys_masked([values.effective, *(each.value for each in values.sources)], tools.sealer)
    sources = [replace(source, value=layer) for source, layer in zip(values.sources, layers, strict=True)]
    return replace(values, effective=effective, sources=sources)


def explained(values: Values, stacker: Stacker, tools: Tools) -> tuple[Object, list[dict[str, Any]]]:
    """The values as an object, and the digest of each source."""
    id, wording = VALUES._replace(name=values.name), Wording(stacker.body)
    merge = Merge(f"values of {values.name}", stacker.body, identified=False)
    sealed = Entry(id, values.effective)
    tools.seal([sealed])
    roots = [(source.at, _claim(source, id.name, tools)) for source in values.sources]

    def walk(value: Any, path: Steps, shape: Shape) -> Any:
        claims = list(_claims_at(roots, path))
        if isinstance(value, dict) and (value or not path or any(_is_filled_map(each.value) for each in claims)):
            written = [key for each in claims if isinstance(each.value, dict) for key in each.value]
            inner = {
                key: walk(value.get(key, ABSENT), (*path, key), shape.child(key))
                for key in dict.fromkeys([*value, *written])
            }
            return {key: each for key, each in inner.items() if each is not ABSENT}
        wanted = None if value is ABSENT else value
        fits = (each for each in reversed(claims) if identical(each.value, wanted) or wording.is_reference(each.value))
        winner = next(fits, None)
        if winner is None and (value is ABSENT or value == {}):
            return value
        winner = winner or Claim(value, Sealed(), Place(f"<{values.name}>"), "computed", literal=True)
        state = "deleted" if value is ABSENT else _state(winner, path, wording)
        others = [wording.setting(each, path) for each in reversed(claims) if each is not winner]
        setting = wording.setting(winner, path)
        merge.fields.append(Field(path, state, setting, others, shape.cost))
        if state == "unresolved":
            merge.unresolved.append(unresolved(merge.name, path, winner))
        return ABSENT if value is ABSENT else setting.value

    shown = walk(values.effective, (), stacker.shape(id, values.effective))
    inputs: dict[str, dict[str, Any]] = {}
    for at, root in roots:
        described = {"level": root.level, "path": root.origin.file, "digest": digest(wording.shown(root, at))}
        inputs.setdefault(root.origin.file, described)
    return Object(id, merge, Merged(sealed.value, shown, Cited(values.name, 1))), list(inputs.values())


def secrets_in(values: Values, release: Object) -> set[str]:
    """The values that were masked in `release`, and their base64 forms. No rendered object may show them."""
    shown = {format_path(path): leaf for path, leaf in leaves(release.merged.shown)}
    hidden = {
        leaf
        for path, leaf in leaves(values.effective)
        if isinstance(leaf, str) and len(leaf) >= _SHORTEST_TELLING_VALUE and shown.get(format_path(path)) != leaf
    }
    return hidden | {b64encode(each.encode(errors="replace")).decode() for each in hidden}


def without(value: Any, secrets: set[str], path: Steps = ()) -> Any:
    if isinstance(value, dict):
        return {key: without(inner, secrets, (*path, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [without(item, secrets, path) for item in value]
    tells = isinstance(value, str | Sealed) and path not in IDENTITY and any(each in str(value) for each in secrets)
    return Sealed() if tells else value


def _claim(source: ValueSource, name: str, tools: Tools) -> Claim:
    nested = source.value
    for key in reversed(source.at):
        nested = {key: nested}
    entry = Entry(VALUES._replace(name=name), nested)
    tools.seal([entry])
    sealed: Any = entry.value
    for key in source.at:
        sealed = sealed[key]
    return Claim(
        source.value, Sealed() if source.secret else sealed, source.origin, source.level, literal=source.literal
    )


def _claims_at(roots: Sequence[tuple[Steps, Claim]], path: Steps) -> Iterator[Claim]:
    for at, claim in roots:
        if path[: len(at)] != at:
            continue
        for key in path[len(at) :]:
            if not isinstance(claim.value, dict) or key not in claim.value:
                break
            claim = claim.child(key)
        else:
            yield claim


def _is_filled_map(value: Any) -> bool:
    return isinstance(value, dict) and bool(value)


def _state(claim: Claim, path: Path, wording: Wording) -> str:
    if not claim.literal and wording.is_unresolved(_without_templates(claim.value), path):
        return "unresolved"
    return wording.state(replace(claim, literal=True), path)


def _without_templates(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_templates(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_templates, value))
    return _TEMPLATE.sub("", value) if isinstance(value, str) else value
