"""Which of a chart's values may set a field, the likeliest first. Only a render can tell."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from verifier.plugin import ABSENT, Item, Mismatch, Opaque, adopt_into
from verifier_kubernetes.fixes.adoption.images import ImageReference, changed_image
from verifier_kubernetes.fixes.adoption.patches import declared_at
from verifier_kubernetes.fixes.adoption.value_layers import Key, as_text
from verifier_kubernetes.nodes import Node, child, sequence, text

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_USE = re.compile(r"\.Values((?:\.\w+)+)")
_EMPTY: tuple[Any, ...] = (ABSENT, None, "", {}, [])
_FILLERS = {"extra", "additional", "var", "count", "custom"}
_FLAG = re.compile(r"--?([\w.-]+)(?:=(.*))?")
_SYNONYMS = {"command": "arg", "argument": "arg", "flag": "arg", "environment": "env"}
_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}")

Change = Callable[[Any], Any]
"""Gives the new value of a key from its present one. It raises LookupError if that has the wrong shape."""


@dataclass(frozen=True)
class Guess:
    score: float
    key: Key
    change: Change


def keys_used_in(template: str) -> set[Key]:
    return {tuple(found[1:].split(".")) for found in _USE.findall(template)}


def guesses(mismatch: Mismatch, values: Node, used: set[Key], used_here: set[Key]) -> list[Guess]:
    """`used` are the keys that the chart's templates name, and `used_here` those of the object's own template."""
    slots = dict.fromkeys(sorted(used), ABSENT) | dict(_slots(values, ()))
    context, found = _context(mismatch), []
    places = [
        (start, _names(mismatch, start), declared_at(mismatch, start)) for start in range(1, len(mismatch.path) + 1)
    ]
    for key, value in slots.items():
        words = _words(" ".join(key)) - _FILLERS
        fit = (
            0.5 * len(words & context)
            - 0.5 * len(words - context)
            + 2 * any(key == each[: len(key)] for each in used_here)
        )
        last = _words(key[-1]) - _FILLERS
        for start, names, declared in places:
            likeness = 4 * len(last & names) / len(last | names) if last & names else 0
            ways = _at_field(mismatch, value, likeness) if start == len(mismatch.path) else ()
            for score, change in (*ways, *_above_field(mismatch, start, declared, value, likeness)):
                found.append(Guess(fit + score, key, change))
    return sorted(found, key=lambda each: -each.score)


def _at_field(mismatch: Mismatch, value: Any, likeness: float) -> Iterator[tuple[float, Change]]:
    """The value is the field, or a part of its text."""
    old, new = mismatch.desired, mismatch.observed
    if (images := changed_image(mismatch)) and child(value).keys() & {"tag", "repository"}:
        is_this = (text(value.get("repository")) or text(value.get("name")) or "\0") in old
        yield 2 + likeness + 5 * is_this, partial(_with_image, *images)
    if new is ABSENT and likeness and child(value).get("enabled") is True:
        yield likeness + 4, lambda value: value | {"enabled": False}
    if mismatch.reordered:
        if isinstance(value, list) and len(value) > 1 and (likeness or _overlap(value, old)):
            yield likeness + 4 * _overlap(value, old), partial(_reordered, mismatch)
    elif value not in _EMPTY and old is not ABSENT and as_text(value) == as_text(old):
        yield likeness + (2 if isinstance(value, bool) else 4), lambda value: _typed(new, value)
    elif likeness and new is not ABSENT and (value in _EMPTY or old is ABSENT):
        yield likeness, lambda value: _typed(new, value)
    elif isinstance(old, str) and isinstance(new, str) and (part := _with_part(old, new, value)) != value:
        yield likeness + 3, lambda value: _with_part(old, new, value) if isinstance(value, list) else part


def _above_field(
    mismatch: Mismatch, start: int, declared: Any, value: Any, likeness: float
) -> Iterator[tuple[float, Change]]:
    """The value is a map or a list that the template copies to somewhere above the field."""
    if start == len(mismatch.path):
        return
    step = mismatch.path[start]
    overlap = _overlap(value, declared) if isinstance(value, dict | list) else 0
    if not likeness and overlap < 0.5:
        return
    score = likeness + 4 * overlap
    if value in _EMPTY or isinstance(value, dict if isinstance(step, str) else list):
        yield score, partial(_adopted, mismatch, start, {} if isinstance(step, str) else [])
    if (
        value in _EMPTY
        and declared not in _EMPTY
        and not any(isinstance(each, Opaque) for _, each in _leaves(declared))
    ):
        # The chart has something else in its place while the value is empty, such as a preset.
        yield score - 0.1, partial(_adopted, mismatch, start, declared)
    if isinstance(step, Item) and isinstance(value, dict) and "name" in child(step.sides[0]):
        yield score, partial(_with_named, step)
    if isinstance(step, Item) and isinstance(value, dict) and _FLAG.fullmatch(text(step.sides[0])):
        yield score, partial(_with_flag, step)


def _adopted(mismatch: Mismatch, start: int, otherwise: Any, value: Any) -> Any:
    adopt_into(value := deepcopy(value if value not in _EMPTY else otherwise), mismatch, start)
    return value


def _reordered(mismatch: Mismatch, value: Any) -> Any:
    adopt_into(holder := {mismatch.path[-1]: value}, mismatch, len(mismatch.path) - 1)
    return holder[mismatch.path[-1]]


def _with_named(step: Item, value: Any) -> Any:
    """Many charts take a list of named things, such as variables, as a map."""
    name, rest = step.sides[0]["name"], {key: each for key, each in child(step.observed).items() if key != "name"}
    if step.observed is ABSENT:
        return {key: each for key, each in child(value).items() if key != name}
    return child(value) | {name: _typed(rest["value"], value.get(name)) if rest.keys() == {"value"} else rest}


def _with_flag(step: Item, value: Any) -> Any:
    """Many charts take more arguments as a map, and write each as `--name=value`."""
    old, new = (_FLAG.fullmatch(text(each)) for each in (step.desired, step.observed))
    kept = {key: each for key, each in child(value).items() if not old or key != old[1]}
    return kept | ({new[1]: new[2] or ""} if new else {})


def _with_image(old: ImageReference, new: ImageReference, value: Node) -> Node:
    parts = {
        key: after for key, before, after in zip(("tag", "digest"), old[1:], new[1:], strict=True) if before != after
    }
    if "digest" in parts and "digest" not in value:
        parts = {"tag": "@".join(filter(None, new[1:]))}
    if old.name != new.name:
        key = "name" if "name" in value and "repository" not in value else "repository"
        registry, _, rest = new.name.partition("/")
        has_registry = old.name != value.get(key) and "registry" in value and rest
        parts |= {"registry": registry, key: rest} if has_registry else {key: new.name}
    return value | parts


def _with_part(old: str, new: str, value: Any) -> Any:
    """What the value must become, if the text holds it and differs only there."""
    if isinstance(value, list):
        return [_with_part(old, new, item) for item in value]
    part = "" if isinstance(value, dict) or value in _EMPTY else as_text(value).strip()
    start = old.find(part) if part else -1
    while start >= 0:
        before, after = old[:start], old[start + len(part) :]
        if new.startswith(before) and new.endswith(after) and len(new) >= len(before) + len(after):
            return _typed(as_text(value).replace(part, new[start : len(new) - len(after)]), value)
        start = old.find(part, start + 1)
    return value


def _typed(new: Any, old: Any) -> Any:
    """A template may quote a number or a switch, which then keeps its type in the values."""
    if isinstance(old, bool) and new in ("true", "false"):
        return new == "true"
    return int(new) if type(old) is int and isinstance(new, str) and _NUMBER.fullmatch(new) else new


def _overlap(value: Any, declared: Any) -> float:
    """The share of the value's leaves that the declared part has too."""
    theirs = {(name, as_text(leaf)) for name, leaf in _leaves(declared)}
    theirs |= {(text(each.get("name")), as_text(each.get("value"))) for each in map(child, sequence(declared))}
    ours = [(name, as_text(leaf)) for name, leaf in _leaves(value)]
    return sum(each in theirs for each in ours) / len(ours) if ours else 0


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else ((name, each) for each in value):
            yield from _leaves(inner, key)
    else:
        yield name, value


def _slots(values: Node, key: Key) -> Iterator[tuple[Key, Any]]:
    for name, value in values.items():
        yield (*key, name), value
        yield from _slots(child(value), (*key, name))


def _names(mismatch: Mismatch, depth: int) -> set[str]:
    """The words that a value for this part of the path may be called by."""
    *_, before, step = ("", *mismatch.path[:depth])
    if isinstance(step, Item):
        return set()
    if step == "value" and isinstance(before, Item):
        return _words(text(child(before.sides[0]).get("name")))
    return _words(step)


def _context(mismatch: Mismatch) -> set[str]:
    id, declared = mismatch.pair.id, mismatch.pair.desired
    steps = (step if isinstance(step, str) else text(child(step.sides[0]).get("name")) for step in mismatch.path)
    template = declared.cited.get("template", "") if declared else ""
    pod = "pod" if "template" in mismatch.path and "containers" not in mismatch.path else ""
    return _words(" ".join([id.kind, id.kind.lower(), id.name, template, pod, *steps]))


def _words(name: str) -> set[str]:
    words = (word.lower().removesuffix("s") for word in _WORD.findall(name))
    return {_SYNONYMS.get(word, word) for word in words}
