"""Layers and saved renders as the desired side, in any domain."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from verifier.domain.base import Domain
from verifier.domain.question import Question, Tools
from verifier.formats.envelope import RENDER, content_digest
from verifier.formats.inputs import is_render
from verifier.layers.merge import Cited, Merged
from verifier.layers.stack import Stacker
from verifier.model.errors import InputError, Problem
from verifier.model.opaque import Unknowable
from verifier.model.sides import Declaration
from verifier.reading import Document

_NOT_SAVED = Unknowable("a saved render holds no secret", "Verify against the layers themselves.")


class _StandIn(str):
    """Replaces a withheld value of any type. A domain that checks types can tell it from the user's own text."""


def declared_in_layers(
    domain: Domain, question: Question, tools: Tools, documents: Sequence[Document], stacker: Stacker | None
) -> Declaration:
    """Declare the merged layers together with the other desired `documents`, which may include saved renders.

    `stacker` is None if the question names no layers.
    """
    layers, question = question.desired.get("layers"), without_layers(question)
    plain = [each for each in documents if not is_render(each)]
    renders = [each for each in documents if is_render(each)]
    sources: list[dict[str, Any]] = []
    warnings: list[str] = []
    if stacker and layers:
        stack = stacker.stack(layers)
        if stack.problems:
            raise InputError(stack.problems)
        plain += [each.document for each in stack.objects]
        sources = [{"type": "path", **each, "precedence": stacker.policy.label} for each in stack.inputs]
        warnings = stack.warnings
    # The render is declared twice, with two different stand-ins (both valid base64) for its secrets. Whatever
    # differs between the results came from a secret, wherever the domain has moved it.
    first, second = ([each for render in renders for each in _opened(render, text)] for text in ("AAAA", "BBBB"))
    declaration = domain.declare([*plain, *first], question, tools)
    if [each.value for each in first] != [each.value for each in second]:
        if tools.sealer.keeps_written:
            message = "a saved render lacks its secrets, so it cannot be deployed"
            raise InputError(Problem(message, "Declare the layers themselves.", renders[0].file))
        others = {each.id: each.value for each in domain.declare([*plain, *second], question, tools).entries}
        for entry in declaration.entries:
            entry.value = _agreed(entry.value, others.get(entry.id, entry.value))
    declaration.sources += sources
    declaration.warnings += warnings
    return declaration


def without_layers(question: Question) -> Question:
    return replace(question, desired={key: value for key, value in question.desired.items() if key != "layers"})


def saved_form(merged: Merged) -> dict[str, Any]:
    """One item of a render's `documents`. Metadata is stored beside the value, so that no value can pass for it."""
    withheld: list[list[str | int]] = []

    def walk(value: Any, shown: Any, steps: list[str | int]) -> None:
        if isinstance(value, dict | list) and type(shown) is type(value):
            for step in value if isinstance(value, dict) else range(len(value)):
                walk(value[step], shown[step], [*steps, step])
        elif value != shown:
            withheld.append(steps)

    def places(cited: Cited, steps: list[str | int]) -> list[Any]:
        inner = [each for step, child in cited.children.items() for each in places(child, [*steps, step])]
        return [[steps, cited.file, cited.line], *inner]

    walk(merged.value, merged.shown, [])
    return {"value": merged.shown, "withheld": withheld, "places": places(merged.cited, [])}


def _opened(render: Document, stand_in: str) -> list[Document]:
    def refusal(message: str, code: str = "invalid-input") -> InputError:
        return InputError(Problem(message, RENDER.again, render.file, render.line, code))

    saved = render.value
    if not RENDER.is_current(saved, render.file, render.line):
        raise refusal(f"this render is not of the format {RENDER.name}")
    if saved.get("digest") != content_digest(saved):
        raise refusal("this render was changed after it was saved")
    if saved.get("conflicts"):
        raise refusal("this render has conflicts", code="layer-conflict")
    if saved.get("unresolved"):
        raise refusal("this render has unresolved expressions", code="unresolved-expression")
    documents = []
    try:
        for each in saved["documents"]:
            value = deepcopy(each["value"])
            for *steps, last in each["withheld"]:
                holder = value
                for step in steps:
                    holder = holder[step]
                holder[last] = _StandIn(stand_in)
            places = {tuple(steps): Cited(str(file), int(line)) for steps, file, line in each["places"]}
            for at, cited in places.items():
                if at:
                    places[at[:-1]].children[at[-1]] = cited
            documents.append(Document(value, places[()].file, places[()]))
            documents[-1].namespace = render.namespace
    except (LookupError, TypeError, ValueError):
        raise refusal("this render is not valid") from None
    return documents


def _agreed(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: _agreed(inner, second.get(key)) for key, inner in first.items()}
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return [_agreed(*pair) for pair in zip(first, second, strict=True)]
    return first if first == second else _NOT_SAVED
