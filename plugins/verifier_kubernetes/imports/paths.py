"""JSON pointers, and the steps of any deletion, as JSONPath."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from glob import has_magic
from typing import Any

from verifier.plugin import Schema, format_path
from verifier_kubernetes.imports.draft import Untranslatable
from verifier_kubernetes.schemas.catalog import Catalog, unknown_schema

_MAX_NUMBERS = 5


@dataclass(frozen=True, slots=True)
class Items:
    """The items that pass a JSONPath filter, or all of them."""

    test: str = ""
    equalities: tuple[tuple[tuple[str, ...], Any], ...] = ()
    """What the filter says: the fields below the item, and their values."""
    optional: bool = False
    """It is no error if there is no list."""


Steps = tuple[str | int | Items, ...]


def field(name: str) -> str:
    if name in ("", "*"):
        raise Untranslatable(f"a path cannot name the key `{name}`")
    return format_path((name,))[1:]


def jsonpath(steps: Steps) -> str:
    def written(step: str | int | Items) -> str:
        if isinstance(step, Items):
            return f"[?({step.test})]" if step.test else "[*]"
        return field(step) if isinstance(step, str) else f"[{step}]"

    return "$" + "".join(map(written, steps))


def pointer_steps(pointer: Any, match: dict[str, Any]) -> list[Steps]:
    """A number is a position in a list but a key in a map. Where no schema tells, both readings are given."""
    if not isinstance(pointer, str) or not pointer.startswith("/") or re.search(r"~(?![01])", pointer):
        raise Untranslatable("it is no JSON pointer to a field")
    schema = schema_of(match)
    readings: list[Steps] = [()]
    for token in (each.replace("~1", "/").replace("~0", "~") for each in pointer[1:].split("/")):
        choices: list[str | int] = [token]
        if not (schema.values or schema.fields):
            if re.fullmatch(r"0|[1-9][0-9]{0,8}", token):
                choices = [int(token)] if schema.items else [int(token), token]
            elif re.fullmatch(r"-[0-9]*", token):
                raise Untranslatable("a path cannot count from the end of a list")
        readings = [(*steps, choice) for steps in readings for choice in choices]
        if len(readings) > 2**_MAX_NUMBERS:
            raise Untranslatable("it holds too many numbers")
        schema = schema.fields.get(token) or schema.items or schema.values or Schema()
    return readings


def schema_of(match: dict[str, Any]) -> Schema:
    group, kind = match.get("group"), match.get("kind")
    return Catalog().schema(group, "v1", kind) if isinstance(group, str) and isinstance(kind, str) else unknown_schema()


@dataclass(frozen=True, slots=True)
class DeletionScope:
    """The objects that a deletion is for."""

    match: dict[str, Any]
    tests: tuple[str, ...] = ()

    def may_overlap(self, other: DeletionScope) -> bool:
        stated = ((value, other.match[key]) for key, value in self.match.items() if key in other.match)
        return all(
            a == b or not all(isinstance(each, str) and not has_magic(each) for each in (a, b)) for a, b in stated
        )


class Deletions:
    """The paths deleted so far. Argo CD and Flux delete one after another, so a deleted item shifts the later ones."""

    def __init__(self) -> None:
        self._gone: list[tuple[Steps, DeletionScope]] = []

    def originals(self, together: list[Steps], scope: DeletionScope) -> list[Steps]:
        """Translate paths that are deleted together into positions in the object before any deletion."""
        try:
            self._require_intact(together, scope)
            found = [self._original(steps, scope) for steps in together]
        except Untranslatable:
            self.add_unknown(scope)
            raise
        self._gone += ((steps, scope) for steps in dict.fromkeys(found))
        return found

    def add_unknown(self, scope: DeletionScope) -> None:
        """A deletion that is not understood may move any item."""
        self._gone.append(((), scope))

    def _require_intact(self, together: list[Steps], scope: DeletionScope) -> None:
        """Raises Untranslatable if what a jq expression selects by, or needs in order to succeed, may be gone."""
        for gone, where in self._gone:
            if not gone or not isinstance(gone[-1], str) or not where.may_overlap(scope):
                continue
            is_moot = all(_lies_below(steps, gone) for steps in together)
            if not is_moot and any(_lies_below(read, gone) for steps in together for read in _needs(steps)):
                raise Untranslatable("it reads what an earlier path deletes")

    def _original(self, steps: Steps, scope: DeletionScope) -> Steps:
        earlier = [(gone, where == scope) for gone, where in self._gone if where.may_overlap(scope)]
        for depth, step in enumerate(steps):
            if not isinstance(step, int):
                continue
            positions = []
            for gone, is_certain in earlier:
                if gone and (len(gone) != depth + 1 or isinstance(gone[-1], str) or not _lies_below(steps, gone[:-1])):
                    continue
                if not (gone and is_certain and isinstance(gone[-1], int) and gone[:-1] == steps[:depth]):
                    raise Untranslatable("its position depends on the items that an earlier path deletes")
                positions.append(gone[-1])
            for position in sorted(positions):
                step += position <= step
            steps = (*steps[:depth], step, *steps[depth + 1 :])
        return steps


def _needs(steps: Steps) -> Iterator[Steps]:
    for depth, step in enumerate(steps):
        if isinstance(step, Items):
            yield from [] if step.optional else [steps[:depth]]
            yield from ((*steps[: depth + 1], *names) for names, _ in step.equalities)


def _lies_below(steps: Steps, above: Steps) -> bool:
    """Whether `steps` may lie at or below `above` in some object."""
    pairs = zip(steps, above, strict=False)
    return len(above) <= len(steps) and all(a == b or Items in (type(a), type(b)) for a, b in pairs)
