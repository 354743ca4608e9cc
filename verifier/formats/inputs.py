"""Turn the files and Python objects that a user passes into documents."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import date
from itertools import groupby, product
from pathlib import Path
from typing import Any

from verifier.formats.envelope import RENDER, FileFormat
from verifier.model.errors import InputError, Problem
from verifier.model.records import record
from verifier.policy.policy import OTHER_KINDS
from verifier.reading import Document, limits, parse, read_all
from verifier.reading.files import find_files, gave_any

Source = str | os.PathLike[str] | Mapping[str, Any] | Document
"""A file, a folder, `-` for standard input, or an object itself."""

_EMPTY = {
    "observed": ("there is nothing in it", "not-an-observation"),
    "policies": ("there is no policy in it", "invalid-policy"),
}


@record(frozen=True, slots=True)
class NamespacedPath:
    """A file or folder, and the namespace of those objects in it that name none."""

    path: str
    namespace: str

    def __fspath__(self) -> str:
        return self.path


def as_sources(given: Source | Iterable[Source] | None) -> tuple[Source, ...]:
    if given is None:
        return ()
    return (given,) if isinstance(given, str | os.PathLike | Mapping | Document) else tuple(given)


def paths_among(sources: Sequence[Source]) -> list[str]:
    return [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]


def only_paths(sources: Sequence[Source]) -> list[Path]:
    """The sources as paths if every one is a file or a folder, and otherwise an empty list."""
    paths = paths_among(sources)
    return [Path(path) for path in paths] if len(paths) == len(sources) and not {"-", ""} & set(paths) else []


def may_hold(path: Path, format: FileFormat) -> bool:
    """Whether a file mentions the format, found without parsing it. A pipe can be read only once, so it is skipped."""
    try:
        is_readable = path.is_file() and path.stat().st_size <= limits.MAX_FILE_BYTES
        return is_readable and format.mark.encode() in path.read_bytes()
    except (OSError, ValueError):
        return False


def is_render(document: Document) -> bool:
    return RENDER.is_claimed_by(document.value)


def documents_of(sources: Sequence[Source], label: str) -> list[Document]:
    """Each Python object is cited as one line of a file called `<label>`. A path that holds nothing is refused."""
    objects = [source for source in sources if not isinstance(source, str | os.PathLike | Document)]
    documents = read_all(paths_among(sources))
    refuse_empty(paths_among(sources), documents, label)
    if any(isinstance(source, NamespacedPath) for source in sources):
        documents = list(_in_namespaces(documents, sources))
    documents += [source for source in sources if isinstance(source, Document)]
    if not objects:
        return documents
    try:
        text = "\n".join(json.dumps(each, default=_as_json, allow_nan=False) for each in objects)
    except (TypeError, ValueError, RecursionError):
        message = "an object holds something that is not JSON"
        raise InputError(Problem(message, "Pass paths, or dicts of plain values.", f"<{label}>")) from None
    return documents + parse(text, f"<{label}>")


def _in_namespaces(documents: Iterable[Document], sources: Sequence[Source]) -> Iterator[Document]:
    """A file belongs to the innermost path that holds it. If that is listed with several namespaces, it is in each."""
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    innermost: dict[str, dict[str | None, None]] = {}
    for path in sorted(paths, key=lambda each: len(os.path.realpath(each))):
        alike = (each for each in paths if os.path.realpath(each) == os.path.realpath(path))
        namespaces = dict.fromkeys(each.namespace if isinstance(each, NamespacedPath) else None for each in alike)
        innermost |= {os.path.realpath(found.path): namespaces for found in find_files([path])}
    for file, held in groupby(documents, key=lambda document: document.file):
        for document, namespace in product(held, innermost[os.path.realpath(file)]):
            copy = document.child([])
            copy.value, copy.namespace = deepcopy(document.value), namespace
            yield copy


def refuse_empty(paths: Sequence[str], documents: Sequence[Document], label: str) -> None:
    """A failed render or download leaves an empty file. Skipping it would verify only part of what was meant."""
    message, code = _EMPTY.get(label, ("there is nothing in it", "invalid-input"))
    next_step = "Check the path and the command that wrote it, or leave it out."
    files = {each.file for each in documents if label != "policies" or not _is_no_policy(each)}
    if files and label == "policies":
        files |= {each.file for each in documents if _came_along(each, files)}
    if empty := [path for path in paths if not gave_any(path, files)]:
        raise InputError(Problem(message, next_step, "<stdin>" if path == "-" else path, code=code) for path in empty)


def _is_no_policy(document: Document) -> bool:
    return isinstance(document.value, dict) and document.value.get("kind") in OTHER_KINDS


def _came_along(document: Document, policies: set[str]) -> bool:
    """Whether a shell glob for the policies may have picked up this trust file, lock or policy's test as well."""
    return ".test." not in document.file or document.file.replace(".test.", ".") in policies


def _as_json(value: object) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError
