"""URLs as Go's net/url reads them. Python's parser accepts and splits many texts differently."""

from __future__ import annotations

import re
from collections.abc import Callable
from ipaddress import IPv6Address
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, unquote_plus, unquote_to_bytes

from verifier_kubernetes.cel.values import NoOverload, content, typed

_URL = "kubernetes.URL"
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_USER = re.compile(r"[\w.:~!$&'()*+,;=%@-]*", re.ASCII)
_HOST = re.compile(r"""(?:[\w.~!$&'()*+,;=:\[\]<>"-]|[^\x00-\x7f]|%25|%[89A-Fa-f][0-9A-Fa-f])*""", re.ASCII)
_BRACKETED = re.compile(r"\[(.*)\](?::[0-9]*)?")
_PORT = re.compile(r":([0-9]*)\Z")
_ESCAPED_PATH = re.compile(r"[\w.~!$&'()*+,;=:@\[\]%/-]*", re.ASCII)


class Url(NamedTuple):
    scheme: str = ""
    opaque: str = ""
    user: str = ""
    host: str = ""
    path: str = ""
    query: str = ""
    """With its question mark, since a bare one makes two URLs differ."""
    fragment: str = ""


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("not a URL")


def _host(text: str) -> str:
    _require(_HOST.fullmatch(text))
    if bracketed := _BRACKETED.fullmatch(text):
        IPv6Address(unquote(bracketed[1]))
    else:
        _require(not text.startswith("[") and (":" not in text or _PORT.search(text)))
    return unquote(text)


def _escaped(path: str) -> str:
    _require(not _BAD_ESCAPE.search(path))
    return path if _ESCAPED_PATH.fullmatch(path) else quote(unquote_to_bytes(path), safe="$&+,/:;=@")


def _parsed(text: str, is_request: bool) -> Url:
    _require(not _CONTROL.search(text))
    if text == "*":
        return Url(path=text)
    found = _SCHEME.match(text)
    scheme = found[1].lower() if found else ""
    rest, mark, query = text[found.end() if found else 0 :].partition("?")
    if not rest.startswith("/"):
        _require(scheme)
        return Url(scheme, opaque=rest, query=mark + query)
    user = at = host = ""
    if rest.startswith("//") and (scheme or not (is_request or rest.startswith("///"))):
        authority, slash, path = rest[2:].partition("/")
        user, at, host = authority.rpartition("@")
        _require(_USER.fullmatch(user) and not _BAD_ESCAPE.search(user))
        rest = slash + path
    return Url(scheme, "", user + at, _host(host), _escaped(rest), mark + query)


def request_uri(text: str) -> Url:
    """An absolute URL or an absolute path. A `#` is not special here."""
    return _parsed(text, is_request=True)


def _url(text: Any) -> dict[str, list[str]]:
    request_uri(typed(text, str))
    rest, _, fragment = text.partition("#")
    _require(not _BAD_ESCAPE.search(fragment))
    return {_URL: list(_parsed(rest, is_request=False)._replace(fragment=fragment))}


def _held(value: Any) -> Url:
    parts = content(value, _URL, list)
    if len(parts) != len(Url._fields):
        raise NoOverload
    return Url(*(typed(part, str) for part in parts))


def _hostname(value: Any) -> str:
    name = _PORT.sub("", _held(value).host)
    return name[1:-1] if name.startswith("[") and name.endswith("]") else name


def _port(value: Any) -> str:
    found = _PORT.search(_held(value).host)
    return found[1] if found else ""


def _query(value: Any) -> dict[str, list[str]]:
    """Go skips a pair that has a semicolon or a bad escape."""
    values: dict[str, list[str]] = {}
    for pair in _held(value).query[1:].split("&"):
        if pair and ";" not in pair and not _BAD_ESCAPE.search(pair):
            key, _, item = pair.partition("=")
            values.setdefault(unquote_plus(key, errors="strict"), []).append(unquote_plus(item, errors="strict"))
    return values


CALLS: dict[str, Callable[..., Any]] = {
    "url": _url,
    ".getScheme": lambda value: _held(value).scheme,
    ".getHost": lambda value: _held(value).host,
    ".getHostname": _hostname,
    ".getPort": _port,
    ".getEscapedPath": lambda value: _held(value).path,
    ".getQuery": _query,
}
