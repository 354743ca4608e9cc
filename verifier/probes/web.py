"""The GET request of an HTTP probe."""

from __future__ import annotations

import http.client
import re
import ssl
from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from urllib3 import BaseHTTPResponse, exceptions
from urllib3.connection import HTTPConnection

from verifier.domain.kit.http import MAX_REDIRECTS, REDIRECTS
from verifier.domain.kit.http_settings import origin_of
from verifier.probes.attempt import Attempt, WrongAnswer
from verifier.probes.connection import connect

MAX_BODY_BYTES = 1 << 20
_SIGN_IN = re.compile(r"(?<![a-z])(?:(?:log|sign)[-_]?[io]n|o?auth(?:orize|enticate)?|sso|saml|oidc)(?![a-z])")
_BROKEN = (OSError, ValueError, http.client.HTTPException, exceptions.HTTPError)


class WebRequest(NamedTuple):
    url: str
    headers: Mapping[str, str]
    dns_server: str | None
    tls: ssl.SSLContext
    follows_redirects: bool
    needs_body: bool


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    """The names are in lower case."""
    body: bytes
    cut_short: str | None
    """Why the body is not whole."""


class _FinalResponse(http.client.HTTPResponse):
    """Python skips only the interim status 100. The others, such as Early Hints, are no reply either."""

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if 101 < status < 200 else status, reason


def fetch(get: WebRequest, attempt: Attempt) -> Reply:
    """A redirect that may not be followed is itself the reply. Raises NoAnswer or WrongAnswer."""
    url = get.url
    response = _respond(url, get, attempt)
    for _ in range(MAX_REDIRECTS if get.follows_redirects else 0):
        target = _redirect(url, response)
        # A sign-in page answers 200 whatever the state of the service, and only its body tells it from the real one.
        if target is None or (not get.needs_body and _is_sign_in(target, get.url)):
            break
        url, response = target, _respond(target, get, attempt)
    headers = {name.lower(): value.strip() for name, value in response.headers.itermerged()}
    return Reply(response.status, headers, *(_body(response, attempt) if get.needs_body else (b"", None)))


def _redirect(url: str, response: BaseHTTPResponse) -> str | None:
    """Where a redirect leads, if that is the same origin, or the same host's step from HTTP up to HTTPS."""
    if response.status not in REDIRECTS or "Location" not in response.headers:
        return None
    try:
        target = urljoin(url, response.headers["Location"])
    except ValueError:
        return None
    here, there = origin_of(url), origin_of(target)
    assert here
    is_upgrade = (here, there) == (("http", here[1], 80), ("https", here[1], 443))
    return target if here == there or is_upgrade else None


def _is_sign_in(target: str, asked: str) -> bool:
    """Whether the target is named like a sign-in page, or is told to come back to the page that was asked for."""
    there, here = urlsplit(target), urlsplit(asked)
    if _sign_in_words(there.path) - _sign_in_words(here.path):
        return True
    added = set(parse_qsl(there.query)) - set(parse_qsl(here.query))
    ways_back = {re.sub(r"^https?://[^/]*|\?.*", "", value) for _, value in added}
    return there.path != here.path and unquote(here.path or "/") in ways_back


def _sign_in_words(path: str) -> set[str]:
    return set(_SIGN_IN.findall(path.lower()))


def _respond(url: str, get: WebRequest, attempt: Attempt) -> BaseHTTPResponse:
    origin, parts = origin_of(url), urlsplit(url)
    assert origin
    scheme, host, port = origin
    connection = attempt.enter_context(closing(HTTPConnection(host, port, timeout=attempt.left())))
    connection.response_class = _FinalResponse
    connection.sock = connect(host, port, get.dns_server, get.tls if scheme == "https" else None, attempt)
    headers = {"host": parts.netloc, "user-agent": "verifier", "accept": "*/*", **get.headers}
    try:
        path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        connection.request("GET", path, headers=headers, preload_content=False)
        response = attempt.enter_context(closing(connection.getresponse()))
    except _BROKEN as error:
        if type(error) is http.client.BadStatusLine and not attempt.is_over and not _may_be_http(error.args[0]):
            raise WrongAnswer(doesNotSpeak="HTTP") from None
        raise attempt.failure(error) from None
    attempt.left()  # Headers that the time limit cut off look as if they had ended.
    return response


def _may_be_http(line: str) -> bool:
    return "HTTP/".startswith(line[:5])


def _body(response: BaseHTTPResponse, attempt: Attempt) -> tuple[bytes, str | None]:
    body = bytearray()
    try:
        while block := response.read1(1 << 16, decode_content=True):
            body += block
            if len(body) > MAX_BODY_BYTES:
                return bytes(body[:MAX_BODY_BYTES]), f"it is larger than {MAX_BODY_BYTES >> 20} MiB"
    except _BROKEN as error:
        return bytes(body), str(attempt.failure(error))
    return bytes(body), str(attempt.late) if attempt.is_over else None
