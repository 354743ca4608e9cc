"""What can still be checked of an application that only the cluster describes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from verifier.plugin import Entry, Finding, ResourceId, Verdict
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import KUSTOMIZATION

_WAITING = ("Progressing", "DependencyNotReady")
# Argo CD tidies the spec of each Application.
_TIDIERS = ("argocd-controller", "argocd-application-controller")


def halted_root(id: ResourceId, value: Node) -> Iterator[Finding]:
    """A root Kustomization that has stopped applying the repository."""
    if id[:2] != KUSTOMIZATION:
        return
    subject = f"{id}, which applies the root folder,"
    if child(value, "spec").get("suspend") is True:
        next_step = "Resume it with `flux resume kustomization`, or declare it in that folder."
        yield Finding("suspended", Verdict.DRIFT, f"{subject} is suspended", next_step, str(id))
    for each in map(child, sequence(child(value, "status").get("conditions"))):
        if (each.get("type"), each.get("status")) == ("Ready", "False") and each.get("reason") not in _WAITING:
            message = f"{subject} has failed: {text(each.get('reason'))}"
            yield Finding("failed", Verdict.DRIFT, message, "See `flux events` and `flux logs`.", str(id))


def edits_of_generated(desired: Entry, observed: Entry) -> Iterator[Finding]:
    """Where an Application's declaration was copied from the cluster, only managedFields show an edit."""
    records = [each for each in map(child, observed.notes.get("managedFields", ())) if _owned_spec(each)]
    generators = [each for each in records if "f:ownerReferences" in child(each, "fieldsV1", "f:metadata")]
    for record in records if generators else ():
        if record in generators or (manager := text(record.get("manager"))) in _TIDIERS:
            continue
        if copied := [*_alike(_owned_spec(record), desired.value.get("spec"), observed.value.get("spec"), "spec")]:
            message = f"{manager} has set {', '.join(copied)}, and what the ApplicationSet gives there is not known"
            next_step = "Let the ApplicationSet restore it, or use a list or a Git generator."
            evidence = [{"type": "declaration", **desired.cited}]
            yield Finding("not-comparable", Verdict.UNKNOWN, message, next_step, evidence=evidence)


def _owned_spec(record: Node) -> Node:
    return child(record, "fieldsV1", "f:spec")


def _alike(owned: Node, desired: Any, observed: Any, path: str) -> Iterator[str]:
    """The owned fields that are the same on both sides. The others are reported as differences."""
    if names := [key.removeprefix("f:") for key in owned if key.startswith("f:")]:
        for name in names:
            below = child(desired).get(name), child(observed).get(name)
            yield from _alike(child(owned, f"f:{name}"), *below, f"{path}.{name}")
    elif desired == observed and observed:
        yield path
