"""The index behind `related()`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from verifier.model.coverage import ANY, Gap
from verifier.model.errors import EvidenceError
from verifier.model.sides import Entry, Observation

_PARTIAL = Gap(
    "not-observed",
    "the answer depends on what is absent, and a dump does not say what was left out",
    "Pass --complete if the dump holds everything that exists.",
)


class Lookup:
    """Finds observed objects. A kind is `Kind` or `Kind.group`; a namespace may be `*`."""

    def __init__(
        self,
        observation: Observation,
        *,
        strict: bool = False,
        fault: Callable[[str, str, str], str | None] | None = None,
    ) -> None:
        """If a partial dump holds some objects of a kind, a lookup gives those. A `strict` lookup fails instead.

        `fault` is asked about each lookup that finds nothing, and says why that answer cannot be trusted.
        """
        self._strict = strict
        self._fault = fault
        self._observation = observation
        self._indexes: dict[str, dict[tuple[str, str], list[Entry]]] = {}

    def entries(self, kind: str, namespace: str, name: str = ANY) -> list[Entry]:
        """Raises EvidenceError where an empty or short answer would prove nothing."""
        found = self.found(kind, namespace, name)
        if not found and self._fault and (fault := self._fault(kind, namespace, name)):
            raise EvidenceError(f"a lookup can find nothing: {fault}")
        gap = self._gap(kind, namespace, name)
        if self._strict and not gap and not (found and ANY not in (namespace, name)):
            gap = _PARTIAL if self._stated_gap(kind, namespace, name) else None
        if gap:
            where = f" in {namespace}" if namespace not in ("", ANY) else ""
            raise EvidenceError(f"{kind}{where}: {gap.message}. {gap.next_step}".rstrip("."))
        return found

    def vouch_for_summary(self, kind: str, namespace: str, *, is_empty: bool) -> None:
        """For a function that sums up what it `found`. Raises EvidenceError if the sum may lack objects.

        Shipped policies are written for a sum of whatever the evidence holds, and their lookup has no `fault`.
        """
        if self._strict or (is_empty and self._fault):
            self.entries(kind, namespace)

    def related(self, kind: str, namespace: str, name: str = ANY) -> list[dict[str, Any]]:
        return [entry.value for entry in self.entries(kind, namespace, name)]

    def coverage(self, kind: str, namespace: str, name: str = ANY) -> str:
        """`listed`, `unstated` or `unreadable`. Finding others of its kind does not prove a named object absent."""
        is_absent = name != ANY and not self.found(kind, namespace, name)
        gap = (self._stated_gap if is_absent else self._gap)(kind, namespace, name)
        if gap is None:
            return "listed"
        return "unstated" if self._is_unstated(gap) else "unreadable"

    def _gap(self, kind: str, namespace: str, name: str) -> Gap | None:
        gap = self._stated_gap(kind, namespace, name)
        return None if gap and self._is_unstated(gap) and self.found(kind, namespace) else gap

    def _stated_gap(self, kind: str, namespace: str, name: str) -> Gap | None:
        bare, dot, group = _checked(kind).partition(".")
        return self._observation.coverage.gap(group if dot else ANY, bare, _checked(namespace), name)

    def _is_unstated(self, gap: Gap) -> bool:
        return gap.code == "not-observed" and self._observation.coverage.otherwise == "unstated"

    def found(self, kind: str, namespace: str, name: str = ANY) -> list[Entry]:
        """What the evidence holds, which need not be all that exists."""
        if (kind := _checked(kind)) not in self._indexes:
            index = self._indexes[kind] = {}
            for entry in sorted(self._by_kind.get(kind, ()), key=lambda entry: entry.id):
                id = entry.id
                for where in ((id.namespace, id.name), (id.namespace, ANY), (ANY, id.name), (ANY, ANY)):
                    index.setdefault(where, []).append(entry)
        return self._indexes[kind].get((_checked(namespace), _checked(name)), [])

    @cached_property
    def _by_kind(self) -> dict[str, list[Entry]]:
        by_kind: dict[str, list[Entry]] = {}
        for entry in self._observation.entries:
            for called in (entry.id.kind, f"{entry.id.kind}.{entry.id.group}"):
                by_kind.setdefault(called, []).append(entry)
        return by_kind


def _checked(argument: object) -> str:
    if not isinstance(argument, str):
        raise ValueError("a kind, namespace or name must be a string")
    return argument
