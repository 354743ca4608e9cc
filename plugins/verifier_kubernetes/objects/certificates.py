"""The public facts of the certificate in a Secret. Only these fields leave this module, and never any of its bytes."""

from __future__ import annotations

import re
import warnings
from typing import Any

from verifier.plugin import Entry, EvidenceError, Lookup, Observation, Sealed, Sealer, Tools
from verifier_kubernetes.nodes import child

_NOTE = "certificate"
_BEGIN, _END = b"-----BEGIN CERTIFICATE-----", b"-----END CERTIFICATE-----"
_NOT_NOTED = (
    "the evidence does not hold the facts of this certificate. "
    "Observe again while a policy that calls certificate() is in force"
)


def note_certificates(observation: Observation, tools: Tools) -> None:
    """If a policy asks for the facts, keep them with each Secret, so that snapshots and bundles have them."""
    secrets = [entry for entry in observation.entries if entry.id.kind == "Secret" and _NOTE not in entry.notes]
    for entry in secrets if secrets and tools.calls("certificate") else ():
        if (content := _content(entry, tools.sealer)) is not None:
            entry.notes[_NOTE] = _facts(content)


def certificate(lookup: Lookup, sealer: Sealer | None, kind: str, namespace: str, name: str) -> Any:
    """It is null if the Secret has no `tls.crt`, or if that holds no certificate."""
    entries = lookup.entries(kind, namespace, name)
    if len(entries) != 1 or entries[0].id[:2] != ("", "Secret"):
        raise EvidenceError("certificate() takes the kind, namespace and name of one Secret that exists")
    entry = entries[0]
    if _NOTE in entry.notes:
        return entry.notes[_NOTE]
    if isinstance(data := entry.value.get("data", {}), dict) and "tls.crt" not in data:
        return None
    if sealer is None or (content := _content(entry, sealer)) is None:
        raise EvidenceError(_NOT_NOTED)
    return _facts(content)


def _content(entry: Entry, sealer: Sealer) -> bytes | None:
    sealed = child(entry.value, "data").get("tls.crt") if entry.id[:2] == ("", "Secret") else None
    return sealer.sealed_as(sealed) if isinstance(sealed, Sealed) else None


def _facts(content: bytes) -> dict[str, Any] | None:
    """TLS takes the first certificate of a chain for the leaf. Other blocks, such as a key, are never parsed."""
    body, end, _ = content.partition(_BEGIN)[2].partition(_END)
    if not (end and re.fullmatch(rb"[\sA-Za-z0-9+/=]+", body)):
        return None
    from cryptography import x509

    try:
        with warnings.catch_warnings(action="ignore"):  # Old certificates break rules that TLS does not enforce.
            leaf = x509.load_pem_x509_certificate(_BEGIN + body + _END)
            values = (each.value for each in leaf.extensions)
            names = [name for each in values if isinstance(each, x509.SubjectAlternativeName) for name in each]
            return {
                "subject": leaf.subject.rfc4514_string(),
                "issuer": leaf.issuer.rfc4514_string(),
                "dnsNames": [name.value for name in names if isinstance(name, x509.DNSName)],
                "ipAddresses": [str(name.value) for name in names if isinstance(name, x509.IPAddress)],
                "notBefore": leaf.not_valid_before_utc.isoformat().replace("+00:00", "Z"),
                "notAfter": leaf.not_valid_after_utc.isoformat().replace("+00:00", "Z"),
            }
    except (ValueError, TypeError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        return None
