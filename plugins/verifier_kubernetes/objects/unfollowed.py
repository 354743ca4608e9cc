"""Declared applications whose contents no source rendered, so that nothing is known of what they deploy."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase

from verifier.plugin import Declaration, Entry, Finding, Pairing, ResourceId, Tools, Verdict
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.applications import (
    APPLICATION,
    APPLICATION_SET,
    APPLICATIONS,
    HELM_RELEASE,
    KUSTOMIZATION,
)
from verifier_kubernetes.objects.helm_releases import declared_releases

_ACCEPTING_POLICY = "kubernetes/unfollowed-applications"
_NOTE = "unfollowed"
_SOURCES = {
    HELM_RELEASE: "flux",
    KUSTOMIZATION: "flux",
    APPLICATION: "argocd",
    APPLICATION_SET: "argocd",
}
_NAMES_LISTED = 3


def mark_unfollowed(declaration: Declaration, tools: Tools) -> None:
    """The marks are stored with the objects, so a bundle that was written without them replays as it was judged."""
    followed = {tuple(each["id"]) for each in declaration.details.get(APPLICATIONS, ())}
    releases = set(declared_releases(declaration))
    left = [each for each in declaration.entries if each.id[:2] in _SOURCES and each.id not in followed]
    left = [each for each in left if each.id.kind != "HelmRelease" or _release_of(each) not in releases]
    given = tools.params(_ACCEPTING_POLICY).get("applications", []) if left else []
    globs = given if isinstance(given, list) else [given]
    for entry in left:
        accepted = any(fnmatchcase(_name(entry.id), text(glob)) for glob in globs)
        entry.notes = entry.notes | {_NOTE: "accepted" if accepted else "open"}


def add_unfollowed(pairing: Pairing) -> None:
    marked = [pair.desired for pair in pairing.pairs if pair.desired and _NOTE in pair.desired.notes]
    for source in sorted({_SOURCES[each.id[:2]] for each in marked}):
        own = [each for each in marked if _SOURCES[each.id[:2]] == source]
        next_step = f"Use the source `desired.{source}`, which `verifier init --{source} PATH` writes."
        if accepted := [_name(each.id) for each in own if each.notes[_NOTE] == "accepted"]:
            message = "What these applications deploy is not verified"
            check = {"check": _ACCEPTING_POLICY, "message": message, "nextStep": next_step, "resources": accepted}
            pairing.unchecked.append(check)
        if left := [each for each in own if each.notes[_NOTE] != "accepted"]:
            pairing.findings.append(_finding(left, source, next_step))


def _finding(entries: list[Entry], source: str, next_step: str) -> Finding:
    names = ", ".join(str(each.id) for each in entries[:_NAMES_LISTED])
    names += f" and {len(entries) - _NAMES_LISTED:,} more" if len(entries) > _NAMES_LISTED else ""
    message = f"nothing that is deployed by {names} was verified, since only `desired.{source}` follows it"
    next_step += f" To verify only the objects themselves, enable the policy {_ACCEPTING_POLICY}."
    return Finding("not-followed", Verdict.UNKNOWN, message, next_step, evidence=list(_evidence(entries)))


def _evidence(entries: list[Entry]) -> Iterable[dict[str, object]]:
    for each in entries:
        place = {"file": each.origin.file, "line": each.origin.line} if each.origin else {}
        yield {"type": "declaration", "resource": _name(each.id), **place, **each.cited}


def _name(id: ResourceId) -> str:
    return "/".join(part for part in id[1:] if part)


def _release_of(entry: Entry) -> tuple[str, str]:
    """The namespace and name of the release that a HelmRelease installs. A `helm` source may render the same one."""
    spec = child(entry.value, "spec")
    target = text(spec.get("targetNamespace"))
    name = text(spec.get("releaseName")) or (f"{target}-{entry.id.name}" if target else entry.id.name)
    return target or entry.id.namespace, name
