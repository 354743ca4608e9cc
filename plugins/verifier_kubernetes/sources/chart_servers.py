"""Ask a Helm repository or a registry, without credentials, what it has now.

Any failure gives an empty answer. Helm then makes the request itself, and explains what is wrong.
"""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from verifier_kubernetes.nodes import child, sequence, text

_SECONDS = 10
_MOST_PAGES = 100
_NEXT_PAGE = re.compile(r'<([^>]*)>;\s*rel="?next')
_LONGEST_INDEX = 256 * 1024 * 1024
_ACCEPT = {"Accept": "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json"}
_DIGEST = re.compile(r"sha\d+:[0-9a-f]{64,128}")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_FAILURES = (urllib3.exceptions.HTTPError, OSError, ValueError)


def index_digest(repository: str) -> str:
    """The index holds the digest of each chart, so it changes whenever one of them does."""
    with suppress(*_FAILURES):
        parts = urlsplit(repository)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/index.yaml").geturl()
        with _request("GET", url, {"Accept-Encoding": "gzip"}) as answer:
            index = answer.read(_LONGEST_INDEX) if answer.status == HTTPStatus.OK else b""
        if b"digest" in index and len(index) < _LONGEST_INDEX:
            return hashlib.sha256(index).hexdigest()
    return ""


def manifest_digest(reference: str, tag: str, plain_http: bool) -> str:
    with suppress(*_FAILURES):
        answer = _ask_registry("HEAD", f"{_place_of(reference, plain_http)}/manifests/{quote(tag)}", _ACCEPT)
        digest = answer.headers.get("Docker-Content-Digest", "")
        if answer.status == HTTPStatus.OK and _DIGEST.fullmatch(digest):
            return digest
    return ""


def tags_of(reference: str, plain_http: bool) -> list[str]:
    """All the tags, or none if the whole list cannot be had."""
    url, tags = f"{_place_of(reference, plain_http)}/tags/list", list[str]()
    with suppress(*_FAILURES):
        page = f"{url}?n=1000"
        for _ in range(_MOST_PAGES):
            with _ask_registry("GET", page, {}) as answer:
                if answer.status != HTTPStatus.OK:
                    break
                tags += map(text, sequence(child(answer.json()).get("tags")))
            if not (following := _NEXT_PAGE.search(answer.headers.get("Link", ""))):
                return tags
            page = f"{url}?{urlsplit(following[1]).query}"
    return []


def _place_of(reference: str, plain_http: bool) -> str:
    host, _, name = reference.removeprefix("oci://").partition("/")
    host = "registry-1.docker.io" if host == "docker.io" else host
    return f"{'http' if plain_http else 'https'}://{host}/v2/{name}"


def _ask_registry(method: str, url: str, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
    answer = _request(method, url, headers)
    if answer.status == HTTPStatus.UNAUTHORIZED and (token := _token(answer.headers.get("WWW-Authenticate", ""))):
        answer.close()
        return _request(method, url, headers | {"Authorization": f"Bearer {token}"})
    return answer


def _token(challenge: str) -> str:
    """Public registries too ask for a token, which they give to anyone."""
    fields = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
    if not challenge.lower().startswith("bearer ") or "realm" not in fields:
        return ""
    query = urlencode({key: fields[key] for key in ("service", "scope") if key in fields})
    with _request("GET", f"{fields['realm']}?{query}", {}) as answer:
        found = child(answer.json())
    return text(found.get("token") or found.get("access_token"))


def _request(method: str, url: str, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
    """It takes the same proxy as Helm would."""
    parts = urlsplit(url)
    is_direct = parts.hostname in _LOOPBACK or proxy_bypass(parts.netloc)
    proxy = None if is_direct else getproxies().get(parts.scheme)
    pool = urllib3.ProxyManager(proxy) if proxy else urllib3.PoolManager()
    retries = urllib3.Retry(connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False)
    return pool.request(
        method, url, headers=headers, timeout=_SECONDS, retries=retries, preload_content=method == "HEAD"
    )
