"""The credentials and the trusted certificates of a probe, from the environment and the project's files."""

from __future__ import annotations

import html
import json
import os
import re
import ssl
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote, quote_plus

from verifier.domain.kit.http import authorization, credential_in, is_loopback
from verifier.domain.kit.http_settings import origin_of
from verifier.model.errors import usage_error
from verifier.project.probes import Probe, is_address

_SHORTEST_PART = 8


def secret_headers(probe: Probe) -> dict[str, str]:
    """Raises InputError."""
    login = authorization(probe.token_env, probe.user_env, probe.password_env)
    headers = {name.lower(): value for name, value in login.items()}
    for name, variable in (probe.send_env or {}).items():
        headers[name] = credential_in(variable).strip()
        if not re.fullmatch(r"[ -~]+", headers[name]):
            raise usage_error(f"the variable {variable} does not hold a header", "Set it to one line of ASCII.")
    if headers and (origin := origin_of(probe.http or "")):
        scheme, host, _ = origin
        stays_here = is_loopback(host) and (is_address(host) or not probe.dns_server)
        if scheme == "http" and not (probe.allow_http or stays_here):
            raise usage_error("credentials would be sent without TLS", "Use https, or set `allowHttp: true`.")
    return headers


def secret_texts(probe: Probe, headers: dict[str, str]) -> set[str]:
    """The ways in which a reply may echo the probe's credentials."""
    secrets = {credential_in(probe.password_env)} if probe.password_env else set()
    for value in headers.values():
        # A header may hold a scheme or the names of cookies beside the secret, and a server may echo that alone.
        parts = [part for part in re.split(r"[\s;,=]", value) if len(part) >= _SHORTEST_PART]
        secrets |= {value, value.split()[-1], *parts}
    return {form for secret in secrets for form in _forms(secret)}


def _forms(secret: str) -> set[str]:
    raw, escaped = os.fsencode(secret), json.dumps(secret)[1:-1]
    in_urls = {quote(raw), quote(raw, safe=""), quote_plus(raw)}
    in_texts = {secret, escaped, escaped.replace("/", "\\/"), html.escape(secret), raw.decode("latin-1")}
    return {*in_urls, *in_texts, b64encode(raw).decode().rstrip("=")}


def tls_context(probe: Probe, base: Path) -> ssl.SSLContext:
    """With `caFile`, only its certificates are trusted. Raises InputError."""
    try:
        context = ssl.create_default_context(cafile=probe.ca_file and base / os.path.expanduser(probe.ca_file))
    except (OSError, ValueError):
        raise usage_error(f"caFile {probe.ca_file} is not a file of PEM certificates", "Correct the path.") from None
    # Python's own defaults differ between its versions, and a verdict must not.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
    if probe.client_cert_env:
        key = credential_in(probe.client_key_env) if probe.client_key_env else None
        try:
            context.load_cert_chain(credential_in(probe.client_cert_env), key, password="")
        except (OSError, ValueError):
            next_step = "Set the variables to the paths of PEM files. The key must have no passphrase."
            raise usage_error(f"{probe.client_cert_env} names no certificate with its key", next_step) from None
    return context
