"""What the linter finds, and where in the file it stands."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import yaml

from verifier.model.errors import Problem
from verifier.reading import Document

Severity = Literal["error", "warning"]
Steps = tuple[str | int, ...]
_ALLOWANCE = re.compile(r"#\s*lint:\s*allow\s+([a-z, -]+)")


class LintFault(NamedTuple):
    severity: Severity
    code: str
    message: str
    next_step: str
    steps: Steps = ()
    offset: int = 0
    """The position within the text that stands at `steps`."""


@dataclass(frozen=True, slots=True, order=True)
class Diagnostic:
    file: str
    line: int
    column: int
    severity: Severity
    code: str
    message: str
    next_step: str


class Layout:
    """Finds columns in one file. A Document knows only line numbers, so the file is parsed again."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._text = ""
        self._roots: list[yaml.Node] = []
        with suppress(OSError, UnicodeError, yaml.YAMLError, RecursionError):
            if os.path.isfile(file):  # A pipe cannot be read twice.
                self._text = Path(file).read_text(encoding="utf-8-sig")
                self._roots.extend(yaml.compose_all(self._text, yaml.SafeLoader))
        self._lines = self._text.split("\n")

    def of_problem(self, problem: Problem) -> Diagnostic:
        line = problem.line or 1
        text = self._line(line)
        key = re.search(r"`(\w+)`", problem.message)
        column = text.find(f"{key[1]}:") if key else -1
        if column < 0:
            column = len(text) - len(text.lstrip(" -"))
        return Diagnostic(self._file, line, column + 1, "error", problem.code, problem.message, problem.next_step)

    def of_fault(self, fault: LintFault, document: Document) -> Diagnostic:
        line, column = document.line_of(fault.steps), 1
        if node := self._node(document, fault.steps):
            index = self._index(node, fault.offset)
            line, column = self._text.count("\n", 0, index) + 1, index - self._text.rfind("\n", 0, index)
        return Diagnostic(self._file, line, column, fault.severity, fault.code, fault.message, fault.next_step)

    def allows(self, fault: LintFault, document: Document) -> bool:
        """Whether a comment on or above the key, or its rule, accepts the fault."""
        for line in {document.line_of(fault.steps), document.line_of(fault.steps[:2])}:
            above = self._line(line - 1)
            for text in (self._line(line), above if above.lstrip().startswith("#") else ""):
                if (found := _ALLOWANCE.search(text)) and fault.code in re.split(r"[, ]+", found[1]):
                    return True
        return False

    def _line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def _node(self, document: Document, steps: Steps) -> yaml.Node | None:
        node = next((root for root in reversed(self._roots) if root.start_mark.line < document.line), None)
        for step in steps:
            if isinstance(node, yaml.MappingNode) and isinstance(step, str):
                node = next((value for key, value in node.value if key.value == step), None)
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = node.value[step] if step < len(node.value) else None
        return node

    def _index(self, node: yaml.Node, offset: int) -> int:
        """The position in the file of the character at `offset` in a scalar.

        YAML's folding and quoting only change spaces and add marks, so the other characters appear in the same order.
        """
        start: int = node.start_mark.index
        if not isinstance(node, yaml.ScalarNode):
            return start
        index = self._text.find("\n", start) if node.style in ("|", ">") else start - (not node.style)
        for character in "".join(node.value[: offset + 1].split()):
            index = self._text.find(character, index + 1, node.end_mark.index)
            if index < 0:
                return start
        return max(index, start)
