"""Has workers parse large files while the command is still starting."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from verifier.model.errors import InputError
from verifier.reading.document import Document, Source
from verifier.reading.files import on_their_way, read_file
from verifier.system.workers import processes, start

_SMALLEST = 256 * 1024
# Sending a value takes memory on both sides, and JSON is parsed almost as quickly as it is received.
_LARGEST_JSON_SENT = 16 * 1024 * 1024

_Packed = tuple[bytes, list[Source]]


def read_ahead(paths: Sequence[str]) -> None:
    """A later `read_file` of one of these paths gets the result, or the same error as ever."""
    sizes = {path: _size(path) for path in paths}
    large = [path for path, size in sizes.items() if size >= _SMALLEST]
    kept = [path for path in large if path.endswith(".json") and sizes[path] > _LARGEST_JSON_SENT]
    for path in [path for path in large if path not in kept][: processes() if processes() > 1 else 0]:
        on_their_way[path] = partial(_received, path, start(partial(_packed, path)), kept)


def _size(path: str) -> int:
    """It is 0 for all but a file. A pipe, for one, can be read only once."""
    try:
        return os.path.getsize(path) if path != "-" and os.path.isfile(path) else 0
    except OSError:
        return 0


def _packed(path: str) -> _Packed:
    documents = read_file(path)
    for document in documents:
        _ = document.source.may_repeat_keys  # A source remembers the answer, which takes a pass over the text.
    # For plain values, marshal is several times quicker than pickle.
    return marshal.dumps([each.value for each in documents]), [each.source for each in documents]


def _received(path: str, result: Callable[[], _Packed], kept: list[str]) -> list[Document]:
    """The files that no worker took are read first, since the worker may still be busy."""
    while kept:
        other = kept.pop()
        with suppress(InputError):  # It is raised again when the file's turn comes.
            on_their_way[other] = read_file(other).copy
    values, sources = result()
    return [Document(value, path, source) for value, source in zip(marshal.loads(values), sources, strict=True)]
