"""Reads a YAML stream. Like kubectl it splits the text at `---` first, so a broken document spoils no other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from yaml import MarkedYAMLError
from yaml.reader import ReaderError

from verifier.model.errors import InputError, Problem
from verifier.reading import causes, limits
from verifier.reading.document import Document
from verifier.reading.yaml_lines import LineReader, NotPlain
from verifier.reading.yaml_places import YamlSource, content_start
from verifier.reading.yaml_values import ValueBuilder

_MARKER = re.compile(r"\n---(?=[\s#])")


def read_yaml(text: str, file: str) -> Iterator[Document | Problem]:
    lines, builder = LineReader(), ValueBuilder(file)
    for part, first_line in _split(text):
        try:
            value, repeats_keys = _value_of(part, first_line, lines, builder)
        except (InputError, MarkedYAMLError, ReaderError, UnicodeDecodeError) as error:
            yield from _explain(error, part, file, first_line)
            if builder.alias_allowance < 0:
                return
            continue
        if causes.may_hold_tool_output(value) and (problems := causes.tool_output(part, file, first_line)):
            yield from problems
        elif value is not None:
            yield Document(value, file, YamlSource(part, first_line, repeats_keys))


def _value_of(text: str, first_line: int, lines: LineReader, builder: ValueBuilder) -> tuple[Any, bool]:
    with suppress(NotPlain):
        return lines.read(text), False
    return builder.build(text, first_line)


def _split(text: str) -> Iterator[tuple[str, int]]:
    """The text of each document that has content, and the line on which that text starts."""
    if not text.endswith("\n"):
        text += "\n"  # kubectl does so too, which shows in a block scalar that ends the file.
    start, line = 0, 1
    for end in (*(marker.start() + 1 for marker in _MARKER.finditer(text)), len(text)):
        part = text[start:end]
        if part.startswith("---#"):
            part = "--- " + part[3:]
        if content_start(part) < len(part):
            yield part, line
        start, line = end, line + part.count("\n")


def _explain(error: Exception, text: str, file: str, first_line: int) -> list[Problem]:
    problem = error.problems[0] if isinstance(error, InputError) else _syntax_problem(error, text, file, first_line)
    if problem.code == limits.LIMIT_EXCEEDED:
        return [problem]
    line = problem.line or first_line
    return (
        causes.foreign_text(text, file, first_line, line)
        or causes.typing_slip(text, file, first_line, line)
        or [problem]
    )


def _syntax_problem(error: Exception, text: str, file: str, first_line: int) -> Problem:
    if isinstance(error, ReaderError):
        line = first_line + text.encode().count(b"\n", 0, error.position)
        return causes.control_character(chr(max(error.character, 0)), file, line)
    if not isinstance(error, MarkedYAMLError) or error.problem_mark is None:
        return Problem("not valid YAML: a tag is not UTF-8", "Remove the tag.", file, first_line, "invalid-syntax")
    # libyaml's messages are fixed strings. Those of PyYAML's own parser, and `str(error)`, can quote the source.
    cause, line = error.problem, first_line + error.problem_mark.line
    if "maximum nesting depth" in str(cause):  # libyaml reads ahead, and can reach its own limit before ours.
        return limits.too_deep(file, line)
    next_step = "Check the indentation, quotes and brackets on this line and just above it."
    start_line = first_line + error.context_mark.line if error.context_mark else line
    if line >= first_line + text.count("\n"):
        cause, line = "the document ends inside a quoted string, a bracket or a key", start_line
        next_step = "Complete what starts on this line. If the file was cut short, save it again."
    elif cause == "could not find expected ':'":
        line = start_line
    elif start_line != line:
        cause = f"{cause}, {error.context} that starts on line {start_line}"
    if text.startswith("%", content_start(text)):
        cause, line = "kubectl accepts no `%` directive", first_line + text.count("\n", 0, content_start(text))
        next_step = "Remove the line."
    elif "<document start>" in str(cause):
        cause, next_step = "more text follows the end of a document", "Put a `---` line between documents."
    line = min(line, first_line + text.count("\n") - 1)
    return Problem(f"not valid YAML: {cause}", next_step, file, line, "invalid-syntax")
