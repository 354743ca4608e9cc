"""Decide whether an observation proves that it was taken from the declared cluster. Nothing here does I/O."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from verifier.plugin import Finding, Verdict, check_pins

PINS = ("uid", "server", "ca", "user")
SYSTEM_CA = "system"
_HOW_TO_PROVE = {
    "uid": "Grant get on the namespace kube-system, or pin server and ca instead of uid.",
    "server": "Reach the server over TLS that is verified against its CA.",
    "ca": "Reach the server over TLS that is verified against its CA.",
    "user": "Check the credential. Naming the user needs the SelfSubjectReview API of Kubernetes 1.28.",
}


def check_target(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    """Why the observed identity does not prove that it is the declared target."""
    # The server's URL and CA come from the kubeconfig. They count only once a server has answered under that CA.
    proven = {key: value for key, value in observed.items() if observed.get("proof") or key not in ("server", "ca")}
    how_to_prove = _HOW_TO_PROVE.__getitem__ if observed else "Use a snapshot from `verifier observe`."
    return refusals(declared, observed) or check_pins(declared, proven, PINS, how_to_prove, canonical)


def refusals(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    """The findings for pins that are malformed, or that contradict what has been observed so far."""
    return [each for each in check_pins(declared, observed, PINS, "", canonical) if each.verdict is Verdict.REFUSED]


def pins_the_cluster(declared: Mapping[str, Any]) -> bool:
    """Whether the pins name one cluster. A user name, or a URL without its CA, could also fit another cluster."""
    return "uid" in declared or ("server" in declared and "ca" in declared)


def canonical(key: str, value: str) -> str | None:
    """One spelling of a pin, or None if the value cannot be an identity."""
    if key == "server":
        return _canonical_url(value)
    if key == "uid":
        return _digits(value.lower(), r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
    if key == "ca" and value != SYSTEM_CA:
        digits = _digits(value.lower().removeprefix("sha256:").replace(":", ""), r"[0-9a-f]{64}")
        return digits and f"sha256:{digits}"
    return value


def _digits(value: str, form: str) -> str | None:
    return value if re.fullmatch(form, value) and len(set(value) - {"-"}) > 1 else None


def _canonical_url(value: str) -> str | None:
    try:
        url = urlsplit(value)
        port = url.port
    except ValueError:
        return None
    usual_port = {"https": 443, "http": 80}.get(url.scheme)
    if not usual_port or not url.hostname or "@" in url.netloc or re.search(r"[\s?#]", value):
        return None
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    return f"{url.scheme}://{host}{'' if port in (None, usual_port) else f':{port}'}{url.path.rstrip('/')}"
