"""Reads from the API server. It can send a GET and the one SelfSubjectReview, and nothing else."""

from __future__ import annotations

import builtins
import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlencode

import urllib3
from urllib3 import exceptions

from verifier_kubernetes.live.answers import ApiAnswer, ApiError, Listing, NoAnswer, decoded, described, transport_fault
from verifier_kubernetes.live.connection import Route
from verifier_kubernetes.live.credentials import Credential, credential_of, impersonation
from verifier_kubernetes.live.kubeconfig import select
from verifier_kubernetes.live.stream import Stream
from verifier_kubernetes.target import refusals

__all__ = ["METADATA_LIST", "ApiError", "Client", "Listing"]

PAGE_SIZE = 2000
CONNECT_SECONDS = 10.0
SILENCE_SECONDS = 30.0
ANSWER_SECONDS = 300.0
MAX_ANSWER_BYTES = 512 * 1024 * 1024
LONGEST_PAUSE_SECONDS = 10.0
THROTTLED_ATTEMPTS = 8
BROKEN_ATTEMPTS = 3
LIST_ATTEMPTS = 3

METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

_PASSING_FAULTS = (500, 502, 503, 504)
_JSON = "application/json"
_REVIEW_PATH = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
_REVIEW = b'{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}'


@dataclass(frozen=True, slots=True, repr=False)
class _Session:
    credential: Credential
    pool: urllib3.PoolManager


class Client:
    """A thread-safe client. An unusable kubeconfig or credential raises InputError, and a failed read ApiError."""

    def __init__(self, target: Mapping[str, Any], base: Path) -> None:
        self._cluster, self._user = select(target, base)
        self._route = Route(self._cluster)
        self._impersonation = impersonation(self._user)
        self.address = {"server": self._route.server} | ({"ca": self._route.ca} if self._route.ca else {})
        """The URL and CA according to the kubeconfig. They prove an identity only once the server has answered."""
        self._barred = self._why_barred(target)
        self._lock = threading.Lock()
        self._session: _Session | None = None
        self._swamped = False
        self._renewable = True
        self._dead = ""

    def get(self, path: str, params: Mapping[str, Any] | None = None, accept: str | None = None) -> dict[str, Any]:
        return self.fetch(path, params, accept)

    def list(
        self, path: str, params: Mapping[str, Any] | None = None, accept: str | None = None
    ) -> builtins.list[dict[str, Any]]:
        """Every page of one consistent list, or an error: never a part."""
        return self.listing(path, params, accept).items

    def pass_over(self, uids: Collection[str]) -> None:
        """Tells a client that watches of the listed objects which matter only if their metadata changes."""

    def fetch(self, path: str, params: Mapping[str, Any] | None, accept: str | None) -> dict[str, Any]:
        """Like `listing`, it asks the server even in a client that watches."""
        return self._read(_with_query(path, params), accept or _JSON)

    def listing(self, path: str, params: Mapping[str, Any] | None, accept: str | None) -> Listing:
        for _ in range(LIST_ATTEMPTS - 1):
            try:
                return self._pages(path, {"limit": PAGE_SIZE, **(params or {})}, accept)
            except ApiError as error:
                if error.status != 410:
                    raise
        # The continue token kept expiring, so ask for the list in one piece.
        return self._pages(path, {**(params or {}), "limit": None}, accept)

    def stream(self, path: str, params: Mapping[str, Any], accept: str | None, silence: float) -> Stream:
        """Opens a watch, which fails when the server has been silent for `silence` seconds."""
        if self._barred:
            raise ApiError(None, self._barred)
        for may_renew in (True, False):
            session = self._current_session()
            try:
                response = self._send(session, _with_query(path, params), accept or _JSON, silence, compressed=False)
            except (exceptions.HTTPError, OSError) as error:
                raise ApiError(None, transport_fault(error)[0]) from None
            if response.status == 200:
                return Stream(response)
            response.close()
            if not (response.status == 401 and may_renew and self._renew(session)):
                break
        raise ApiError(response.status, f"HTTP {response.status}: the watch was refused")

    def review_self(self) -> dict[str, Any]:
        """Ask the server which user the credential belongs to. The request stores nothing."""
        return self._read(None, _JSON)

    def start_over(self) -> None:
        """Give a server that was found dead, or that rejected the credential, another chance."""
        self._dead, self._renewable = "", True

    def _why_barred(self, target: Mapping[str, Any]) -> str:
        if refused := refusals(target, self.address):
            return refused[0].message
        if "ca" in target and "ca" not in self.address:
            return "the kubeconfig does not verify the server's certificate, so nothing was sent to it"
        return ""

    def _pages(self, path: str, params: dict[str, Any], accept: str | None) -> Listing:
        items: builtins.list[dict[str, Any]] = []
        tokens: set[str] = set()
        while True:
            page = self.fetch(path, params, accept)
            # Some aggregated APIs leave out an empty `items`.
            found = page.get("items", [] if str(page.get("kind")).endswith("List") else "absent") or []
            metadata = page.get("metadata") or {}
            if not (isinstance(found, list) and isinstance(metadata, dict) and all(type(x) is dict for x in found)):
                raise ApiError(None, "the server's answer is not a list of objects")
            implied = {"apiVersion": page.get("apiVersion"), "kind": str(page.get("kind", "")).removesuffix("List")}
            items += [implied | item for item in found]
            if not (token := str(metadata.get("continue") or "")):
                if metadata.get("remainingItemCount"):
                    raise ApiError(None, "the server says that objects remain, but gives no way to the next page")
                return Listing(items, str(metadata.get("resourceVersion") or ""))
            if token in tokens:
                raise ApiError(None, "the server's pages never end")
            tokens.add(token)
            params = params | {"continue": token}

    def _read(self, path: str | None, accept: str) -> dict[str, Any]:
        throttled = broken = 0
        renewed = False
        while True:
            if reason := self._barred or self._dead:
                raise ApiError(None, reason)
            session = self._current_session()
            try:
                answer = self._exchange(session, path, accept)
                if answer.status in (200, 201):
                    self._swamped = False
                    return decoded(answer.body)
            except NoAnswer as error:
                broken += 1
                if error.may_pass and broken < BROKEN_ATTEMPTS:
                    time.sleep(min(0.1 * broken, LONGEST_PAUSE_SECONDS))
                    continue
                self._give_up(session, error)
            if answer.status == 401 and not renewed and self._renew(session):
                renewed = True
                continue
            throttled += 1
            if throttled >= self._attempts_for(answer):
                self._swamped |= answer.status == 429
                if answer.status == 401:
                    self._renewable = False
                raise ApiError(answer.status, described(answer, session.credential))
            asked = float(answer.retry_after) if answer.retry_after.isdecimal() else 0.1 * 2**throttled
            time.sleep(min(asked, LONGEST_PAUSE_SECONDS))

    def _attempts_for(self, answer: ApiAnswer) -> int:
        """Once one request has waited out a server that stays too busy, the others do not, until it answers again."""
        if answer.status == 429 or (answer.status >= 500 and answer.retry_after):
            return 1 if self._swamped else THROTTLED_ATTEMPTS
        return BROKEN_ATTEMPTS if answer.status in _PASSING_FAULTS else 1

    def _give_up(self, session: _Session, error: NoAnswer) -> NoReturn:
        """Raise the error, after checking whether the whole server is down.

        If it is, later reads fail at once and do not each wait for a time-out. If only one aggregated API hangs, the
        other kinds are still read.
        """
        if not self._dead:
            try:
                self._exchange(session, "/version", _JSON, min(CONNECT_SECONDS, SILENCE_SECONDS))
            except NoAnswer:
                self._dead = error.message
        raise ApiError(None, error.message) from None

    def _current_session(self) -> _Session:
        with self._lock:
            if self._session is None or self._session.credential.expired:
                self._session = self._new_session()
            return self._session

    def _renew(self, rejected: _Session) -> bool:
        with self._lock:
            if self._session is rejected and self._renewable:
                self._session = self._new_session(rejected.credential)
            return self._session is not None and self._session.credential != rejected.credential

    def _new_session(self, rejected: Credential | None = None) -> _Session:
        # As in kubectl, no credential travels without TLS.
        credential = credential_of(self._user, self._cluster, rejected) if self._route.encrypted else Credential()
        return _Session(credential, self._route.pool(credential.certificate_and_key))

    def _send(
        self, session: _Session, path: str | None, accept: str, silence: float, *, compressed: bool = True
    ) -> urllib3.BaseHTTPResponse:
        """Send a GET for the path, or the SelfSubjectReview if it is None. No other code sends a request."""
        headers = urllib3.HTTPHeaderDict({"Accept": accept, "User-Agent": "verifier"})
        headers.extend(self._impersonation)
        if compressed and not self._cluster.values.get("disable-compression"):
            headers["Accept-Encoding"] = "gzip"
        if session.credential.authorization:
            headers["Authorization"] = session.credential.authorization
        if path is None:
            headers["Content-Type"] = _JSON
        return session.pool.urlopen(
            "POST" if path is None else "GET",
            self._route.server + (_REVIEW_PATH if path is None else path),
            body=_REVIEW if path is None else None,
            headers=headers,
            redirect=False,
            retries=False,
            preload_content=False,
            timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=silence),
        )

    def _exchange(self, session: _Session, path: str | None, accept: str, silence: float | None = None) -> ApiAnswer:
        deadline = time.monotonic() + ANSWER_SECONDS
        try:
            response = self._send(session, path, accept, silence or SILENCE_SECONDS)
            chunks, size = [], 0
            while chunk := response.read1(1 << 20, decode_content=True):
                chunks.append(chunk)
                if (size := size + len(chunk)) > MAX_ANSWER_BYTES:
                    response.close()
                    chunks.clear()  # The exception would keep these bytes in memory.
                    raise NoAnswer(f"the answer is larger than the limit of {MAX_ANSWER_BYTES >> 20} MiB", False)
                if time.monotonic() > deadline:
                    response.close()
                    raise TimeoutError
            response.release_conn()
        except (exceptions.HTTPError, OSError) as error:
            what, may_pass = transport_fault(error)
            raise NoAnswer(f"{self._route.server} {what}", may_pass) from None
        return ApiAnswer(response.status, b"".join(chunks), response.headers.get("Retry-After", ""))


def _with_query(path: str, params: Mapping[str, Any] | None) -> str:
    if not path.startswith("/"):
        raise ApiError(None, "a path on the API server must start with /")
    query = urlencode({key: value for key, value in (params or {}).items() if value is not None})
    return f"{path}{'&' if '?' in path else '?'}{query}" if query else path
