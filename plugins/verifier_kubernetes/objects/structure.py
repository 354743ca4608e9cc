"""Find declared values of a type that the API server would reject, such as text for `replicas`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from verifier.plugin import Entry, Problem, ResourceId, Schema
from verifier_kubernetes.nodes import version_of
from verifier_kubernetes.objects.declared import UNREPRODUCIBLE
from verifier_kubernetes.schemas.builtin_table import LIST, MAP, Form, FormedSchema, builtin_table
from verifier_kubernetes.schemas.catalog import Catalog, catalog_of, unknown_schema

_NOUNS = {dict: "a map", list: "a list", str: "text", int: "a number", float: "a fraction", bool: "a boolean"}

_Misfit = tuple[list[str | int], Any, Form]


def misshapen(entries: Iterable[Entry], catalog: Catalog) -> list[Problem]:
    """Check the built-in kinds. A custom kind's schema may be in the cluster, so only its metadata is checked here."""
    problems = []
    table = builtin_table()
    for entry in entries:
        group, kind, version = *entry.id[:2], version_of(entry.value)
        known = version in table.kinds.get((group, kind), {}).get("versions", ())
        schema = catalog.schema(group, version, kind) if known else unknown_schema()
        problems += [_problem(entry, *misfit) for misfit in _misfits(entry.value, schema)]
    return problems


def misshapen_custom(
    desired: Sequence[Entry], observed: Mapping[ResourceId, Entry], served: Catalog
) -> dict[ResourceId, list[Problem]]:
    """Check custom resources against their declared CRD, or else the cluster's.

    A value passes if the stored object has the same type at that place, because the server has evidently accepted it.
    """
    problems: dict[ResourceId, list[Problem]] = {}
    declared = catalog_of(desired)
    for entry in (each for each in desired if each.id[:2] not in builtin_table().kinds):
        group, kind, version = *entry.id[:2], version_of(entry.value)
        catalog = declared if declared.kind(group, kind) else served
        if not (known := catalog.kind(group, kind, version)):
            continue
        stored = observed[entry.id].value if entry.id in observed else None
        for path, value, wanted in _misfits(entry.value, catalog.schema(group, version, kind)):
            if not (path[0] == "status" and known.has_status) and not _holds(stored, path, value):
                problems.setdefault(entry.id, []).append(_problem(entry, path, value, wanted))
    return problems


def set_aside(entry: Entry, problem: Problem) -> Entry:
    """An object that does not fit its schema, as one that is unknown. No rule gets to read the parts that are wrong."""
    note = {"message": f"does not fit its schema: {problem.message}", "nextStep": problem.next_step}
    bare = {key: entry.value[key] for key in ("apiVersion", "kind", "metadata")}
    return replace(entry, value=bare, notes=entry.notes | {UNREPRODUCIBLE: note})


def _holds(stored: Any, path: Sequence[str | int], value: Any) -> bool:
    if not path:
        return type(stored) is type(value) or type(stored) not in (*_NOUNS, type(None))
    if isinstance(stored, list):  # Its items may stand in another order.
        return any(_holds(item, path[1:], value) for item in stored)
    return isinstance(stored, dict) and _holds(stored.get(path[0]), path[1:], value)


def _problem(entry: Entry, path: list[str | int], value: Any, wanted: Form) -> Problem:
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]
    origin = entry.origin
    file, line = (origin.file, origin.line_of(path)) if origin else (None, None)
    if wanted in (MAP, LIST) or isinstance(value, dict | list):
        remedy = "Check its indentation and dashes"
    else:
        remedy = "Quote it" if str in wanted.types else "Correct it, and write it without quotes"
    message = f"{entry.id}: {name} must be {wanted.noun}, not {_NOUNS[type(value)]}"
    return Problem(message, f"{remedy}: the API server would reject it.", file, line)


def _misfits(value: dict[str, Any] | list[Any], schema: Schema) -> list[_Misfit]:
    """Nulls, sealed values and empty maps and lists pass."""
    found: list[_Misfit] = []
    is_list = isinstance(value, list)
    members: Iterable[tuple[Any, Any]] = enumerate(value) if isinstance(value, list) else value.items()
    fields: Mapping[Any, Schema | None] = {} if is_list else schema.fields
    other = schema.items if is_list else schema.values
    for step, inner in members:
        if (below := fields.get(step, other)) is None:
            continue
        kind, form = type(inner), below.form if type(below) is FormedSchema else None
        if form and kind not in form.types:
            if kind in _NOUNS and inner not in ({}, []):
                found.append(([step], inner, form))
        elif (kind is dict or kind is list) and (misfits := _misfits(inner, below)):
            found += [([step, *path], misfit, wanted) for path, misfit, wanted in misfits]
    return found
