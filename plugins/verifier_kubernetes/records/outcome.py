"""Apply the evidence from Helm's records to a declaration and its pairs. Nothing here does I/O."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from verifier.plugin import Declaration, Entry, Finding, Observation, Pairing, Sealed, Unknowable, Verdict, format_path
from verifier_kubernetes.nodes import child, labels_of, text
from verifier_kubernetes.objects.declared import UNREPRODUCIBLE
from verifier_kubernetes.objects.helm_hooks import MUST_EXIST
from verifier_kubernetes.objects.helm_releases import (
    FROM_RECORD,
    MARKS,
    RENDERED_FOR,
    Release,
    declared_releases,
    installed_records,
    release_of,
    revision_of,
    stored_as,
)
from verifier_kubernetes.objects.shared import OTHER_MARKS

RELEASES = "releaseRecords"
"""In an observation's details: for each release its `revision`, its `status` and the lists of `Completed`.

A release that was not read has a `failure` and a `nextStep`. `failed` is true unless the read was merely forbidden.
"""
RECIPES = "recipes"
"""In the details of both sides, by label: a sealed hash of what the files say about that object."""
ELSEWHERE = "releasesElsewhere"
"""In a declaration's details: the releases that a source left out, since they are for another cluster."""

_UNDER_WAY = ("pending-install", "pending-upgrade", "pending-rollback", "uninstalling")
_VERSION_LABELS = ("helm.sh/chart", "chart", "app.kubernetes.io/version")
_NOT_OBSERVED = {"failure": "the evidence has no record of the release", "nextStep": "Verify the live target."}
_OR_EXCUSE = "Or excuse it with `codes: [not-comparable]`."


def completed(declaration: Declaration, details: Mapping[str, Any], deployed: Sequence[Entry]) -> Declaration:
    """The declaration, with the records' values in the places that the files leave open."""
    if not (states := child(details, RELEASES)):
        return declaration
    by_label: dict[str, list[Entry]] = {}
    for each in deployed:
        by_label.setdefault(each.notes["label"], []).append(each)
    entries = []
    for entry in declaration.entries:
        note = entry.notes.get(FROM_RECORD)
        if not note or (state := states.get(str(Release(*note["release"])))) is None:
            entries.append(entry)
            continue
        label = note["label"]
        ours, theirs = (child(each, RECIPES).get(label) for each in (declaration.details, details))
        holds = isinstance(ours, Sealed) and isinstance(theirs, Sealed) and bool(ours.same_as(theirs))
        notes = entry.notes | {MUST_EXIST: label in state.get("hooks", ())}
        if holds and (label in by_label or label in state.get("absent", ())):
            notes.pop(UNREPRODUCIBLE, None)
            found = by_label.get(label, ())
            entries += [Entry(one.id, one.value, entry.origin, entry.cited | one.cited, notes) for one in found]
        else:
            entries.append(_explained(replace(entry, notes=notes), *_why_open(state, holds=holds)))
    releases = [
        each | {"left": states.get(str(Release(each["namespace"], each["name"])), {}).get("left", [])}
        for each in declaration.details.get("releases", ())
    ]
    return replace(declaration, entries=entries, details=declaration.details | {"releases": releases})


def passing_label(release: Release, place: str) -> str:
    return f"{release} hook {place}"


def with_live_versions(declaration: Declaration, observation: Observation) -> Declaration:
    """Take the version labels of install-only hooks from the live objects, if the install's record is gone.

    Such an object keeps the chart version of its install, and nothing else says what that was.
    """
    if not (
        aged := {label for state in child(observation.details, RELEASES).values() for label in state.get("aged", ())}
    ):
        return declaration
    live = {entry.id: labels_of(entry.value) for entry in observation.entries}

    def updated(entry: Entry) -> Entry:
        labels, found = labels_of(entry.value), live.get(entry.id, {})
        if child(entry.notes, FROM_RECORD).get("label") not in aged or not labels:
            return entry
        labels = labels | {key: found[key] for key in _VERSION_LABELS if key in labels and key in found}
        return replace(entry, value=entry.value | {"metadata": entry.value["metadata"] | {"labels": labels}})

    return replace(declaration, entries=list(map(updated, declaration.entries)))


def add_releases(pairing: Pairing, declaration: Declaration, observation: Observation) -> None:
    for pair in pairing.pairs:
        if pair.desired and pair.desired.notes.get(MUST_EXIST):
            pair.facts = {**pair.facts, "keptHook": True}
    pairing.unchecked += map(_left_out, declaration.details.get(ELSEWHERE, ()))
    if not (releases := declared_releases(declaration)):
        return
    _expect_own_marks(pairing, set(releases))
    among, stored = dict(_states_among(observation.entries)), stored_as(declaration)
    states = {str(each): among[str(stored[each])] for each in releases if str(stored[each]) in among}
    states |= child(observation.details, RELEASES)
    marked = {release_of(copy.value) for pair in pairing.pairs for copy in pair.observed}
    for release in releases:
        state = states.get(str(release), _NOT_OBSERVED)
        if "status" in state:
            pairing.findings += _unfinished(release, stored[release], state["revision"], state["status"])
        if "undeployed" in state:
            pairing.findings += _undeployed_hooks(release, state, declaration.details, observation.details)
        if not state and release in marked:
            message = f"objects say that they belong to the Helm release {release}, but Helm has no record of it"
            next_step = "Deploy it again. If Helm keeps its records in ConfigMaps, grant list on those."
            pairing.findings.append(Finding("not-observed", Verdict.UNKNOWN, message, next_step, release_path(release)))
        elif state.get("failed"):
            pairing.findings.append(
                Finding("unreadable", Verdict.UNKNOWN, state["failure"], state["nextStep"], release_path(release))
            )
        elif "failure" in state:
            message = f"whether Helm finished it: {state['failure']}"
            gap = {"check": "kubernetes/helm-release#finished", "message": message, "nextStep": state["nextStep"]}
            pairing.unchecked.append(gap | {"resources": [f"Release.helm.sh/{release}"]})


def _left_out(release: Mapping[str, str]) -> dict[str, Any]:
    return {
        "check": "kubernetes/helm-release#other-cluster",
        "message": f"a release whose context `{release['context']}` is another cluster",
        "nextStep": "Verify that cluster in an environment of its own.",
        "resources": [f"Release.helm.sh/{release['release']}"],
    }


def _expect_own_marks(pairing: Pairing, releases: Collection[Release]) -> None:
    """Helm refuses to upgrade an object that names another release, so such a mark becomes a difference.

    An object without the marks is not faulted, since a render may have been applied by another tool.
    """
    for pair in pairing.pairs:
        if not (pair.desired and pair.observed and RENDERED_FOR in pair.desired.notes):
            continue
        own, value = Release(*pair.desired.notes[RENDERED_FOR]), pair.desired.value
        if own not in releases or OTHER_MARKS in pair.desired.notes:
            continue
        live = child(pair.observed[0].value, "metadata", "annotations")
        if due := {key: part for key, part in zip(MARKS, own, strict=True) if live.get(key, part) != part}:
            metadata = value["metadata"] | {"annotations": child(value, "metadata", "annotations") | due}
            pair.desired = replace(pair.desired, value=value | {"metadata": metadata})


def _states_among(entries: Sequence[Entry]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The state of each release whose record is among the observed objects, as it may be in a dump."""
    newest = installed_records(entries)
    for entry in (entry for entry in entries if entry.id in newest):
        status = text(labels_of(entry.value).get("status"))
        yield str(newest[entry.id]), {"revision": revision_of(entry.value), "status": status}


def _unfinished(release: Release, stored: Release, revision: int, status: str) -> Iterator[Finding]:
    subject, path = f"revision {revision} of the Helm release {release}", release_path(release)
    look = f"See `helm history {release.name} --namespace {stored.namespace}`"
    if status == "failed":
        yield Finding("failed", Verdict.DRIFT, f"{subject} failed", f"{look}, then deploy again or roll back.", path)
    elif status != "deployed":
        verdict = Verdict.PENDING if status in _UNDER_WAY else Verdict.UNKNOWN
        next_step = f"{look}. If Helm is no longer running, roll back or uninstall."
        yield Finding("release-unfinished", verdict, f"{subject} has the status `{status}`", next_step, path)


def _undeployed_hooks(
    release: Release, state: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> Iterator[Finding]:
    start = passing_label(release, "")
    for label, recipe in child(ours, RECIPES).items():
        if not label.startswith(start):
            continue
        place, other = label.removeprefix(start), child(theirs, RECIPES).get(label)
        path = format_path(("releases", str(release), "hooks", place))
        if not isinstance(other, Sealed) or (isinstance(recipe, Sealed) and recipe.same_as(other) is False):
            message = f"the hook {place} has changed since the record of {release} was read"
            yield Finding("not-comparable", Verdict.UNKNOWN, message, "Observe again with these files.", path)
        elif label in state["undeployed"]:
            message = f"the hook {place} is not as revision {state['revision']} of the Helm release {release} has it"
            yield Finding("changed", Verdict.DRIFT, message, "Deploy these files.", path)


def release_path(release: Release) -> str:
    return format_path(("releases", str(release)))


def _why_open(state: Mapping[str, Any], *, holds: bool) -> tuple[str, str]:
    if "failure" in state:
        return state["failure"], state["nextStep"]
    if "status" not in state:
        return "Helm has no record of the release", "Deploy it with Helm, or set it in the values."
    if not holds:
        return "the record was read for other files or with another secret key", "Observe again with these files."
    return "Helm's records do not show what these files made of it", "Deploy these files, or set it in the values."


def _explained(entry: Entry, why: str, next_step: str) -> Entry:
    next_step = f"{next_step} {_OR_EXCUSE}"

    def reworded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: reworded(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(reworded, value))
        return Unknowable(f"{value.reason}, and {why}", next_step) if isinstance(value, Unknowable) else value

    if doubt := entry.notes.get(UNREPRODUCIBLE):
        entry.notes[UNREPRODUCIBLE] = doubt | {"message": f"{doubt['message']}, and {why}", "nextStep": next_step}
    return replace(entry, value=reworded(entry.value))
