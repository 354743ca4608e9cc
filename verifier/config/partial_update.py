"""`config preview`: an update in which an omitted field keeps its value, and one that is sent replaces it whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from verifier.config import NOT_LIVE
from verifier.engine import alignment
from verifier.engine.differ import Differ, Difference
from verifier.engine.merge import by_key
from verifier.engine.normalize import frozen
from verifier.engine.secret_fields import seal_secret_fields
from verifier.engine.shape import Shape
from verifier.model.errors import InputError, Problem, gathered
from verifier.model.schema import ABSENT, Schema
from verifier.model.sides import Entry, ResourceId
from verifier.policy.path import Item, Path, declared_steps, format_path
from verifier.reading import Document, read_all
from verifier.run.context import RunContext
from verifier.run.options import Options, policy_request
from verifier.secrets.credentials import Credentials

POLICY = "documents/partial-update"
_COSTS = ("in-place", "restart", "unknown", "replace")
_VARIABLE = re.compile(r"[A-Za-z_][\w.-]*(=|\Z)")


def preview(stored_file: str, update_file: str, options: Options) -> dict[str, Any]:
    """Say what the update would change and remove. The result names paths, never values. Raises InputError."""
    problems: list[Problem] = []
    documents = []
    for file in (stored_file, update_file):
        with gathered(problems):
            documents.append(_one_object(file))
    if problems:
        raise InputError(problems)
    stored = documents[0]
    options = replace(options, domain="documents", enable=[POLICY, *options.enable])
    context = RunContext(policy_request(options, use_project=options.project is not None))
    rulebook = context.rulebook_of(context.library.in_force({""}))
    id = ResourceId("", str(stored.value.get("kind", "")), "", str(stored.value.get("name", "")))
    entries = [Entry(id, _variables_as_maps(each.value)) for each in documents]
    seal_secret_fields(entries, rulebook.normalization_rules, context.tools.sealer)
    Credentials(context.tools.sealer).seal_declared(entries)
    before, sent = (entry.value for entry in entries)
    spellings = context.domain.spellings()
    shape = Shape.root(Schema(), rulebook.normalizing.matching(id, {}), spellings)
    kept: list[str] = []
    after = before | _sent(before, sent, shape, (), kept)
    changes: dict[str, dict[str, Any]] = {}
    lost: dict[str, dict[str, Any]] = {}
    for difference in _differences(before, after, shape, ()):
        path, code = _loss(difference)
        row: dict[str, Any] = {"path": _named(path), "change": code, "cost": difference.shape.cost or "unknown"}
        if code == "removed":
            lost[row["path"]] = row | {"file": stored.file, "line": stored.line_of(declared_steps(path))}
        elif code in ("added", "changed"):
            changes[row["path"]] = row
        else:
            changes[row["path"]] = row | {"change": "changed", "cost": "unknown"}
    effect = max((row["cost"] for row in (*changes.values(), *lost.values())), key=_COSTS.index, default="none")
    return {
        "format": "verifier.update-preview/v1",
        "verdict": "drift" if lost else "unknown" if effect == "unknown" else "converged",
        "notice": NOT_LIVE,
        "effect": effect,
        "disappears": list(lost.values()),
        "changes": list(changes.values()),
        "kept": kept,
        "warnings": [f"merged, not replaced, so these stay: {', '.join(kept)}. An empty list clears them."]
        if kept
        else [],
    }


def _one_object(file: str) -> Document:
    documents = read_all([file])
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("expected one JSON or YAML object", "Pass a file that holds one map.", file))
    if repeated := documents[0].duplicate_keys:
        raise InputError(Problem(f"the key `{key}` is repeated", "Keep one.", file, line) for key, line in repeated)
    return documents[0]


def _variables_as_maps(value: Any) -> Any:
    """Turn each list of `NAME=VALUE` texts into a map, so that a path can name an entry without showing its value."""
    if isinstance(value, dict):
        return {key: _variables_as_maps(inner) for key, inner in value.items()}
    if not isinstance(value, list):
        return value
    if all(isinstance(item, str) and _VARIABLE.match(item) for item in value) and any("=" in item for item in value):
        variables = {item.partition("=")[0]: item for item in value}
        if len(variables) == len(value):
            return variables
    return [_variables_as_maps(item) for item in value]


def _sent(stored: Any, sent: Any, shape: Shape, path: Path, kept: list[str]) -> Any:
    """The value that will be stored once `sent` arrives.

    The path of each part that survives only because its field is merged, not replaced, is added to `kept`.
    """
    if isinstance(stored, list) and isinstance(sent, list) and shape.keys:
        old = by_key(stored, partial(_identity, shape=shape))
        return [
            _sent(old.get(_identity(item, shape)), item, shape.items, (*path, Item(n, n, item, item, shape.keys)), kept)
            if isinstance(item, dict)
            else item
            for n, item in enumerate(sent)
        ]
    if not (isinstance(stored, dict) and isinstance(sent, dict)):
        return sent
    merged = {name for rule in shape.selecting for name in rule.body.merged}
    return {
        key: (_merged if {key, "*"} & merged else _sent)(stored.get(key), value, shape.child(key), (*path, key), kept)
        for key, value in sent.items()
    }


def _merged(stored: Any, sent: Any, shape: Shape, path: Path, kept: list[str]) -> Any:
    if not sent or type(stored) is not type(sent) or not isinstance(sent, dict | list):
        return sent
    if isinstance(sent, dict):
        kept += [_named((*path, key)) for key in stored if key not in sent]
        return stored | sent
    named = by_key(sent, partial(_identity, shape=shape))
    staying = {index: item for index, item in enumerate(stored) if _identity(item, shape) not in named}
    for index, item in staying.items():
        keys = shape.keys if isinstance(item, dict) else ()
        kept.append(_named((*path, Item(index, None, item, keys=keys, by_value=True))))
    return [*staying.values(), *sent]


def _identity(item: Any, shape: Shape) -> Any:
    keyed = shape.keys and isinstance(item, dict) and all(key in item for key in shape.keys)
    return alignment.key_of(item, shape) if keyed else frozen(item)


def _differences(before: Any, after: Any, shape: Shape, path: Path) -> Iterator[Difference]:
    """The differences between the two values. A map or list that disappears gives one for each of its entries."""
    for found in Differ().compare(before, after, shape):
        each, old = replace(found, path=path + found.path), found.desired
        goes = old and isinstance(old, dict | list) and type(old) is not type(each.observed)
        parts = (
            list(_differences(old, type(old)(), each.shape, each.path))
            if goes and isinstance(each.path[-1], str)
            else []
        )
        yield from parts or [each]


def _loss(difference: Difference) -> tuple[Path, str]:
    """The path and code to report. A list item without a key cannot change: it is removed, and another is added."""
    for depth, step in enumerate(difference.path, 1):
        if isinstance(step, Item) and not step.keys and step.desired is not ABSENT and difference.code != "added":
            return difference.path[:depth], "removed"
    nulled = difference.code == "changed" and difference.observed is None
    return difference.path, "removed" if nulled else difference.code


def _named(path: Path) -> str:
    """The path as text. An item that holds `NAME=VALUE` is named by its position, since the value may be secret."""
    return format_path(
        tuple(
            replace(step, by_value=False) if isinstance(step, Item) and "=" in str(step.sides) else step
            for step in path
        )
    )
