"""Connect to the host that a probe declares, with TLS where it asks for that."""

from __future__ import annotations

import socket
import ssl
from typing import Any

from verifier.model.times import format_time
from verifier.probes.attempt import Attempt, Unanswered, WrongAnswer
from verifier.probes.names import resolve

# These are OpenSSL's codes for a certificate of another host name, and of another address.
_OTHER_NAME = (62, 64)
_NOT_TLS = ("WRONG_VERSION_NUMBER", "UNKNOWN_PROTOCOL", "PACKET_LENGTH_TOO_LONG", "RECORD_LAYER_FAILURE")


def connect(host: str, port: int, server: str | None, tls: ssl.SSLContext | None, attempt: Attempt) -> socket.socket:
    """The attempt closes the connection. Raises NoAnswer or WrongAnswer."""
    plain = _first_to_accept(resolve(host, server, attempt).addresses, port, attempt)
    if tls is None:
        return plain
    try:
        return attempt.enter_context(tls.wrap_socket(plain, server_hostname=host.rstrip(".")))
    except ssl.SSLCertVerificationError as error:
        if error.verify_code in _OTHER_NAME:
            raise WrongAnswer(wrongName=True) from None
        raise WrongAnswer(untrusted=error.verify_message) from None
    except ssl.SSLError as error:
        if error.reason in _NOT_TLS and not attempt.is_over:
            raise WrongAnswer(doesNotSpeak="TLS") from None
        raise attempt.late if attempt.is_over else Unanswered("the server broke off the TLS handshake") from None
    except OSError as error:
        raise attempt.failure(error) from None


def _first_to_accept(addresses: list[str], port: int, attempt: Attempt) -> socket.socket:
    for index, address in enumerate(addresses):
        attempt.cited["address"] = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        try:
            # Each address gets its share of the time, so that a dead one leaves some for the next.
            connection = socket.create_connection((address, port), attempt.left() / (len(addresses) - index))
        except OSError as error:
            failure = attempt.failure(error)
            continue
        attempt.watch(connection)
        connection.settimeout(attempt.left())
        return connection
    raise failure


def certificate_of(connection: Any) -> dict[str, Any]:
    """The server's certificate. Its dates are those between which every certificate of the chain is valid."""
    from cryptography import x509

    # Before Python 3.13, only the inner object gives the chain.
    pems = [each.public_bytes().encode() for each in connection._sslobj.get_verified_chain()]
    try:
        chain = [x509.load_pem_x509_certificate(each) for each in pems]
        subject, issuer = chain[0].subject.rfc4514_string(), chain[0].issuer.rfc4514_string()
    except ValueError:
        raise Unanswered("a certificate of the chain cannot be read") from None
    return {
        "subject": subject,
        "issuer": issuer,
        "names": [name for _, name in connection.getpeercert().get("subjectAltName", ()) if isinstance(name, str)],
        "notBefore": format_time(max(each.not_valid_before_utc for each in chain)),
        "notAfter": format_time(min(each.not_valid_after_utc for each in chain)),
    }
