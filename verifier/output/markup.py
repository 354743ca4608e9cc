"""Quote users' text as Markdown code, so that none of it can become a link, a mention or HTML."""

from __future__ import annotations

import re

from verifier.output.text import plain

MARKDOWN_BYTES = 60_000  # A GitHub comment holds 65,536 characters.


def code(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{plain(text)}{padding}{fence}"


def code_block(lines: list[str]) -> str:
    text = "\n".join(map(plain, lines))
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}\n"


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))
