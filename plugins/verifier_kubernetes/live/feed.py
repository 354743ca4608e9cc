"""A client that remembers what was read, answers lists from watches, and says when an answer has changed.

The observer, the renders and the reader of Helm's records use it like any other client.
"""

from __future__ import annotations

import builtins
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

from verifier.plugin import InputError
from verifier_kubernetes.live.client import METADATA_LIST, ApiError, Client, Listing
from verifier_kubernetes.live.cluster import IDENTITY_PATH
from verifier_kubernetes.live.kubeconfig import select
from verifier_kubernetes.live.queries import REVIEW, RememberedRead, Subscription
from verifier_kubernetes.live.watch import Watch
from verifier_kubernetes.nodes import Node

POLL_SECONDS = 10.0
RETRY_SECONDS = 2.0
"""Between polls while the server does not answer."""
MOST_WATCHES = 500
"""Each takes a connection and a thread. Further reads are polled."""

_DEFINITIONS = RememberedRead(
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", (), METADATA_LIST, is_list=True
)
_PARALLEL_POLLS = 4

Result = TypeVar("Result", Node, Listing)


class WatchingClient(Client):
    def __init__(self, target: Mapping[str, Any], base: Path, changed: Callable[[], None]) -> None:
        super().__init__(target, base)
        self._way, self._changed = partial(select, target, base), changed
        self._guard, self._closed = threading.RLock(), threading.Event()
        self._subscriptions: dict[RememberedRead, Subscription] = {}
        self._read_for: dict[str, set[RememberedRead]] = {}
        self._purpose: str | None = None
        self._outdated: set[str] = set()
        self._passed_over: dict[str, Collection[str]] = {}
        self._held_back: set[str] = set()
        """The uids of objects that changed during a read, before it was known whether they matter."""
        self._totals: Counter[str] = Counter()
        self._is_obsolete = False
        threading.Thread(target=self._keep_polling, name="poll", daemon=True).start()

    @contextmanager
    def reading(self, purpose: str) -> Iterator[None]:
        with self._guard:
            self._purpose, self._read_for[purpose], self._passed_over[purpose] = purpose, set(), ()
            self._outdated.discard(purpose)
        try:
            yield
        finally:
            with self._guard:
                self._purpose = None
                if self._held_back.difference(self._passed_over[purpose]):
                    self._outdate(purpose)
                self._held_back.clear()
                for query in self._subscriptions.keys() - set().union(*self._read_for.values()):
                    self._subscriptions.pop(query).stop_watching()

    def is_outdated(self, purpose: str) -> bool:
        return purpose in self._outdated

    def is_obsolete(self) -> bool:
        with suppress(InputError):
            return self._is_obsolete or self._way() != (self._cluster, self._user)
        return True

    def silence(self) -> float:
        now = time.monotonic()
        with self._guard:
            return now - min((each.alive_at for each in self._subscriptions.values() if each.counts), default=now)

    def counters(self) -> Mapping[str, int]:
        with self._guard:
            every = self._subscriptions.values()
            polled = sum(each.is_polled for each in every)
            return {**self._totals, "watches": sum(each.watch is not None for each in every), "polled": polled}

    def close(self) -> None:
        self._closed.set()
        with self._guard:
            while self._subscriptions:
                self._subscriptions.popitem()[1].stop_watching()

    def pass_over(self, uids: Collection[str]) -> None:
        if self._purpose:
            self._passed_over[self._purpose] = uids

    def get(self, path: str, params: Mapping[str, Any] | None = None, accept: str | None = None) -> Node:
        if params or path.startswith("/openapi/v3/"):  # The index of the schemas has a hash of each.
            return super().get(path, params, accept)
        query = RememberedRead(path, (), accept)
        subscription = self._subscribe(query)
        if path == "/apis":  # Discovery cannot be watched, and most changes to it come from a definition.
            self._try_to_watch(self._subscribe(_DEFINITIONS, is_hint=True), _DEFINITIONS)
        elif path != IDENTITY_PATH and (collection := query.as_list()):
            # The identity is always polled. That also proves the server's storage alive, which a watch does not.
            self._try_to_watch(subscription, collection)
        return self._asked(subscription, partial(self.fetch, path, None, accept))

    def review_self(self) -> Node:
        return self._asked(self._subscribe(REVIEW), super().review_self)

    def list(
        self, path: str, params: Mapping[str, Any] | None = None, accept: str | None = None
    ) -> builtins.list[Node]:
        query = RememberedRead(path, tuple(sorted((params or {}).items())), accept, is_list=True)
        subscription = self._subscribe(query)
        if (watch := subscription.watch) and (objects := watch.objects()) is not None:
            return objects
        listing = self._asked(subscription, partial(self.listing, path, params, accept))
        self._totals["lists"] += 1
        self._watch(subscription, query, listing, keep=query.may_be_kept)
        return listing.items

    def _subscribe(self, query: RememberedRead, *, is_hint: bool = False) -> Subscription:
        """This comes before the read, so that no change falls between the two."""
        with self._guard:
            subscription = self._subscriptions.setdefault(query, Subscription(query, is_hint))
            if self._purpose:
                subscription.is_first_read = query not in self._read_for[self._purpose]
                self._read_for[self._purpose].add(query)
            return subscription

    def _try_to_watch(self, subscription: Subscription, collection: RememberedRead) -> None:
        if subscription.wants_watch:
            try:
                self._watch(subscription, collection, collection.start_of_watch(self), keep=False)
            except ApiError as error:
                subscription.rest(error)

    def _watch(self, subscription: Subscription, query: RememberedRead, listing: Listing, *, keep: bool) -> None:
        if not (subscription.wants_watch and listing.version):
            return
        watch = Watch(self, query.path, dict(query.params), listing, keep=keep)
        with self._guard:
            is_wanted = subscription.wants_watch and self._subscriptions.get(subscription.query) is subscription
            if is_wanted and not self._closed.is_set() and self.counters()["watches"] < MOST_WATCHES:
                subscription.watch = watch
                watch.start(partial(self._hear, subscription.query), partial(self._lose, subscription, watch))

    def _hear(self, query: RememberedRead, uid: str | None) -> None:
        with self._guard:
            self._totals["events"] += 1
            self._spread(query, uid)

    def _lose(self, subscription: Subscription, watch: Watch) -> None:
        with self._guard:
            if subscription.watch is not watch:
                return
            subscription.lose()
            if watch.has_opened:  # The next read checks the cluster's identity before it lists again.
                self._totals["lost"] += 1
                self._spread(subscription.query)

    def _spread(self, query: RememberedRead, uid: str | None = None, informed: str | None = None) -> None:
        for purpose, queries in self._read_for.items():
            if query not in queries or purpose == informed:
                continue
            if uid and purpose == self._purpose:
                self._held_back.add(uid)
            elif uid not in self._passed_over[purpose]:
                self._outdate(purpose)

    def _outdate(self, purpose: str) -> None:
        self._outdated.add(purpose)
        self._changed()

    def _asked(self, subscription: Subscription, ask: Callable[[], Result]) -> Result:
        """A new answer is no news to the run that is getting it, unless that run has already used an older one."""
        informed = self._purpose if subscription.is_first_read else None
        try:
            answer = ask()
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                with self._guard:  # A watch would not tell when the read works again, but a poll does.
                    subscription.stop_watching()
            self._note(subscription, error, informed)
            raise
        self._note(subscription, answer, informed)
        return answer

    def _note(self, subscription: Subscription, answer: Node | Listing | ApiError, informed: str | None = None) -> None:
        with self._guard:
            if not subscription.note(answer) or subscription.watch:
                return
            self._spread(subscription.query, informed=informed)
            if subscription.query.path == IDENTITY_PATH:  # What the watches hold may be of another cluster.
                for each in self._subscriptions.values():
                    each.stop_watching()
                for purpose in self._read_for:
                    self._outdate(purpose)

    def _keep_polling(self) -> None:
        pause = POLL_SECONDS
        while not self._closed.wait(pause):
            with self._guard:
                polled = [each for each in self._subscriptions.values() if each.is_polled]
            self.start_over()
            with suppress(RuntimeError), ThreadPoolExecutor(_PARALLEL_POLLS) as pool:  # The process may be ending.
                pool.map(self._poll, polled)
            pause = POLL_SECONDS if any(each.counts for each in polled) or not polled else RETRY_SECONDS
            if self.is_obsolete():
                self._become_obsolete()

    def _poll(self, subscription: Subscription) -> None:
        try:
            self._note(subscription, subscription.query.ask(self))
        except ApiError as error:
            self._note(subscription, error)
        except InputError:  # The credential can no longer be had. A run will say why.
            self._become_obsolete()

    def _become_obsolete(self) -> None:
        self._is_obsolete = True
        self._changed()
