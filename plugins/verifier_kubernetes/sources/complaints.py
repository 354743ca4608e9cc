"""What a tool said when it failed, in a form that may be shown."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from verifier.plugin import shown_value

_MASK = "(masked)"
_LONGEST_READ = 64 * 1024
_LONGEST_SHOWN = 700
_SHORTEST_SECRET = 4
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ERROR = re.compile(r"^[ \t]*(?:Error|error):[ \t]*", re.MULTILINE)
_ADVICE = re.compile(r"^\s*Use --debug flag.*", re.MULTILINE)
# Kustomize and Go quote whole objects, and a Secret's keys may have any names.
_QUOTED_DATA = re.compile(r"""(\b(?:stringData|data|literals)\\?["']?:)\s*(?:map)?[\[{\n].*""", re.DOTALL)
# Kustomize quotes all of a generator's literals, or the bytes of a line of its env file.
_QUOTED_INPUT = re.compile(r"\b(literal sources|invalid utf8 bytes)\b.*", re.DOTALL)
_WORD = re.compile(r"[^\s\"'`<>()\[\]{},;:=/\\]{7,}")
_MIXED = re.compile(r"(?=.*\d)(?=.*[A-Za-z])")
_TECHNICAL = re.compile(
    r"v?\d+(\.\d+)+[\w.+-]*|v\d+(alpha|beta)\d+|(u?int|float)(32|64)|sha\d+sum|.*\.(ya?ml|json|tpl|gotmpl|tgz|txt|io)\.?"
)


def complaint(said: bytes, inputs: Iterable[Any]) -> str:
    """The tool's message, shortened, with the secrets among `inputs` and the environment variables masked.

    The tool may also quote a secret that it fetched itself, so each word that mixes letters and digits is masked too.
    """
    text = _COLOUR.sub("", said[-_LONGEST_READ:].decode(errors="replace"))
    secrets = {form for value in (_variables(), *inputs) for form in _secrets(value)}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, _MASK)
    text = _QUOTED_INPUT.sub(rf"\1 {_MASK}", text)
    # Mask before shortening, since the cut may drop the name that shows a value to be a credential.
    text = _WORD.sub(_masked_if_random, _QUOTED_DATA.sub(rf"\1 {_MASK}", str(shown_value(text))))
    errors = list(_ERROR.finditer(text))
    words = " ".join(_ADVICE.sub("", text[errors[-1].end() :] if errors else text).split())
    words = "".join(each if each.isprintable() else " " for each in words)
    half = _LONGEST_SHOWN // 2
    return words if len(words) <= _LONGEST_SHOWN else f"{words[:half]} ... {words[-half:]}"


def _variables() -> dict[str, str]:
    """The environment variables, except for sentences that merely mention a credential. Their words are not secret."""
    return {
        name: value
        for name, value in os.environ.items()
        if " " not in value or "\n" in value or shown_value(value, name) == _MASK
    }


def _masked_if_random(word: re.Match[str]) -> str:
    return _MASK if _MIXED.match(word[0]) and not _TECHNICAL.fullmatch(word[0]) else word[0]


def _secrets(value: Any) -> Iterator[str]:
    pending = [(value, shown_value(value))]
    while pending:
        plain, shown = pending.pop()
        if isinstance(plain, dict) and isinstance(shown, dict):
            pending += ((inner, shown.get(str(key))) for key, inner in plain.items())
        elif isinstance(plain, list) and isinstance(shown, list):
            pending += zip(plain, shown, strict=True)
        elif plain != shown:
            yield from (form for form in _forms(str(plain)) if form not in str(shown))


def _forms(secret: str) -> set[str]:
    """The forms in which a secret may be quoted: whole, one line or word of it, or in base64."""
    parts = {secret, *secret.splitlines(), *re.findall(r"\w{6,}", secret)}
    parts.add(base64.b64encode(secret.encode(errors="replace")).decode())
    return {each for part in parts if len(each := part.strip()) >= _SHORTEST_SECRET}
