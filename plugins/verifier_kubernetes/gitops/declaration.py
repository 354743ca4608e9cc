"""The declaration that Flux and Argo CD sources make: each object once, with the chain that led to it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from verifier.plugin import Declaration, Document, Entry, Place, Question, ResourceId, Tools, git_revision, is_in_a_file
from verifier_kubernetes.gitops.aliases import Aliases
from verifier_kubernetes.gitops.application import FROM_CLUSTER, Application, Ingredient
from verifier_kubernetes.gitops.attempts import RenderAttempt, Root, Workshop
from verifier_kubernetes.gitops.checkout import Checkouts
from verifier_kubernetes.gitops.cluster_objects import DumpedObjects, LiveObjects
from verifier_kubernetes.gitops.lookups import Lookups, subject_of
from verifier_kubernetes.gitops.outcome import SECRET_RENDERS
from verifier_kubernetes.gitops.revisions import READ_AT, revisions_of
from verifier_kubernetes.gitops.secret_places import HOLDS_SECRETS
from verifier_kubernetes.gitops.walk import Branch, walk
from verifier_kubernetes.nodes import Node, child
from verifier_kubernetes.objects.applications import APPLICATIONS, DEPLOYED_BY, LOOKED_UP, ROOTS
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.objects.secrets import is_secret
from verifier_kubernetes.objects.shared import each_once
from verifier_kubernetes.records.completion import Rendered
from verifier_kubernetes.settings import Desired, sources_in
from verifier_kubernetes.sources.declaration import add_render
from verifier_kubernetes.sources.renderer import Capabilities, Connect, Render, Renderer

ANSWERS = "clusterAnswers"
"""In an observation's details: what the cluster told the renders, with stand-ins for its secrets."""

_SHORTEST_TELLING_SECRET = 6
_LONGEST_PLAIN_WORD = 15


@dataclass(slots=True)
class Followed(Rendered):
    """A declaration with applications. These parts serve the same run, and are never stored."""

    aliases: Aliases = field(default_factory=lambda: Aliases({}), repr=False, compare=False)
    names: Aliases = field(default_factory=lambda: Aliases({}), repr=False, compare=False)
    """Leads from the stand-ins in the names back to the names by which the cluster knows the objects."""
    secrets: frozenset[str] = field(default=frozenset(), repr=False, compare=False)
    """The texts that came from Secrets, including those that are too plain for an alias."""
    answers: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    made_by: dict[ResourceId, tuple[Application | None, Ingredient]] = field(
        default_factory=dict, repr=False, compare=False
    )


def follow(
    others: Declaration,
    question: Question,
    tools: Tools,
    remarks: Remarks,
    capabilities: Capabilities,
    connect: Connect,
    dump: tuple[Sequence[Document], bool] | None,
) -> Followed:
    """Adds to what the other sources declare. Raises InputError for a cycle, or for a root that cannot be read.

    `dump` has the documents that stand for the cluster, and whether they are complete.
    """
    desired = sources_in(question.desired)
    renderer = Renderer(question, tools, capabilities, desired.timeout_seconds, connect)
    from_snapshot = child(tools.recorded(), ANSWERS) if tools.recorded() else None
    lookups = Lookups(DumpedObjects(*dump) if dump else LiveObjects(renderer.connect), from_snapshot)
    roots = list(_roots(desired, renderer))
    branches = walk(roots, Workshop(renderer, lookups))
    done = [(branch, branch.attempt) for branch in branches if branch.attempt]
    declaration = Followed(**{each.name: getattr(others, each.name) for each in fields(others)})
    revision = cache(lambda checkout: git_revision(checkout.root) or "")
    for branch, attempt in done:
        _cite(branch, attempt, [revision(each) for each in attempt.checkouts.values()])
        remarks.warnings += [each for each in attempt.warnings if each not in remarks.warnings]
    listed = {id(each) for each in each_once([entry for branch, _ in done for entry in _here(branch)])}
    for root in roots:
        own = [(branch, attempt) for branch, attempt in done if branch.root is root]
        here = [attempt.deployed for _, attempt in own if _is_here(attempt)]
        render = Render(
            [entry for branch, _ in own for entry in _here(branch) if id(entry) in listed],
            {"type": root.tool, "path": root.settings.path, "revision": revision(root.checkouts.own)},
            [release for deployed in here for release in deployed.releases],
            [completion for deployed in here for completion in deployed.completions],
        )
        add_render(declaration, render, renderer)
    for branch, attempt in done:
        own_ids = {entry.id for entry in _here(branch) if id(entry) in listed}
        for ingredient in attempt.deployed.ingredients:
            for each in (entry.id for entry in ingredient.entries if entry.id in own_ids):
                # An object has a namespace here even if its kind turns out to have none.
                declaration.made_by |= dict.fromkeys(
                    (each, each._replace(namespace="")), (branch.application, ingredient)
                )
    remarks.warnings += renderer.warnings
    asked = sorted({each for _, attempt in done for each in attempt.from_cluster})
    declaration.rests_on_target = bool(asked)
    declaration.answers = {each: lookups.record(each) for each in asked if from_snapshot is None}
    entries, applications = {entry.id: entry for entry in declaration.entries}, []
    for branch, attempt in done:
        if application := branch.application:
            revisions, read_at = revisions_of(application, attempt, revision)
            applications.append(_described(application, attempt, revisions))
            if read_at and application.id in entries:
                entries[application.id].cited[READ_AT] = read_at
    declaration.details |= {
        APPLICATIONS: applications,
        ROOTS: [_described_root(branch.root, attempt) for branch, attempt in done if not branch.application],
        LOOKED_UP: [[verb, *id] for verb, id in map(subject_of, asked)],
    }
    declaration.details[SECRET_RENDERS] = {
        _chain(branch): {"recipe": recipe, "releases": [str(each.release) for each in attempt.deployed.completions]}
        for branch, attempt in done
        if (recipe := attempt.trace.recipe)
    }
    return _with_aliases(declaration, [attempt for _, attempt in done], remarks)


def _roots(desired: Desired, renderer: Renderer) -> Iterator[Root]:
    for tool, sources in (("flux", desired.flux), ("argocd", desired.argocd)):
        for settings in sources:
            path = renderer.existing(settings.path)
            checkouts = Checkouts(renderer.question.base, path if path.is_dir() else path.parent, settings.repositories)
            yield Root(tool, settings, path.resolve(), checkouts)


def _here(branch: Branch) -> list[Entry]:
    return [each.entry for each in branch.objects] if branch.attempt and _is_here(branch.attempt) else []


def _is_here(attempt: RenderAttempt) -> bool:
    return not (attempt.deployed.elsewhere or attempt.deployed.is_on_hub)


def _chain(branch: Branch) -> str:
    return " > ".join([branch.root.settings.path, *map(str, branch.application.chain if branch.application else ())])


def _cite(branch: Branch, attempt: RenderAttempt, revisions: Sequence[str]) -> None:
    application, source = branch.application, attempt.deployed.source
    cited = {"chain": _chain(branch)}
    cited |= {key: str(source[key]) for key in ("chart", "tool") if source.get(key)}
    cited |= {"revision": revisions[0]} if len(set(revisions)) == 1 and revisions[0] else {}
    answered = [found for found in attempt.inputs if found.from_cluster and found.forms.real]
    # Many renders ask for a status, and few use it. Those that do cite it themselves.
    subjects = [subject_of(asked) for found in answered for asked in found.from_cluster]
    supplied = sorted({str(id) for verb, id in subjects if verb == "get"})
    for entry in (each.entry for each in branch.objects):
        entry.cited = cited | entry.cited
        if supplied:
            entry.cited[FROM_CLUSTER] = ", ".join(filter(None, [entry.cited.get(FROM_CLUSTER), *supplied]))
        if application:
            entry.notes = entry.notes | {DEPLOYED_BY: list(application.id)}
        # A pulled chart has no file in the checkout, so outputs point at the application that names it.
        if application and (origin := application.entry.origin) and not is_in_a_file(entry.origin):
            entry.origin = Place(origin.file, origin.line)


def _described(application: Application, attempt: RenderAttempt, revisions: list[Node]) -> dict[str, Any]:
    claim = attempt.claim
    marks = {"labels": dict(claim.labels), "trackingId": claim.tracking_id, "release": list(claim.release or ())}
    described: dict[str, Any] = {
        "id": list(application.id),
        "parent": list(application.parent.id) if application.parent else None,
        "claim": {key: value for key, value in marks.items() if value and _is_here(attempt)},
    }
    if problem := attempt.failure:
        place = {"file": problem.file, "line": problem.line} if problem.file else {}
        described["failure"] = {"message": problem.message, "nextStep": problem.next_step} | place
    optional = {
        "elsewhere": attempt.deployed.elsewhere,
        "source": {key: value for key, value in attempt.deployed.source.items() if value},
        "revisions": revisions,
    }
    return described | {key: value for key, value in optional.items() if value}


def _described_root(root: Root, attempt: RenderAttempt) -> dict[str, Any]:
    return {
        "path": os.path.relpath(root.path, root.checkouts.own.root),
        "chain": root.settings.path,
        "appliedBy": list(attempt.deployed.applied_by or ()),
    }


def _with_aliases(declaration: Followed, attempts: Sequence[RenderAttempt], remarks: Remarks) -> Followed:
    """A text that the repository shows anyway needs no alias, and a plain word would be found in too many places."""
    names = {name: attempt.trace.aliases[name] for attempt in attempts for name in attempt.trace.names}
    secrets = {real: alias for attempt in attempts for real, alias in attempt.trace.aliases.items() if _tells(real)}
    declaration.secrets = frozenset(real for attempt in attempts for real in attempt.trace.aliases)
    if not names and not secrets:
        return declaration
    shown = [each.found.forms.masked for attempt in attempts for each in attempt.objects]
    public = json.dumps([each["metadata"] if is_secret(each) else each for each in shown], default=str)
    words = {real: alias for real, alias in (secrets | names).items() if not _is_among(real, public)}
    words = _distinct(words, set(names))
    declaration.aliases = aliases = Aliases(words)
    declaration.names = Aliases({real: alias for real, alias in words.items() if real in names}).undone()
    remarks.warnings[:] = aliases.value(remarks.warnings)
    entries = list(map(aliases.entry, declaration.entries))
    for entry, before in zip(entries, declaration.entries, strict=True):
        entry.notes |= {HOLDS_SECRETS: True} if entry.value != before.value else {}
    return replace(declaration, entries=entries, details=aliases.value(declaration.details))


def _tells(secret: str) -> bool:
    is_word = len(secret) <= _LONGEST_PLAIN_WORD and (secret.isalpha() or secret.replace(".", "").isdigit())
    return len(secret) >= _SHORTEST_TELLING_SECRET and not is_word


def _is_among(text: str, public: str) -> bool:
    quoted = json.dumps(text)
    return (quoted[1:-1] if len(text) >= _SHORTEST_TELLING_SECRET else quoted) in public


def _distinct(words: dict[str, str], names: set[str]) -> dict[str, str]:
    """Two Secrets may have the same key, and their values must not become equal."""
    distinct: dict[str, str] = {}
    taken: set[str] = set()
    for real in sorted(words, key=lambda each: each not in names):
        numbered = (f"{words[real]}-{number}" for number in range(2, len(words) + 2))
        distinct[real] = next(each for each in (words[real], *numbered) if each not in taken)
        taken.add(distinct[real])
    return distinct
