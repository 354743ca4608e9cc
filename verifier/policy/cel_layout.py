"""A CEL expression without its comments and layout."""

from __future__ import annotations

import re

_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\n]* )
    | (?P<raw> (?:[bB]?[rR]|[rR][bB]) (?P<raw_quote>'{3}|"{3}|'|") .*? (?P=raw_quote) )
    | [bB]? (?P<quote>'{3}|"{3}|'|") (?:\\.|[^\\])*? (?P=quote)
    | `[^`]*`
    | (?:\d*\.)?\d+ [eE][+-]\d+ | \d*\.\d\w* | \w+
    | [=!<>]= | && | \|\| | -- | [^ \t\r\n\f]
    """,
    re.DOTALL | re.VERBOSE | re.ASCII,
)


def without_layout(text: str) -> str:
    """The expression's tokens, joined by spaces. Two texts give the same result only if their tokens are equal."""
    tokens = [token for token in _TOKEN.finditer(text) if not token["comment"]]
    # Parsers disagree on whether `\'` ends a raw string, so no part of such a text is known to be layout.
    if any(token["raw"] and token[0].endswith("\\" + token["raw_quote"]) for token in tokens):
        return text
    return " ".join(token[0] for token in tokens)
