"""The Applications that an ApplicationSet generates."""

from __future__ import annotations

from collections import Counter
from typing import Any

from verifier.plugin import Entry, InputError, Problem, merge_patch, parse
from verifier_kubernetes.gitops.application import APPLICATION, FROM_CLUSTER, Application, Deployed, ObjectMarks
from verifier_kubernetes.gitops.argocd.destination import verifies_hub
from verifier_kubernetes.gitops.argocd.documents import standing_for
from verifier_kubernetes.gitops.argocd.generators import Generators, kinds_of, needing_the_cluster
from verifier_kubernetes.gitops.argocd.templates import Templates, is_template
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import GENERATED

_HEADER = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}
_METADATA = ("name", "labels", "annotations", "finalizers")
_FINALIZER = "resources-finalizer.argocd.argoproj.io"
_TEMPLATE = ("spec", "template")


def render(application_set: Application, context: RenderContext) -> Deployed:
    spec, namespace = application_set.spec, application_set.id.namespace
    generators = list(map(child, sequence(spec.get("generators"))))
    if not generators or not child(spec, "template"):
        raise InputError(Problem("it needs `generators` and a `template`", "Give it both."))
    expanded = [each for each in generators if not needing_the_cluster(each)]
    values = [value for generator in expanded for value in _generated(generator, spec, context)]
    entries = [standing_for(value, application_set, _TEMPLATE, context, namespace) for value in values]
    for id, count in Counter(entry.id for entry in entries).items():
        if count > 1:
            raise InputError(Problem(f"it generates {id} {count} times", "Make the template's name tell them apart."))
    if others := [each for each in generators if each not in expanded]:
        known = {entry.id for entry in entries}
        entries += [each for each in _from_cluster(application_set, others, context) if each.id not in known]
    return Deployed(entries, is_on_hub=not verifies_hub(context))


def claim(application_set: Application, context: RenderContext) -> ObjectMarks:
    """Its Applications name it as their owner, and carry no other mark."""
    return ObjectMarks()


def _generated(generator: Node, spec: Node, context: RenderContext) -> list[Node]:
    templates = Templates(spec, context.renderer.run)
    parameters = Generators(templates, context.checkout).parameters(generator, {})
    texts = [_template_of(generator, spec), text(spec.get("templatePatch"))]
    found = []
    for template, patch in templates.filled([(texts, each) for each in parameters]):
        metadata = child(template, "metadata")
        if not metadata.get("finalizers") and not child(spec, "syncPolicy").get("preserveResourcesOnDeletion"):
            metadata = metadata | {"finalizers": [_FINALIZER]}
        found.append(_application(_patched(template | {"metadata": metadata}, patch)))
    return found


def _template_of(generator: Node, spec: Node) -> Node:
    own = child(generator, *kinds_of(generator)[:1], "template")
    return child(_completed(own, child(spec, "template")))


def _completed(own: Any, shared: Any) -> Any:
    """A generator's own template wins, except where it is empty."""
    if isinstance(own, dict) and isinstance(shared, dict):
        return shared | {key: _completed(part, shared[key]) if key in shared else part for key, part in own.items()}
    return own or shared


def _patched(value: Node, patch: str) -> Node:
    """Of an Application's lists, a strategic merge joins only the finalizers. No patch can change the project."""
    for document in parse(patch, "<templatePatch>")[:1]:
        if not isinstance(document.value, dict):
            raise InputError(
                Problem("its `templatePatch` does not give a map", "Write it as a part of an Application.")
            )
        kept: Node = {"spec": {"project": child(value, "spec").get("project")}}
        if added := sequence(child(document.value, "metadata").get("finalizers")):
            before = sequence(child(value, "metadata").get("finalizers"))
            kept["metadata"] = {"finalizers": [*added, *(each for each in before if each not in added)]}
        return child(merge_patch(merge_patch(value, document.value), kept))
    return value


def _application(template: Node) -> Node:
    metadata = {key: value for key, value in child(template, "metadata").items() if key in _METADATA}
    return _HEADER | {"metadata": metadata, "spec": child(template, "spec")}


def _from_cluster(application_set: Application, generators: list[Node], context: RenderContext) -> list[Entry]:
    spec, id = application_set.spec, application_set.id
    kinds = " and ".join(f"`{kind}`" for kind in sorted({k for each in generators for k in needing_the_cluster(each)}))
    if not verifies_hub(context):
        message = f"only the cluster where Argo CD runs knows what its generator {kinds} gives"
        raise InputError(Problem(message, "Name this cluster in a `list` generator, or verify it from its own files."))
    templates = [_template_of(each, spec) for each in generators]
    patch = text(spec.get("templatePatch"))
    entries = []
    for live in context.owned(id, APPLICATION):
        value = _application(live)
        if not patch and all(each == templates[0] for each in templates):
            value["spec"] = _as_far_as_stated(child(templates[0], "spec"), value["spec"])
            for part in ("labels", "annotations"):
                value["metadata"][part] = _as_far_as_stated(
                    child(templates[0], "metadata", part), child(live, "metadata", part)
                )
        entry = standing_for(value, application_set, _TEMPLATE, context, id.namespace)
        entry.cited[FROM_CLUSTER] = f"the Application itself, since the generator {kinds} of {id} is not expanded"
        entry.notes = entry.notes | {GENERATED: True}
        entries.append(entry)
    return entries


def _as_far_as_stated(template: Any, live: Any) -> Any:
    """The template, with the live value only in place of what depends on parameters. So an edit by hand still shows."""
    if isinstance(template, dict):
        if any(map(is_template, template)):
            return live
        return {key: _as_far_as_stated(part, child(live).get(key)) for key, part in template.items()}
    if isinstance(template, list):
        items = dict(enumerate(sequence(live)))
        return [_as_far_as_stated(part, items.get(index)) for index, part in enumerate(template)]
    return live if is_template(template) else template
