"""A kubeconfig's credential plugin, run as client-go runs it."""

from __future__ import annotations

import base64
import json
import os
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from verifier.plugin import InputError, parse, run_program
from verifier_kubernetes.live.kubeconfig import Section
from verifier_kubernetes.nodes import child

_V1, _V1BETA1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
_MODES = ("Never", "IfAvailable", "Always")
_CLUSTER_KEYS = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
_EXTENSION = "client.authentication.k8s.io/exec"
_LOG_IN = "Read the plugin's own message on standard error, and log in again."


@dataclass(frozen=True, slots=True, repr=False)
class Grant:
    """The credential that a plugin returned."""

    token: str
    certificate: bytes
    key: bytes
    expires: datetime | None

    @property
    def expired(self) -> bool:
        return self.expires is not None and datetime.now(UTC) > self.expires


# One login serves every client of this process, such as each read of `--wait`.
_grants: dict[str, Grant] = {}
_logging_in = threading.Lock()


class ExecPlugin:
    """Raises InputError for settings that kubectl refuses too, and for a plugin that fails."""

    def __init__(self, user: Section, cluster: Section) -> None:
        settings = self._settings = Section(user.typed("exec", dict), user.file)
        self._name = settings.text("command")
        if not self._name:
            raise settings.fault("exec.command is missing")
        self._version = settings.text("apiVersion")
        if self._version not in (_V1, _V1BETA1):
            raise settings.fault(f"exec.apiVersion must be {_V1} or {_V1BETA1}")
        self._mode = settings.text("interactiveMode") or ("IfAvailable" if self._version == _V1BETA1 else "")
        if self._mode not in _MODES:
            raise settings.fault(f"exec.interactiveMode must be one of {', '.join(_MODES)}")
        command = str(user.file.parent / self._name) if os.path.dirname(self._name) else self._name
        self._argv = [command, *settings.typed("args", list)]
        if not all(isinstance(word, str) for word in self._argv):
            raise settings.fault("an item of exec.args is not a string", "Quote it.")
        variables = [Section(child(each), user.file) for each in settings.typed("env", list)]
        self._env = {variable.text("name"): variable.text("value") for variable in variables}
        if "" in self._env:
            raise settings.fault("an item of exec.env has no name")
        self._spec = {"cluster": _described(cluster)} if settings.typed("provideClusterInfo", bool) else {}
        self._key = json.dumps([cluster.text("server"), self._argv, {**os.environ, **self._env}, self._spec])

    def grant(self, rejected: Grant | None = None) -> Grant:
        """The plugin runs again only when its last grant has expired, or is the one that the server rejected."""
        with _logging_in:
            known = _grants.get(self._key)
            if known is None or known.expired or known is rejected:
                known = _grants[self._key] = self._read(self._run())
            return known

    def _run(self) -> bytes:
        interactive = self._mode != "Never" and os.isatty(0)
        if self._mode == "Always" and not interactive:
            next_step = "Run verifier on a terminal, or use a credential that needs none."
            raise self._fault("needs a terminal, and standard input is none", next_step)
        spec = self._spec | {"interactive": interactive}
        request = json.dumps({"kind": "ExecCredential", "apiVersion": self._version, "spec": spec})
        env = self._env | {"KUBERNETES_EXEC_INFO": request}
        try:
            # There is no time limit, since a person may be logging in.
            done = run_program(self._argv, cwd=Path(), timeout=None, env=env, prompts=True, reads_input=interactive)
        except InputError as error:
            hint = self._settings.text("installHint") or "Install it, or correct exec.command."
            raise self._settings.fault(f"the credential plugin {error.problems[0].message}", hint) from None
        if done.code:
            raise self._fault(f"exited with {done.code}")
        return done.out

    def _read(self, output: bytes) -> Grant:
        try:
            answer = child(parse(output, self._name)[0].value)
            status = Section(child(answer, "status"), self._settings.file)
            token, certificate, key, expiry = map(
                status.text, ("token", "clientCertificateData", "clientKeyData", "expirationTimestamp")
            )
            expires = datetime.fromisoformat(expiry).astimezone(UTC) if expiry else None
        except (InputError, IndexError, ValueError, OverflowError):  # Their texts may quote the output.
            raise self._fault("gave no valid ExecCredential") from None
        if (answer.get("apiVersion"), answer.get("kind", "ExecCredential")) != (self._version, "ExecCredential"):
            raise self._fault(f"gave no ExecCredential of {self._version}", "Correct exec.apiVersion.")
        if not (token.strip() or certificate):
            raise self._fault("gave neither a token nor a certificate")
        return Grant(token.strip(), certificate.encode(), key.encode(), expires)

    def _fault(self, what: str, next_step: str = _LOG_IN) -> InputError:
        return self._settings.fault(f"the credential plugin {self._name} {what}", next_step)


def _described(cluster: Section) -> dict[str, Any]:
    described = {key: cluster.values[key] for key in _CLUSTER_KEYS if cluster.values.get(key)}
    if authority := cluster.pem("certificate-authority"):
        described["certificate-authority-data"] = base64.b64encode(authority).decode()
    extensions = {each.get("name"): each.get("extension") for each in map(child, cluster.typed("extensions", list))}
    return described | {"config": extensions.get(_EXTENSION)}
