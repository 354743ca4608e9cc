"""The scope in which undeclared objects are orphans."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from verifier.plugin import ANY, Declaration, InputError, Problem, ResourceId
from verifier_kubernetes.nodes import labels_of
from verifier_kubernetes.objects.helm_releases import Release, is_record, release_of
from verifier_kubernetes.scope.claims import Claims
from verifier_kubernetes.scope.selectors import Selector

_NAMESPACE = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
_RELEASE = re.compile(rf"({_NAMESPACE.pattern}/)?[a-z0-9][a-z0-9.-]*")
_KIND = re.compile(r"[A-Z][A-Za-z0-9-]*(\.[a-z0-9.-]*)?|\*\.[a-z0-9.-]*")
_NAME_STEP = "Use lower-case letters, digits and dashes, and check for a variable that is not set."
_KIND_STEP = "Write Kind, Kind.group or *.group, such as Secret or Deployment.apps."


def names_kind(pattern: str, group: str, kind: str) -> bool:
    """Whether the pattern names the kind: `Kind` in any group, `Kind.` in the core group, `*.group` a whole group."""
    name, dot, wanted_group = pattern.partition(".")
    return name in (kind, ANY) and (not dot or wanted_group == group)


def namespace_named_by(id: ResourceId) -> str:
    """The namespace that an object is in, or that it is."""
    return id.name if id[:2] == ("", "Namespace") else id.namespace


class Scope:
    """The `scope` settings, together with the rendered releases and applications. Invalid settings raise InputError."""

    def __init__(self, settings: Mapping[str, Any], declaration: Declaration | None = None) -> None:
        _validate(settings)
        self.namespace: str | None = settings.get("namespace")
        self.selector = None if settings.get("selector") is None else Selector.parse(settings["selector"])
        self.whole_namespaces: set[str] = set(settings.get("wholeNamespaces") or ())
        self.kinds: list[str] = list(settings.get("kinds") or ())
        self.exclude: list[str] = list(settings.get("exclude") or ())
        self._all_namespaces = bool(settings.get("allNamespaces"))
        self.claims = Claims(declaration)
        self._claims_reach_all = bool(self.claims) and settings.get("allNamespaces") is not False
        default = self.namespace or "default"
        named = (each.rpartition("/") for each in settings.get("releases") or ())
        listed = declaration.details.get("releases", ()) if declaration else ()
        rendered = [(Release(each["namespace"] or default, each["name"]), each) for each in listed]
        self.releases = {Release(namespace or default, name) for namespace, _, name in named}
        self.releases |= {release for release, _ in rendered}
        self._left_by_hooks = {
            ResourceId(group, kind, place, name): release
            for release, each in rendered
            for group, kind, namespace, name in each.get("left", ())
            for place in (namespace, "")
        }
        installed = {release for release, each in rendered if each["installed"]}
        self.switched_off = {release for release, _ in rendered} - installed

    def __bool__(self) -> bool:
        """Whether any orphans are looked for."""
        return bool(self.selector or self.releases or self.whole_namespaces or self.claims)

    def reach(self, declared: Iterable[ResourceId]) -> set[str]:
        """The namespaces in which a live read applies the selector and the releases."""
        if self._all_namespaces:
            return {ANY}
        names = {namespace_named_by(id) for id in declared}
        names |= {release.namespace for release in self.releases} | self.whole_namespaces
        return (names | {self.namespace or ""}) - {""}

    def places(self, namespaced: bool, reach: set[str]) -> set[str]:
        """The namespaces in which a kind is searched for orphans. For a cluster-scoped kind that is `ANY`."""
        if self._claims_reach_all:
            return {ANY} | (self.whole_namespaces if namespaced else set())
        if self.selector or self.releases or self.claims:
            return reach if namespaced else {ANY}
        return self.whole_namespaces if namespaced else set()

    def has_kind(self, group: str, kind: str) -> bool:
        wanted = not self.kinds or any(names_kind(each, group, kind) for each in self.kinds)
        return wanted and not any(names_kind(each, group, kind) for each in self.exclude)

    def may_have_group(self, group: str, known_kinds: set[str]) -> bool:
        """Whether a group whose kinds are unknown could hold one that is in scope."""
        if f"*.{group}" in self.exclude:
            return False
        patterns = (each.partition(".") for each in self.kinds)
        return not self.kinds or any(of == group if dot else name not in known_kinds for name, dot, of in patterns)

    def why_within(self, id: ResourceId, value: Mapping[str, Any], reach: set[str]) -> str | None:
        release = release_of(value) if self.releases else None
        if release and not release.name:
            release = self._left_by_hooks.get(id)
        switched_off = release in self.switched_off
        if not (self.has_kind(id.group, id.kind) or (switched_off and is_record(value))):
            return None
        if not id.namespace or id.namespace in reach or ANY in reach:
            if release in self.releases:
                return f"part of the {'switched-off ' if switched_off else ''}Helm release {release}"
            if self.selector and self.selector.matches(labels_of(value)):
                return f"selected by {self.selector}"
        is_in_reach = self._claims_reach_all or not id.namespace or id.namespace in reach or ANY in reach
        if self.claims and is_in_reach and (why := self.claims.why(id, value)):
            return why
        return None if id in self.claims.root_appliers else self._why_in_namespace(id)

    def _why_in_namespace(self, id: ResourceId) -> str | None:
        return f"in the namespace {id.namespace}" if id.namespace in self.whole_namespaces else None

    def describe(self, reach: set[str] | None) -> str | None:
        """The scope in words, or None if no orphans are looked for.

        `reach` is None for a dump, which is searched whole.
        """
        marks = [f"selector {self.selector}"] if self.selector else []
        releases = self.releases - self.claims.releases
        marks += [f"Helm release {_joined(releases)}"] if releases else []
        claimed = ["what the Flux and Argo CD applications claim"] if self.claims else []
        marks += [] if self._claims_reach_all else claimed
        parts = [" and ".join(marks)] if marks else []
        if marks and reach is not None:
            where = "all namespaces and " if ANY in reach else f"namespace {_joined(reach)} and " if reach else ""
            parts[0] += f", in {where}cluster-scoped kinds"
        parts += claimed if self._claims_reach_all else []
        parts += [f"all of namespace {_joined(self.whole_namespaces)}"] if self.whole_namespaces else []
        parts += [f"only {_joined(self.kinds)}"] if self.kinds else []
        parts += [f"without {_joined(self.exclude)}"] if self.exclude else []
        return "; ".join(parts) if self else None


def _joined(names: Iterable[object]) -> str:
    return ", ".join(sorted(map(str, names)))


def _validate(settings: Mapping[str, Any]) -> None:
    namespace = [] if settings.get("namespace") is None else [settings["namespace"]]
    expectations = (
        ([*namespace, *(settings.get("wholeNamespaces") or ())], _NAMESPACE, "a namespace's name", _NAME_STEP),
        (settings.get("releases") or (), _RELEASE, "a Helm release", "Write it as name or namespace/name."),
        ([*(settings.get("kinds") or ()), *(settings.get("exclude") or ())], _KIND, "a kind", _KIND_STEP),
    )
    problems = [
        Problem(f"`{value}` is not {what}", next_step, code="bad-usage")
        for values, pattern, what, next_step in expectations
        for value in values
        if not pattern.fullmatch(value)
    ]
    if problems:
        raise InputError(problems)
