"""Open a report or a bundle, signed or not. With a trust file, its signatures are checked."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from verifier.formats.envelope import BUNDLE
from verifier.formats.json_file import as_document, one_object
from verifier.formats.report import report_to_json
from verifier.formats.report_reader import report_from_json
from verifier.gates.replay import Replay, replay
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.model.report import Report
from verifier.reading.files import read_with_content
from verifier.signing.envelope import countersign, is_envelope, sign, statement_of, verify
from verifier.signing.trust import ATTESTER

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

    from verifier.signing.trust import Signer, Trust

REPORT_PREDICATE = "urn:drift-verifier:report:v1"
BUNDLE_PREDICATE = "urn:drift-verifier:bundle:v1"

EvidenceSource = str | os.PathLike[str] | Report | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Evidence:
    data: dict[str, Any]
    """The report as it was stored. It has yet to be validated."""
    file: str
    signers: Sequence[Signer] = ()
    """Those who signed it and may attest its environment. Empty if it was not authenticated."""
    bundle: dict[str, Any] | None = None
    envelope: dict[str, Any] | None = None
    file_digest: str | None = None
    """The SHA-256 of the file's bytes, if it came from one."""

    def replay(self) -> Replay:
        """Raises InputError."""
        if self.bundle is None:
            next_step = "Write one with `verifier verify --bundle FILE`."
            raise InputError(Problem("only a bundle can be replayed", next_step, self.file, code="bad-usage"))
        return replay(self.bundle, self.file)


def open_evidence(source: EvidenceSource, trust: Trust | None = None) -> Evidence:
    """Raises InputError."""
    file_digest = None
    if isinstance(source, str | os.PathLike):
        documents, stored = read_with_content(source)
        document, file_digest = one_object(documents, os.fspath(source)), f"sha256:{hashlib.sha256(stored).hexdigest()}"
    else:
        document = as_document(report_to_json(source) if isinstance(source, Report) else dict(source), "<evidence>")
    content, file = document.value, document.file
    signers: list[Signer] = []
    envelope = content if is_envelope(content) else None
    if envelope is not None:
        statement, signers = verify(content, trust, file)
        content = statement["predicate"]
        if not _is_about(statement, content):
            message = "the statement is not about a report or a bundle: its predicateType or subject is another"
            raise _not_authentic(message, "Sign the evidence with `verifier attest`.", file)
    elif trust is not None:
        raise _not_authentic(f"it is not signed, as {trust.file} requires", "Sign it with `verifier attest`.", file)
    bundle = content if BUNDLE.is_claimed_by(content) else None
    if bundle is not None:
        BUNDLE.check(bundle, file)
        if not isinstance(bundle.get("report"), dict):
            raise BUNDLE.damaged("it holds no report", file)
    data = content if bundle is None else bundle["report"]
    environment = data["environment"] if isinstance(data.get("environment"), str) else None
    attesters = _entitled(signers, environment, file)
    if trust is not None:
        trust.require_threshold(attesters, environment)
    return Evidence(data, file, attesters, bundle, envelope, file_digest)


def attest(evidence: Evidence, key: PrivateKey) -> dict[str, Any]:
    """The envelope, with this signature beside any others. Any verdict can be signed. Raises InputError."""
    report_from_json(evidence.data, evidence.file)
    if evidence.envelope is not None:
        return countersign(evidence.envelope, key, evidence.file)
    return sign(_statement(evidence.bundle or evidence.data, evidence.file_digest), key)


def _is_about(statement: dict[str, Any], content: dict[str, Any]) -> bool:
    """The first subject binds the content. The digest of the file may follow, which only other tools need."""
    due, subjects = _statement(content), statement.get("subject")
    same_type = statement.get("predicateType") == due["predicateType"]
    return same_type and isinstance(subjects, list) and subjects[:1] == due["subject"]


def _statement(content: dict[str, Any], file_digest: str | None = None) -> dict[str, Any]:
    name, predicate_type = (
        ("bundle", BUNDLE_PREDICATE) if BUNDLE.is_claimed_by(content) else ("report", REPORT_PREDICATE)
    )
    subjects = {name: digest(content)} | ({"file": file_digest} if file_digest else {})
    return statement_of(subjects, predicate_type, content)


def _entitled(signers: list[Signer], name: str | None, file: str) -> list[Signer]:
    entitled = [each for each in signers if each.may(ATTESTER, name)]
    if signers and not entitled:
        who, what = ", ".join(each.identity for each in signers), name or "evidence with no environment"
        next_step = f"Sign it with a key that has the role `{ATTESTER}` and this environment in the trust file."
        raise _not_authentic(f"it is signed by {who}, who may not attest {what}", next_step, file)
    return entitled


def _not_authentic(message: str, next_step: str, file: str) -> InputError:
    return InputError(Problem(message, next_step, file, code="not-authentic"))
