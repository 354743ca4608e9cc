"""The access rules, which say whose environments a token or a proxy's group may see."""

from __future__ import annotations

import hashlib
import hmac
import re
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from verifier.model.errors import InputError, Problem
from verifier.monitor.files import FileMarks
from verifier.policy.validation import Strict, check_api_version, validated
from verifier.project.file import Text
from verifier.reading import read_file

_ALL = "*"
_REFERENCE = "docs/serve.md"
_SHORTEST_TOKEN = 32
"""A shorter token never counts, since it might be guessed from its hash."""


def new_token() -> str:
    return f"verifier_{secrets.token_hex(32)}"


def hash_of(token: str) -> str:
    return f"sha256:{hashlib.sha256(token.encode()).hexdigest()}"


def _hash(text: str) -> str:
    if not re.fullmatch(r"sha256:[0-9a-f]{64}", text):
        raise ValueError("must be the hash that `verifier token` prints, and never the token itself")
    return text


def _header(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]+", text):
        raise ValueError("must be the name of a header")
    return text


def _group(text: str) -> str:
    if "," in text or text != text.strip():
        raise ValueError("must have no comma and no space at its ends, since a proxy parts groups with them")
    return text


class TokenRule(Strict):
    name: Text
    hash: Annotated[str, AfterValidator(_hash)]
    tenants: list[Text] = Field(min_length=1)


class GroupRule(Strict):
    name: Annotated[Text, AfterValidator(_group)]
    tenants: list[Text] = Field(min_length=1)


class ProxyRule(Strict):
    hash: Annotated[str, AfterValidator(_hash)]
    groups_header: Annotated[str, AfterValidator(_header)] = "X-Forwarded-Groups"
    groups: list[GroupRule] = Field(min_length=1)


class AccessFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["Access"]
    tokens: list[TokenRule] = Field(default_factory=list)
    proxy: ProxyRule | None = None

    @model_validator(mode="after")
    def _hashes_differ(self) -> AccessFile:
        hashes = [each.hash for each in self.tokens] + ([self.proxy.hash] if self.proxy else [])
        if len(set(hashes)) < len(hashes):
            raise ValueError("a hash is listed twice; give each holder a token of its own")
        return self

    def viewer(self, token: str, header: Callable[[str], Sequence[str]]) -> Viewer | None:
        """None if the token is not known. `header` gives the values of a request's header."""
        if len(token) < _SHORTEST_TOKEN:
            return None
        shown = hash_of(token)
        if self.proxy and hmac.compare_digest(shown, self.proxy.hash):
            groups = {each.strip() for line in header(self.proxy.groups_header) for each in line.split(",")}
            return Viewer.of(each for each in self.proxy.groups if each.name in groups)
        rules = [each for each in self.tokens if hmac.compare_digest(shown, each.hash)]
        return Viewer.of(rules) if rules else None


@dataclass(frozen=True, slots=True)
class Viewer:
    tenants: frozenset[str]

    @classmethod
    def of(cls, rules: Iterable[TokenRule | GroupRule]) -> Viewer:
        return cls(frozenset(tenant for rule in rules for tenant in rule.tenants))

    @property
    def sees_all(self) -> bool:
        return _ALL in self.tenants

    def sees(self, written: Mapping[str, object]) -> bool:
        """An environment without a tenant is only for those who see all."""
        return self.sees_all or written.get("tenant") in self.tenants


OPERATOR = Viewer(frozenset([_ALL]))


def load_access(file: str) -> AccessFile:
    """Raises InputError."""
    documents = read_file(file)
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("an access file holds one map", f"See {_REFERENCE}.", file))
    check_api_version(documents[0])
    return validated(AccessFile, documents[0], code="invalid-input", reference=_REFERENCE)


class AccessRules:
    """Follows the file. It looks at each request, so a token that is taken out stops working at once."""

    def __init__(self, file: str, log: Callable[[str], None]) -> None:
        """Raises InputError."""
        self._file, self._log = file, log
        self._mark = FileMarks().of([file])
        self._rules: AccessFile | None = load_access(file)

    def current(self) -> AccessFile | None:
        """None while the file is broken or gone. The earlier rules may hold what the edit was to take away."""
        if (mark := FileMarks().of([self._file])) != self._mark:
            self._mark, self._rules = mark, None
            try:
                self._rules = load_access(self._file)
            except InputError as error:
                self._log(f"Nobody is let in until the access rules are corrected: {error.problems[0]}")
            else:
                self._log(f"Read the access rules in {self._file} again.")
        return self._rules
