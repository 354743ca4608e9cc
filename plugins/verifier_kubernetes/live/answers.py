"""What the API server answered, or why it did not, in words that are safe to show."""

from __future__ import annotations

import json
import ssl
from dataclasses import dataclass
from http.client import responses
from typing import Any

from urllib3 import exceptions

from verifier.plugin import EvidenceError
from verifier_kubernetes.live.credentials import Credential


class ApiError(EvidenceError):
    """`status` is None if no whole answer came. The text is safe to show."""

    def __init__(self, status: int | None, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.message = message


class NoAnswer(ApiError):
    def __init__(self, message: str, may_pass: bool) -> None:
        super().__init__(None, message)
        self.may_pass = may_pass


@dataclass(frozen=True, slots=True, repr=False)
class ApiAnswer:
    status: int
    body: bytes
    retry_after: str


@dataclass(frozen=True, slots=True, repr=False)
class Listing:
    items: list[dict[str, Any]]
    version: str
    """The resourceVersion from which a watch goes on."""


def transport_fault(error: Exception) -> tuple[str, bool]:
    """Describe the fault, and say whether to try again. The library's own text may quote a header or the body."""
    cause = error.args[0] if error.args else None
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"has a certificate that the kubeconfig does not trust: {cause.verify_message}", False
    if isinstance(error, exceptions.ProxyError):
        return "cannot be reached through the proxy", False
    if isinstance(error, exceptions.NameResolutionError):
        return "cannot be reached: its name does not resolve", True
    if isinstance(error, exceptions.NewConnectionError):
        return "cannot be reached", True
    if isinstance(error, exceptions.TimeoutError | TimeoutError):
        return "did not answer in time", False
    if isinstance(error, exceptions.SSLError):
        return "broke off the TLS connection", True
    return "broke off its answer", True


def decoded(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body, parse_constant=int)  # int() rejects NaN and Infinity.
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise NoAnswer("the server's answer is not a whole JSON object", may_pass=True)
    return value


def described(answer: ApiAnswer, credential: Credential) -> str:
    if answer.status == 401:
        return "HTTP 401: the server does not accept the credential"
    if 300 <= answer.status < 400:
        return f"HTTP {answer.status}: a redirect, which is never followed"
    try:
        status = decoded(answer.body)
    except ApiError:
        status = {}
    # Only the message of a Status below 500 is quoted. A gateway's page or a failed conversion can hold anything.
    message = status.get("message") if status.get("kind") == "Status" and answer.status < 500 else None
    if not isinstance(message, str):
        return f"HTTP {answer.status}: {responses.get(answer.status, 'the request failed')}"
    if secret := credential.authorization.partition(" ")[2]:
        message = message.replace(secret, "***")
    return f"HTTP {answer.status}: " + "".join(each if each.isprintable() else " " for each in message[:500])
