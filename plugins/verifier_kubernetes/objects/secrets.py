"""Seal Secret data, and the annotations in which tools keep copies of it."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from verifier.plugin import Document, Sealed, Sealer
from verifier_kubernetes.nodes import child, group_of
from verifier_kubernetes.objects.flux_hashes import without_flux_hashes

Refuse = Callable[[list[str], str], None]

_OBJECT_COPY = re.compile(r"last-?applied|/original\Z|/applied\Z", re.IGNORECASE)
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_QUOTED_DATA = re.compile(r"""\b(data|stringData)\\?["']?\s*:""")
# These annotations hold names. A release or an account may have the same name as a user in the Secret's data.
_NAMING_ANNOTATIONS = ("meta.helm.sh/", "helm.sh/", "kubernetes.io/service-account.", "cert-manager.io/")
_SHORTEST_TELLING_VALUE = 6
_SECRET_FIELDS = frozenset({"apiVersion", "kind", "metadata", "type", "immutable", "data"})


@dataclass(frozen=True, slots=True)
class SecretOrigin:
    """Cites a key of `data` at its line in `stringData`, if that is where it was written."""

    document: Document
    plain_keys: frozenset[str]

    @property
    def file(self) -> str:
        return self.document.file

    @property
    def line(self) -> int:
        return self.document.line

    def line_of(self, path: Sequence[str | int]) -> int:
        return self.document.line_of(self._as_written(path))

    def file_of(self, path: Sequence[str | int]) -> str:
        return self.document.file_of(self._as_written(path))

    def _as_written(self, path: Sequence[str | int]) -> Sequence[str | int]:
        is_plain = len(path) > 1 and path[0] == "data" and path[1] in self.plain_keys
        return ["stringData", *path[1:]] if is_plain else path


def is_secret(value: dict[str, Any]) -> bool:
    """Whether it is a Secret, even with a misspelt kind or group, so that a typo does not expose the data.

    A group without a dot, as in `core/v1`, cannot belong to a CRD.
    """
    group = str(value["apiVersion"]).rpartition("/")[0]
    return str(value["kind"]).lower() in ("secret", "secrets") and ("." not in group or group.endswith(".k8s.io"))


def sealed(value: dict[str, Any], sealer: Sealer, refuse: Refuse | None = None) -> dict[str, Any]:
    """A copy of the object with its secrets sealed. The copy has its own `metadata`.

    Data that cannot be decoded is passed to `refuse`, if that is given, and is sealed as a value that cannot be
    compared.
    """
    value = value | {"metadata": dict(value["metadata"])}
    telling = _seal_data(value, sealer, refuse) if is_secret(value) else None
    if telling is not None:
        # A misspelt or misplaced `stringData` holds secrets all the same.
        value |= {key: Sealed() for key in value.keys() - _SECRET_FIELDS if value[key]}
    elif isinstance(value.get("stringData"), dict):  # Only a Secret has it, so the kind or the group is misspelt.
        value |= {key: Sealed() for key in ("data", "stringData") if key in value}
    if value["kind"] == "ConfigMap" and (files := child(value, "binaryData")):
        # The server drops line breaks. They are dropped here too, as a file that holds a credential is later compared
        # without being normalized.
        value["binaryData"] = {key: _unwrapped(content) for key, content in files.items()}
    if status := child(value, "status"):
        value["status"] = without_flux_hashes(group_of(value), status)
    if annotations := child(value, "metadata", "annotations"):
        value["metadata"]["annotations"] = {
            key: _annotation(key, content, telling, sealer) for key, content in annotations.items()
        }
    return value


def _seal_data(secret: dict[str, Any], sealer: Sealer, refuse: Refuse | None) -> list[str]:
    """Seal the data, with `stringData` merged in as the server does. Returns the texts to hide in annotations."""
    data: dict[str, Sealed] = {}
    telling: list[str] = []
    for field in ("data", "stringData"):
        written = secret.pop(field, None)
        if not isinstance(written, dict | None):
            if refuse:
                refuse([field], f"the Secret's {field} is not a map")
            secret["data"] = Sealed()
            secret.pop("stringData", None)
            return telling
        for key, content in (written or {}).items():
            raw = _decoded(content, encoded=field == "data")
            value = Sealed() if raw is None else sealer.seal(raw)
            # If one of `data` and `stringData` gives a key a value and the other a null, the server keeps the key.
            only_null = content is None and (key not in data or data[key].was_null)
            data[key] = replace(value, was_null=True) if only_null else value
            if raw is not None:
                telling += [raw.decode(errors="replace").strip(), binascii.b2a_base64(raw, newline=False).decode()]
            elif refuse:
                expected = "base64" if field == "data" else "a string"
                refuse([field, key], f"the Secret's key `{key}` is not {expected}")
    if data:
        secret["data"] = data
    return telling


def _unwrapped(content: Any) -> Any:
    return content.replace("\n", "").replace("\r", "") if isinstance(content, str) else content


def _decoded(content: Any, *, encoded: bool) -> bytes | None:
    if content is None:
        return b""
    if not isinstance(content, str):
        return None
    try:
        if encoded:
            return binascii.a2b_base64(_unwrapped(content), strict_mode=True)
        return content.encode(errors="replace")
    except ValueError:
        return None


def _annotation(key: str, content: Any, telling: list[str] | None, sealer: Sealer) -> Any:
    if key == LAST_APPLIED:
        return Sealed()
    if isinstance(content, str) and (_OBJECT_COPY.search(key) or _repeats_data(key, content, telling)):
        return sealer.seal(content.encode(errors="replace"))
    return content


def _repeats_data(key: str, content: str, telling: list[str] | None) -> bool:
    if telling is None or key.startswith(_NAMING_ANNOTATIONS):
        return False
    return bool(_QUOTED_DATA.search(content)) or any(
        len(each) >= _SHORTEST_TELLING_VALUE and each in content for each in telling
    )
