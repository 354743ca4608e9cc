"""`policy import`: the rules in a repository's files as they are written, with nothing built or rendered."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from verifier.plugin import Document, InputError, Problem, Translation
from verifier_kubernetes.imports import argo, flux
from verifier_kubernetes.imports.admission.policies import add_admission_policies
from verifier_kubernetes.imports.draft import PolicyDraft
from verifier_kubernetes.nodes import child, group_of, sequence, text
from verifier_kubernetes.objects.applications import (
    APPLICATION,
    APPLICATION_SET,
    HELM_RELEASE,
    KUSTOMIZATION,
)
from verifier_kubernetes.schemas.catalog import CRD

_READERS = {
    APPLICATION: argo.application,
    APPLICATION_SET: argo.application_set,
    ("argoproj.io", "AppProject"): argo.project,
    HELM_RELEASE: flux.helm_release,
    KUSTOMIZATION: flux.kustomization,
}
_RULE_KEY = re.compile(
    r"\b(?:ignore(?:Application)?Differences|healthCheckExprs|resource\.customizations)\b|\bdriftDetection(?=/ignore)"
)
_DRIFT_DETECTION, _IGNORE = re.compile(r"\bdriftDetection\b"), re.compile(r"\bignore:")
_ADMISSION_KIND = re.compile(r"""\bkind["']?: *["']?(?:Namespaced)?Validating(?:Admission)?Policy""")
_NOT_BUILT = "With `desired.flux` or `desired.argocd`, verify applies the rules of the built objects. Or import those."

Steps = tuple[str | int, ...]


def translate(documents: Sequence[Document]) -> Translation:
    result = Translation()
    names: set[str] = set()
    local: list[PolicyDraft] = []
    objects = list(_unpacked(documents))
    for document in objects:
        kind = group_of(document.value), text(document.value.get("kind"))
        if kind == CRD:
            continue
        mentions = list(_mentions(document.value, ()))
        draft = PolicyDraft(document, result, names)
        if reader := _READERS.get(kind):
            reader(draft)
            local.append(draft)
        elif kind == ("", "ConfigMap"):
            argo.settings(draft)
        argo.annotation(draft)
        draft.finish()
        if (reader or mentions) and (losses := document.losses()):
            raise InputError(losses)
        for steps, key in mentions:
            if not _was_read(kind, steps):
                message = f"`{key}` stands in a patch or in values, so its object is known only when that is built"
                result.untranslated.append(Problem(message, _NOT_BUILT, document.file, document.line_of(steps)))
    for draft in local:
        draft.confine(among_others=len(local) > 1)
    add_admission_policies(objects, result, names)
    if local and not (result.policies or result.untranslated or result.notes):
        message = f"no ignore rule or health check is declared by these applications ({len(local):,} read)"
        result.notes.append(Problem(message, "Nothing needs to be done."))
    return result


def mentions_rules(content: str) -> bool:
    return bool(_rule_key_in(content) or _ADMISSION_KIND.search(content))


def _rule_key_in(content: str) -> str | None:
    if found := _RULE_KEY.search(content):
        return found[0]
    found = _DRIFT_DETECTION.search(content)
    return found[0] if found and _IGNORE.search(content, found.end()) else None


def _unpacked(documents: Iterable[Document]) -> Iterator[Document]:
    """Every map, with lists of objects opened. A patch or a values file need not be a valid object."""
    for document in documents:
        value = document.value
        if isinstance(value, list):
            yield from _unpacked(document.child([index]) for index in range(len(value)))
        elif text(child(value).get("kind")).endswith("List") and sequence(value.get("items")):
            for item in _unpacked([document.child(["items"])]):
                implied = {"apiVersion": value.get("apiVersion"), "kind": value["kind"].removesuffix("List")}
                item.value = implied | item.value
                yield item
        elif isinstance(value, dict):
            yield document


def _mentions(value: Any, steps: Steps) -> Iterator[tuple[Steps, str]]:
    """Each outermost place at which a key or a text names a kind of rule."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if inner and (_RULE_KEY.match(key) or (key == "driftDetection" and child(inner).get("ignore"))):
                yield (*steps, key), key
            else:
                yield from _mentions(inner, (*steps, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _mentions(item, (*steps, index))
    elif isinstance(value, str) and (found := _rule_key_in(value)):
        yield steps, found


def _was_read(kind: tuple[str, str], steps: Steps) -> bool:
    if kind == ("", "ConfigMap"):
        return steps[0] == "metadata" or str(steps[-1]).startswith("resource.")
    if kind not in _READERS:
        return False
    # A dump repeats the rules in its metadata and status, and the reader of a set lists those in its generators.
    return steps[0] != "spec" or len(steps) == 2 or (kind[1] == "ApplicationSet" and "source" not in steps)
