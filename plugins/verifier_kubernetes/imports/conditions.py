"""CEL conditions under which Argo CD or Flux ignores a path. They delete it from each side before comparing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from verifier.plugin import Schema
from verifier_kubernetes.imports.draft import Untranslatable, cel
from verifier_kubernetes.imports.paths import Items, Steps

_SIDES = ("desired", "observed")


def holds(subject: str, names: Sequence[str], value: Any) -> str:
    terms, subject = _presence(subject, names)
    return " && ".join([*terms, f"{subject} == {cel(value)}"])


def in_place(steps: Steps) -> list[str]:
    """Tests that each position names the same item on both sides. Items are paired by key, so they may have moved."""
    tests: list[str] = []
    for depth, step in enumerate(steps):
        if not isinstance(step, int):
            continue
        above = [each for each in steps[:depth] if not isinstance(each, Items)]
        if len(above) < depth:
            raise Untranslatable("a position inside `[]` may name different items on the two sides")
        at = f"difference.positions[{len(tests)}]"
        alone = [f"({at}.{side} == null && !({' && '.join(_presence(side, [*above, step])[0])}))" for side in _SIDES]
        tests.append(f"({' || '.join([f'{at}.desired == {at}.observed', *alone])})")
    return tests


def without_error(paths: Sequence[Steps], schema: Schema) -> list[str]:
    """Tests that the jq expression succeeds on each side that has the value.

    Argo CD deletes nothing from a side on which any part of the expression fails, as `[]` does on a missing list.
    """
    tests = []
    for side, lacking in zip(_SIDES, ("added", "removed"), strict=True):
        terms = [term for steps in paths for term in _succeeds(side, steps, schema, _shared(paths), 0)]
        if terms:
            tests.append(f"(difference.code == {cel(lacking)} || {' && '.join(dict.fromkeys(terms))})")
    return tests


def _shared(paths: Sequence[Steps]) -> int:
    """How many steps all paths share, up to the first `[]`. If one of those fails, there is nothing below to ignore."""
    for depth, steps in enumerate(zip(*paths, strict=False)):
        if all(isinstance(step, Items) for step in steps):
            return depth + 1
        if len(set(steps)) > 1:
            return depth
    return min(map(len, paths))


def _succeeds(subject: str, steps: Steps, schema: Schema, trusted: int, depth: int) -> list[str]:
    """Terms that all hold if jq can take these steps from a value that exists. The first `trusted` may fail."""
    if not steps:
        return []
    step, rest = steps[0], steps[1:]
    if isinstance(step, Items):
        item, inner = f"item{depth}", schema.items or schema.values or Schema()
        tested = [term for names, _ in step.equalities for term in _succeeds(item, names, inner, 0, depth + 1)]
        below = " && ".join(_succeeds(item, rest, inner, 0, depth + 1))
        if below and step.equalities:
            below = f"(!({' && '.join(holds(item, *each) for each in step.equalities)}) || {below})"
        if terms := " && ".join(filter(None, [*dict.fromkeys(tested), below])):
            values = f"(type({subject}) == map ? {subject}.map(key, {subject}[key]) : {subject})"
            return [f"{subject if schema.items else values}.all({item}, {terms})"]
        is_certain = trusted > 0 or step.optional or schema.items or schema.values
        return [] if is_certain else [f"type({subject}) in [list, map]"]
    form, is_known = ("list", schema.items) if isinstance(step, int) else ("map", schema.fields or schema.values)
    inner = schema.fields.get(str(step)) or schema.items or schema.values or Schema()
    below_terms = _succeeds(f"{subject}[{cel(step)}]", rest, inner, trusted - 1, depth)
    [present], _ = _presence(subject, [step])
    own = [] if is_known or trusted > 0 else [f"type({subject}) == {form}"]
    first = next(((n, each) for n, each in enumerate(steps) if isinstance(each, Items)), None)
    if first and first[0] >= trusted and not first[1].optional:
        return [*own, present, *below_terms]
    return [*own, f"(!({present}) || {' && '.join(below_terms)})"] if below_terms else own


def _presence(subject: str, steps: Sequence[str | int]) -> tuple[list[str], str]:
    terms = []
    for step in steps:
        terms.append(f"size({subject}) > {step}" if isinstance(step, int) else f"{cel(step)} in {subject}")
        subject += f"[{cel(step)}]"
    return terms, subject
