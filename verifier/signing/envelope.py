"""in-toto Statements in DSSE envelopes."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from verifier.formats.json_file import one_object
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.reading import parse

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey
    from securesystemslib.signer import SSlibKey

    from verifier.signing.trust import Signer, Trust

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
MOST_SIGNATURES = 16


def statement_of(subjects: Mapping[str, str], predicate_type: str, predicate: Mapping[str, Any]) -> dict[str, Any]:
    """`subjects` has a digest, as `sha256:HEX`, for each name."""
    subject = [{"name": name, "digest": {"sha256": each.removeprefix("sha256:")}} for name, each in subjects.items()]
    return {"_type": STATEMENT_TYPE, "subject": subject, "predicateType": predicate_type, "predicate": predicate}


def sign(statement: Mapping[str, Any], key: PrivateKey) -> dict[str, Any]:
    """Raises InputError if the key's holder does not sign."""
    payload = base64.b64encode(json.dumps(statement, separators=(",", ":")).encode()).decode()
    return countersign({"payload": payload, "payloadType": PAYLOAD_TYPE, "signatures": []}, key)


def countersign(envelope: Mapping[str, Any], key: PrivateKey, file: str | None = None) -> dict[str, Any]:
    """The envelope with this key's signature beside the others. Raises InputError."""
    from securesystemslib.dsse import Envelope

    from verifier.signing.key_uris import signer_failure

    payload, _ = verified_payload(envelope, None, file)
    others = [each for each in envelope["signatures"] if each.get("keyid") != key.public_key.keyid]
    if len(others) >= MOST_SIGNATURES:
        raise _refused(f"the envelope already has {MOST_SIGNATURES} signatures", file)
    signed = Envelope(payload, envelope["payloadType"], {})
    try:
        key.public_key.verify_signature(signed.sign(key), signed.pae())
    except InputError:
        raise
    except Exception as error:  # An agent, a token and each KMS have errors of their own.
        raise signer_failure("the key did not sign", error) from None
    return {**envelope, "signatures": [*others, *signed.to_dict()["signatures"]]}


def is_envelope(data: Mapping[str, Any]) -> bool:
    return "payload" in data or "payloadType" in data or "signatures" in data


def verify(
    envelope: Mapping[str, Any], trust: Trust | None, file: str | None = None
) -> tuple[dict[str, Any], list[Signer]]:
    """The statement and its trusted signers: at least one, or none if `trust` is None. Raises InputError.

    The caller must still check the predicate type, and what the signers may do.
    """
    payload, signers = verified_payload(envelope, trust, file)
    if envelope["payloadType"] != PAYLOAD_TYPE:
        raise _refused(f"the envelope's payloadType is not {PAYLOAD_TYPE}", file)
    name = file or "<envelope>"
    statement: dict[str, Any] = one_object(parse(payload, name), name).value
    if statement.get("_type") != STATEMENT_TYPE or not isinstance(statement.get("predicate"), dict):
        raise _refused("the envelope holds no in-toto Statement v1 with a predicate", file)
    return statement, signers


def signers_of(envelope: object, statement: Mapping[str, Any], trust: Trust) -> list[Signer]:
    """Those who signed exactly this statement: at least one. Raises InputError."""
    found, signers = verify(envelope if isinstance(envelope, Mapping) else {}, trust)
    if digest(found) != digest(statement):
        raise _refused("the signature was made for something else", None)
    return signers


def verified_payload(
    envelope: Mapping[str, Any], trust: Trust | None, file: str | None = None
) -> tuple[bytes, list[Signer]]:
    """Check the DSSE signatures only. Every trusted key is tried, since a `keyid` is not itself signed."""
    try:
        payload, payload_type, listed = _decoded(envelope["payload"]), envelope["payloadType"], envelope["signatures"]
        str.encode(payload_type)
        signatures = [_decoded(each["sig"]) for each in listed]
    except (KeyError, TypeError, ValueError):
        raise _refused("the envelope is damaged: it needs payload, payloadType and signatures", file) from None
    if trust is None:
        return payload, []
    if not 0 < len(signatures) <= MOST_SIGNATURES:
        raise _refused(f"the envelope has {len(signatures)} signatures, and must have 1 to {MOST_SIGNATURES}", file)
    from securesystemslib.dsse import Envelope

    signed = Envelope(payload, payload_type, {}).pae()
    signers = [each for each in trust.signers if any(_made_by(each.key, sig, signed) for sig in signatures)]
    if not signers:
        raise _refused(f"no key in {trust.file} signed this: it was altered, or signed with another key", file)
    return payload, _valid_now(signers, trust)


def _valid_now(signers: list[Signer], trust: Trust) -> list[Signer]:
    """Only this machine's clock counts. A time in the statement is the signer's own claim, and --at is the caller's."""
    now = datetime.now(UTC)
    if valid := [each for each in signers if each.lapse(now) is None]:
        return valid
    next_step = "Have it signed with a key that is valid now."
    raise InputError(Problem(str(each.lapse(now)), next_step, trust.file, code="not-authentic") for each in signers)


def _made_by(key: SSlibKey, signature: bytes, signed: bytes) -> bool:
    from securesystemslib.exceptions import UnverifiedSignatureError
    from securesystemslib.signer import Signature

    for form in _forms(key, signature):
        with suppress(UnverifiedSignatureError):
            key.verify_signature(Signature(key.keyid, form.hex()), signed)
            return True
    return False


def _forms(key: SSlibKey, signature: bytes) -> Iterator[bytes]:
    """securesystemslib takes ECDSA signatures as DER. Others, DSSE's own example too, write r and s side by side."""
    from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

    yield signature
    if key.keytype == "ecdsa" and len(signature) in (64, 96, 132):
        half = len(signature) // 2
        yield encode_dss_signature(int.from_bytes(signature[:half]), int.from_bytes(signature[half:]))


def _decoded(text: str) -> bytes:
    """Decode base64, whether standard or URL-safe, padded or not."""
    return base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)


def _refused(message: str, file: str | None) -> InputError:
    next_step = "Use the output of `verifier attest`, unchanged, signed with a key that the trust file lists."
    return InputError(Problem(message, next_step, file, code="not-authentic"))
