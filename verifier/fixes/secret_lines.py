"""The lines of a source file that a diff must not show."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from verifier.engine.evaluation import Case
from verifier.model.errors import InputError
from verifier.model.sides import ResourceId
from verifier.reading import Document, parse
from verifier.reading.edits import scalar_lines
from verifier.secrets.copies import Copies
from verifier.secrets.forms import decoded
from verifier.secrets.masks import masked_text, shown_value
from verifier.secrets.sealer import Sealer

_SHORTEST_PART = 4
_LITERAL_HEADER = re.compile(r"[:-]\s+\|[-+\d]*\s*(?:#.*)?$")
_COMMENT = re.compile(r"(?:^|\s)#+(.*)")


class SecretLines:
    """A source is not sealed, so its values are held against what the run sealed, and against the usual signs."""

    def __init__(self, case: Case, sealer: Sealer) -> None:
        self._domain = case.domain
        entries = [*case.declaration.entries, *case.observation.entries]
        self._copies = Copies(sealer.secrets, {part for entry in entries for part in entry.id})
        sealed = (each.decode(errors="replace") for each in (*sealer.secrets, *sealer.partly_secret))
        self._sealed = {each.strip('"') for each in sealed}
        self._all_sealed = "\0".join(self._sealed)
        self._readable = "\0".join({text for entry in entries for text in _texts(entry.value)})

    def of(self, text: str) -> set[int]:
        """Line numbers count from 1. Raises InputError if the text does not parse."""
        lines, documents = text.split("\n"), parse(text, "")
        hidden = {number for number, line in enumerate(lines, 1) if self._is_in_comment(line)}
        wholes = {id(each.source): (each.value, shown_value(each.value)) for each in documents}
        for leaf, numbers in scalar_lines(text, documents):
            hidden.update(self._of_scalar(leaf, numbers, *wholes[id(leaf.source)], lines))
        for document in documents:
            # What a repeated key overrides is in no value, so nothing is known about it.
            hidden.update(_overridden(document.source.root))
        return hidden

    def _of_scalar(self, leaf: Document, numbers: range, whole: Any, shown: Any, lines: list[str]) -> Iterator[int]:
        is_declared_secret = self._is_in_secret_object(whole, leaf.steps)
        for step in leaf.steps:
            shown = shown[step]
        parts = leaf.value.split("\n") if isinstance(leaf.value, str) else []
        if is_declared_secret:
            yield from numbers
        elif len(parts) > 1 and len(numbers) > 1 and _LITERAL_HEADER.search(lines[numbers[0] - 1]):
            # Each line of a literal block is judged alone, and the block may be a document itself.
            inner = set()
            with suppress(InputError):
                if all(isinstance(each.value, dict | list) for each in parse(leaf.value, "")):
                    inner = self.of(leaf.value)
            for at, (part, masked) in enumerate(zip(parts, shown.split("\n"), strict=True), 1):
                if at < len(numbers) and (at in inner or part != masked or self._is_secret(part.strip())):
                    yield numbers[at]
        elif shown != leaf.value or (not isinstance(leaf.value, bool | None) and self._is_secret(str(leaf.value))):
            yield from numbers

    def _is_in_secret_object(self, value: Any, steps: tuple[str | int, ...]) -> bool:
        for depth, step in enumerate(steps):
            if isinstance(value, dict) and isinstance(kind := value.get("kind"), str):
                path = tuple(map(str, steps[depth:]))
                if self._domain.may_hold_secrets(ResourceId("", kind, "", ""), path):
                    return True
            value = value[step]
        return False

    def _is_secret(self, text: str) -> bool:
        if not text or text in self._readable:
            return False
        # A secret may be written as `NAME=value`, or in base64.
        forms = {text, text.partition("=")[2], decoded(text) or ""} - {""}
        is_part = any(len(form) >= _SHORTEST_PART and form in self._all_sealed for form in forms)
        return is_part or not forms.isdisjoint(self._sealed) or self._has_copy(text)

    def _is_in_comment(self, line: str) -> bool:
        comment = found[1].strip() if (found := _COMMENT.search(line)) else ""
        return bool(comment) and (masked_text(comment) != comment or self._has_copy(comment))

    def _has_copy(self, text: str) -> bool:
        return self._copies.may_be_in([text]) and any(self._copies.spans_in(text, words=True))


def _overridden(place: Any) -> Iterator[int]:
    for _, line, earlier in place.repeats:
        yield from range(earlier.line, line)
    for child in place.children.values():
        yield from _overridden(child)


def _texts(value: Any) -> Iterator[str]:
    """What a report could show of a value. A sealed one gives its outline."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    else:
        yield str(value)
