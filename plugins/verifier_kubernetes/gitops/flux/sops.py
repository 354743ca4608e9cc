"""Objects that SOPS encrypted. No key is at hand, so their encrypted values are unknown and the rest is compared."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Mapping
from typing import Any

from verifier.plugin import Document, Entry, InputError, Problem, Unknowable
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node, child, sequence, text

ENCRYPTED = Unknowable(
    "it is encrypted with SOPS",
    "Compare it yourself with `sops decrypt`, or excuse it with `codes: [not-comparable]`.",
)

_CIPHERTEXT = re.compile(r"ENC\[AES256_GCM,[^]]*]")
_FILE_MARK = re.compile(r"""mac"?\s*[:=]\s*["']?ENC\[""")
_ENV_MARK = "sops_mac"
_HASHED_NAME = re.compile(r"(.+-)[2456789bcdfghkmt]{10}")


def entries_of(documents: Iterable[Document], context: RenderContext, decrypts: bool) -> list[Entry]:
    """The objects as the controller applies them. Flux never applies an encrypted Secret as it is written."""
    entries = []
    for document in documents:
        clear = _without_sops(document.value, decrypts)
        if clear is None:
            entries += context.entries([document], None)
            continue
        metadata = child(clear, "metadata")
        if any(map(_is_ciphertext, (clear.get("kind"), metadata.get("name"), metadata.get("namespace")))):
            next_step = "Encrypt only the values, with `--encrypted-regex '^(data|stringData)$'`."
            raise InputError(Problem("the object's kind or name is encrypted", next_step, document.file, document.line))
        readable = document.child([])
        readable.value = _replaced(clear, None) if _is_secret(clear) else clear
        for entry in context.entries([readable], None):
            entry.value, entry.written = _marked(entry.value, _as_stored(clear)), clear
            entries.append(entry)
    return entries


def hashed_names(documents: Iterable[Document], decrypts: bool) -> dict[tuple[str, str], str]:
    """The generated Secrets whose names end in a hash of what is encrypted, with each name's beginning."""
    found = {}
    for value in (document.value for document in documents):
        metadata = child(value, "metadata")
        name = _HASHED_NAME.fullmatch(text(metadata.get("name")))
        if name and "sops" not in value and _without_sops(value, decrypts) is not None:
            found[text(metadata.get("namespace")), name[0]] = name[1]
    return found


def applied_name(status: Node, namespace: str, beginning: str) -> str | None:
    """The name under which the controller lists such a Secret in its inventory, if only one fits."""
    ids = (text(child(each).get("id")).split("_") for each in sequence(child(status, "inventory").get("entries")))
    names = (_HASHED_NAME.fullmatch(id[1]) for id in ids if id[0] == namespace and id[2:] == ["", "Secret"])
    fitting = [name[0] for name in names if name and name[1] == beginning]
    return fitting[0] if len(fitting) == 1 else None


def _without_sops(value: Any, decrypts: bool) -> Node | None:
    """The object without SOPS's own notes, or None if nothing in it is decrypted."""
    switch = text(child(value, "metadata", "annotations").get("kustomize.toolkit.fluxcd.io/decrypt"))
    if switch.lower() == "disabled":
        return None
    if child(value, "sops").get("mac") and (decrypts or _is_secret(value)):
        return {key: inner for key, inner in value.items() if key != "sops"}
    if not (decrypts and _is_secret(value)):
        return None
    # A generator's files are encrypted whole, and an env file brings SOPS's notes as keys.
    decoded = {key: _decoded(content) for key, content in child(value, "data").items()}
    is_env = _is_ciphertext(decoded.get(_ENV_MARK))
    notes = {key for key in decoded if is_env and key.startswith("sops_")}
    hidden = {
        key: found[0]
        for key, content in decoded.items()
        if key not in notes and (is_env or _FILE_MARK.search(content)) and (found := _CIPHERTEXT.search(content))
    }
    if not hidden and not notes:
        return None
    return {**value, "data": {key: each for key, each in value["data"].items() if key not in notes} | hidden}


def _as_stored(value: Node) -> Node:
    return value | {"data": child(value, "data") | child(value, "stringData")} if _is_secret(value) else value


def _marked(value: Any, written: Any) -> Any:
    """The value, unknown wherever the written one is encrypted."""
    if isinstance(value, dict) and isinstance(written, Mapping):
        return {key: _marked(inner, written.get(key)) for key, inner in value.items()}
    if isinstance(value, list) and isinstance(written, list):
        return [_marked(*pair) for pair in zip(value, written, strict=True)]
    return ENCRYPTED if _is_ciphertext(written) else value


def _replaced(value: Any, stand_in: Any) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(inner, stand_in) for key, inner in value.items()}
    return stand_in if _is_ciphertext(value) else value


def _is_ciphertext(value: Any) -> bool:
    return bool(_CIPHERTEXT.fullmatch(text(value)))


def _is_secret(value: Any) -> bool:
    return child(value).get("kind") == "Secret"


def _decoded(content: Any) -> str:
    try:
        return base64.b64decode(text(content)).decode(errors="replace")
    except ValueError:
        return ""
