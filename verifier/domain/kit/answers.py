"""What a target answered, to a command or over HTTP, and the fields in it."""

from __future__ import annotations

import pathlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verifier.model.errors import EvidenceError, InputError
from verifier.model.schema import ABSENT
from verifier.reading import Document, parse
from verifier.system.programs import run_program


class NoSuchPage(EvidenceError):
    """The server understood the request, and has nothing there."""


@dataclass(frozen=True, slots=True, repr=False)
class Answer:
    """Any part of it may hold a secret. A command's answer has only a body."""

    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    is_partial: bool = False

    def text(self) -> str:
        return self.body.decode(errors="replace").strip()

    def documents(self, source: str) -> list[Document]:
        """Raises EvidenceError, also for an empty answer, which does not prove that there are no objects."""
        try:
            documents = [each for each in parse(self.body, source) if each.value is not None]
        except InputError as error:
            raise EvidenceError(f"the answer is not YAML or JSON: {error.problems[0].message}") from None
        if not documents:
            raise EvidenceError("the answer is empty")
        return documents


def command_output(argv: Sequence[str], cwd: pathlib.Path, timeout: float) -> Answer:
    """Run a command that reads a target.

    If it fails, the EvidenceError repeats neither its arguments nor its output, since both may hold secrets.
    """
    try:
        done = run_program(argv, cwd=cwd, timeout=timeout)
    except InputError as error:
        raise EvidenceError(error.problems[0].message) from None
    if done.code:
        raise EvidenceError(f"`{argv[0]}` exited with {done.code}")
    return Answer(done.out)


def field_of(value: Any, dotted: str) -> Any:
    """The field at a dotted name such as `meta.next`, or ABSENT. A key that has dots in it is tried first."""
    if isinstance(value, dict) and dotted in value:
        return value[dotted]
    first, dot, rest = dotted.partition(".")
    return field_of(value[first], rest) if dot and isinstance(value, dict) and first in value else ABSENT


def items_of(document: Document, dotted: str) -> Document | None:
    """The list at that dotted name, or None if no list is there."""
    if not isinstance(field_of(document.value, dotted), list):
        return None
    while dotted not in document.value:
        first, _, dotted = dotted.partition(".")
        document = document.child([first])
    return document.child([dotted])
