"""Single objects that a render asks of the cluster: from a live read or from a dump."""

from __future__ import annotations

from collections.abc import Iterable
from threading import Lock
from typing import TYPE_CHECKING, Protocol

from verifier.plugin import Document, InputError, Problem, ResourceId
from verifier_kubernetes.nodes import Node
from verifier_kubernetes.objects.manifests import Remarks, identity, objects_in
from verifier_kubernetes.sources.renderer import Connect

if TYPE_CHECKING:
    from verifier_kubernetes.live.client import Client
    from verifier_kubernetes.live.discovery import Discovery, Served


class ClusterObjects(Protocol):
    """Both methods raise InputError if the evidence cannot tell. The objects hold their secrets in the clear."""

    def get(self, id: ResourceId) -> Node | None: ...

    def all(self, kind: tuple[str, str], namespace: str) -> list[Node]: ...


class DumpedObjects:
    def __init__(self, documents: Iterable[Document], complete: bool) -> None:
        self._objects = {identity(each.value): each.value for each in objects_in(documents, Remarks())}
        self._complete = complete

    def get(self, id: ResourceId) -> Node | None:
        if id not in self._objects:
            self._require_complete(f"{id} is neither in the repository nor in the dump")
        return self._objects.get(id)

    def all(self, kind: tuple[str, str], namespace: str) -> list[Node]:
        self._require_complete(f"the dump may not hold every {kind[1]} in {namespace}")
        return [value for id, value in sorted(self._objects.items()) if id[:3] == (*kind, namespace)]

    def _require_complete(self, message: str) -> None:
        if not self._complete:
            next_step = "Add it to the dump, or pass --complete if the dump holds everything that exists."
            raise InputError(Problem(message, next_step))


class LiveObjects:
    """It connects on first use. The HTTP client is imported only then, since an offline render does not need it."""

    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._lock = Lock()
        self._discovery: Discovery | None = None

    def get(self, id: ResourceId) -> Node | None:
        from verifier_kubernetes.live.client import ApiError
        from verifier_kubernetes.live.reads import get_one

        client, served = self._served(id[:2], str(id))
        answer = get_one(client, served, id.namespace, id.name) if served and id.name else None
        if isinstance(answer, ApiError):
            raise _unreadable(str(id), answer)
        return answer

    def all(self, kind: tuple[str, str], namespace: str) -> list[Node]:
        from verifier_kubernetes.live.client import ApiError

        client, served = self._served(kind, subject := f"each {kind[1]} in {namespace}")
        if served is None:
            return []
        try:
            listed = client.list(served.path(namespace))
        except ApiError as error:
            raise _unreadable(subject, error) from None
        return [value | {"apiVersion": served.api_version, "kind": served.kind} for value in listed]

    def _served(self, kind: tuple[str, str], subject: str) -> tuple[Client, Served | None]:
        with self._lock:
            if (client := self._connect()) is None:
                message = f"{subject} is not in the repository, and the cluster was not read"
                raise InputError(Problem(message, "Verify the live target, and check that it is reachable."))
            from verifier_kubernetes.live.client import ApiError
            from verifier_kubernetes.live.discovery import discover

            try:
                discovery = self._discovery = self._discovery or discover(client)
            except ApiError as error:
                raise _unreadable(subject, error) from None
        if (served := discovery.find(*kind)) is None and kind[0] in discovery.broken:
            raise _unreadable(subject, "its API group does not answer")
        return client, served


def _unreadable(subject: str, cause: object) -> InputError:
    message = f"{subject} is not in the repository, and could not be read from the cluster: {cause}"
    return InputError(Problem(message, "Grant the right to read it; `verifier observe --role` prints the role."))
