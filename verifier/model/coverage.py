"""Which objects an observation tried to read. An object counts as absent only where a read succeeded."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from verifier.model.records import record

ANY = "*"


@record(frozen=True, slots=True)
class Read:
    """One attempt to read objects. Group, kind, namespace and name may each be `ANY`."""

    group: str
    kind: str
    namespace: str = ANY
    name: str = ANY
    failure: str | None = None
    """Why it failed, or None if all such objects were read."""
    next_step: str | None = None


@record(frozen=True, slots=True)
class Gap:
    """Why the evidence says nothing about some objects."""

    code: Literal["unreadable", "not-observed", "not-comparable"]
    message: str
    next_step: str
    is_absent: bool = False
    """The object is known not to exist, and deploying would create it. It is not known whether it should exist."""


_UNSTATED = Gap(
    "not-observed",
    "not in the dump, and a dump does not say what was asked for",
    "Add it to the dump, or pass --complete if the dump holds everything that exists.",
)
_UNREAD = Gap("not-observed", "the observation did not ask for it", "Observe again with this declaration and policies.")


class Coverage:
    """The reads that were made. `otherwise` applies to the objects that no read covers."""

    def __init__(self, reads: Iterable[Read] = (), otherwise: Literal["complete", "unstated", "unread"] = "unread"):
        self.reads = tuple(reads)
        self.otherwise = otherwise
        self._by_subject: dict[tuple[str, str, str, str], Read] = {}
        self._failed_within: dict[tuple[str, str], Read] = {}
        self._groups_of_kind: dict[str, set[str]] = {}
        self._failed_for_all_kinds = [read for read in self.reads if read.failure and read.kind == ANY]
        for read in self.reads:
            subject = (read.group, read.kind, read.namespace, read.name)
            if read.failure or subject not in self._by_subject:
                self._by_subject[subject] = read
            if read.failure:
                for namespace in (read.namespace, ANY):
                    self._failed_within.setdefault((read.kind, namespace), read)
            self._groups_of_kind.setdefault(read.kind, set()).add(read.group)

    def gap(self, group: str, kind: str, namespace: str = ANY, name: str = ANY) -> Gap | None:
        """None if these objects were read in full. The most specific read decides."""
        if group == ANY and (groups := self._groups_that_may_hold(kind)):
            return next(filter(None, (self.gap(each, kind, namespace, name) for each in sorted(groups))), None)
        read = self._read_for(group, kind, namespace, name) if self.reads else None
        if name == ANY and not (read and read.failure):
            part = self._failed_within.get((kind, namespace))
            read = part if part and part.group in (group, ANY) and (part.namespace != ANY or not read) else read
        if namespace == ANY and (read is None or read.kind == ANY):
            read = next((each for each in self._failed_for_all_kinds if each.group in (group, ANY)), read)
        if read is None:
            return {"complete": None, "unstated": _UNSTATED, "unread": _UNREAD}[self.otherwise]
        return Gap("unreadable", read.failure, read.next_step or "Observe again.") if read.failure else None

    def _groups_that_may_hold(self, kind: str) -> set[str]:
        """A kind that no read names could be in any group that was unreadable."""
        return (self._groups_of_kind.get(kind) or {read.group for read in self._failed_for_all_kinds}) - {ANY}

    def _read_for(self, group: str, kind: str, namespace: str, name: str) -> Read | None:
        for where in ((namespace, name), (namespace, ANY), (ANY, ANY)):
            for what in ((group, kind), (ANY, kind), (group, ANY), (ANY, ANY)):
                if read := self._by_subject.get(what + where):
                    return read
        return None


def is_unreachable(coverage: Mapping[str, Any]) -> bool:
    return any(read["group"] == read["kind"] == read["namespace"] == ANY for read in coverage.get("unreadable") or ())


def saw_something(counts: Mapping[str, int], coverage: Mapping[str, Any]) -> bool:
    """Whether a run observed its target. A read that failed altogether has a time too, and probes may still answer."""
    if is_unreachable(coverage):
        return False
    settled = (count for verdict, count in counts.items() if verdict not in ("unknown", "refused"))
    return bool(coverage.get("observed")) or any(settled)
