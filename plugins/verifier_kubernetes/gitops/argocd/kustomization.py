"""The edits that Argo CD makes to a kustomization before it builds it. They follow `kustomize edit`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.argocd.variables import BuildVariables
from verifier_kubernetes.nodes import Node, child, sequence, text

# A colon before the first slash is a registry's port, and not the start of a tag.
_IMAGE = re.compile(r"(?P<name>(?:[^/]+/)?[^:@]*)(?::(?P<newTag>[^@]*))?(?:@(?P<digest>.*))?", re.DOTALL)
_KEEP = "*"


def edited(kustomization: Node, options: Node, variables: BuildVariables, exists: Callable[[str], bool]) -> Node:
    """`options` is the source's `kustomize`, and `exists` says whether a component's folder is there."""
    changes: Node = {key: options.get(key) for key in ("namePrefix", "nameSuffix", "namespace")}
    if images := sequence(options.get("images")):
        changes["images"] = _images(kustomization, [variables.expand(text(each)) for each in images])
    if replicas := sequence(options.get("replicas")):
        counts = _by_name(kustomization.get("replicas")) | _by_name(list(map(_replica, replicas)))
        changes["replicas"] = list(counts.values())
    if labels := child(options, "commonLabels"):
        changes |= _labels(kustomization, {key: variables.expand(text(labels[key])) for key in labels}, options)
    if notes := child(options, "commonAnnotations"):
        if options.get("commonAnnotationsEnvsubst"):
            notes = {key: variables.expand(text(notes[key])) for key in notes}
        present = child(kustomization, "commonAnnotations")
        changes["commonAnnotations"] = _added(present, notes, options, "forceCommonAnnotations")
    if patches := sequence(options.get("patches")):
        changes["patches"] = [*sequence(kustomization.get("patches")), *patches]
    components = list(sequence(kustomization.get("components")))
    for component in map(text, sequence(options.get("components"))):
        if component not in components and (not options.get("ignoreMissingComponents") or exists(component)):
            components.append(component)
    changes["components"] = components
    return kustomization | {key: value for key, value in changes.items() if value}


def _by_name(items: Any) -> dict[str, Node]:
    return {text(child(item).get("name")): child(item) for item in sequence(items)}


def _replica(written: Any) -> Node:
    name, count = child(written).get("name"), str(child(written).get("count"))
    if not count.isdecimal():
        raise InputError(Problem(f"the replica count of `{name}` is not a number", "Correct `kustomize.replicas`."))
    return {"name": name, "count": int(count)}


def _images(kustomization: Node, overrides: list[str]) -> list[Node]:
    """An override replaces the whole entry of its name. Kustomize then sorts them, and applies them in that order."""
    before = _by_name(kustomization.get("images"))
    images = dict(before)
    for name, image in _by_name(list(map(_image, overrides))).items():
        parts = {key: before.get(name, {}).get(key) if part == _KEEP else part for key, part in image.items()}
        images[name] = {key: part for key, part in parts.items() if part}
    return [images[name] for name in sorted(images)]


def _image(written: str) -> Node:
    old, renames, new = written.partition("=")
    found = _IMAGE.fullmatch(new if renames else old)
    if not found or found["name"] == written:
        next_step = "Write it as NAME:TAG, NAME@DIGEST or NAME=NEW-NAME in `kustomize.images`."
        raise InputError(Problem(f"the image `{written}` changes nothing", next_step))
    return found.groupdict() | ({"name": old, "newName": found["name"]} if renames else {})


def _labels(kustomization: Node, labels: Node, options: Node) -> Node:
    in_templates = bool(options.get("labelIncludeTemplates"))
    if not options.get("labelWithoutSelector"):
        if in_templates:
            raise InputError(Problem("`labelIncludeTemplates` needs `labelWithoutSelector`", "Set both, or neither."))
        return {"commonLabels": _added(child(kustomization, "commonLabels"), labels, options, "forceCommonLabels")}
    groups = [dict(child(each)) for each in sequence(kustomization.get("labels"))]
    for group in groups:
        if not group.get("includeSelectors") and bool(group.get("includeTemplates")) == in_templates:
            group["pairs"] = _added(child(group, "pairs"), labels, options, "forceCommonLabels")
            return {"labels": groups}
    return {"labels": [*groups, {"pairs": labels, "includeTemplates": in_templates}]}


def _added(present: Node, new: Node, options: Node, force: str) -> Node:
    if (both := present.keys() & new.keys()) and not options.get(force):
        message = f"the kustomization already sets `{min(both)}`, so Argo CD cannot add it"
        raise InputError(Problem(message, f"Set it in one place, or set `kustomize.{force}`."))
    return present | new
