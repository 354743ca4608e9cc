"""Parts of a scope that select nothing, but would with a slip corrected. An orphan may hide behind one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator

from verifier.plugin import Entry, Finding, Verdict, near_miss
from verifier_kubernetes.manifests import labels_of
from verifier_kubernetes.releases import release_of
from verifier_kubernetes.scope import Scope


def scope_slips(
    scope: Scope, entries: Collection[Entry], real_kinds: Callable[[], Iterable[str]] | None
) -> Iterator[Finding]:
    """`entries` are the declared and the observed objects. A live read checks the kinds itself, so it gives none."""
    if scope.selector and not any(scope.selector.matches(labels_of(entry.value)) for entry in entries):
        values: dict[str, set[str]] = {}
        for key, value in (label for entry in entries for label in labels_of(entry.value).items()):
            values.setdefault(key, set()).add(str(value))
        for key, operator, wanted in scope.selector.terms():
            if operator in ("=", "in", "exists"):
                yield from _slips("label", [key], values.keys())
                yield from _slips(f"value of {key}", wanted, values.get(key, ()))
    if scope.whole_namespaces:
        names = {each.id.name if each.id[:2] == ("", "Namespace") else each.id.namespace for each in entries}
        yield from _slips("namespace", scope.whole_namespaces, names)
    if named := scope.releases - scope.switched_off:
        found = {str(release) for entry in entries if (release := release_of(entry.value))}
        yield from _slips("Helm release", map(str, named), found, map(str, scope.releases))
    if scope and scope.kinds and real_kinds:
        kinds = [each.partition(".")[0] for each in scope.kinds if not each.startswith("*")]
        yield from _slips("kind", kinds, {*real_kinds(), *(entry.id.kind for entry in entries)})


def _slips(what: str, written: Iterable[str], real: Collection[str], covered: Iterable[str] = ()) -> Iterator[Finding]:
    written = set(written)
    left_out = set(real) - written - set(covered)
    for name in sorted(written.difference(real)):
        if meant := near_miss(name, left_out):
            message = f"the scope names the {what} {name}, which no object has, and not {meant}"
            yield Finding("scope-not-listed", Verdict.UNKNOWN, message, "Correct it, or remove it from the scope.")
