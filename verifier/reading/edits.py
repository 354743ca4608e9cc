"""Changes the values in a YAML or JSON text, and keeps every other character as it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any

from verifier.model.errors import InputError, Problem
from verifier.reading.document import Document
from verifier.reading.encoding import decode
from verifier.reading.json_places import JsonSource
from verifier.reading.splices import Splice, Splicer, same
from verifier.reading.stream import parse
from verifier.reading.value_text import as_yaml
from verifier.reading.yaml_places import YamlSource

_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_LINE_START = re.compile(r"\A\ufeff*|(?:\r\r\n|\r\n|\r|\n)\ufeff?")


def edited(text: str, file: str, values: Mapping[int, Any]) -> str:
    """The text in which the documents at these positions have these values. A text with no document may get one.

    The result is read back, and must hold exactly what was asked for. Raises InputError.
    """
    documents, lines = parse(text, file), _Lines(text, file)
    expected = [values.get(index, each.value) for index, each in enumerate(documents)] or list(values.values())
    # An alias may already follow its anchor to the new value.
    for keeps_aliases in (True, False):
        if documents:
            splices = [
                splice
                for index, value in values.items()
                for splice in _splices(lines, documents[index], value, keeps_aliases)
            ]
        else:
            end, gap = len(lines.plain), "\n" if lines.plain[-1:] not in ("", "\n") else ""
            splices = [Splice(end, end, gap + as_yaml(value)) for value in expected]
        result = lines.spliced(splices)
        with suppress(InputError):
            if same([each.value for each in parse(result, file)], expected):
                return result
    cause = "an anchor shares the value with other places" if re.search(r"[\s\[,]\*\w", text) else "of its layout"
    raise InputError(Problem(f"it cannot be edited without changing more, because {cause}", "Edit it by hand.", file))


def scalar_lines(text: str, documents: Iterable[Document]) -> Iterator[tuple[Document, range]]:
    """Each scalar of the text's documents, with the numbers of the lines that it is written on."""
    lines = _Lines(text, "")

    def below(part: Document, place: Any, offset: int) -> Iterator[tuple[Document, range]]:
        if getattr(place, "is_alias", False):
            return
        if not isinstance(part.value, dict | list):
            first, last = (bisect_right(lines.starts, offset + at) for at in (place.start, place.end - 1))
            yield part, range(first, last + 1)
        for step, child in place.children.items():
            yield from below(part.child([step]), child, offset)

    for document in documents:
        yield from below(document, document.source.root, lines.offset_of(document))


def _splices(lines: _Lines, document: Document, value: Any, keeps_aliases: bool) -> Iterator[Splice]:
    source, offset = document.source, lines.offset_of(document)
    assert isinstance(source, YamlSource | JsonSource)
    text = source.text if isinstance(source, YamlSource) else lines.plain
    splicer = Splicer(text, is_json=document.is_json, keeps_aliases=keeps_aliases)
    for start, end, new in splicer.document(source.root, document.value, value):
        yield Splice(start + offset, end + offset, new)


class _Lines:
    """A text as it was saved, and as the readers see it: with plain line endings and no byte order marks."""

    def __init__(self, text: str, file: str) -> None:
        self._saved, self.plain = text, decode(text, file)
        self.starts = [0, *accumulate(len(line) + 1 for line in self.plain.split("\n")[:-1])]
        self._saved_starts = [found.end() for found in _LINE_START.finditer(text)]

    def offset_of(self, document: Document) -> int:
        """Where the offsets of the document's places start from."""
        if not isinstance(source := document.source, YamlSource):
            return 0
        start = self.starts[source.first_line - 1]
        return start - self.plain.startswith("---#", start)  # The reader puts a space before such a comment.

    def spliced(self, splices: Iterable[Splice]) -> str:
        first = _LINE_END.search(self._saved)
        parts, done = [], 0
        for splice in sorted(splices, key=lambda each: each[:2]):
            start, end = self._saved_offset(splice.start), self._saved_offset(splice.end)
            ending = _LINE_END.search(self._saved, start) or first
            parts += [self._saved[done:start], splice.text.replace("\n", ending[0] if ending else "\n")]
            done = end
        return "".join([*parts, self._saved[done:]])

    def _saved_offset(self, offset: int) -> int:
        line = bisect_right(self.starts, offset) - 1
        return self._saved_starts[line] + offset - self.starts[line]
