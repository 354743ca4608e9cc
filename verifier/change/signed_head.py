"""The ledger's head as a signed file. It shows a rewrite or a cut-off tail, though every hash was made anew."""

from __future__ import annotations

import json
import os
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from verifier.change.audit import audit
from verifier.formats.json_file import one_object
from verifier.ledger.store import Ledger
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.times import format_time
from verifier.reading import read_file
from verifier.signing import envelope as envelopes
from verifier.signing.trust import ATTESTER, Trust, load_trust, no_trust_file
from verifier.system.files import write_atomically

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

PREDICATE_TYPE = "urn:drift-verifier:head:v1"


def audit_with_heads(
    ledger: Ledger, head: str | None, trust_file: str | None, key: PrivateKey | None, output: str | None
) -> dict[str, Any]:
    """The audit against `head`, a hash or a signed file. The new head is signed unless the ledger is damaged.

    Raises LedgerError and InputError.
    """
    if (key is None) != (output is None):
        raise usage_error("--key and --output go together", "Pass both to sign the head, or neither.")
    given = head if head is not None and not head.startswith("sha256:") else None
    # The file that is to be replaced is checked too. Otherwise a scheduled job would sign a rewritten chain.
    replaced = output if output is not None and os.path.lexists(output) else None
    files = [each for each in dict.fromkeys([given, replaced]) if each is not None]
    if key is None and not files:
        return audit(ledger, head)
    if trust_file is None:
        raise no_trust_file()
    trust = load_trust(trust_file)
    if key is not None:
        trust.holder(key, ATTESTER, None)
    signed = [_opened(file, trust) for file in files]
    hashes = [head] if head is not None and given is None else []
    found = audit(ledger, *hashes, *(each["head"] for each in signed))
    found["signedHeads"] = signed
    if key is not None and output is not None and not found["faults"]:
        predicate = {"records": found["records"], "signedAt": format_time(datetime.now(UTC))}
        statement = envelopes.statement_of({"head": found["head"]}, PREDICATE_TYPE, predicate)
        write_atomically(output, json.dumps(envelopes.sign(statement, key)) + "\n")
        found["signedTo"] = output
    return found


def _opened(file: str, trust: Trust) -> dict[str, Any]:
    statement, signers = envelopes.verify(one_object(read_file(file), file).value, trust, file)
    match statement:
        case {
            "predicateType": kind,
            "subject": [{"digest": {"sha256": str(head)}}],
            "predicate": {"records": int(records), "signedAt": str(time)},
        } if kind == PREDICATE_TYPE:
            signer = trust.entitled(signers, ATTESTER, None)[0].identity
            return {"file": file, "head": f"sha256:{head}", "records": records, "signer": signer, "signedAt": time}
    message = "this is not a signed head, or it is from a newer version"
    raise InputError(Problem(message, "Name the file that `verifier audit --key` wrote.", file, code="not-authentic"))
