"""Open a report or a bundle, signed or not. With a trust file, its signatures are checked."""

from __future__ import annotations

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
from verifier.reading import read_file
from verifier.signing.envelope import is_envelope, sign, statement_of, verify

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

    from verifier.signing.trust import Signer, Trust

REPORT_PREDICATE = "urn:drift-verifier:report:v1"
BUNDLE_PREDICATE = "urn:drift-verifier:bundle:v1"
ATTESTER = "attester"

EvidenceSource = str | os.PathLike[str] | Report | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Evidence:
    data: dict[str, Any]
    """The report as it was stored. It has yet to be validated."""
    file: str
    signers: Sequence[Signer] = ()
    """Those who signed it and may attest its environment. Empty if it was not authenticated."""
    bundle: dict[str, Any] | None = None
    enveloped: bool = False

    def replay(self) -> Replay:
        """Raises InputError."""
        if self.bundle is None:
            next_step = "Write one with `verifier verify --bundle FILE`."
            raise InputError(Problem("only a bundle can be replayed", next_step, self.file, code="bad-usage"))
        return replay(self.bundle, self.file)


def open_evidence(source: EvidenceSource, trust: Trust | None = None) -> Evidence:
    """Raises InputError."""
    if isinstance(source, str | os.PathLike):
        document = one_object(read_file(source), os.fspath(source))
    else:
        document = as_document(report_to_json(source) if isinstance(source, Report) else dict(source), "<evidence>")
    content, file = document.value, document.file
    signers: list[Signer] = []
    if enveloped := is_envelope(content):
        statement, signers = verify(content, trust, file)
        content = statement["predicate"]
        if any(statement.get(key) != value for key, value in _statement(content).items()):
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
    return Evidence(data, file, _entitled(signers, data.get("environment"), file), bundle, enveloped)


def attest(evidence: Evidence, key: PrivateKey) -> dict[str, Any]:
    """The envelope. A report of any verdict can be signed, but not one that is malformed. Raises InputError."""
    if evidence.enveloped:
        next_step = "Give the report or bundle itself."
        raise InputError(Problem("this is already an envelope", next_step, evidence.file, code="bad-usage"))
    report_from_json(evidence.data, evidence.file)
    return sign(_statement(evidence.bundle or evidence.data), key)


def _statement(content: dict[str, Any]) -> dict[str, Any]:
    name, predicate_type = (
        ("bundle", BUNDLE_PREDICATE) if BUNDLE.is_claimed_by(content) else ("report", REPORT_PREDICATE)
    )
    return statement_of({name: digest(content)}, predicate_type, content)


def _entitled(signers: list[Signer], environment: object, file: str) -> list[Signer]:
    name = environment if isinstance(environment, str) else None
    entitled = [each for each in signers if each.may(ATTESTER, name)]
    if signers and not entitled:
        who, what = ", ".join(each.identity for each in signers), name or "evidence with no environment"
        next_step = f"Sign it with a key that has the role `{ATTESTER}` and this environment in the trust file."
        raise _not_authentic(f"it is signed by {who}, who may not attest {what}", next_step, file)
    return entitled


def _not_authentic(message: str, next_step: str, file: str) -> InputError:
    return InputError(Problem(message, next_step, file, code="not-authentic"))
