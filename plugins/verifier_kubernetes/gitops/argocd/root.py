"""The objects at `desired.argocd.path`, from which all else is reached."""

from __future__ import annotations

import os
import re
from pathlib import Path

from verifier.plugin import Document, Entry, InputError, Problem
from verifier_kubernetes.gitops.application import APPLICATION, APPLICATION_SET, Deployed, Ingredient
from verifier_kubernetes.gitops.argocd.destination import verifies_hub
from verifier_kubernetes.gitops.argocd.directory import SUFFIXES, documents_of
from verifier_kubernetes.gitops.argocd.files import content_of, files_below
from verifier_kubernetes.gitops.argocd.repositories import SECRET_TYPE
from verifier_kubernetes.gitops.argocd.source import ApplicationSource, Owner, tool_of
from verifier_kubernetes.gitops.argocd.values import GitFolder
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import child, group_of

_USUAL_NAMESPACE = "argocd"
_OWN_GROUP = "argoproj.io"
_OWN_KINDS = (APPLICATION, APPLICATION_SET, (_OWN_GROUP, "AppProject"))
# The group as an `apiVersion` has it. Annotations of any object end in the same words.
_MAY_BE_OWN = re.compile(rb"(?<![\w.])argoproj\.io/")


def render(path: Path, context: RenderContext) -> Deployed:
    namespace = context.renderer.namespace or _USUAL_NAMESPACE
    if tool_of(path) == "directory":
        deployed = Deployed(entries := _in_files(path, namespace, context), ingredients=[Ingredient(entries)])
    else:
        owner = Owner(path.name, path.name, namespace, "default", {}, namespace)
        deployed = ApplicationSource({}, owner, context).in_folder(GitFolder(context.own, path))
    if not any(entry.id[:2] in (APPLICATION, APPLICATION_SET) for entry in deployed.entries):
        next_step = "Name the file or the folder that holds them."
        raise InputError(Problem("holds no Application and no ApplicationSet", next_step, os.path.relpath(path)))
    deployed.is_on_hub = not verifies_hub(context)
    return deployed


def _in_files(path: Path, namespace: str, context: RenderContext) -> list[Entry]:
    """A subfolder often holds what the Applications deploy, so only Argo CD's own objects and settings count there."""
    below = files_below(path, lambda folder: tool_of(folder) != "helm") if path.is_dir() else ()
    files = [each for each in below if each.suffix in SUFFIXES] if path.is_dir() else [path]
    read = {file: _documents(file, path in (file, file.parent), context) for file in files}
    own = {file for file in files if path in (file, file.parent) or any(map(_is_argos_own, read[file]))}
    documents = [each for file in files for each in read[file] if file in own or _is_repository_or_cluster(each)]
    return context.entries(documents, namespace)


def _documents(file: Path, is_at_top: bool, context: RenderContext) -> list[Document]:
    """A broken file further down is left to the Application that deploys it, unless it may hold one itself."""
    content = content_of(file, context.own) or b""
    if is_at_top:
        context.renderer.refuse_blank(file)
    try:
        return documents_of(file, context.own)
    except InputError:
        if is_at_top or _MAY_BE_OWN.search(content):
            raise
        return []


def _is_argos_own(document: Document) -> bool:
    value = child(document.value)
    return (group_of(value), value.get("kind")) in _OWN_KINDS


def _is_repository_or_cluster(document: Document) -> bool:
    return SECRET_TYPE in child(document.value, "metadata", "labels")
