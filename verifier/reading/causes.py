"""Recognises the usual reasons why a file is not the YAML or JSON that its owner took it for."""

from __future__ import annotations

import re

from verifier.model.errors import Problem

_TOOL_LINE = re.compile(
    r"""^(?:\x1b\[[0-9;]*m)?(?:
        (?:Warning|WARNING|Error):(?:\x1b\[0m)?[ ]+\S   # kubectl and Helm
      | Error[ ]from[ ]server | No[ ]resources[ ]found
      | [IWEF][0-9]{4}[ ][0-9:.]{8,}[ ]                 # klog
      | (?:[0-9/]{10}[ ][0-9:]{8}[ ])?\w+\.go:[0-9]+:[ ] # Go's log package
      | (?:time=\S+[ ])?level=\w+[ ]msg=
      | Pulled:[ ]\S+/ | Digest:[ ]sha256:              # Helm, for a chart from a registry
    )""",
    re.MULTILINE | re.VERBOSE,
)
_TOOL_KEY = re.compile(
    r"Warning|WARNING|Error|Pulled|No resources found|[IWEF][0-9]{4} |level=|time=|.{1,60}\.go:[0-9]"
)
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
# Comments, quoted strings and block scalars are matched only to step over them.
_TEXT_OR_TEMPLATE = re.compile(
    r"""(?<!\S)\#.*
      | (?<![^\s\[{,:])(?:"(?:[^"\\]|\\[\s\S])*+"?|'[^']*+'?)
      | (?<!\S)[|>][-+0-9]{0,2}[ ]*+(?:\#.*)?\n++(?P<indent>[ ]++).*(?:\n++(?P=indent).*)*+
      | (?:^|(?<=[-:,\[]))[ \t]*+(?P<template>\{[{%])""",
    re.MULTILINE | re.VERBOSE,
)
_TEMPLATE_IN_LINE = re.compile(r"""\{\{[^{}]*\}\}|\{%[^{}]*%\}""")
_QUOTED_OR_COMMENT = re.compile(r""""[^"]*"(?!\w)|'[^']*'(?!\w)|(?<!\S)#.*""")
_SLIPS = (
    (re.compile(r"[ -]*\t"), "a line is indented with a tab, which YAML forbids", "Indent with spaces."),
    (re.compile(r"```"), "the file has a Markdown code fence", "Remove the lines of backticks."),
    (re.compile(r" *(?://|/\*)"), "neither JSON nor YAML allows `//` or `/*` comments", "Remove the comment."),
    (
        re.compile(r"[ -]*+(?:[^:]*+:)?[\u00a0\u2000-\u200b\u202f\u3000]"),
        "a line has a no-break or other unusual space where YAML needs a plain one",
        "Retype the spaces on this line.",
    ),
)


def may_hold_tool_output(value: object) -> bool:
    """A line such as `Warning: text` is valid YAML, and would pass for a field."""
    if isinstance(value, dict):
        return any(map(_TOOL_KEY.match, value))
    return isinstance(value, str)


def tool_output(text: str, file: str, first_line: int) -> list[Problem]:
    match = _TOOL_LINE.search(text)
    if not match:
        return []
    message = "a tool's warning or log line is mixed into the output"
    next_step = "Remove such lines, or save the tool's standard output alone (without `2>&1`)."
    return [Problem(message, next_step, file, first_line + text.count("\n", 0, match.start()), "tool-output")]


def foreign_text(text: str, file: str, first_line: int, broken_line: int) -> list[Problem]:
    """Log lines, conflict markers and templates in a text that does not parse at `broken_line`."""
    problems = tool_output(text, file, first_line)
    if marker := _CONFLICT_MARKER.search(text):
        line = first_line + text.count("\n", 0, marker.start())
        next_step = "Resolve the conflict and remove its markers."
        problems.append(Problem("the file has a merge-conflict marker", next_step, file, line, "merge-conflict"))
    if (index := _template_line(text, broken_line - first_line)) is not None:
        message = "this is an unrendered template: it has `{{ ... }}` or `{% ... %}` outside a string"
        next_step = "Render it first (for a chart, with `helm template`). If the braces are meant as text, quote them."
        problems.append(Problem(message, next_step, file, first_line + index, "unrendered-template"))
    return sorted(problems, key=lambda problem: problem.line or 0)


def typing_slip(text: str, file: str, first_line: int, broken_line: int) -> list[Problem]:
    """Looks at the broken line, the one before it and the first line, as the parser often notices a slip late."""
    for line in (broken_line, broken_line - 1, first_line):
        written = _line_at(text, line - first_line)
        for pattern, message, next_step in _SLIPS:
            if pattern.match(written):
                return [Problem(message, next_step, file, line, "invalid-syntax")]
    return []


def control_character(character: str, file: str, line: int) -> Problem:
    if character == "\x1b":
        message, next_step = "the text has terminal colour codes", "Save the output again with colours off."
    else:
        message, next_step = "the text has a control character", "Remove it, or escape it in a double-quoted string."
    return Problem(message, next_step, file, line, "invalid-encoding")


def _template_line(text: str, broken_index: int) -> int | None:
    """The index of the first line on which a template stands for a value, or else breaks one."""
    for match in _TEXT_OR_TEMPLATE.finditer(text):
        if match["template"]:
            return text.count("\n", 0, match.start("template"))
    line = _line_at(text, broken_index)
    bare = _QUOTED_OR_COMMENT.sub("", line)
    if any('"' in template or template in bare for template in _TEMPLATE_IN_LINE.findall(line)[:10]):
        return broken_index
    return None


def _line_at(text: str, index: int) -> str:
    lines = text.split("\n", index + 1)
    return lines[index] if 0 <= index < len(lines) else ""
