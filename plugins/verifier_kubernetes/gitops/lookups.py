"""The objects that renders look up: from the repository where it declares them, and otherwise from the cluster."""

from __future__ import annotations

import base64
import binascii
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from verifier.plugin import InputError, Problem, ResourceId
from verifier_kubernetes.gitops.cluster_objects import ClusterObjects
from verifier_kubernetes.gitops.stand_ins import Forms, map_texts, parts_of, plain, stand_in, without_credentials
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.flux_hashes import without_flux_hashes

SECRET = ("", "Secret")
_ENCRYPTED = "ENC["
_OWN_METADATA = ("name", "namespace", "labels", "annotations", "finalizers")
_KUBECTL_COPY = "kubectl.kubernetes.io/last-applied-configuration"
# These may quote a secret.
_TELLING_IN_A_STATUS = ("conditions", "operationState")


@dataclass(frozen=True, slots=True)
class LookedUp:
    """The answer to one question. Its value is None for an object that does not exist."""

    forms: Forms[Any] = field(repr=False)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The secret texts that it may hold, each with its stand-in."""
    from_cluster: tuple[str, ...] = ()
    """The questions that the cluster answered for it."""
    problem: Problem | None = None
    """Why nobody knows the answer."""
    unknown: str = ""
    """Which secret in it is not known, and why."""


def question(verb: str, id: ResourceId) -> str:
    return f"{verb} {'/'.join(id)}"


def subject_of(asked: str) -> tuple[str, ResourceId]:
    verb, _, id = asked.partition(" ")
    return verb, ResourceId(*id.split("/", 3))


def content_of(value: Node) -> dict[str, str]:
    """The decoded data of a ConfigMap or a Secret."""
    encoded, clear = ("data", "stringData") if value.get("kind") == "Secret" else ("binaryData", "data")
    decoded = {key: _decoded(text(content)) for key, content in child(value, encoded).items()}
    return decoded | {key: text(content) for key, content in child(value, clear).items()}


class Lookups:
    """Each question is put to the cluster once. With `recorded`, the answers are those that a snapshot kept."""

    def __init__(self, cluster: ClusterObjects, recorded: Mapping[str, Any] | None = None) -> None:
        self._cluster, self._recorded = cluster, recorded
        self._answers: dict[str, LookedUp] = {}

    def object(self, id: ResourceId, declared: LookedUp | None) -> LookedUp:
        if declared is None:
            return self._live(id)
        return self._declared_secret(id, declared) if id[:2] == SECRET else declared

    def status(self, id: ResourceId) -> LookedUp:
        def read() -> LookedUp:
            status = without_flux_hashes(id.group, child(self._cluster.get(id), "status"))
            return LookedUp(plain(without_credentials(_harmless(status) | _synced_hooks(status))))

        return self._asked(question("status", id), read)

    def owned(self, owner: ResourceId, kind: tuple[str, str]) -> LookedUp:
        def is_owned(value: Node) -> bool:
            references = map(child, sequence(child(value, "metadata").get("ownerReferences")))
            return any((each.get("kind"), each.get("name")) == (owner.kind, owner.name) for each in references)

        def read() -> LookedUp:
            return _ordinary(
                [_as_declared(each) for each in self._cluster.all(kind, owner.namespace) if is_owned(each)]
            )

        return self._asked(question("owned", ResourceId(*kind, owner.namespace, f"{owner.kind}/{owner.name}")), read)

    def record(self, asked: str) -> dict[str, Any]:
        """What a snapshot keeps of an answer. It holds stand-ins, and no secret."""
        found = self._answers[asked]
        if found.problem:
            return {"failure": found.problem.message, "nextStep": found.problem.next_step}
        value = found.forms.portable
        if value == found.forms.real:
            return {"value": value}
        if subject_of(asked)[1][:2] != SECRET:
            return {"value": value, "varied": without_credentials(found.forms.real, second=True)}
        varied = {key: stand_in(each, key, second=True) for key, each in content_of(found.forms.real).items()}
        return {"value": value, "varied": _secret(value, varied)}

    def _live(self, id: ResourceId) -> LookedUp:
        def read() -> LookedUp:
            if (value := self._cluster.get(id)) is None:
                return LookedUp(plain(None))
            if id[:2] != SECRET:
                return _ordinary(_as_declared(value))
            content = content_of(value)
            real = _secret(value, content)
            masked = _secret(value, {key: stand_in(each, key) for key, each in content.items()})
            return LookedUp(Forms(real, real, masked, masked), _with_stand_ins(content))

        return self._asked(question("get", id), read)

    def _asked(self, asked: str, read: Callable[[], LookedUp]) -> LookedUp:
        if asked not in self._answers:
            try:
                found = read() if self._recorded is None else _replayed(asked, child(self._recorded, asked))
            except InputError as error:
                found = LookedUp(plain(None), problem=error.problems[0])
            self._answers.setdefault(asked, replace(found, from_cluster=(asked,)))
        return self._answers[asked]

    def _declared_secret(self, id: ResourceId, declared: LookedUp) -> LookedUp:
        """A key that is encrypted in the repository is taken from the cluster's Secret, if that has it."""
        contents = Forms(*map(content_of, declared.forms))
        encrypted = {key for key, each in contents.real.items() if each.startswith(_ENCRYPTED)}
        clear = {key: each for key, each in contents.real.items() if key not in encrypted}
        contents.masked.update({key: stand_in(each, key) for key, each in clear.items()})
        live, unknown = self._live(id) if encrypted else LookedUp(plain(None)), declared.unknown
        theirs = Forms(*(content_of(each or {}) for each in live.forms))
        for key in sorted(encrypted):
            first, second = stand_in("", key), stand_in("", key, second=True)
            if key not in theirs.real:
                unknown = f"the key {key} of {id}, which is encrypted"
            for ours, their, otherwise in zip(contents, theirs, Forms(first, second, first, first), strict=True):
                ours[key] = their.get(key, otherwise)
        forms = Forms(*(_secret(declared.forms.real, content) for content in contents))
        secrets = {**declared.secrets, **live.secrets, **_with_stand_ins(clear)}
        return LookedUp(forms, secrets, live.from_cluster, unknown=unknown or live.unknown)


def is_encrypted(value: Node) -> bool:
    return f"'{_ENCRYPTED}" in repr(value)


def with_encrypted_unknown(id: ResourceId, found: LookedUp) -> LookedUp:
    """A declared object with stand-ins for what SOPS encrypted in it. A Secret is left for the lookup to complete."""
    if id[:2] == SECRET or not is_encrypted(found.forms.real):
        return found

    def readable(value: Node, second: bool) -> Any:
        word = stand_in("", "encrypted", second=second)
        return map_texts(value, lambda each: word if each.startswith(_ENCRYPTED) else each)

    forms = Forms(*map(readable, found.forms, Forms(False, True, False, False)))
    return replace(found, forms=forms, unknown=f"a value in {id}, which is encrypted")


def _replayed(asked: str, record: Node) -> LookedUp:
    id = subject_of(asked)[1]
    if "value" not in record:
        message = text(record.get("failure")) or f"the snapshot does not say what the cluster has for {id}"
        raise InputError(Problem(message, text(record.get("nextStep")) or "Observe again with these files."))
    value = record["value"]
    unknown = f"a secret in {id}, which a snapshot does not hold" if "varied" in record else ""
    return LookedUp(Forms(value, record.get("varied", value), value, value), unknown=unknown)


def _synced_hooks(status: Node) -> Node:
    """The group, kind and name of each hook that an Argo CD Application's latest sync ran with success."""
    results = map(child, sequence(child(status, "operationState", "syncResult").get("resources")))
    hooks = [each for each in results if each.get("hookType") and each.get("hookPhase") == "Succeeded"]
    return (
        {"syncedHooks": [[text(each.get(key)) for key in ("group", "kind", "name")] for each in hooks]} if hooks else {}
    )


def _harmless(status: Any) -> Any:
    if isinstance(status, dict):
        return {key: _harmless(inner) for key, inner in status.items() if key not in _TELLING_IN_A_STATUS}
    return list(map(_harmless, status)) if isinstance(status, list) else status


def _ordinary(value: Any) -> LookedUp:
    masked = without_credentials(value)
    return LookedUp(Forms(value, value, masked, masked))


def _as_declared(value: Node) -> Node:
    metadata = {key: content for key, content in child(value, "metadata").items() if key in _OWN_METADATA}
    if annotations := child(metadata, "annotations"):
        metadata["annotations"] = {key: content for key, content in annotations.items() if key != _KUBECTL_COPY}
    return {key: content for key, content in value.items() if key not in ("status", "operation")} | {
        "metadata": metadata
    }


def _secret(like: Node, content: Mapping[str, str]) -> Node:
    """Annotations are left out, since tools copy the data into them."""
    metadata = {key: each for key, each in child(like, "metadata").items() if key in ("name", "namespace", "labels")}
    data = {key: base64.b64encode(each.encode(errors="surrogateescape")).decode() for key, each in content.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}


def _with_stand_ins(content: Mapping[str, str]) -> dict[str, str]:
    named = [part for key, each in content.items() for part in ((each.strip(), key), *parts_of(each))]
    return {secret: stand_in("", key) for secret, key in named if secret}


def _decoded(content: str) -> str:
    if content.startswith(_ENCRYPTED):
        return content
    try:
        return binascii.a2b_base64(content).decode(errors="surrogateescape")
    except ValueError:
        return ""
