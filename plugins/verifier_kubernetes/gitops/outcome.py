"""Apply what is known of the applications to a declaration and its pairs. Nothing here does I/O."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from verifier.plugin import Declaration, Entry, Finding, Gap, Observation, Pair, Pairing, ResourceId, Sealed, Verdict
from verifier_kubernetes.gitops.application import FROM_CLUSTER
from verifier_kubernetes.gitops.revisions import READ_AT, other_revisions, with_checkouts
from verifier_kubernetes.gitops.undeclared import edits_of_generated, halted_root
from verifier_kubernetes.nodes import child
from verifier_kubernetes.objects.applications import APPLICATION, APPLICATIONS, GENERATED, LOOKED_UP
from verifier_kubernetes.objects.helm_releases import FROM_RECORD
from verifier_kubernetes.objects.shared import OTHER_MARKS, marks_of, with_marks
from verifier_kubernetes.records.outcome import RECIPES
from verifier_kubernetes.scope.claims import Claims

SECRET_RENDERS = "secretRenders"
"""In the details of both sides, by chain: the `recipe` and the `releases` of each render with the cluster's secrets.

Its sealed objects are among an observation's `deployed`. They hold for as long as the files give the same recipe.
"""


def with_stored_renders(declaration: Declaration, observation: Observation) -> Declaration:
    """The declaration with the objects that were rendered when the cluster's secrets were at hand."""
    holding, releases = set(), []
    for chain, render in child(declaration.details, SECRET_RENDERS).items():
        ours, theirs = render["recipe"], child(observation.details, SECRET_RENDERS, chain).get("recipe")
        if isinstance(ours, Sealed) and isinstance(theirs, Sealed) and ours.same_as(theirs):
            holding.add(chain)
            releases += render["releases"]
    if not holding:
        return declaration
    ours_by_id = {entry.id: entry for entry in declaration.entries}
    kept = [entry for entry in declaration.entries if entry.cited.get("chain") not in holding]
    rendered = [
        replace(entry, origin=own.origin, cited=own.cited) if (own := ours_by_id.get(entry.id)) else entry
        for entry in observation.deployed
        if entry.notes["label"] in holding
    ]
    # Helm's records were read for those objects too.
    labels = {child(entry.notes, FROM_RECORD).get("label") for entry in rendered}
    recipes = child(declaration.details, RECIPES) | {
        label: recipe
        for label, recipe in child(observation.details, RECIPES).items()
        if label in labels or label.partition(" ")[0] in releases
    }
    return replace(declaration, entries=kept + rendered, details=declaration.details | {RECIPES: recipes})


def add_applications(pairing: Pairing, declaration: Declaration, observation: Observation, claims: Claims) -> None:
    pairs = {pair.id: pair for pair in pairing.pairs if pair.desired}
    applications = {ResourceId(*each["id"]): each for each in declaration.details[APPLICATIONS]}
    for id, application in applications.items():
        if failure := application.get("failure"):
            _add_failure(id, failure, pairs.get(id), pairing)
        elif where := application.get("elsewhere"):
            message = f"what it deploys, which is bound for {where}"
            unchecked = {"check": "kubernetes/gitops#other-cluster", "message": message}
            next_step = "Verify that cluster in an environment of its own."
            pairing.unchecked.append(unchecked | {"nextStep": next_step, "resources": [_full_name(id)]})
    if taken := [_full_name(id) for id, pair in pairs.items() if pair.desired and GENERATED in pair.desired.notes]:
        message = "what its ApplicationSet's generator gives, since the Application was taken from the cluster"
        unchecked = {"check": "kubernetes/gitops#from-cluster", "message": message}
        pairing.unchecked.append(unchecked | {"nextStep": "Use a list or a Git generator.", "resources": taken})
    _add_cluster_inputs(pairing, declaration)
    for pair in pairing.pairs:
        if pair.desired and pair.observed and GENERATED in pair.desired.notes:
            pair.findings = [*pair.findings, *edits_of_generated(pair.desired, pair.observed[0])]
        if pair.desired and pair.observed and OTHER_MARKS in pair.desired.notes:
            pair.desired = _as_its_owner_marks_it(pair.desired, pair.observed[0])
        elif not pair.desired and (owner := claims.bound_elsewhere(pair.id, pair.observed[0].value)):
            pair.gap = pair.gap or _misplaced(owner, applications[owner]["elsewhere"])
        elif not pair.desired and pair.facts["owner"] == "none" and claims.may_be_unrendered(pair.observed[0].value):
            message = "is not declared, but may belong to an application that could not be rendered"
            pair.gap = pair.gap or Gap("not-comparable", message, "Mend that application first.")
    live = {entry.id: entry.value for entry in observation.entries}
    pairing.findings += [each for id in claims.root_appliers for each in halted_root(id, live[id])]
    revisions = {
        entry.id: with_checkouts(application.get("revisions", ()), entry.cited.get(READ_AT, ""))
        for entry in declaration.entries
        if (application := applications.get(entry.id)) and "elsewhere" not in application
    }
    read_at = {entry.cited.get("chain"): entry.cited.get("revision", "") for entry in declaration.entries}
    revisions |= {id: with_checkouts([{}], read_at.get(root["chain"], "")) for id, root in claims.root_appliers.items()}
    findings, warnings = other_revisions(revisions, live)
    pairing.findings[:0] = findings
    pairing.warnings[:0] = warnings


def _add_cluster_inputs(pairing: Pairing, declaration: Declaration) -> None:
    cited = {name for entry in declaration.entries for name in entry.cited.get(FROM_CLUSTER, "").split(", ")}
    asked = {str(ResourceId(*id)) for verb, *id in declaration.details.get(LOOKED_UP, ()) if verb == "get"}
    if used := sorted(cited & asked):
        message = "what the renders took from the cluster, where an edit changes what is expected"
        unchecked = {"check": "kubernetes/gitops#cluster-values", "message": message}
        pairing.unchecked.append(unchecked | {"nextStep": "Declare it in the repository.", "resources": used})


def _misplaced(owner: ResourceId, where: str) -> Gap:
    message = f"bears the marks of {owner}, which was not rendered since it is bound for {where}"
    next_step = "If that is this cluster, remove its `kubeConfig`. Otherwise delete the object."
    if owner[:2] == APPLICATION:
        next_step = "If that is this cluster, list it in `destination`, with `in-cluster`. Otherwise delete the object."
    return Gap("not-comparable", message, next_step)


def _add_failure(id: ResourceId, failure: Mapping[str, Any], pair: Pair | None, pairing: Pairing) -> None:
    """The finding goes to the run if the application itself lives in another cluster."""
    origin = pair.desired.origin if pair and pair.desired else None
    evidence = [{"type": "input", "file": failure["file"], "line": failure["line"]}] if "file" in failure else []
    if pair and pair.desired:
        place = {"file": origin.file, "line": origin.line} if origin else {}
        evidence.append({"type": "declaration"} | place | pair.desired.cited)
    place_named = f"{failure['file']}: " if "file" in failure else ""
    message = f"what {'it' if pair else id} deploys cannot be rendered: {place_named}{failure['message']}"
    finding = Finding("not-rendered", Verdict.UNKNOWN, message, failure["nextStep"], evidence=evidence)
    if pair:
        pair.findings = [*pair.findings, finding]
    else:
        pairing.findings.append(replace(finding, path=_full_name(id)))


def _as_its_owner_marks_it(desired: Entry, observed: Entry) -> Entry:
    """Any of the applications that declare it may have been the last to apply it."""
    live = marks_of(observed.value)
    for marks in (marks_of(desired.value), *desired.notes[OTHER_MARKS]):
        if any(marks.values()) and all(marks[part].items() <= live[part].items() for part in marks):
            return replace(desired, value=with_marks(desired.value, live))
    return desired


def _full_name(id: ResourceId) -> str:
    return f"{id.kind}.{id.group}/{id.namespace}/{id.name}"
