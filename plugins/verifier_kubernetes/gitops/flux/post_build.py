"""A Kustomization's `postBuild`: where its variables come from, and which objects they go into."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from verifier.plugin import Document, InputError, Problem, ResourceId, parse
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux.envsubst import has_expressions, substituted
from verifier_kubernetes.nodes import Node, child, sequence, text

_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def substitution(
    post_build: Node, namespace: str, built: Sequence[Document], texts: Sequence[str], context: RenderContext
) -> Callable[[str], str] | None:
    """What becomes of the text of each object that was built. None if they all stay as they are."""
    # Where nothing could change, no Secret needs to be read.
    if not post_build or not any(map(_is_open, texts)):
        return None
    variables = _variables(post_build, namespace, built, context)
    if not variables and post_build.get("substituteStrategy") != "Always":
        return None

    def rewritten(written: str) -> str:
        try:
            return substituted(written, variables) if _is_open(written) else written
        except InputError as error:
            value, problem = _parsed(written), error.problems[0]
            where = f"{value.get('kind')} {child(value, 'metadata').get('name')}"
            raise InputError(replace(problem, message=f"in {where}, {problem.message}")) from None

    return rewritten


def references(post_build: Node, namespace: str) -> list[tuple[ResourceId, bool]]:
    """The ConfigMaps and Secrets that give variables, each with whether it is optional."""
    return [
        (ResourceId("", text(each.get("kind")), namespace, text(each.get("name"))), each.get("optional") is True)
        for each in map(child, sequence(post_build.get("substituteFrom")))
    ]


def _variables(post_build: Node, namespace: str, built: Sequence[Document], context: RenderContext) -> dict[str, str]:
    """A later reference wins over an earlier one, and `substitute` over them all."""
    variables: Node = {}
    for id, is_optional in references(post_build, namespace):
        if id.kind not in ("ConfigMap", "Secret"):
            raise InputError(Problem(f"`substituteFrom` names a `{id.kind}`", "Name a ConfigMap or a Secret."))
        if (own := _own_values(id, built)) is not None:
            variables |= own
        elif data := context.data(id):
            variables |= data.values
        elif not is_optional:
            message = f"`substituteFrom` names {id.kind} {namespace}/{id.name}, which does not exist"
            raise InputError(Problem(message, "Create it, or mark the reference as `optional`."))
    variables |= child(post_build, "substitute")
    for name, value in variables.items():
        if not _VARIABLE.fullmatch(name):
            raise InputError(Problem(f"`{name}` cannot be a variable's name", "Use only letters, digits and `_`."))
        if not isinstance(value, str | None):
            raise InputError(Problem(f"the variable `{name}` is not a string", "Quote its value."))
    return {name: text(value).replace("\n", "") for name, value in variables.items()}


def _own_values(id: ResourceId, built: Sequence[Document]) -> Node | None:
    """The content of a ConfigMap that this very Kustomization applies, unless that depends on variables or a key."""
    for value in (child(document.value) for document in built):
        metadata, data = child(value, "metadata"), child(value, "data")
        if (value.get("kind"), metadata.get("namespace"), metadata.get("name")) == ("ConfigMap", *id[2:]):
            is_final = "sops" not in value and not any(has_expressions(text(each)) for each in data.values())
            return data if is_final and id.kind == "ConfigMap" else None
    return None


def _is_open(written: str) -> bool:
    if not has_expressions(written):
        return False
    metadata = child(_parsed(written), "metadata") if _SWITCH in written else {}
    return all(child(metadata, part).get(_SWITCH) != "disabled" for part in ("labels", "annotations"))


def _parsed(written: str) -> Node:
    return next((child(document.value) for document in parse(written.encode(), "<kustomize>")), {})
