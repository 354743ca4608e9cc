"""Find the Kubernetes objects in documents, and tell which object each one is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from verifier.plugin import Document, Problem, ResourceId
from verifier_kubernetes.nodes import child, group_of, text

_TEMPLATE = re.compile(r"\{\{|\$\{|\$\(|<no value>")
_API_VERSION = re.compile(r"([A-Za-z0-9.-]+/)?[A-Za-z0-9]+")
_TOOL_GROUPS = ("kustomize.config.k8s.io", "verifier")
_NAMED_ONLY = "It needs apiVersion, kind and metadata.name. Render a chart or a kustomization first."
_OTHER_DOMAIN = "If these are not Kubernetes objects, pass --domain documents."


@dataclass
class Remarks:
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    partial_lists: list[Document] = field(default_factory=list)
    """Lists that the server cut short, with a token for the next page."""

    def refuse(
        self,
        document: Document,
        path: list[str],
        message: str,
        next_step: str,
        code: str = "invalid-input",
        *,
        foreign: bool = False,
    ) -> None:
        """`foreign` says that the document may not be meant for Kubernetes at all."""
        file, line = document.file_of(path), document.line_of(path)
        self.problems.append(
            Problem(message, next_step, file, line, code, domain_hint=_OTHER_DOMAIN if foreign else "")
        )


def objects_in(documents: Iterable[Document], remarks: Remarks) -> Iterator[Document]:
    """Each valid object, with lists unpacked. Whatever is left out gets a problem or a warning."""
    for document in documents:
        if not document.named and _is_something_else(document.value):
            remarks.warnings.append(f"{document.file}:{document.line}: skipped, as it is not a Kubernetes object")
        elif problems := _losses(document):
            remarks.problems += problems
        else:
            yield from _unpacked(document, remarks)


def identity(value: Mapping[str, Any]) -> ResourceId:
    metadata = value["metadata"]
    name = metadata.get("name") or f"{metadata['generateName']}*"
    return ResourceId(value["apiVersion"].rpartition("/")[0], value["kind"], metadata.get("namespace") or "", name)


def _losses(document: Document) -> list[Problem]:
    """The problems for content that parsing dropped, such as a repeated key.

    In Helm's output only the loss of a whole object counts. Charts often repeat a key by accident, which does no harm
    and which the person who installs the chart cannot mend.
    """
    if document.is_json and "resourceVersion" in child(document.value, "metadata"):
        return []  # A server repeats no keys, and checking would take a second parse.
    return document.losses(objects_only="# Source: " in document.comment)


def _is_something_else(value: Any) -> bool:
    """Whether it is clearly no manifest, such as a values file, a Chart.yaml or a tool's settings.

    A document with at least two of `apiVersion`, `kind` and a name counts as a manifest, even if it is a broken one.
    """
    if isinstance(value, list):
        return all(map(_is_something_else, value))
    if not isinstance(value, dict) or group_of(value) in _TOOL_GROUPS:
        return True
    named = "name" in child(value, "metadata") or "items" in value
    return ("apiVersion" in value) + ("kind" in value) + named < 2


def _unpacked(document: Document, remarks: Remarks) -> Iterator[Document]:
    value = document.value
    if isinstance(value, list):
        for index in range(len(value)):
            yield from _unpacked(document.child([index]), remarks)
    elif _is_list(value):
        if any(map(child(value, "metadata").get, ("continue", "remainingItemCount"))):
            remarks.partial_lists.append(document)
        # The API server states the kind of its items only once, on the list.
        kind = value["kind"].removesuffix("List")
        for index in range(len(value["items"] or ())):
            item = document.child(["items", index])
            if kind and isinstance(item.value, dict) and "kind" not in item.value:
                item.value = {"apiVersion": value.get("apiVersion"), "kind": kind, **item.value}
            yield from _unpacked(item, remarks)
    elif _is_valid(document, remarks):
        yield document


def _is_list(value: Any) -> bool:
    """Whether it is a list of objects, and not a custom resource whose kind happens to end in `List`."""
    if not (isinstance(value, dict) and text(value.get("kind")).endswith("List")):
        return False
    if not isinstance(items := value.get("items", 0), list | None):
        return False
    holds_objects = bool(items) and all(child(item, "metadata") for item in items or ())
    return value["kind"] == "List" or holds_objects or not child(value, "metadata").get("name")


def _is_valid(document: Document, remarks: Remarks) -> bool:
    value, before = document.value, len(remarks.problems)
    if _is_something_else(value):
        remarks.refuse(document, [], "this is not a Kubernetes object", _NAMED_ONLY, foreign=True)
        return False
    if value.get("kind") == "Status" and "status" in value and not child(value, "metadata").get("name"):
        remarks.refuse(document, [], "this is the API server's error reply", "Check your rights, and capture again.")
        return False
    metadata = child(value, "metadata")
    name_key = "generateName" if metadata.get("generateName") and not metadata.get("name") else "name"
    required = [(["apiVersion"], value.get("apiVersion")), (["kind"], value.get("kind"))]
    required.append((["metadata", name_key], metadata.get(name_key)))
    if metadata.get("namespace") not in (None, ""):
        required.append((["metadata", "namespace"], metadata["namespace"]))
    for path, part in required:
        is_version = path == ["apiVersion"]
        if part is None or part == "":
            remarks.refuse(document, path, f"{'.'.join(path)} is missing", _NAMED_ONLY, foreign=True)
        elif not isinstance(part, str):
            remarks.refuse(document, path, f"{'.'.join(path)} is not a string", "Quote it.", foreign=is_version)
        elif _TEMPLATE.search(part):
            message = f"{'.'.join(path)} holds an unrendered template or variable"
            next_step = "Render the file, and verify the result."
            remarks.refuse(document, path, message, next_step, "unrendered-template", foreign=is_version)
        elif is_version and not _API_VERSION.fullmatch(part):
            next_step = "Write it as group/version, such as apps/v1."
            remarks.refuse(document, path, "apiVersion is not valid", next_step, foreign=True)
    return len(remarks.problems) == before
