"""Give each object of the old version, the new version and the overlay exactly one class."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from verifier.engine.merge import Clash, NotComparableError, OverlayMerge, same
from verifier.engine.secret_fields import sealed_part
from verifier.engine.shape import Normalizer, Shape
from verifier.model.digest import digest_of_each
from verifier.model.report import full_name
from verifier.model.schema import ABSENT, Schema
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict
from verifier.policy.path import Path, declared_steps, format_path, value_name
from verifier.reading import Document
from verifier.secrets.copies import Copies
from verifier.secrets.masks import hides_something, shown_value
from verifier.secrets.sealer import Sealer
from verifier.upgrade.folders import NO_GROUP, Folder, copies_in, is_secret, keyed_digest, package_domain, sealed
from verifier.upgrade.records import ConflictDecision, ConflictSpot

CLASSES = ("unchanged", "clean", "customer-only", "conflict", "unknown")
SIDES = ("old", "new", "overlay")


@dataclass(frozen=True, slots=True)
class Conflict:
    id: str
    """It changes when any of the three values does. A hidden value affects it only if there is a secret key."""
    object: str
    path: str
    why: str
    values: dict[str, Any]
    """The masked value of each side. A side that has no value is left out."""
    file: str
    line: int
    needs_key: bool
    """Whether it is about secrets that no decision can be tied to, because there is no secret key."""
    decision: ConflictDecision | None

    def to_json(self) -> dict[str, Any]:
        decision = self.decision and {"take": self.decision.take, "reason": self.decision.reason}
        names = ("id", "object", "path", "why", "values", "file", "line")
        return {name: getattr(self, name) for name in names} | {"decision": decision}


@dataclass(slots=True)
class Assessed:
    name: str
    category: str
    detail: str = ""
    conflicts: list[Conflict] = field(default_factory=list)
    result: Document | None = None
    """The merged object, with its secrets in the clear."""


@dataclass(frozen=True, slots=True)
class Assessment:
    objects: list[Assessed]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(each.category for each in self.objects)
        return {name: found[name] for name in CLASSES}

    @property
    def conflicts(self) -> list[Conflict]:
        return [conflict for each in self.objects for conflict in each.conflicts]

    @property
    def open(self) -> list[Conflict]:
        return [each for each in self.conflicts if each.decision is None]

    @property
    def unknown(self) -> list[Assessed]:
        return [each for each in self.objects if each.category == "unknown"]

    @property
    def exit_code(self) -> int:
        if self.open:
            return Verdict.DRIFT.exit_code
        return Verdict.UNKNOWN.exit_code if self.unknown or not self.objects else 0


@dataclass(frozen=True)
class Upgrade:
    old: Folder
    new: Folder
    overlay: Folder
    sealer: Sealer
    reopened: Sequence[ConflictSpot] = ()
    rules: Sequence[Normalizer] = ()
    """They only say which other fields are secret. They do not affect how an object is classed."""

    @property
    def folders(self) -> tuple[Folder, Folder, Folder]:
        return self.old, self.new, self.overlay

    @cached_property
    def _copies(self) -> Copies:
        return copies_in(self.folders)

    def policy_secrets(self) -> list[str]:
        """The objects with a value that only a policy marks as secret, so that an unkeyed digest would cover it."""
        found = []
        for id, document in (each for folder in self.folders for each in folder.objects):
            value = sealed(id, document.value, self.sealer)
            if shown_value(self._sealed_by_policy(id, value, ())) != shown_value(value):
                found.append(str(id))
        return sorted(set(found))

    def _sealed_by_policy(self, id: ResourceId, value: Any, path: Path) -> Any:
        known = id._replace(group="") if id.group == NO_GROUP else id
        return sealed_part(value, path, known, self.rules, self.sealer)

    def assess(self, decisions: Sequence[ConflictDecision] = ()) -> Assessment:
        union, ambiguous = _union(self.folders)
        decided = {each.conflict: each for each in decisions}
        objects, blamed = [], set()
        for id, sides in sorted(union.items()):
            name = full_name(id._replace(group="") if id.group == NO_GROUP else id)
            # A damaged file may have lost the object, so then its absence does not prove it was added or removed.
            one_version = bool(sides[0]) != bool(sides[1])
            hiding = [
                each.problem
                for folder, documents in zip(self.folders, sides, strict=True)
                for each in folder.unread
                if not documents and each.kind in (None, id.kind)
                if each.may_name(id.name) or (one_version and folder is not self.overlay)
            ]
            blamed.update(hiding)
            try:
                if hiding:
                    raise NotComparableError(f"it may be in {hiding[0]}")
                if id in ambiguous:
                    raise NotComparableError("a document without a namespace or apiVersion fits several objects")
                objects.append(self._object(id, name, [_only(each) for each in sides], decided))
            except NotComparableError as error:
                objects.append(Assessed(name, "unknown", str(error)))
        rest = dict.fromkeys(each.problem for side in self.folders for each in side.unread)
        return Assessment(objects + [Assessed(one.place, "unknown", one.message) for one in rest if one not in blamed])

    def _object(
        self, id: ResourceId, name: str, sides: list[Document | None], decided: dict[str, ConflictDecision]
    ) -> Assessed:
        old, new, patch = (ABSENT if each is None else each.value for each in sides)
        shape, conflicts = _shape(id.group, id.kind), []
        reopened = {each.path for each in self.reopened if each.object == name}

        def settle(clash: Clash) -> Any:
            assert sides[2] is not None
            conflict = self._conflict(id, name, clash, sides[2], decided)
            conflicts.append(conflict)
            return clash.overlay if conflict.decision and conflict.decision.take == "overlay" else clash.new

        merged = OverlayMerge(settle, lambda path: bool(reopened) and format_path(path) in reopened).value(
            old, new, patch, shape
        )
        result = None
        if merged is not ABSENT:
            result = next(each for each in (sides[1], sides[0], sides[2]) if each).child([])
            result.value = merged
        if same(old, new, shape):
            category, detail = "unchanged" if patch is ABSENT else "customer-only", ""
        else:
            category, detail = "clean", "added" if old is ABSENT else "removed" if new is ABSENT else "changed"
        return Assessed(name, "conflict" if conflicts else category, detail, conflicts, result)

    def _conflict(
        self, id: ResourceId, name: str, clash: Clash, overlay: Document, decided: dict[str, ConflictDecision]
    ) -> Conflict:
        sides = zip(SIDES, (clash.old, clash.new, clash.overlay), strict=True)
        values = {side: sealed(id, value, self.sealer, clash.path) for side, value in sides if value is not ABSENT}
        path = format_path(clash.path)
        shown = {
            side: self._copies.masked(
                shown_value(self._sealed_by_policy(id, value, clash.path), value_name(clash.path))
            )
            for side, value in values.items()
        }
        keyed = self.sealer.durable
        tied = keyed_digest([name, path, values], self.sealer) if keyed else digest_of_each([name, path, shown])
        conflict = tied.removeprefix("sha256:")[:16]
        if same(clash.old, clash.new, Shape.root(Schema())):
            why = "the overlay does not yet say what the last upgrade decided"
        elif clash.new is ABSENT:
            why = "the standard removed what the overlay changes"
        else:
            why = "the overlay deletes what the standard changed" if clash.overlay is ABSENT else "both set it"
        needs_key = not keyed and (is_secret(id, clash.path) or hides_something(shown))
        line, decision = overlay.line_of(declared_steps(clash.path)), None if needs_key else decided.get(conflict)
        return Conflict(conflict, name, path, why, shown, overlay.file, line, needs_key, decision)


def _only(documents: list[Document]) -> Document | None:
    if len(documents) > 1:
        raise NotComparableError("it is declared twice: " + ", ".join(f"{one.file}:{one.line}" for one in documents))
    for document in documents:
        for _, line in document.duplicate_keys:
            raise NotComparableError(f"a key is given twice in {document.file}:{line}")
    return documents[0] if documents else None


def _union(folders: Sequence[Folder]) -> tuple[dict[ResourceId, list[list[Document]]], set[ResourceId]]:
    """Group the three folders' documents by object, and find the objects whose documents are ambiguous.

    A document may leave out its group, and one in the overlay its namespace, as long as only one object fits.
    """
    union: dict[ResourceId, list[list[Document]]] = {}
    namesakes: dict[tuple[str, str], list[ResourceId]] = defaultdict(list)
    ambiguous: set[ResourceId] = set()
    found = [(side, id, document) for side, folder in enumerate(folders) for id, document in folder.objects]
    for side, id, document in sorted(found, key=lambda each: (each[0] == 2, each[1].group == NO_GROUP)):
        fits = [
            other
            for other in namesakes[id.kind, id.name]
            if (id.group == other.group or NO_GROUP in (id.group, other.group))
            and (id.namespace == other.namespace or (side == 2 and not id.namespace and any(union[other][:2])))
        ]
        if id in fits or not fits:
            fits = [id]
        if len(fits) > 1:
            ambiguous.update(fits)
        if fits[0] not in union:
            union[id] = [[], [], []]
            namesakes[id.kind, id.name].append(id)
        union[fits[0]][side].append(document)
    return union, ambiguous


@cache
def _shape(group: str, kind: str) -> Shape:
    versions = () if group == NO_GROUP else _schemas().get((group, kind), ())
    return Shape.root(versions[0] if versions else Schema())


@cache
def _schemas() -> dict[tuple[str, str], Sequence[Schema]]:
    return dict(package_domain().schemas(()))
