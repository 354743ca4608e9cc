"""Why there may be more orphans than an observation shows: part of the scope was not read, or it has a typo.

A live read keeps only what its own scope selected, and records that scope in `details["search"]`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from verifier.plugin import ANY, Entry, Finding, Observation, Verdict, near_miss
from verifier_kubernetes.nodes import labels_of
from verifier_kubernetes.objects.helm_releases import RECORD_KIND, release_of
from verifier_kubernetes.scope import Scope, names_kind, namespace_named_by

_NAMED_AT_MOST = 8
_WIDER = "the observation was taken for a narrower scope"
_OBSERVE_AGAIN = "Observe again with this scope."
_NARROW = "Or narrow scope.kinds or scope.exclude; `verifier init` proposes what fits the rights."


def marks_of(scope: Scope) -> list[str]:
    """The scope's selector and releases as text, so that a later run can tell whether its own were searched."""
    selector = [f"selector {scope.selector}"] if scope.selector else []
    return sorted([*(f"release {each}" for each in scope.releases), *selector, *scope.claims.marks])


def scope_gaps(scope: Scope, reach: set[str], observation: Observation) -> list[Finding]:
    if not scope or observation.coverage.otherwise == "complete":
        return []
    if observation.source == "dump":
        message = "the dump may not hold the whole scope, so there may be more orphans"
        return [_finding(message, "Pass --complete if it holds everything in the scope.")]
    search = observation.details.get("search")
    if not search:
        return [_finding("the cluster's kinds were not read, so there may be orphans", "Observe again.")]
    return [
        *_unlisted_kinds(scope, reach, observation, search),
        *_unknown_kinds(scope, search),
        *_unseen_records(scope, observation, search),
    ]


def _unlisted_kinds(
    scope: Scope, reach: set[str], observation: Observation, search: Mapping[str, Any]
) -> Iterator[Finding]:
    same_marks = set(marks_of(scope)) <= set(search["marks"])
    searched = {tuple(each) for each in search["searched"]} if same_marks else set()
    unlisted: dict[tuple[str, str], dict[str, str]] = {}
    for group, kind, namespaced in search["kinds"]:
        for place in sorted(scope.places(namespaced, reach)) if scope.has_kind(group, kind) else ():
            gap = observation.coverage.gap(group, kind, place)
            selected = (group, kind, place) in searched or (group, kind, ANY) in searched
            if gap is None or (selected and place not in scope.whole_namespaces):
                continue
            cause, step = (gap.message, gap.next_step) if gap.code == "unreadable" else (_WIDER, _OBSERVE_AGAIN)
            where = f" in {place}" if place != ANY else " in all namespaces" if namespaced else ""
            unlisted.setdefault((where, cause), {})[f"{kind}.{group}".rstrip(".")] = step
    for (where, cause), steps in unlisted.items():
        distinct = list(dict.fromkeys(steps.values()))[:_NAMED_AT_MOST]
        message = f"{_some(steps)}{where} could not be searched for orphans: {cause}"
        yield _finding(message, " ".join(distinct if cause == _WIDER else [*distinct, _NARROW]))


def _unknown_kinds(scope: Scope, search: Mapping[str, Any]) -> Iterator[Finding]:
    known = {kind for _, kind, _ in search["kinds"]}
    broken = [group for group in search["broken"] if scope.may_have_group(group, known)]
    for group in broken:
        message = f"the API group {group or 'core'} does not answer, so it may hold orphans"
        yield _finding(message, f"Repair its APIService, or add '*.{group}' to scope.exclude.")
    for pattern in () if broken else scope.kinds:
        if not any(names_kind(pattern, group, kind) for group, kind, _ in search["kinds"]):
            yield _finding(f"scope.kinds names {pattern}, which the server does not list", "Correct it or remove it.")


def _unseen_records(scope: Scope, observation: Observation, search: Mapping[str, Any]) -> Iterator[Finding]:
    group, kind = search.get("recordKind", RECORD_KIND)
    for release in sorted(scope.switched_off):
        gap = observation.coverage.gap(group, kind, release.namespace)
        if gap and str(release) not in search["records"]:
            message = f"the Helm release {release} is switched off, but nothing shows that it was uninstalled"
            yield _finding(message, gap.next_step if gap.code == "unreadable" else _OBSERVE_AGAIN)


def _some(names: Iterable[str]) -> str:
    names = sorted(names)
    more = len(names) - _NAMED_AT_MOST
    return ", ".join(names[:_NAMED_AT_MOST]) + (f" and {more} more" if more > 0 else "")


def _finding(message: str, next_step: str) -> Finding:
    return Finding("scope-not-listed", Verdict.UNKNOWN, message, next_step)


def scope_typos(
    scope: Scope, entries: Collection[Entry], real_kinds: Callable[[], Iterable[str]] | None
) -> Iterator[Finding]:
    """A finding for each name in the scope that selects nothing, but is nearly the name of something real.

    `entries` are the declared and the observed objects. `real_kinds` is None for a live read, whose kinds `scope_gaps`
    checks against the server's.
    """
    if scope.selector and not any(scope.selector.matches(labels_of(entry.value)) for entry in entries):
        values: dict[str, set[str]] = {}
        for key, value in (label for entry in entries for label in labels_of(entry.value).items()):
            values.setdefault(key, set()).add(str(value))
        for key, operator, wanted in scope.selector.terms():
            if operator in ("=", "in", "exists"):
                yield from _typos("label", [key], values.keys())
                yield from _typos(f"value of {key}", wanted, values.get(key, ()))
    if scope.whole_namespaces:
        names = {namespace_named_by(each.id) for each in entries}
        yield from _typos("namespace", scope.whole_namespaces, names)
    if named := scope.releases - scope.switched_off:
        found = {str(release) for entry in entries if (release := release_of(entry.value))}
        yield from _typos("Helm release", map(str, named), found, map(str, scope.releases))
    if scope and scope.kinds and real_kinds:
        kinds = [each.partition(".")[0] for each in scope.kinds if not each.startswith("*")]
        yield from _typos("kind", kinds, {*real_kinds(), *(entry.id.kind for entry in entries)})


def _typos(what: str, written: Iterable[str], real: Collection[str], covered: Iterable[str] = ()) -> Iterator[Finding]:
    written = set(written)
    left_out = set(real) - written - set(covered)
    for name in sorted(written.difference(real)):
        if meant := near_miss(name, left_out):
            message = f"the scope names the {what} {name}, which no object has, and not {meant}"
            yield Finding("scope-not-listed", Verdict.UNKNOWN, message, "Correct it, or remove it from the scope.")
