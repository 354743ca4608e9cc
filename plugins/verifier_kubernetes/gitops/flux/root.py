"""The folder that a cluster's root Kustomization names. That Kustomization may be in it, or only in the cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from verifier.plugin import Document, InputError, Problem, ResourceId, parse
from verifier_kubernetes.gitops.application import KUSTOMIZATION, Deployed
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux import sops
from verifier_kubernetes.gitops.flux.artifact import BOOTSTRAP, SOURCES, files_of, inside, source_id
from verifier_kubernetes.gitops.flux.kustomization import built, deployed
from verifier_kubernetes.gitops.flux.post_build import references
from verifier_kubernetes.nodes import Node, child, group_of, sequence, text
from verifier_kubernetes.sources.kustomize_build import transformed
from verifier_kubernetes.sources.kustomize_inputs import as_json

_USUAL = ResourceId(*KUSTOMIZATION, BOOTSTRAP.namespace, BOOTSTRAP.name)
_INSTANCE = ("fluxcd.controlplane.io", "FluxInstance")
_RESHAPING = ("targetNamespace", "namePrefix", "nameSuffix", "patches", "components", "postBuild")
_DECRYPTING = {"decryption": {"provider": "sops"}}


def render(folder: Path, context: RenderContext) -> Deployed:
    files = files_of(context.own, context)
    path = folder.relative_to(context.own.root).as_posix()
    output = built(files, path, {}, context)
    objects = {_id(document.value): document for document in output.plain}
    if not objects:
        next_step = "Name the folder that the root Kustomization names, and check that nothing ignores its files."
        raise InputError(Problem("holds no manifest", next_step, os.path.relpath(folder)))
    if own := next((id for id in objects if _is_root(id, objects, path, context)), None):
        spec = child(objects[own].value, "spec")
        source = objects.get(source_id(child(spec, "sourceRef"), own.namespace))
        if any(map(spec.get, _RESHAPING)) or (source and child(source.value, "spec").get("ignore")):
            # The folder is not applied as it stands, so this gives only what is needed to render it properly.
            needed = {own, *(id for id, _ in references(child(spec, "postBuild"), own.namespace))}
            seed = [document for id, document in objects.items() if id in needed or _is_source(id, own, spec)]
            return Deployed(sops.entries_of(seed, context, decrypts=True), {"path": output.cited})
        return deployed(output, own, spec, context)
    id, spec = _from_instance(objects, path, context) or (_USUAL, {})
    live = _live_spec(id, path, context) if id not in objects else None
    if spec:
        output = built(files, path, spec, context)
    # Only variables are taken from the cluster. A patch that was added there would excuse the drift that it causes.
    result = deployed(output, id, _DECRYPTING | (spec or {"postBuild": child(live, "postBuild")}), context)
    result.applied_by = None if live is None else id
    return result


def _is_root(id: ResourceId, objects: Mapping[ResourceId, Document], path: str, context: RenderContext) -> bool:
    spec = child(objects[id].value, "spec")
    if id[:2] != KUSTOMIZATION or spec.get("kubeConfig") or not _names(spec, path):
        return False
    source = source_id(child(spec, "sourceRef"), id.namespace)
    if source not in objects:
        return source == BOOTSTRAP
    with suppress(InputError):
        return context.checkout(text(child(objects[source].value, "spec").get("url"))).root == context.own.root
    return False


def _is_source(id: ResourceId, root: ResourceId, spec: Node) -> bool:
    """Whether it is the root's source, or one that the root's source may include."""
    source = source_id(child(spec, "sourceRef"), root.namespace)
    return id[:3] == (SOURCES, source.kind, source.namespace)


def _from_instance(
    objects: Mapping[ResourceId, Document], path: str, context: RenderContext
) -> tuple[ResourceId, Node] | None:
    """The root that the Flux Operator makes for a declared FluxInstance, and what the instance's patches add to it."""
    for instance, document in objects.items():
        sync = child(document.value, "spec", "sync")
        if instance[:2] != _INSTANCE or not sync or not _names(sync, path):
            continue
        id = ResourceId(*KUSTOMIZATION, instance.namespace, text(sync.get("name")) or instance.namespace)
        root: Node = {"apiVersion": f"{id.group}/v1", "kind": id.kind}
        root |= {"metadata": {"name": id.name, "namespace": id.namespace}}
        root |= {"spec": {"interval": "10m0s", "path": sync.get("path"), "prune": True, "sourceRef": {}}}
        patches = sequence(child(document.value, "spec", "kustomize").get("patches"))
        if patches := [each for each in patches if child(each, "target").get("kind") == id.kind]:
            patched = transformed(as_json(root), {"patches": patches}, context.renderer.timeout)
            root = next((each.value for each in parse(patched, document.file)), root)
        return id, child(root, "spec")
    return None


def _live_spec(id: ResourceId, path: str, context: RenderContext) -> Node | None:
    """The spec of the cluster's root Kustomization, if it can be read and names this folder."""
    with suppress(InputError):
        if (root := context.find(id)) and _names(child(root, "spec"), path):
            return child(root, "spec")
    return None


def _names(spec: Node, path: str) -> bool:
    with suppress(InputError):
        return inside(spec.get("path")) == path
    return False


def _id(value: Node) -> ResourceId:
    metadata = child(value, "metadata")
    kind, namespace, name = map(text, (value.get("kind"), metadata.get("namespace"), metadata.get("name")))
    return ResourceId(group_of(value), kind, namespace, name)
