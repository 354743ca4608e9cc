"""The commit that an application was read at, against the one that its controller has applied."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from verifier.plugin import Finding, ResourceId, Verdict
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import APPLICATION, HELM_RELEASE, KUSTOMIZATION, sources_of
from verifier_kubernetes.objects.manifests import identity

if TYPE_CHECKING:
    from verifier_kubernetes.gitops.application import Application
    from verifier_kubernetes.gitops.attempts import RenderAttempt

READ_AT = "readAt"
"""In an application's `cited`: the revision of the checkout of each of its Git sources.

It is not among the details, since the digest of the desired state must not change with each commit.
"""

_COMMIT = re.compile(r"(?:^|sha1:|/)([0-9a-f]{40})$")
_ABBREVIATED = re.compile(r"[0-9a-f]{7,40}")
_RANGE = re.compile(r"[*^~<>=|]|\.[xX]\b")
_DIRTY = "-dirty"
_NAMED_AT_MOST = 3


def revisions_of(
    application: Application, attempt: RenderAttempt, revision: Callable[[Checkout], str]
) -> tuple[list[Node], str]:
    """The `position` of each Git source with what it is `pinned` to, and the text to cite as READ_AT."""
    described, read_at = [], []
    for position, url, ref, path in _sources(application, attempt):
        checkout = attempt.checkouts.get(url)
        if checkout and (at := revision(checkout)):
            described.append({"position": position} | _pin(checkout, ref, path))
            if application.id[:2] == HELM_RELEASE:
                described[-1]["fetchedBy"] = list(identity(_flux_source(attempt, url)))
            read_at.append(at)
    return described, ", ".join(read_at)


def with_checkouts(revisions: Sequence[Node], read_at: str) -> list[Node]:
    return [each | {"checkout": at} for each, at in zip(revisions, read_at.split(", "), strict=False) if at]


def other_revisions(
    applications: Mapping[ResourceId, Sequence[Node]], live: Mapping[ResourceId, Node]
) -> tuple[list[Finding], list[str]]:
    """Findings and warnings, given each application's revisions and the live objects.

    Matching objects do not make up for another commit, since the controller is about to apply something else. The
    exception is an application that is at its pin, where its folder is the same as in the checkout.
    """
    groups: dict[tuple[str, str, str, Verdict], list[ResourceId]] = {}
    for id, revisions in applications.items():
        for each in revisions:
            # A HelmRelease reports a chart's version, so the commit is that of its source.
            status = child(live.get(ResourceId(*each.get("fetchedBy", id))), "status")
            applied = _applied(id, status, each.get("position", 0))
            if applied and (verdict := _verdict(applied, each)) is not None:
                groups.setdefault((applied, each["checkout"], each.get("pinned", ""), verdict), []).append(id)
    findings, warnings = [], []
    for (applied, checkout, pinned, verdict), ids in groups.items():
        names = ", ".join(map(str, ids[:_NAMED_AT_MOST]))
        names += f" and {more} more" if (more := len(ids) - _NAMED_AT_MOST) > 0 else ""
        message = f"the controller has applied {applied}, and the checkout is at {checkout.removesuffix(_DIRTY)}"
        message += " with uncommitted changes" * checkout.endswith(_DIRTY) + f": {names}"
        message += f", pinned to {pinned}" if pinned else ""
        if verdict is Verdict.CONVERGED:
            warnings.append(f"{message}; the folder is the same in both")
            continue
        wait = f"Check out {pinned}, which it is pinned to," if pinned else "Push and wait for the controller,"
        next_step = f"{wait} or check out {applied[:12]}. Differences below may only be those between the commits."
        path = f"revisions.{applied}"
        findings.append(Finding("other-revision", verdict, message, next_step, path, checkout, applied))
    return findings, warnings


def _verdict(applied: str, revision: Mapping[str, Any]) -> Verdict | None:
    """None if there is nothing to say."""
    wanted = revision.get("pinnedCommit", applied)
    if applied == revision["checkout"].removesuffix(_DIRTY):
        return None if wanted == applied else Verdict.PENDING
    if "pinned" not in revision or wanted != applied:
        return Verdict.PENDING
    return Verdict.CONVERGED if revision.get("sameFolder") else Verdict.UNKNOWN


def _sources(application: Application, attempt: RenderAttempt) -> Iterator[tuple[int, str, str, str]]:
    """The position, URL, ref and path of each. The ref is empty where it is surely a branch."""
    spec = application.spec
    if application.id[:2] == APPLICATION:
        for position, source in enumerate(sources_of(spec)):
            yield position, text(source.get("repoURL")), text(source.get("targetRevision")), text(source.get("path"))
    elif application.id[:2] in (KUSTOMIZATION, HELM_RELEASE):
        # The first checkout is the source. Later ones are included by it, or are remote bases.
        url = next(iter(attempt.checkouts), "")
        source = _flux_source(attempt, url)
        if application.id[:2] == HELM_RELEASE and source.get("kind") != "GitRepository":
            return
        refs, folder = child(source, "spec", "ref"), spec.get("path") or child(spec, "chart", "spec").get("chart")
        refs = {} if url.startswith("oci://") else refs
        ref = next((text(refs[key]) for key in ("commit", "name", "semver", "tag") if refs.get(key)), "")
        yield 0, url, f"refs/tags/{ref}" if ref and ref == refs.get("tag") else ref, text(folder)


def _flux_source(attempt: RenderAttempt, url: str) -> Node:
    sources = (child(found.forms.real) for found in attempt.answers)
    return next((each for each in sources if child(each, "spec").get("url") == url), {})


def _pin(checkout: Checkout, ref: str, path: str) -> Node:
    if _RANGE.search(ref):
        return {"pinned": ref}
    is_fixed = bool(_ABBREVIATED.fullmatch(ref)) or ref.startswith("refs/tags/")
    name = ref if is_fixed else f"refs/tags/{ref}"
    commit = checkout.git("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}") if ref not in ("", "HEAD") else None
    pinned = {"pinned": ref.removeprefix("refs/tags/")}
    if not commit:
        return pinned if is_fixed else {}
    folder = path.strip("/") or "."
    changed = checkout.git("diff-tree", "-r", "--name-only", commit, "HEAD", "--", folder)
    uncommitted = checkout.git("status", "--porcelain", "--", folder)
    return pinned | {"pinnedCommit": commit, "sameFolder": changed == uncommitted == ""}


def _applied(id: ResourceId, status: Node, position: int) -> str:
    if id[:2] == KUSTOMIZATION:
        said = [status.get("lastAppliedRevision"), status.get("lastAppliedOriginRevision")]
    elif id[:2] == HELM_RELEASE:
        said = [child(status, "artifact").get("revision")]
    elif hydrated := child(status, "sourceHydrator", "lastSuccessfulOperation"):
        said = [hydrated.get("drySHA")]
    else:
        # Argo CD syncs nothing for a commit that changes nothing, so its last sync counts only while it is behind.
        sync, history = child(status, "sync"), [*map(child, sequence(status.get("history")))]
        states = [sync] if sync.get("status") == "Synced" else []
        states += [*history[-1:], child(status, "operationState", "syncResult"), sync]
        listed = (sequence(each.get("revisions")) or [each.get("revision")] for each in states)
        said = [each[position] for each in listed if position < len(each)]
    return next((found[1] for each in said if (found := _COMMIT.search(text(each)))), "")
