"""Validate a user's document with pydantic, and report every fault at its line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from verifier.model.errors import InputError, Problem
from verifier.model.near_misses import did_you_mean
from verifier.model.versions import refuse_newer

if TYPE_CHECKING:
    from verifier.reading import Document

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "string_type": "must be a string; quote it",
    "dict_type": "must be a map",
    "model_type": "must be a map",
    "list_type": "must be a list",
    "bool_type": "must be true or false",
    "int_type": "must be a whole number",
    "date_type": "must be a date such as 2031-03-01",
    "too_short": "must not be empty",
}
_PATTERN_HINTS = {"version": "must be a version such as 1.0.0", "name": "may hold only letters, digits and . _ / -"}


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, alias_generator=to_camel, defer_build=True)


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def check_api_version(document: Document) -> None:
    if (version := document.value.get("apiVersion")) != "verifier/v1":
        refuse_newer(version, "verifier/v1", document.file, document.line_of(["apiVersion"]))


def validated(model: type[Model], document: Document, *, code: str, reference: str) -> Model:
    """`reference` is the docs page that describes the format."""
    next_step = f"Correct it; {reference} describes the format."
    problems = [
        Problem(f"the key `{key}` is given twice", "Keep one of them.", document.file, line, code)
        for key, line in document.duplicate_keys
    ]
    try:
        result = model.model_validate(document.value)
    except ValidationError as invalid:
        for error in invalid.errors(include_input=False, include_url=False):
            steps = _as_written(document.value, error["loc"])
            message = _describe(model, steps, error["type"], error["msg"])
            problems.append(Problem(message, next_step, document.file, document.line_of(steps), code))
        raise InputError(sorted(problems, key=lambda problem: problem.line or 0)) from None
    if problems:
        raise InputError(problems)
    return result


def _describe(model: type[BaseModel], steps: list[str | int], kind: str, message: str) -> str:
    key = str(steps[-1]) if steps else ""
    inside = f" in {_dotted(steps[:-1])}" if steps[:-1] else ""
    if kind == "extra_forbidden":
        return f"unknown key `{key}`{inside}{did_you_mean(key, _keys_at(model, steps[:-1]))}"
    if kind == "missing":
        return f"`{key}` is missing{inside}"
    if kind == "string_pattern_mismatch":
        return f"{_dotted(steps)} {_PATTERN_HINTS.get(key, 'is empty or holds characters that are not allowed')}"
    if kind in _EXPECTED:
        return f"{_dotted(steps) or 'the document'} {_EXPECTED[kind]}"
    cause = message.removeprefix("Value error, ").replace("Input should be", "must be")
    return f"{_dotted(steps)}: {cause}" if steps else cause


def _dotted(steps: Sequence[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


def _as_written(value: Any, location: Sequence[str | int]) -> list[str | int]:
    """Drop the positions that pydantic adds where one value stands for a list of one."""
    steps: list[str | int] = []
    for step in location:
        if isinstance(step, int) and not isinstance(value, list):
            continue
        steps.append(step)
        if isinstance(value, dict):
            value = value.get(step)
        else:
            value = value[step] if isinstance(value, list) and isinstance(step, int) else None
    return steps


def _keys_at(model: type[BaseModel], steps: Sequence[str | int]) -> list[str]:
    for step in steps:
        field = next((field for field in model.model_fields.values() if field.alias == step), None)
        model = next(_models_in(field.annotation), model) if field else model
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
