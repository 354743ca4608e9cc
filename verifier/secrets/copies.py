"""Copies of known secrets in other texts."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from verifier.secrets.forms import Span, decoded, parts_of, spans_in
from verifier.secrets.masks import without
from verifier.secrets.names import is_ordinary, looks_random

if TYPE_CHECKING:
    from ahocorasick_rs import BytesAhoCorasick

_SHORTEST = 6
_SHORTEST_INSIDE_A_WORD = 12
_LONGEST = 16384
_WORD = re.compile(r"[A-Za-z]{1,15}|[\d.]{1,15}")
_PUBLIC_PEM = re.compile(r"-----BEGIN (?:CERTIFICATE|PUBLIC KEY)-----")
_PART_OF_A_NAME = re.compile(r"[\w./-]")


class Copies:
    """Finds copies of secrets. Values in `public`, such as the names of objects, are shown anyway and are skipped."""

    def __init__(self, secrets: Iterable[bytes], public: Collection[str]) -> None:
        values = {each for secret in secrets for each in _telling_parts(_text_of(secret).strip())}
        self._wanted = sorted({form for each in values if each not in public for form in _forms(each)})

    def may_be_in(self, texts: Iterable[str]) -> bool:
        return bool(self._wanted and self._matcher.find_matches_as_indexes(_ascii("\0".join(texts))))

    def spans_in(self, text: str, *, words: bool) -> Iterator[Span]:
        """A secret that is a plain word counts only as the whole text or, with `words`, where it stands alone."""
        for index, start, end in self._matcher.find_matches_as_indexes(_ascii(text)):
            secret = self._wanted[index]
            if not text.startswith(secret, start):
                continue
            around = text[max(start - 1, 0) : start] + text[end : end + 1]
            if _WORD.fullmatch(secret):
                if (words or (not around and not secret[0].isupper())) and not _PART_OF_A_NAME.search(around):
                    yield start, end
            elif len(secret) >= _SHORTEST_INSIDE_A_WORD or looks_random(secret) or not any(map(str.isalnum, around)):
                yield start, end

    def masked(self, shown: Any) -> Any:
        """Masks the copies in a value that was not loaded as an entry, and so was never sealed."""
        if isinstance(shown, dict):
            return {key: self.masked(inner) for key, inner in shown.items()}
        if isinstance(shown, list):
            return [self.masked(item) for item in shown]
        return without(shown, self.spans_in(shown, words=False)) if isinstance(shown, str) and self._wanted else shown

    @cached_property
    def _matcher(self) -> BytesAhoCorasick:
        from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

        return BytesAhoCorasick(
            map(_ascii, self._wanted), MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA
        )


def _text_of(secret: bytes) -> str:
    """A secret from a plain field was sealed as a JSON string, so that form is decoded."""
    with suppress(ValueError):
        if secret.startswith(b'"'):
            return str(json.loads(secret))
    return secret.decode(errors="replace")


def _telling_parts(secret: str) -> Iterator[str]:
    """The secret, what it encodes, and the credentials inside it where it is a URL or a whole file."""
    plain = decoded(secret) or secret
    for part in {secret, plain.strip(), *parts_of(plain, spans_in(plain))}:
        is_public = _PUBLIC_PEM.match(part) and "PRIVATE" not in part
        if _SHORTEST <= len(part) <= _LONGEST and not is_ordinary(part) and not is_public:
            yield part


def _forms(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    encoded = {base64.b64encode(raw).decode().rstrip("=")} if not _WORD.fullmatch(secret) else set()
    return {secret, json.dumps(secret)[1:-1], *encoded, *([] if "\n" in secret else [quote(raw, safe="")])}


def _ascii(text: str) -> bytes:
    """One byte for each character, so positions stay the same."""
    return text.encode("ascii", "replace")
