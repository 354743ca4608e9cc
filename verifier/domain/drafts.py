"""Changes to the user's files that exist only in memory, and the edit that suits any plain file."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path as File
from typing import Any

from verifier.domain.fixes import Mismatch
from verifier.model.errors import InputError, Problem
from verifier.model.schema import ABSENT
from verifier.model.sides import ResourceId, place_in
from verifier.policy.path import Item, Path, declared_steps
from verifier.reading import Document, parse


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file as it was when it was first read."""

    path: str
    """With its links resolved."""
    text: str
    documents: list[Document]


class Drafts:
    """The values that the user's files would hold after some edits. Its methods raise InputError."""

    def __init__(self) -> None:
        self.files: dict[str, SourceFile] = {}
        """Each file that was read, by the absolute path under which it was asked for."""
        self.values: dict[str, dict[int, Any]] = {}
        """For each real path, the documents that an edit has asked for."""

    def fresh(self) -> Drafts:
        """Drafts of the same files, with no edit made."""
        other = Drafts()
        other.files = self.files
        return other

    def read(self, file: str | os.PathLike[str]) -> SourceFile:
        name = os.path.abspath(file)
        if name not in self.files:
            real, shown = os.path.realpath(name), os.path.relpath(name)
            try:
                text = File(real).read_bytes().decode() if os.path.isfile(real) else None
            except (OSError, UnicodeDecodeError):
                text = None
            if text is None:
                raise InputError(Problem("it is not a file of UTF-8 text", "Edit the source by hand.", shown))
            self.files[name] = SourceFile(real, text, parse(text, shown))
        return self.files[name]

    def value(self, file: str | os.PathLike[str], index: int = 0, steps: tuple[str | int, ...] = ()) -> Any:
        """A document or a part of it, to be changed in place. A file with no document gives an empty map."""
        source = self.read(file)
        values = self.values.setdefault(source.path, {})
        if index not in values:
            values[index] = deepcopy(source.documents[index].value) if source.documents else {}
        value = values[index]
        for step in steps:
            value = value[step]
        return value

    def embedded(self, text: str, value: Any, index: int = 0) -> str:
        """A text of YAML inside a value, such as an inline patch, in which one document has a new value."""
        from verifier.reading.edits import edited

        return edited(text, "the inline YAML", {index: value})


@dataclass(frozen=True, slots=True)
class Edit:
    """One way that may adopt a mismatch. The core proves it before it is shown."""

    make: Callable[[Drafts], None]
    """It is called anew for each attempt. It raises LookupError if the files do not have the shape that it needs."""
    note: str = ""
    """What the user must know if this way is taken."""
    carriers: Sequence[tuple[ResourceId, tuple[str | int, ...]]] = ()
    """Parts of declared objects that it may write to, such as the values in an object that deploys the mismatch's.

    They then differ from the target until the edit is deployed, which does not count against it.
    """


Adopter = Callable[[Mismatch], Iterator[Edit]]
"""Gives the ways to adopt a mismatch, the best first. It may end with an InputError that says why there are no more."""


def adopt_into(value: Any, mismatch: Mismatch, start: int = 0) -> None:
    """Make a map or a list say what was observed. `value` stands for what is `start` steps down the mismatch's path.

    Items are found by their declared position, so the deepest mismatches must come first, and removals from the end.
    Raises LookupError.
    """
    _adopt(value, mismatch, mismatch.path[start:])


def _adopt(holder: Any, mismatch: Mismatch, path: Path) -> None:
    step, rest = path[0], path[1:]
    if not _takes(holder, step):
        raise LookupError
    if isinstance(step, Item) and step.desired is ABSENT and not rest:
        holder.insert(step.index, deepcopy(mismatch.observed))
        return
    key = step if isinstance(step, str) else step.position_in(holder)
    if key is None:
        raise LookupError
    if rest:
        if isinstance(key, str) and holder.get(key) is None:
            holder[key] = {} if isinstance(rest[0], str) else []
        _adopt(holder[key], mismatch, rest)
        if isinstance(key, str) and not holder[key] and not _is_observed(mismatch, len(rest)):
            del holder[key]
    elif mismatch.reordered:
        holder[key] = _in_order(holder[key], mismatch.observed)
    elif mismatch.observed is not ABSENT:
        holder[key] = deepcopy(mismatch.observed)
    elif isinstance(key, int) or key in holder:
        del holder[key]


def _takes(holder: Any, step: str | Item) -> bool:
    return isinstance(holder, dict if isinstance(step, str) else list)


def _is_observed(mismatch: Mismatch, levels_up: int) -> bool:
    value: Any = mismatch.pair.observed[0].value
    for step in mismatch.path[:-levels_up]:
        value = step.observed if isinstance(step, Item) else value.get(step) if isinstance(value, dict) else None
    return value is not None


def _in_order(items: Any, observed: list[Any]) -> list[Any]:
    def mark(item: Any) -> Any:
        return item.get("name", item) if isinstance(item, dict) else item

    if not isinstance(items, list):
        raise LookupError
    left = list(items)
    marks = [mark(item) for item in left]
    ordered = []
    for wanted in map(mark, observed):
        if wanted in marks:
            ordered.append(left.pop(index := marks.index(wanted)))
            del marks[index]
    return ordered + left


def edits_in_place(mismatch: Mismatch) -> Iterator[Edit]:
    """Edit the file that the object was read from: at the finding's path, or else at the line that it cites."""
    origin = mismatch.pair.desired.origin if mismatch.pair.desired else None
    file, line = place_in(origin, declared_steps(mismatch.path)) if origin else ("", None)
    if origin is None or line is None or not os.path.isfile(file):
        raise InputError(Problem("no line of a file declares it", "Edit the source by hand."))
    if file == origin.file and origin.line:
        yield Edit(partial(_edit_object, file, origin.line, getattr(origin, "steps", None), mismatch))
    if mismatch.desired is not ABSENT:
        yield Edit(partial(_edit_line, file, line, mismatch))


def _edit_object(file: str, line: int, steps: tuple[str | int, ...] | None, mismatch: Mismatch, drafts: Drafts) -> None:
    index, document = _document_at(drafts.read(file), line)
    if not steps:
        maps = (each for each in _collections(document) if isinstance(each.value, dict))
        steps = next((each.steps for each in maps if each.line == line), None)
    if steps is None:
        raise LookupError
    adopt_into(drafts.value(file, index, steps), mismatch)


def _edit_line(file: str, line: int, mismatch: Mismatch, drafts: Drafts) -> None:
    index, document = _document_at(drafts.read(file), line)
    for part in _collections(document):
        for step, inner in _members(part.value):
            if inner == mismatch.desired and part.line_of([step]) == line:
                key = step if isinstance(step, str) else Item(step, step, inner)
                return _adopt(drafts.value(file, index, part.steps), mismatch, (key,))
    raise LookupError


def _document_at(source: SourceFile, line: int) -> tuple[int, Document]:
    index = max(bisect_right(source.documents, line, key=lambda each: each.line) - 1, 0)
    return index, source.documents[index]


def _collections(document: Document) -> Iterator[Document]:
    """The maps and lists of a document. The outer ones come first."""
    parts = [document] if isinstance(document.value, dict | list) else []
    for part in parts:
        yield part
        parts += [part.child([step]) for step, inner in _members(part.value) if isinstance(inner, dict | list)]


def _members(value: Any) -> Iterable[tuple[str | int, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value)
