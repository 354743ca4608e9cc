"""The pairs of a scan, and the words for what it finds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verifier.plugin import (
    Declaration,
    Entry,
    Finding,
    Observation,
    Pair,
    Pairing,
    Path,
    Question,
    ResourceId,
    Verdict,
)
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.helm_releases import declared_releases
from verifier_kubernetes.objects.managed_fields import managers
from verifier_kubernetes.objects.structure import misshapen_custom, set_aside
from verifier_kubernetes.pairs import Pairer
from verifier_kubernetes.records.outcome import add_releases, release_path
from verifier_kubernetes.scan.declaration import BY_CONTROLLER, SCAN
from verifier_kubernetes.scan.memory import APPLIERS, DOUBT, EDITORS
from verifier_kubernetes.scan.releases import title_of_release
from verifier_kubernetes.scan.survey import NAMESPACE
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.schemas.catalog import catalog_of
from verifier_kubernetes.scope import Scope

_OWNED = ("declared", "in-scope", "outside")
_TELLING = ("Secret", "ClusterRoleBinding", "RoleBinding", "Deployment")
"""These are named first among the kinds that could not be listed."""
_NAMED_AT_MOST = 6
_NO_SEARCH: dict[str, list[str]] = {"kinds": [], "broken": [], "marks": [], "searched": []}
_NAMESPACE_LABELS = {"kubernetes.io/metadata.name", "name"}


class _Everything(Scope):
    """The whole cluster, or one namespace."""

    def __bool__(self) -> bool:
        return True

    def why_within(self, id: ResourceId, value: Mapping[str, Any], reach: set[str]) -> str | None:
        return "in the cluster" if self.namespace in (None, id.namespace) else None

    def describe(self, reach: set[str] | None) -> str | None:
        return f"{f'the namespace {self.namespace}' if self.namespace else 'the cluster'}, except what controllers made"


def scan_pairing(declaration: Declaration, observation: Observation, question: Question) -> Pairing:
    scanned = observation.details[SCAN]
    # The survey knows its own gaps, so the pairer is shown an empty search.
    searched = replace(observation, details=observation.details | {"search": _NO_SEARCH})
    pairing = Pairer(_with_misfits_set_aside(declaration, observation), searched, _Everything(question.scope)).pairing()
    in_use = set(_used_by(declaration.entries))
    pairing.pairs = [pair for pair in pairing.pairs if pair.desired or not _is_accounted_for(pair, in_use)]
    add_releases(pairing, declaration, observation)
    titles = {release_path(each): title_of_release(each) for each in declared_releases(declaration)}
    for finding in pairing.findings:
        if finding.path in titles:
            finding.evidence.append({"type": "declaration", "application": titles[finding.path]})
    for pair in pairing.pairs:
        _add_limits(pair)
    namespace = question.scope.get("namespace")
    pairing.findings += _unseen(scanned["unlisted"], f" in {namespace}" if namespace else _beyond(scanned["places"]))
    for kind, cause, next_step in scanned["owners"]:
        message = f"a deleted object would not be noticed, since the {kind} that lists it could not be read: {cause}"
        pairing.findings.append(Finding("scope-not-listed", Verdict.UNKNOWN, message, next_step))
    pairing.findings += _no_such_namespace(namespace, observation)
    if partial_memory := [each.id for each in declaration.entries if APPLIERS in each.notes]:
        pairing.unchecked.append(_removals_unchecked(partial_memory))
    return pairing


def reword(finding: Finding, pair: Pair) -> None:
    """Say what a scan can prove, and name who wrote an object that nobody manages."""
    if finding.code == "orphan-live":
        finding.message = "is in no release or application, was not applied, and is no controller's work"
        if pair.facts.get("owner") == "missing":
            finding.message = "is owned by an object that does not exist"
        finding.next_step = "Find out who needs it. Then put it into your sources, or delete it."
        finding.evidence += [{"type": "manager", **each._asdict()} for each in managers(pair.observed[0], ()) or ()]
    elif finding.code == "added" and pair.desired and APPLIERS in pair.desired.notes:
        finding.message = "was set after the object was applied; what was applied there, if anything, is not recorded"


def _with_misfits_set_aside(declaration: Declaration, observation: Observation) -> Declaration:
    """A remembered object that no longer fits its kind's schema is unknown. In a user's file it would be refused."""
    observed, served = {entry.id: entry for entry in observation.entries}, catalog_of(observation.entries)
    for document in observation.details.get("openapi", ()):
        served.add_openapi(document)

    misfits = misshapen_custom(declaration.entries, observed, served)
    entries = [
        set_aside(each, replace(misfits[each.id][0], next_step="Deploy it again.")) if each.id in misfits else each
        for each in declaration.entries
    ]
    return replace(declaration, entries=entries)


def _used_by(entries: Sequence[Entry]) -> Iterator[ResourceId]:
    """The namespaces of the declared objects, and the accounts of those that were applied on the server."""
    for entry in entries:
        yield ResourceId(*NAMESPACE, "", entry.id.namespace)
        if APPLIERS in entry.notes:
            spec = child(entry.value, "spec", "jobTemplate", "spec") or child(entry.value, "spec")
            account = text((child(spec, "template", "spec") or spec).get("serviceAccountName"))
            yield ResourceId("", "ServiceAccount", entry.id.namespace, account)


def _is_accounted_for(orphan: Pair, in_use: set[ResourceId]) -> bool:
    """What a controller made follows from something else. So does an object that is only a name which others use.

    The server records no manager for such an object, even if it was applied.
    """
    observed = orphan.observed[0]
    if orphan.id in in_use and orphan.id[:2] == NAMESPACE:
        return orphan.labels.keys() <= _NAMESPACE_LABELS
    if orphan.id in in_use and "managedFields" not in observed.notes:
        return True
    return orphan.facts["owner"] in _OWNED or BY_CONTROLLER in observed.notes


def _add_limits(pair: Pair) -> None:
    if not (pair.desired and pair.observed):
        return
    if doubt := pair.desired.notes.get(DOUBT):
        cited = [{"type": "declaration", **pair.desired.cited}]
        finding = Finding(doubt["code"], Verdict.UNKNOWN, doubt["message"], doubt["nextStep"], evidence=cited)
        pair.findings = [*pair.findings, finding]
    if editors := pair.desired.notes.get(EDITORS):
        pair.was_edited = partial(_was_edited, pair.observed[0], editors)


def _was_edited(observed: Entry, editors: list[str], path: Path) -> bool:
    owners = managers(observed, path) or []
    return bool(owners) and all(each.name in editors for each in owners)


def _beyond(places: list[str]) -> str:
    return f" outside {', '.join(places)}" if 0 < len(places) <= _NAMED_AT_MOST else " cluster-wide"


def _unseen(unlisted: list[list[str]], where: str) -> Iterator[Finding]:
    causes: dict[str, dict[str, str]] = {}
    built_in = set()
    for group, kind, cause, next_step in unlisted:
        name = kind if kind != "*" else f"the group {group}" if group != "*" else "the kinds"
        causes.setdefault(cause, {})[name] = next_step
        if (group, kind) in builtin_table().kinds:
            built_in.add(name)
    for cause, steps in causes.items():
        distinct = set(steps.values())
        next_step = distinct.pop() if len(distinct) == 1 else "Scan with a credential that may list these kinds."
        names = sorted(steps, key=lambda name: (name not in _TELLING, name not in built_in, name))
        more = f" and {len(names) - _NAMED_AT_MOST} more kinds" if len(names) > _NAMED_AT_MOST else ""
        message = f"{', '.join(names[:_NAMED_AT_MOST])}{more} could not be listed{where}: {cause}"
        yield Finding("scope-not-listed", Verdict.UNKNOWN, message, next_step)


def _no_such_namespace(name: str | None, observation: Observation) -> Iterator[Finding]:
    id = ResourceId(*NAMESPACE, "", name or "")
    if name and not observation.coverage.gap(*id) and all(entry.id != id for entry in observation.entries):
        yield Finding("scope-not-listed", Verdict.UNKNOWN, f"there is no namespace {name}", "Correct --namespace.")


def _removals_unchecked(ids: list[ResourceId]) -> dict[str, Any]:
    return {
        "check": "kubernetes/scan#removed-fields",
        "message": "whether a field was removed, since the cluster remembers only the applied fields that are left",
        "nextStep": "Verify against the sources: run `verifier init`.",
        "resources": ["/".join(filter(None, (f"{id.kind}.{id.group}".rstrip("."), *id[2:]))) for id in ids],
    }
