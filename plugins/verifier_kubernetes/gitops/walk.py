"""Follow applications from the roots until every render has had the inputs that the finished tree gives it.

An application may need what a sibling declares. So each round builds the tree from the renders that there are, and
renders those again whose inputs have changed.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from verifier.plugin import InputError, Problem, ResourceId
from verifier_kubernetes.gitops.application import HELM_RELEASE, KUSTOMIZATION, Application
from verifier_kubernetes.gitops.attempts import Declared, RenderAttempt, Root, Workshop
from verifier_kubernetes.gitops.controllers import MODULES
from verifier_kubernetes.gitops.lookups import LookedUp
from verifier_kubernetes.nodes import text
from verifier_kubernetes.sources.renderer import RENDERS_AT_ONCE

_MOST_RENDERS = 12
_DEEPEST = 64
_MOST_VISITS_OF_A_PLACE = 3
_PLACE = ("path", "sourceRef", "source", "sources", "chart", "chartRef", "generators")
_UNSETTLED = Problem(
    "what it renders keeps changing what it looks up",
    "Declare the ConfigMaps and Secrets that it reads outside of it and of the applications below it.",
)


@dataclass(slots=True)
class Branch:
    """An application in the tree, or a root, which has none."""

    root: Root
    application: Application | None
    given: LookedUp
    attempt: RenderAttempt | None
    objects: list[Declared] = field(default_factory=list)
    """Those of its objects that no application takes over."""


@dataclass(slots=True)
class Tree:
    branches: list[Branch] = field(default_factory=list)
    index: dict[ResourceId, Declared] = field(default_factory=dict)
    cycles: list[Problem] = field(default_factory=list)


def walk(roots: Sequence[Root], workshop: Workshop) -> list[Branch]:
    """Each root, followed by its applications, depth first. Raises InputError for a cycle or a root that fails."""
    starts = [(root, workshop.render_root(root)) for root in roots]
    attempts: dict[ResourceId, RenderAttempt] = {}
    renders: Counter[ResourceId] = Counter()

    def render(job: tuple[Branch, Application]) -> RenderAttempt:
        branch, application = job
        if renders[application.id] == _MOST_RENDERS:
            return RenderAttempt(branch.given, failure=_UNSETTLED)
        return workshop.render(branch.root, application, branch.given, tree.index)

    pool = ThreadPoolExecutor(RENDERS_AT_ONCE)
    try:
        while True:
            tree = _Builder(attempts).tree(starts)
            stale = [
                (each, each.application)
                for each in tree.branches
                if each.application and renders[each.application.id] <= _MOST_RENDERS
                if not (each.attempt and each.attempt.holds(each.given, tree.index))
            ]
            if not stale:
                break
            turn = min(_turn(branch.root, application) for branch, application in stale)
            jobs = [job for job in stale if _turn(job[0].root, job[1]) == turn]
            for done, (job, attempt) in enumerate(zip(jobs, pool.map(render, jobs), strict=True), 1):
                attempts[job[1].id] = attempt
                workshop.renderer.tools.progress("Rendering", done, len(jobs))
            renders.update(application.id for _, application in jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if tree.cycles:
        raise InputError(tree.cycles)
    return tree.branches


def _turn(root: Root, application: Application) -> int:
    """The order only saves work. The root's own Kustomization changes all its objects, and charts are slow."""
    if application.id[:2] == KUSTOMIZATION and application.parent is None:
        folder = root.checkouts.own.root / text(application.spec.get("path")).lstrip("/")
        return 0 if os.path.normpath(folder) == str(root.path) else 1
    return 2 if application.id[:2] == HELM_RELEASE else 1


class _Builder:
    def __init__(self, attempts: dict[ResourceId, RenderAttempt]) -> None:
        self._attempts = attempts
        self._tree = Tree()
        self._followed: set[ResourceId] = set()

    def tree(self, starts: Sequence[tuple[Root, RenderAttempt]]) -> Tree:
        for root, attempt in starts:
            self._add_root(root, attempt)
        for branch in self._tree.branches:
            for each in branch.objects:
                self._tree.index.setdefault(each.entry.id, each)
        return self._tree

    def _add_root(self, root: Root, attempt: RenderAttempt) -> None:
        """An application that renders the root's files again takes their objects over, as it is what applies them."""
        branch = Branch(root, None, attempt.given, attempt)
        self._tree.branches.append(branch)
        start = len(self._tree.branches)
        applications = [each for each in attempt.objects if each.entry.id[:2] in MODULES]
        declares = {each.entry.id: self._declared_by(each.entry.id) for each in applications}
        managers = {id for id, others in declares.items() if id in others or root.tool == "argocd"}
        managed = {other for id in managers for other in declares[id] if other != id}
        for each in sorted(applications, key=lambda each: (each.entry.id in managed, each.entry.id not in managers)):
            self._follow(root, each, None)
        below = self._tree.branches[start:]
        taken = {
            each.entry.id
            for one in below
            if one.application and (one.application.id in managers or root.tool == "argocd")
            for each in one.objects
        }
        branch.objects = [each for each in attempt.objects if each.entry.id not in taken]

    def _declared_by(self, id: ResourceId) -> set[ResourceId]:
        attempt = self._attempts.get(id)
        return {each.entry.id for each in attempt.objects} if attempt else set()

    def _follow(self, root: Root, declared: Declared, parent: Application | None) -> None:
        application = Application(declared.entry, declared.found.forms.real, parent)
        if parent and parent.id == application.id:
            return
        if cycle := _cycle(application):
            self._tree.cycles.append(cycle)
        if cycle or application.id in self._followed:
            return
        self._followed.add(application.id)
        attempt = self._attempts.get(application.id)
        branch = Branch(root, application, declared.found, attempt, attempt.objects if attempt else [])
        self._tree.branches.append(branch)
        for each in branch.objects:
            if each.entry.id[:2] in MODULES:
                self._follow(root, each, application)


def _cycle(application: Application) -> Problem | None:
    """With a name prefix, each turn of a cycle has a new name. It then shows in the place that is read."""
    chain, ancestor, visits = application.chain, application.parent, 1
    place = [application.spec.get(key) for key in _PLACE]
    while ancestor:
        visits += [ancestor.spec.get(key) for key in _PLACE] == place
        ancestor = ancestor.parent
    if application.id not in chain[:-1] and visits <= _MOST_VISITS_OF_A_PLACE and len(chain) <= _DEEPEST:
        return None
    origin = application.entry.origin
    message = f"these applications declare each other in a cycle: {' > '.join(map(str, chain))}"
    next_step = "Move the last one out of the folder of the one before it."
    return Problem(message, next_step, origin.file if origin else None, origin.line if origin else None)
