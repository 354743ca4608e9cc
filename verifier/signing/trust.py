"""The trust file, which lists the keys that may sign, with the roles and environments of each."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from verifier.model.errors import InputError, Problem
from verifier.model.times import format_time, parse_time
from verifier.policy.validation import Strict, check_api_version, validated
from verifier.project.file import Project, Text
from verifier.reading import read_file
from verifier.signing.envelope import MOST_SIGNATURES

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey
    from securesystemslib.signer import SSlibKey

ATTESTER, DEVIATOR, PLANNER, EXECUTOR = "attester", "deviator", "planner", "executor"
GATEKEEPER = "gatekeeper"
DUTIES = {
    ATTESTER: "signs evidence",
    DEVIATOR: "signs deviations",
    PLANNER: "signs plans",
    EXECUTOR: "runs plans",
    GATEKEEPER: "signs the gate's decisions",
}
"""The roles that have a meaning of their own. Every other role approves plans."""
_REFERENCE = "docs/keys-and-trust.md"


def _key(text: str) -> SSlibKey:
    from verifier.signing.keys import public_key

    return public_key(text)


def _usable(text: str) -> str:
    _key(text)
    return text


def _end(text: str) -> datetime:
    """A date alone includes that whole day."""
    time = parse_time(text)
    return time if ":" in text else time + timedelta(hours=23, minutes=59, seconds=59)


def _time(text: str) -> str:
    parse_time(text)
    return text


def _covers(patterns: Iterable[str], environment: str | None) -> bool:
    return any(fnmatchcase(environment or "", each) for each in patterns)


def person_of(identity: str) -> str:
    """Names that differ only in case, spacing or Unicode form are one person's."""
    return " ".join(unicodedata.normalize("NFKC", identity).casefold().split())


class TrustedSigner(Strict):
    identity: Text
    key: Annotated[str, AfterValidator(_usable)]
    roles: list[Text] = Field(min_length=1)
    environments: list[Text] = Field(min_length=1)
    not_before: Annotated[str, AfterValidator(_time)] | None = None
    not_after: Annotated[str, AfterValidator(_time)] | None = None

    @model_validator(mode="after")
    def _dates_are_given(self) -> TrustedSigner:
        if any(getattr(self, each) is None for each in self.model_fields_set):
            raise ValueError("notBefore and notAfter need a time; leave out one that does not apply")
        return self


class Threshold(Strict):
    environments: list[Text] = Field(min_length=1)
    attesters: int = Field(ge=1, le=MOST_SIGNATURES)


class TrustFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["Trust"]
    signers: list[TrustedSigner] = Field(min_length=1)
    thresholds: list[Threshold] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Signer:
    identity: str
    roles: tuple[str, ...]
    environments: tuple[str, ...]
    """Glob patterns for the names of environments."""
    key: SSlibKey
    not_before: datetime | None = None
    not_after: datetime | None = None

    @property
    def person(self) -> str:
        return person_of(self.identity)

    def lapse(self, at: datetime) -> str | None:
        """Why the key does not count at this time, if it does not."""
        if self.not_before and at < self.not_before:
            return f"the key of {self.identity} is not valid before {format_time(self.not_before)}"
        if self.not_after and at.replace(microsecond=0) > self.not_after:
            return f"the key of {self.identity} expired at {format_time(self.not_after)}"
        return None

    def may(self, role: str, environment: str | None) -> bool:
        return role in self.roles and _covers(self.environments, environment)


@dataclass(frozen=True, slots=True)
class Trust:
    signers: tuple[Signer, ...]
    file: str
    thresholds: tuple[Threshold, ...] = ()

    def holder(self, key: PrivateKey, role: str, environment: str | None) -> Signer:
        """Who is about to sign with this key. Raises InputError if the signature would not count."""
        signer = next((each for each in self.signers if each.key.keyid == key.public_key.keyid), None)
        if signer is None:
            raise self._refusal("the trust file does not list this key", "Use a key that it lists.")
        if lapse := signer.lapse(datetime.now(UTC)):
            raise self._refusal(lapse, "Use a key that is valid now.")
        return self.entitled([signer], role, environment)[0]

    def entitled(self, signers: list[Signer], role: str, environment: str | None) -> list[Signer]:
        """Those of the signers who have the role: at least one. Raises InputError."""
        if found := [each for each in signers if each.may(role, environment)]:
            return found
        message = f"{signers[0].identity} does not have the role {role} for {environment or 'every environment (*)'}"
        raise self._refusal(message, "Use a key that has it.")

    def require_threshold(self, attesters: Iterable[Signer], environment: str | None) -> None:
        """Raises InputError unless enough different identities are among those who attested this environment."""
        if not self.thresholds:
            return
        what = environment or "evidence with no environment"
        stated = [each.attesters for each in self.thresholds if _covers(each.environments, environment)]
        if not stated:  # A misspelt name must not bring the threshold down to one.
            raise self._refusal(f"no threshold covers {what}", "Add it to an item of `thresholds`.")
        if (count := len({each.person for each in attesters})) < max(stated):
            message = f"{what} needs the signatures of {max(stated)} attesters, and this has {count}"
            raise self._refusal(message, "Have another attester run `verifier attest` on the envelope.")

    def _refusal(self, message: str, next_step: str) -> InputError:
        return InputError(Problem(message, next_step, self.file, code="not-authentic"))


def _signer(written: TrustedSigner) -> Signer:
    start = parse_time(written.not_before) if written.not_before else None
    end = _end(written.not_after) if written.not_after else None
    return Signer(written.identity, tuple(written.roles), tuple(written.environments), _key(written.key), start, end)


def project_trust(project: Project) -> Trust:
    """Raises InputError, also if the project names no trust file."""
    if project.trust is None:
        raise no_trust_file()
    return load_trust(project.trust)


def no_trust_file() -> InputError:
    return InputError(Problem("no trust file says who may sign", "Set `trust` in verifier.yaml.", code="bad-usage"))


def load_trust(path: str | os.PathLike[str]) -> Trust:
    """Raises InputError."""
    file, documents = os.fspath(path), read_file(path)
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("a trust file holds one map", f"See {_REFERENCE}.", file))
    document = documents[0]
    check_api_version(document)
    written = validated(TrustFile, document, code="invalid-input", reference=_REFERENCE)
    signers = [_signer(each) for each in written.signers]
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
    return Trust(tuple(signers), file, tuple(written.thresholds))
