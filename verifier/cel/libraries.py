"""Rewrites the functions and methods of a `CelLibrary` as calls of its one global function.

The rest of this package then treats them like any other function: it keeps secrets from them and cites their operands.
"""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from string import Template

from verifier.cel.api import CelLibrary, CelSyntaxError
from verifier.cel.syntax import Node, parse, splice

_TOKEN = re.compile(r"\w+|\S")


def with_library(source: str, library: CelLibrary) -> str:
    """Raises CelSyntaxError."""

    def text(node: Node, is_lossless: bool = False) -> str:
        name, operands = _member(node, library)
        if len(operands) not in library.members.get(name, ()):
            # A member with a template may share its name with a function of the engine, which then judges the call.
            if name in library.members and name not in library.templates:
                raise CelSyntaxError.at(source, node.start, f"{node.value}() does not take that number of arguments")
            return splice(source, node, text)
        parts = [text(operand, name in library.lossless) for operand in operands]
        call = f"{library.name}({', '.join([repr(name), *parts])})"
        if name not in library.templates or (is_lossless and name in library.lossless):
            return call
        return Template(library.templates[name]).substitute(dict(zip("ab", parts, strict=False)), call=call)

    return text(parse(source))


def placed_in(source: str, rewritten: str, error: CelSyntaxError) -> CelSyntaxError:
    """An error in the rewritten text, at the same token in the author's. A token that was added has no place there."""
    if error.line and error.column:
        offset = sum(len(line) + 1 for line in rewritten.split("\n")[: error.line - 1]) + error.column - 1
        theirs, ours = list(_TOKEN.finditer(source)), list(_TOKEN.finditer(rewritten))
        at = sum(token.end() <= offset for token in ours)
        matcher = SequenceMatcher(None, [each[0] for each in ours], [each[0] for each in theirs])
        for start, their_start, length in matcher.get_matching_blocks():
            if start <= at < start + length:
                return CelSyntaxError.at(source, theirs[their_start + at - start].start(), str(error))
    return CelSyntaxError(str(error))


def _member(node: Node, library: CelLibrary) -> tuple[str, tuple[Node, ...]]:
    """The name that the library would know a call by, and its operands."""
    if (name := node.qualified_name) and name in library.members:
        return name, node.children[1:]
    if node.kind == "method":
        return f".{node.value}", node.children
    return node.value if node.kind == "call" else "", node.children
