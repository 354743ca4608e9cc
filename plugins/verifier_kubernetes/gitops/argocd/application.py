"""What an Application deploys."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from verifier.plugin import Entry, InputError, Problem
from verifier_kubernetes.gitops.application import FROM_CLUSTER, Application, Deployed, ObjectMarks
from verifier_kubernetes.gitops.argocd import hooks
from verifier_kubernetes.gitops.argocd.destination import destination_of, is_hub, is_verified, verifies_hub
from verifier_kubernetes.gitops.argocd.documents import standing_for
from verifier_kubernetes.gitops.argocd.source import ApplicationSource, Owner
from verifier_kubernetes.gitops.argocd.tracking import controller_namespace, instance_name, tracked
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import GENERATED, sources_of
from verifier_kubernetes.objects.declared import has_generated_name
from verifier_kubernetes.objects.helm_hooks import must_exist

_SYNC_OPTIONS = "argocd.argoproj.io/sync-options"


def render(application: Application, context: RenderContext) -> Deployed:
    spec, destination = application.spec, destination_of(application.spec)
    is_here = is_verified(destination, context)
    if not is_here and not is_hub(destination):
        return Deployed(elsewhere=f"the cluster {destination}")
    status, sources = _status(application, context), sources_of(spec)
    if not all(sources):
        raise InputError(Problem("it has no source", "Give it a `source` or `sources`."))
    instance = instance_name(application.id, status)
    namespace, project = text(child(spec, "destination").get("namespace")), text(spec.get("project")) or "default"
    controller = controller_namespace(application.id, status)
    owner = Owner(application.id.name, instance, namespace, project, _references(sources, context), controller)
    sync = child(status, "sync")
    reported = dict(enumerate(sequence(sync.get("revisions")) or [sync.get("revision")]))
    parts = [
        ApplicationSource(each, owner, context, text(reported.get(index))).render()
        for index, each in enumerate(sources)
    ]
    rendered = [tracked(entry, instance) for part in parts for entry in _with_their_tool(part)]
    entries = _last_of_each([*_managed_namespace(application, context), *rendered])
    made = sequence(status.get("syncedHooks"))
    entries = [must_exist(e) if [*e.id[:2], e.id.name] in made and hooks.stays(e) else e for e in entries]
    if application.entry.notes.get(GENERATED):
        for entry in entries:
            entry.cited = entry.cited | {FROM_CLUSTER: str(application.id)}
    described = [part.source for part in parts if part.source]
    source = described[0] if len(described) == 1 else {}
    ingredients = [replace(each, position=at) for at, part in enumerate(parts) for each in part.ingredients]
    return Deployed(entries, source, is_on_hub=not is_here, ingredients=ingredients)


def claim(application: Application, context: RenderContext) -> ObjectMarks:
    return ObjectMarks(tracking_id=instance_name(application.id, _status(application, context)))


def _status(application: Application, context: RenderContext) -> Node:
    """Another cluster may have an Argo CD of its own, with an Application of the same name."""
    return context.status(application.id) if verifies_hub(context) else {}


def _references(sources: list[Node], context: RenderContext) -> dict[str, Callable[[], Checkout]]:
    references: dict[str, Callable[[], Checkout]] = {}
    for source in (each for each in sources if each.get("ref")):
        if (name := f"${source['ref']}") in references:
            raise InputError(Problem(f"two sources have `ref: {source['ref']}`", "Rename one of them."))
        references[name] = partial(context.checkout, text(source.get("repoURL")))
    return references


def _with_their_tool(part: Deployed) -> list[Entry]:
    cited = {key: str(part.source[key]) for key in ("chart", "tool") if key in part.source}
    return [replace(entry, cited=cited | entry.cited) for entry in part.entries]


def _last_of_each(entries: list[Entry]) -> list[Entry]:
    """Of an object that is rendered twice, Argo CD applies the last."""
    applied = (entry for entry in entries if not hooks.is_never_applied(entry))
    return list({(each.id, id(each) if has_generated_name(each) else 0): each for each in applied}.values())


def _managed_namespace(application: Application, context: RenderContext) -> list[Entry]:
    """`CreateNamespace` alone declares nothing about the namespace, apart from the objects in it."""
    policy, name = child(application.spec, "syncPolicy"), child(application.spec, "destination").get("namespace")
    managed = policy.get("managedNamespaceMetadata")
    if not (name and isinstance(managed, dict) and "CreateNamespace=true" in sequence(policy.get("syncOptions"))):
        return []
    annotations = child(managed, "annotations") | {_SYNC_OPTIONS: "ServerSideApply=true"}
    metadata = {"name": name, "labels": child(managed, "labels"), "annotations": annotations}
    value = {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
    return [standing_for(value, application, ["spec", "syncPolicy", "managedNamespaceMetadata"], context, name)]
