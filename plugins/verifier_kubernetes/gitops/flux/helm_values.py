"""The values of a HelmRelease: those that it refers to, and its own."""

from __future__ import annotations

import re
from copy import deepcopy

from verifier.plugin import InputError, Problem, ResourceId, parse
from verifier_kubernetes.charts.assignments import assign
from verifier_kubernetes.gitops.application import Application
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node, child, sequence, text

_SYNTAX = re.compile(r"[\\,\[\]{}]")


def values_of(application: Application, context: RenderContext) -> Node:
    """A later reference wins, and `values` wins over them all.

    The exception is a reference with a `targetPath`. The controller merges `values` before it, and writes into the maps
    and lists that the two then share, so that such a reference usually wins.
    """
    own: Node = deepcopy(child(application.spec, "values"))
    result: Node = {}
    for reference in map(child, sequence(application.spec.get("valuesFrom"))):
        id = ResourceId("", text(reference.get("kind")), application.id.namespace, text(reference.get("name")))
        key = text(reference.get("valuesKey")) or "values.yaml"
        named = f"the key `{key}` of the {id.kind} {id.namespace}/{id.name}"
        if id.kind not in ("ConfigMap", "Secret"):
            raise InputError(Problem(f"`valuesFrom` names the kind `{id.kind}`", "Name a ConfigMap or a Secret."))
        data = context.data(id)
        if data is None or key not in data.values:
            if reference.get("optional") is True:
                continue
            next_step = "Add it, correct the reference, or mark the reference `optional`."
            raise InputError(Problem(f"`valuesFrom` names {named}, which does not exist", next_step))
        if path := text(reference.get("targetPath")):
            result = merged(result, own)
            _put(result, path, data.values[key], named, literal=reference.get("literal") is True)
        else:
            result = merged(result, read_values(data.values[key].encode(errors="replace"), named))
    return merged(result, own)


def merged(base: Node, over: Node) -> Node:
    """Maps are merged, and all else is replaced. What only one side has is shared with it, and not copied."""
    return base | {
        key: merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in over.items()
    }


def read_values(content: bytes, named: str) -> Node:
    """Only the first document counts. The content may be a Secret's, so no message quotes it."""
    try:
        value = next((document.value for document in parse(content, "values")), None)
    except InputError as error:
        line = f" at line {error.problems[0].line}" if error.problems[0].line else ""
        raise InputError(Problem(f"{named} is not valid YAML{line}", "Correct it.")) from None
    if not isinstance(value, dict | None):
        raise InputError(Problem(f"{named} does not hold a map of values", "Correct it, or give a `targetPath`."))
    return value or {}


def _put(values: Node, path: str, content: str, named: str, *, literal: bool) -> None:
    is_quoted = content[:1] in ("'", '"') and content.endswith(content[0])
    written = _SYNTAX.sub(r"\\\g<0>", content) if literal else content.strip("'\"") if is_quoted else content
    try:
        assign(values, f"{path}={written}", as_text=literal or is_quoted)
    except ValueError as error:
        next_step = "Flux reads it like Helm's --set. Correct the path, escape the commas, or set `literal: true`."
        raise InputError(Problem(f"{named} cannot be put at `{path}`: {error}", next_step)) from None
