"""Find the one cluster and user that a target names. It only reads files, and its errors quote no credential."""

from __future__ import annotations

import base64
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.plugin import InputError, Problem, parse

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


@dataclass(frozen=True, slots=True, repr=False)
class Section:
    """A cluster, user or context, with the file that its relative paths start from."""

    values: Mapping[str, Any]
    file: Path

    def fault(self, message: str, next_step: str = "Correct the kubeconfig.") -> InputError:
        return InputError(Problem(message, next_step, str(self.file)))

    def typed(self, key: str, expected: type) -> Any:
        """The value, or an empty one of that type."""
        value = self.values.get(key)
        if value is not None and not isinstance(value, expected):
            raise self.fault(f"{key} has the wrong type")
        return value or expected()

    def text(self, key: str) -> str:
        return str(self.typed(key, str))

    def file_content(self, key: str) -> bytes:
        if not (name := self.text(key)):
            return b""
        try:
            return (self.file.parent / name).read_bytes()
        except (OSError, ValueError):
            raise self.fault(f"the file that {key} names cannot be read") from None

    def pem(self, key: str) -> bytes:
        """What `<key>-data` holds, or else the file that `<key>` names."""
        try:
            return base64.b64decode(self.text(f"{key}-data")) or self.file_content(key)
        except ValueError:
            raise self.fault(f"{key}-data is not base64") from None


def select(target: Mapping[str, Any], base: Path) -> tuple[Section, Section]:
    """The kubeconfig's cluster and user for this target."""
    if target.get("inCluster"):
        return _own_service_account(target)
    context, documents = _context(target, base)
    user = _referred(context, "user", documents) if context.text("user") else Section({}, context.file)
    return _referred(context, "cluster", documents), user


def context_namespace(target: Mapping[str, Any], base: Path) -> str:
    """The namespace that the context names, which may be the only one that its user can read."""
    return "" if target.get("inCluster") else _context(target, base)[0].text("namespace")


def _context(target: Mapping[str, Any], base: Path) -> tuple[Section, list[Section]]:
    files = _files(target.get("kubeconfig"), base)
    documents = [_read(file) for file in files]
    contexts = _merged(documents, "context")
    name = target.get("context")
    if name not in contexts:
        message = f"there is no context {name}" if name else "no context is named, and the active one is never used"
        choices = ", ".join(sorted(contexts)) or "(the kubeconfig has none)"
        raise InputError(Problem(message, f"Set target.context or --context to one of: {choices}.", str(files[0])))
    return contexts[name], documents


def _files(named: str | None, base: Path) -> list[Path]:
    if named is not None:
        candidates = [base / os.path.expanduser(named)]
    else:
        listed = filter(None, (os.environ.get("KUBECONFIG") or "~/.kube/config").split(os.pathsep))
        candidates = [Path(os.path.expanduser(each)) for each in listed]
    if found := [file.absolute() for file in candidates if os.path.exists(file)]:
        return found
    next_step = "Set target.kubeconfig, --kubeconfig or KUBECONFIG. In a Pod, set target.inCluster."
    raise InputError(Problem(f"there is no kubeconfig at {', '.join(map(str, candidates))}", next_step))


def _read(file: Path) -> Section:
    try:
        documents = parse(file.read_bytes(), str(file))
    except OSError as error:
        raise Section({}, file).fault(f"the kubeconfig cannot be read: {error.strerror}", "Check the path.") from None
    if documents and not isinstance(documents[0].value, dict):
        raise Section({}, file).fault("this is not a kubeconfig", "Check the path.")
    return Section(documents[0].value if documents else {}, file)


def _merged(documents: list[Section], noun: str) -> dict[str, Section]:
    """As in kubectl, the first file to define a name wins."""
    merged: dict[str, Section] = {}
    for document in documents:
        own: dict[str, Section] = {}
        for item in document.typed(f"{noun}s", list):
            if not isinstance(item, dict):
                raise document.fault(f"an item of {noun}s is not a map")
            entry = Section(item, document.file)
            if (name := entry.text("name")) in own:
                raise document.fault(f"the {noun} {name} is defined twice")
            own[name] = Section(entry.typed(noun, dict), document.file)
        merged = own | merged
    return merged


def _referred(context: Section, noun: str, documents: list[Section]) -> Section:
    if section := _merged(documents, noun).get(context.text(noun)):
        return section
    raise context.fault(f"the context's {noun} {context.text(noun)!r} is not defined")


def _own_service_account(target: Mapping[str, Any]) -> tuple[Section, Section]:
    if target.get("context") or target.get("kubeconfig"):
        raise InputError(Problem("target.inCluster excludes a context and a kubeconfig", "Keep one of the two ways."))
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT")
    token = SERVICE_ACCOUNT / "token"
    if not (host and port and os.path.exists(token)):
        message = "target.inCluster is set, but this is no Pod with a service account token"
        raise InputError(Problem(message, "Set automountServiceAccountToken on the Pod, or name a context instead."))
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    return Section({"server": server, "certificate-authority": "ca.crt"}, token), Section({"tokenFile": "token"}, token)
