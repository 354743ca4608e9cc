"""The signature that makes a deviation count where there is a trust file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from verifier.ledger.chain import Draft, Record, body_text
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.signing import envelope as envelopes
from verifier.signing.trust import DEVIATOR, Trust

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

PREDICATE_TYPE = "urn:drift-verifier:deviation:v1"


def deviation_envelope(draft: Draft, seq: int, previous: str, key: PrivateKey) -> dict[str, Any]:
    """For the record that is to be number `seq`, after the one whose hash is `previous`."""
    return envelopes.sign(_statement(draft, seq, previous), key)


def signature_fault(record: Record, previous: str, trust: Trust) -> str | None:
    if "envelope" not in record.body:
        return f"it is not signed, as {trust.file} requires"
    try:
        signers = envelopes.signers_of(record.body["envelope"], _statement(record, record.seq, previous), trust)
        trust.entitled(signers, DEVIATOR, record.environment)
    except InputError as error:
        return error.problems[0].message
    return None


def _statement(draft: Draft, seq: int, previous: str) -> dict[str, Any]:
    """It names its place in the chain, so a copy counts nowhere else, not even after its own withdrawal."""
    body: Mapping[str, Any] = json.loads(body_text(draft.body))
    terms = {key: value for key, value in body.items() if key != "envelope"}
    predicate = {"environment": draft.environment, "expires": body["expires"], "record": seq, "previous": previous}
    return envelopes.statement_of({draft.subject: digest(terms)}, PREDICATE_TYPE, predicate)
