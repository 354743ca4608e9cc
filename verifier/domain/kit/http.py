"""GET from one origin. Every request goes through a pool for that host, so credentials can reach no other."""

from __future__ import annotations

import ipaddress
import os
import pathlib
import time
from base64 import b64encode
from collections.abc import Callable
from urllib.parse import urlsplit

import urllib3
from urllib3 import exceptions

from verifier.domain.kit.answers import Answer, NoSuchPage
from verifier.domain.kit.http_settings import Get, HttpTarget, origin_of
from verifier.domain.kit.pages import MAX_BYTES, ListLengths, joined, pages_of
from verifier.model.errors import EvidenceError, InputError, Problem
from verifier.reading import Document

_PASSING_FAULTS, _PAUSES = (500, 502, 503, 504), (0.1, 0.3)
_NO_SUCH_PAGE = (400, 404, 416, 422)
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)


class HttpClient:
    """Close it after use. Relative paths in `target` start at `base`, and each request may take `timeout` seconds."""

    def __init__(self, target: HttpTarget, base: pathlib.Path, timeout: float) -> None:
        self.url = target.url or ""
        self._origin = origin_of(self.url)
        self._timeout = timeout
        login = authorization(target.token_env, target.user_env, target.password_env)
        self._headers = {"Accept": "application/json", "User-Agent": "verifier", **login}
        assert self._origin
        scheme, host, port = self._origin
        if scheme == "http" and "Authorization" in self._headers and not (target.allow_http or is_loopback(host)):
            raise _bad_usage("credentials would be sent without TLS", "Use https, or set `allowHttp: true`.")
        ca_file = target.ca_file and str(base / target.ca_file)
        if ca_file and not os.path.isfile(ca_file):
            raise _bad_usage(f"target.caFile {target.ca_file} is not a file", "Correct the path.")
        self._pool = (
            urllib3.HTTPSConnectionPool(host, port, ca_certs=ca_file)
            if scheme == "https"
            else urllib3.HTTPConnectionPool(host, port)
        )

    def close(self) -> None:
        self._pool.close()

    def get(self, url: str) -> Answer:
        """Follows redirects within the origin. Raises EvidenceError, which never quotes the answer."""
        for _ in range(MAX_REDIRECTS + 1):
            if origin_of(url) != self._origin:
                raise EvidenceError("a redirect or a paging link leads to another origin, and was not followed")
            status, headers, body = self._patient_request(url)
            # A range of items is a page, but a range of bytes is no document.
            if status == 200 or (status == 206 and not headers.get("Content-Range", "bytes").startswith("bytes")):
                return Answer(body, headers, url, status == 206)
            if status not in REDIRECTS or "Location" not in headers:
                raise (NoSuchPage if status in _NO_SUCH_PAGE else EvidenceError)(f"the server answered {status}")
            url = joined(url, headers["Location"])
        raise EvidenceError(f"there were more than {MAX_REDIRECTS} redirects")

    def pages(
        self, get: Get, list_lengths: ListLengths, warn: Callable[[str], None]
    ) -> tuple[list[Document], str | None]:
        """The items of every page of one of the target's `get` requests, and any sign that they are not all.

        Where the request names no `items`, `list_lengths` gives the length of each list of objects in a page.
        Raises EvidenceError if a page cannot be read.
        """
        return pages_of(self.get, self.url + get.path, get, list_lengths, warn)

    def _patient_request(self, url: str) -> tuple[int, urllib3.HTTPHeaderDict, bytes]:
        for pause in _PAUSES:
            if (answer := self._request(url))[0] not in _PASSING_FAULTS:
                return answer
            time.sleep(pause)
        return self._request(url)

    def _request(self, url: str) -> tuple[int, urllib3.HTTPHeaderDict, bytes]:
        parts, deadline = urlsplit(url), time.monotonic() + self._timeout
        late = EvidenceError(f"there was no whole answer in {self._timeout:g} seconds")
        try:
            response = self._pool.urlopen(
                "GET",
                (parts.path or "/") + (f"?{parts.query}" if parts.query else ""),
                headers=self._headers,
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=self._timeout,
                preload_content=False,
            )
            with response:
                body = bytearray()
                while response.status in (200, 206) and (block := response.read1(1 << 16)):
                    body += block
                    if len(body) > MAX_BYTES:
                        raise EvidenceError(f"the answer is larger than {MAX_BYTES >> 20} MiB")
                    if time.monotonic() > deadline:
                        raise late
                return response.status, response.headers, bytes(body)
        except exceptions.NewConnectionError:
            raise EvidenceError("the server cannot be reached") from None
        except exceptions.TimeoutError:
            raise late from None
        except exceptions.SSLError:
            raise EvidenceError("TLS failed, or the server's certificate is not trusted (see target.caFile)") from None
        except (exceptions.HTTPError, OSError, ValueError):
            raise EvidenceError("the answer is broken or cut short") from None


def authorization(token_env: str | None, user_env: str | None, password_env: str | None) -> dict[str, str]:
    if token_env:
        token = credential_in(token_env).strip()
        if not (token and token.isascii() and token.isprintable()):
            raise _bad_usage(f"the variable {token_env} does not hold a token", "Set it to one line of ASCII.")
        return {"Authorization": f"Bearer {token}"}
    if user_env and password_env:
        pair = os.fsencode(f"{credential_in(user_env)}:{credential_in(password_env)}")
        return {"Authorization": f"Basic {b64encode(pair).decode()}"}
    return {}


def credential_in(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise _bad_usage(f"the variable {name} is not set", "Set it to the credential that the target takes.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _bad_usage(message: str, next_step: str) -> InputError:
    return InputError(Problem(message, next_step, code="bad-usage"))
