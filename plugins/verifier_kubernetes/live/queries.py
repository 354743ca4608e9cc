"""A read that a feed remembers, and how it learns whether the answer is still the same."""

from __future__ import annotations

import json
import re
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

from verifier_kubernetes.live.client import METADATA_LIST, ApiError, Client, Listing
from verifier_kubernetes.live.watch import METADATA_ONLY, Watch, metadata_said
from verifier_kubernetes.nodes import Node, child, text

DENIED_REST_SECONDS = 300.0
FAILED_REST_SECONDS = 30.0

_OBJECT = re.compile(r"((?:/api|/apis/[^/]+)/[^/]+(?:/namespaces/[^/]+)?/[^/]+)/([^/]+)")
_DENIED = (HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED)


@dataclass(frozen=True, slots=True)
class RememberedRead:
    path: str
    params: tuple[tuple[str, Any], ...] = ()
    accept: str | None = None
    is_list: bool = False

    @property
    def may_be_kept(self) -> bool:
        """Secrets are listed anew for each run, so that between runs none is in memory."""
        return self.accept is None and not self.path.endswith("/secrets")

    def as_list(self) -> RememberedRead | None:
        """The list that holds only this object, if it is one. RBAC lets a role with `resourceNames` watch that."""
        if not (parts := _OBJECT.fullmatch(self.path)):
            return None
        name = re.sub(r"([\\,=])", r"\\\1", unquote(parts[2]))
        return RememberedRead(parts[1], (("fieldSelector", f"metadata.name={name}"),), is_list=True)

    def start_of_watch(self, client: Client) -> Listing:
        page = client.fetch(self.path, {**dict(self.params), "limit": 1}, METADATA_LIST)
        return Listing([], text(child(page, "metadata").get("resourceVersion")))

    def ask(self, client: Client) -> Node | Listing:
        """As little of the answer as its fingerprint needs, straight from the server."""
        if self == REVIEW:
            return Client.review_self(client)
        if self.is_list:
            return client.listing(self.path, dict(self.params), METADATA_LIST)
        return client.fetch(self.path, None, METADATA_ONLY if self.as_list() else self.accept)

    def fingerprint(self, answer: Node | Listing | ApiError) -> object:
        """It is the same for an object and for its metadata alone, and depends on no secret."""
        if isinstance(answer, ApiError):
            return ("failed", answer.status)
        if isinstance(answer, Listing):
            return hash(frozenset(map(self._revision, answer.items)))
        if self == REVIEW:
            return text(child(answer, "status", "userInfo").get("username"))
        return self._revision(answer) if self.as_list() else hash(json.dumps(answer, sort_keys=True))

    def _revision(self, value: Node) -> tuple[str, ...]:
        if self.path.startswith("/apis/coordination.k8s.io/"):  # Each renewal of a Lease is a new revision.
            return (json.dumps(metadata_said(value), sort_keys=True),)
        metadata = child(value, "metadata")
        return tuple(text(metadata.get(key)) for key in ("namespace", "name", "uid", "resourceVersion"))


REVIEW = RememberedRead("SelfSubjectReview")


@dataclass(slots=True)
class Subscription:
    """A query is either watched or polled."""

    query: RememberedRead
    is_hint: bool = False
    """No run needs its answer. It only brings the news sooner, so it is not polled."""
    watch: Watch | None = None
    is_first_read: bool = True
    """The run that is under way has not read it before."""
    _answer: object = None
    _answered_at: float = field(default_factory=time.monotonic)
    _failed: bool = False
    _rest_until: float = 0.0
    _was_cut_short: bool = False

    @property
    def is_polled(self) -> bool:
        return self.watch is None and not self.is_hint

    @property
    def wants_watch(self) -> bool:
        return self.watch is None and time.monotonic() >= self._rest_until

    @property
    def counts(self) -> bool:
        """Whether its silence matters. A read that failed is already a gap in the report."""
        return not (self.is_hint or self._failed)

    @property
    def alive_at(self) -> float:
        return self.watch.alive_at if self.watch else self._answered_at

    def note(self, answer: Node | Listing | ApiError) -> bool:
        """Returns whether the answer differs from an earlier one."""
        before, self._answer = self._answer, self.query.fingerprint(answer)
        self._answered_at = time.monotonic()
        self._failed = isinstance(answer, ApiError) and answer.status != HTTPStatus.NOT_FOUND
        return before is not None and before != self._answer

    def lose(self) -> None:
        """A watch that never opened, or broke early twice in a row, gives way to polling for a while."""
        assert self.watch
        watch = self.watch
        self.watch, self._answered_at = None, watch.alive_at
        if not watch.has_opened or (self._was_cut_short and not watch.has_lasted):
            self.rest(watch.error)
        self._was_cut_short = not watch.has_lasted
        if watch.has_opened:
            self._answer = None  # A run is due anyway, and will take the next answer as its first.

    def rest(self, error: ApiError | None) -> None:
        is_denied = error is not None and error.status in _DENIED
        self._rest_until = time.monotonic() + (DENIED_REST_SECONDS if is_denied else FAILED_REST_SECONDS)

    def stop_watching(self) -> None:
        if self.watch:
            self.watch.close()
            self._answered_at = self.watch.alive_at
            self.watch = self._answer = None
