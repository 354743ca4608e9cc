"""One list, kept current by a watch."""

from __future__ import annotations

import json
import random
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from verifier.plugin import InputError
from verifier_kubernetes.live.client import ApiError, Client, Listing
from verifier_kubernetes.live.stream import Stream
from verifier_kubernetes.nodes import Node, child, text
from verifier_kubernetes.objects.helm_releases import is_record

ROUND_SECONDS = (20, 30)
"""The server is asked to end each watch after a time in this range. It promises no bookmarks, so on a quiet list that
end is the only sure sign of life."""
GRACE_SECONDS = 10.0

METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
_BOOKKEEPING = ("resourceVersion", "generation", "managedFields")
_LEASE = ("coordination.k8s.io/v1", "Lease")

Changed = Callable[[str | None], None]
"""Is given the object's uid if its metadata stayed the same, and otherwise None."""


class Watch:
    """When it ends, for a 410 as for a broken connection, it is over. The next read lists again and starts another."""

    def __init__(self, client: Client, path: str, params: Mapping[str, Any], listing: Listing, *, keep: bool) -> None:
        """Without `keep`, it only tells of changes, and is sent no more than metadata."""
        self.alive_at = time.monotonic()
        self.has_opened = self.has_lasted = self.is_over = False
        self.error: ApiError | None = None
        self._client, self._path, self._params, self._version = client, path, params, listing.version
        self._lock = threading.Lock()
        self._stream: Stream | None = None
        self._objects: dict[str, str] | None = {} if keep else None
        """As JSON, which is small, and gives each reader a copy that it may change."""
        for value in listing.items:
            self._store(value)

    def start(self, changed: Changed, ended: Callable[[], None]) -> None:
        threading.Thread(target=self._run, args=(changed, ended), name="watch", daemon=True).start()

    def objects(self) -> list[Node] | None:
        """In the server's order, or None if the server has to be asked."""
        with self._lock:
            if self._objects is None or self.is_over:
                return None
            kept = sorted(self._objects.items())
        return [json.loads(each) for _, each in kept]

    def close(self) -> None:
        with self._lock:
            self.is_over, self._objects = True, None
            if self._stream:
                self._stream.interrupt()

    def _run(self, changed: Changed, ended: Callable[[], None]) -> None:
        try:
            while not self.is_over:
                self._round(changed)
        except ApiError as error:
            self.error = error
        except InputError:  # The credential can no longer be had. The next read says why.
            pass
        finally:
            if not self.is_over:
                self.close()
                ended()

    def _round(self, changed: Changed) -> None:
        seconds, asked = random.randint(*ROUND_SECONDS), time.monotonic()
        params = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": seconds}
        params |= {**self._params, "resourceVersion": self._version}
        accept = METADATA_ONLY if self._objects is None else None
        with self._client.stream(self._path, params, accept, seconds + GRACE_SECONDS) as stream:
            with self._lock:
                self._stream, self.has_opened = stream, True
            try:
                for event in () if self.is_over else stream.events():
                    self._take(text(event.get("type")), child(event, "object"), changed)
                    self.alive_at = time.monotonic()
            finally:
                with self._lock:
                    self._stream = None
        if time.monotonic() - asked < seconds / 2:
            raise ApiError(None, "the server ended the watch early")
        self.alive_at, self.has_lasted = time.monotonic(), True

    def _take(self, type: str, value: Node, changed: Changed) -> None:
        version = text(child(value, "metadata").get("resourceVersion"))
        if type not in ("ADDED", "MODIFIED", "DELETED", "BOOKMARK") or not version:
            code = value.get("code")
            raise ApiError(code if isinstance(code, int) else None, "the watch ended with an error")
        self._version = version
        if type == "BOOKMARK":
            return
        with self._lock:
            stored = self._objects.pop(_key(value), None) if self._objects else None
            if type != "DELETED":
                self._store(value)
        before = json.loads(stored) if stored and type == "MODIFIED" else None
        if before is None or metadata_said(before) != metadata_said(value):
            changed(None)
        elif not _is_renewal(before, value):
            changed(text(value["metadata"].get("uid")))

    def _store(self, value: Node) -> None:
        if self._objects is None:
            return
        if value.get("kind") == "ConfigMap" and is_record(value):  # It holds the release's Secrets.
            self._objects = None
        else:
            self._objects[_key(value)] = json.dumps(value, separators=(",", ":"))


def _key(value: Node) -> str:
    metadata = child(value, "metadata")
    return f"{text(metadata.get('namespace'))}/{text(metadata.get('name'))}"


def metadata_said(value: Node) -> Node:
    """The metadata without what the server changes on every write."""
    return {key: each for key, each in child(value, "metadata").items() if key not in _BOOKKEEPING}


def _is_renewal(before: Node, after: Node) -> bool:
    """A Lease is renewed every few seconds. That only tells the time, so it waits for the judgement by the clock."""
    if (after.get("apiVersion"), after.get("kind")) != _LEASE:
        return False
    return child(before, "spec") | {"renewTime": None} == child(after, "spec") | {"renewTime": None}
