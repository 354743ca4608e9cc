"""The credential of a kubeconfig user. If it cannot be obtained, that is an error: no anonymous request is sent."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from verifier.plugin import InputError
from verifier_kubernetes.live.exec_plugin import ExecPlugin, Grant
from verifier_kubernetes.live.kubeconfig import Section


@dataclass(frozen=True, slots=True, repr=False)
class Credential:
    authorization: str = ""
    certificate_and_key: bytes = b""
    grant: Grant | None = field(default=None, compare=False)
    """Set if it came from a plugin."""

    @property
    def expired(self) -> bool:
        return self.grant is not None and self.grant.expired


def credential_of(user: Section, cluster: Section, rejected: Credential | None = None) -> Credential:
    """Read the credential. After a 401 it is called again, to pick up a rotated token or a new exec credential."""
    certificate, key = user.pem("client-certificate"), user.pem("client-key")
    token, grant = _token(user), None
    if not token and user.typed("auth-provider", dict):
        token = _stored_id_token(user)
    if not (token or certificate or user.text("username")) and user.values.get("exec") is not None:
        grant = ExecPlugin(user, cluster).grant(rejected.grant if rejected else None)
        token, certificate, key = grant.token, grant.certificate, grant.key
    if bool(certificate) != bool(key):
        raise user.fault("a client certificate and its key must come together")
    if not re.fullmatch(r"[ -~]*", token):
        raise user.fault("the token has characters that a header cannot carry")
    authorization = token and f"Bearer {token}"
    if not token and user.text("username"):
        authorization = (
            "Basic " + base64.b64encode(f"{user.text('username')}:{user.text('password')}".encode()).decode()
        )
    return Credential(authorization, certificate and certificate + b"\n" + key, grant)


def impersonation(user: Section) -> list[tuple[str, str]]:
    """Without these headers a run would have other rights than kubectl has in the same context."""
    headers = [("Impersonate-User", user.text("as")), ("Impersonate-Uid", user.text("as-uid"))]
    headers += [("Impersonate-Group", str(group)) for group in user.typed("as-groups", list)]
    extra = Section(user.typed("as-user-extra", dict), user.file)
    for name in extra.values:
        headers += [(f"Impersonate-Extra-{quote(name, safe='')}", str(each)) for each in extra.typed(name, list)]
    if not all(value.isprintable() for _, value in headers):
        raise user.fault("a name to impersonate has characters that a header cannot carry")
    return [(name, value.encode().decode("latin-1")) for name, value in headers if value]


def _stored_id_token(user: Section) -> str:
    """The OIDC token as stored. Refreshing it could use up the refresh token, and the kubeconfig is never written."""
    provider = Section(user.typed("auth-provider", dict), user.file)
    token = Section(provider.typed("config", dict), user.file).text("id-token")
    if provider.text("name") != "oidc" or not token:
        raise user.fault("the auth-provider holds no OIDC id-token", "Log in with kubectl, or use an exec plugin.")
    return token


def _token(user: Section) -> str:
    """As in kubectl, `tokenFile` wins, since it may be rotated, and `token` is used if the file gives none."""
    written = user.text("token").strip()
    try:
        token = user.file_content("tokenFile").decode(errors="replace").strip() or written
    except InputError:
        if not written:
            raise
        return written
    if not token and user.text("tokenFile"):
        raise user.fault("the file that tokenFile names is empty")
    return token
