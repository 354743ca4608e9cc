"""What Flux's kustomize-controller applies for a Kustomization."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from verifier.plugin import Document, Entry, InputError, Problem, ResourceId
from verifier_kubernetes.charts.variation import blur
from verifier_kubernetes.gitops.application import KUSTOMIZATION, Application, Deployed, Ingredient, ObjectMarks
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux import sops
from verifier_kubernetes.gitops.flux.artifact import artifact, inside, source_id
from verifier_kubernetes.gitops.flux.overlay import overlay
from verifier_kubernetes.gitops.flux.post_build import substitution
from verifier_kubernetes.gitops.flux.trees import Artifact
from verifier_kubernetes.gitops.flux.variable_places import VariablePlaces
from verifier_kubernetes.gitops.remote_bases import remote_bases
from verifier_kubernetes.nodes import Node, child, group_of, text
from verifier_kubernetes.objects.applications import SUBSTITUTED
from verifier_kubernetes.sources import kustomize_build
from verifier_kubernetes.sources.kustomize_build import Built

_HASHED = replace(sops.ENCRYPTED, reason="it holds a hash of what SOPS encrypted")


def render(application: Application, context: RenderContext) -> Deployed:
    spec = application.spec
    if access := child(spec, "kubeConfig"):
        name = text((child(access, "secretRef") or child(access, "configMapRef")).get("name"))
        return Deployed(elsewhere=f"the cluster of the kubeConfig {application.id.namespace}/{name}")
    files = artifact(source_id(child(spec, "sourceRef"), application.id.namespace), context)
    folder = inside(spec.get("path"))
    filled = application.entry.notes.get(SUBSTITUTED, ())
    places = VariablePlaces(spec, filled, lambda other: built(files, folder, other, context).plain)
    return deployed(built(files, folder, spec, context), application.id, spec, context, places)


def claim(application: Application, context: RenderContext) -> ObjectMarks:
    group, id = KUSTOMIZATION[0], application.id
    return ObjectMarks(labels={f"{group}/name": id.name, f"{group}/namespace": id.namespace})


def built(files: Artifact, folder: str, spec: Node, context: RenderContext) -> Built:
    if not files.is_folder(folder):
        next_step = "Correct `path`, or check out the branch that has it. A folder that is ignored counts as missing."
        raise InputError(Problem(f"the folder `{folder}` is not in the source", next_step))
    written, remote = overlay(files, folder, spec), remote_bases(context)
    timeout, may_cache = context.renderer.timeout, not context.has_secrets
    return kustomize_build.build(files, folder, timeout, written, remote, may_cache=may_cache)


def deployed(
    output: Built, id: ResourceId, spec: Node, context: RenderContext, places: VariablePlaces | None = None
) -> Deployed:
    """What follows Kustomize, in the controller's order: decryption, variables and common metadata."""
    plain, decrypts = output.plain, bool(child(spec, "decryption").get("provider"))
    places = places or VariablePlaces(spec)
    substitute = substitution(child(spec, "postBuild"), id.namespace, plain, output.texts, context)

    def entries_with(names: Mapping[str, str]) -> list[Entry]:
        documents = output.documents(partial(_rewritten, names, substitute)) if names or substitute else plain
        entries = []
        for written, document in zip(plain if len(plain) == len(documents) else documents, documents, strict=True):
            as_built = child(written.value) | {"metadata": dict(child(written.value, "metadata"))}
            applied = [_with_metadata(document, child(spec, "commonMetadata"))] if _is_applied(document) else []
            for entry in sops.entries_of(applied, context, decrypts):
                if paths := places.in_entry(entry, as_built):
                    entry.notes = entry.notes | {SUBSTITUTED: paths}
                entries.append(entry)
        return entries

    hashed = sops.hashed_names(plain, decrypts)
    status = context.status(id) if hashed else {}
    applied = {name: sops.applied_name(status, namespace, start) for (namespace, name), start in hashed.items()}
    entries = entries_with({name: real or name for name, real in applied.items()})
    if None in applied.values():
        blur(entries, entries_with({name: real or f"{name}-other" for name, real in applied.items()}), _HASHED)
    source = {"path": output.cited, "tool": context.renderer.tool(kustomize_build.command()[0])}
    return Deployed(entries, source, ingredients=[Ingredient(entries, Path(output.cited).absolute())])


def _rewritten(names: Mapping[str, str], substitute: Callable[[str], str] | None, written: str) -> str:
    for name, other in names.items():
        written = written.replace(name, other)
    return substitute(written) if substitute else written


def _is_applied(document: Document) -> bool:
    value = child(document.value)
    return (group_of(value), value.get("kind")) != ("kustomize.config.k8s.io", "Kustomization")


def _with_metadata(document: Document, common: Node) -> Document:
    """Only the object's own metadata gets them, and neither its selectors nor its templates."""
    metadata = child(document.value, "metadata")
    for part in ("labels", "annotations"):
        if child(common, part):
            metadata[part] = child(metadata, part) | child(common, part)
    return document
