"""Detect data in a service account's token Secret that Kubernetes did not put there."""

from __future__ import annotations

import base64
import json
from typing import Any

from verifier.plugin import Entry
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.managed_fields import managers

STRANGE_TOKEN = "strangeToken"
"""The note on a Secret whose token was not issued for it."""

_TYPE = "kubernetes.io/service-account-token"
_ACCOUNT_UID = "kubernetes.io/service-account.uid"
_FILLED_KEYS = ("token", "namespace", "ca.crt")


def holds_strange_token(value: dict[str, Any]) -> bool:
    """Whether the token's claims name another Secret than this one. Call it before the data is sealed."""
    if value.get("type") != _TYPE or not (token := text(child(value, "data").get("token"))):
        return False
    try:
        _, payload, _ = base64.b64decode(token).split(b".")
        claims = child(json.loads(base64.urlsafe_b64decode(payload + b"==")))
    except (ValueError, RecursionError):
        return True
    issued_for = [claims.get(f"kubernetes.io/serviceaccount/{claim}") for claim in ("namespace", "secret.name")]
    return issued_for != [value["metadata"].get("namespace"), value["metadata"].get("name")]


def replaced_keys(secret: Entry) -> list[str]:
    """The keys that someone other than the token controller has written.

    The controller's manager name varies, so it is recognized as the one that wrote the account's uid annotation.
    """
    if secret.value.get("type") != _TYPE:
        return []

    def writers(*path: str) -> set[str]:
        return {manager.name for manager in managers(secret, path) or ()}

    if controller := writers("metadata", "annotations", _ACCOUNT_UID) - writers("type"):
        return [key for key in _FILLED_KEYS if writers("data", key) - controller]
    return ["token"] if secret.notes.get(STRANGE_TOKEN) else []
