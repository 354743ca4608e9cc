"""The trust file, which lists the keys that may sign, with the roles and environments of each."""

from __future__ import annotations

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, Field

from verifier.model.errors import InputError, Problem
from verifier.policy.validation import Strict, check_api_version, validated
from verifier.project.file import Text
from verifier.reading import read_file

if TYPE_CHECKING:
    from securesystemslib.signer import SSlibKey


def _key(text: str) -> SSlibKey:
    from verifier.signing.keys import public_key

    return public_key(text)


def _usable(text: str) -> str:
    _key(text)
    return text


class TrustedSigner(Strict):
    identity: Text
    key: Annotated[str, AfterValidator(_usable)]
    roles: list[Text] = Field(min_length=1)
    environments: list[Text] = Field(min_length=1)


class TrustFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["Trust"]
    signers: list[TrustedSigner] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Signer:
    identity: str
    roles: tuple[str, ...]
    environments: tuple[str, ...]
    """Glob patterns for the names of environments."""
    key: SSlibKey

    def may(self, role: str, environment: str | None) -> bool:
        return role in self.roles and any(fnmatchcase(environment or "", each) for each in self.environments)


@dataclass(frozen=True, slots=True)
class Trust:
    signers: tuple[Signer, ...]
    file: str


def load_trust(path: str | os.PathLike[str]) -> Trust:
    """Raises InputError."""
    file, documents = os.fspath(path), read_file(path)
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("a trust file holds one map", "See docs/gate-a-release.md.", file))
    document = documents[0]
    check_api_version(document)
    written = validated(TrustFile, document, code="invalid-input", reference="docs/gate-a-release.md").signers
    signers = [Signer(each.identity, tuple(each.roles), tuple(each.environments), _key(each.key)) for each in written]
    first: dict[str, Signer] = {}
    problems = [
        Problem(
            f"this key is already listed, for {holder.identity}",
            "List each key once, so that a signature has one meaning.",
            file,
            document.line_of(["signers", index, "key"]),
        )
        for index, signer in enumerate(signers)
        if (holder := first.setdefault(signer.key.keyid, signer)) is not signer
    ]
    if problems:
        raise InputError(problems)
    return Trust(tuple(signers), file)
