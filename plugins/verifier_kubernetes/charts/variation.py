"""Compare a render with a variation of it: what differs between them cannot be known."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from verifier.plugin import Entry, Unknowable
from verifier_kubernetes.objects.declared import UNREPRODUCIBLE

_OR = ", verify the live target, where Helm's record states it, or excuse it with `codes: [not-comparable]`."
RANDOM = Unknowable("each render makes it anew", "Pin it in the values" + _OR)
TIME = Unknowable("it depends on the time of the render", "Pin it in the values" + _OR)
REVISION = Unknowable("it depends on the release's revision", "Take `.Release.Revision` out of the chart" + _OR)
LOOKUP = Unknowable("it depends on what `lookup` finds in the cluster", "Set it in the values" + _OR)
OPERATION = Unknowable("an install and an upgrade render it differently", "Set it in the values" + _OR)
UNSTABLE = Unknowable(RANDOM.reason, "Pin it in the source, or excuse it with `codes: [not-comparable]`.")
"""The cause for a source that Helm does not deploy, and that therefore has no record."""


def blur(entries: list[Entry], variation: list[Entry], cause: Unknowable) -> None:
    """Mark as unknowable, in `entries` itself, each part that differs in the variation."""
    others = {entry.id: entry for entry in variation}
    known = {entry.id for entry in entries}
    unmatched = [entry for entry in variation if entry.id not in known]
    for entry in entries:
        if is_renamed(entry):
            _take_sibling(entry, unmatched)
        elif other := others.get(entry.id):
            entry.notes = other.notes | entry.notes
            _blur_fields(entry, other, cause)
        elif _take_sibling(entry, unmatched):
            _rename(entry, cause, entries)
        else:
            doubt(entry, cause, "may or may not be rendered")
    for entry in map(replace, unmatched):
        doubt(entry, cause, "may or may not be rendered")
        _forget_content(entry, cause)
        entry.written = None
        entries.append(entry)


def doubt(entry: Entry, cause: Unknowable, what: str, **more: bool) -> None:
    """Note that the object cannot be compared, so that its verdict is unknown.

    An earlier note stays, unless `more` is set.
    """
    note = {"message": f"{what}: {cause.reason}", "nextStep": cause.next_step, **more}
    entry.notes = entry.notes | {UNREPRODUCIBLE: note} if more else {UNREPRODUCIBLE: note} | entry.notes


def is_renamed(entry: Entry) -> bool:
    return bool(entry.notes.get(UNREPRODUCIBLE, {}).get("renamed"))


def is_in_doubt(entry: Entry) -> bool:
    return UNREPRODUCIBLE in entry.notes or _holds_unknowable(entry.value)


def _holds_unknowable(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_unknowable, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Unknowable)


def _take_sibling(entry: Entry, unmatched: list[Entry]) -> bool:
    for index, other in enumerate(unmatched):
        if other.id[:3] == entry.id[:3] and other.cited.get("template") == entry.cited.get("template"):
            del unmatched[index]
            return True
    return False


def _rename(entry: Entry, cause: Unknowable, entries: list[Entry]) -> None:
    """Give the entry a fixed name, because a generated one would make each report differ from the last."""
    taken = {each.id for each in entries}
    ids = (entry.id._replace(name=f"(not known {number})") for number in range(1, len(entries) + 2))
    entry.id = next(id for id in ids if id not in taken)
    _forget_content(entry, cause)
    doubt(entry, cause, "has a name that cannot be reproduced", renamed=True)


def _forget_content(entry: Entry, cause: Unknowable) -> None:
    kept = {key: entry.value[key] if key in ("apiVersion", "kind") else cause for key in entry.value}
    entry.value = kept | {"metadata": {"name": entry.id.name, "namespace": entry.id.namespace}}


def _blur_fields(entry: Entry, other: Entry, cause: Unknowable) -> None:
    value = _blurred(entry.value, other.value, cause)
    if isinstance(value, dict) and isinstance(value["metadata"], dict) and isinstance(value["apiVersion"], str):
        entry.value = value
    else:
        _forget_content(entry, cause)
        doubt(entry, cause, "has a shape that cannot be reproduced")


def _blurred(value: Any, other: Any, cause: Unknowable) -> Any:
    """If the keys or items differ, the whole map or list is unknowable. Otherwise a missing field would be drift."""
    if isinstance(value, Unknowable) or isinstance(other, Unknowable):
        return value if isinstance(value, Unknowable) else other
    if isinstance(value, dict) and isinstance(other, dict) and value.keys() == other.keys():
        return {key: _blurred(inner, other[key], cause) for key, inner in value.items()}
    if isinstance(value, list) and isinstance(other, list) and len(value) == len(other):
        pairs = list(zip(value, other, strict=True))
        if all(_key_of(one) == _key_of(two) or Unknowable in (type(one), type(two)) for one, two in pairs):
            return [_blurred(one, two, cause) for one, two in pairs]
    return value if type(value) is type(other) and value == other else cause


def _key_of(item: Any) -> Any:
    """The fields that may pair an item with its live counterpart. If one varies, the item would seem to be replaced."""
    keys = ("name", "mountPath", "containerPort", "port", "ip", "topologyKey")
    return [item.get(key) for key in keys] if isinstance(item, dict) else None
