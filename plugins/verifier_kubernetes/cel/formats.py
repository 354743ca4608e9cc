"""The named formats. A check finds the same faults as the server does, and describes them in words of its own."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Callable
from functools import partial
from typing import Any

from verifier_kubernetes.cel.urls import request_uri
from verifier_kubernetes.cel.values import NoOverload, content, typed

_FORMAT = "kubernetes.NamedFormat"
_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_NAME = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?"
_ENDS = "and start and end with a letter or a digit"
_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE | re.ASCII)
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/]=|[A-Za-z0-9+/]{2})")
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", re.ASCII)
_TIME = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)", re.ASCII)

Check = Callable[[str], list[str]]


def _name(pattern: str, limit: int, rule: str) -> Check:
    def check(text: str) -> list[str]:
        faults = [f"must have at most {limit} characters"] if len(text.encode()) > limit else []
        return faults if re.fullmatch(pattern, text) else [*faults, f"must hold only {rule}"]

    return check


_label = _name(_LABEL, 63, f"lower-case letters, digits and '-', {_ENDS}")
_subdomain = _name(rf"{_LABEL}(?:\.{_LABEL})*", 253, f"lower-case letters, digits, '-' and '.', {_ENDS} in each part")
_letter_label = _name(
    rf"(?=[a-z]){_LABEL}", 63, "lower-case letters, digits and '-', start with a letter, and not end with '-'"
)
_plain_name = _name(_NAME, 63, f"letters, digits, '-', '_' and '.', {_ENDS}")


def _prefix(check: Check) -> Check:
    """A prefix may end in a dash. The server then overlooks the character before the dash too."""
    return lambda text: check(f"{text[:-2]}a" if len(text) > 1 and text.endswith("-") else text)


def _qualified_name(text: str) -> list[str]:
    *prefixes, name = text.split("/")
    if len(prefixes) > 1:
        return ["must have at most one '/'"]
    faults = [f"the prefix {fault}" for prefix in prefixes for fault in _subdomain(prefix)]
    return faults + [f"the name {fault}" for fault in ([] if name else ["must not be empty"]) + _plain_name(name)]


def _is_uri(text: str) -> bool:
    try:
        request_uri(text)
    except ValueError:
        return False
    return True


def _is_date(text: str) -> bool:
    found = _DATE.fullmatch(text)
    return found is not None and 1 <= int(found[3]) <= monthrange(int(found[1]), int(found[2]))[1]


def _is_datetime(text: str) -> bool:
    date, time, *_ = [*text.lower().split("t"), ""]
    return _is_date(date) and _TIME.fullmatch(time) is not None


def _whole(test: Callable[[str], object], noun: str) -> Check:
    return lambda text: [] if test(text) else [f"must be {noun}"]


_CHECKS: dict[str, Check] = {
    "dns1123Label": _label,
    "dns1123Subdomain": _subdomain,
    "dns1035Label": _letter_label,
    "dns1123LabelPrefix": _prefix(_label),
    "dns1123SubdomainPrefix": _prefix(_subdomain),
    "dns1035LabelPrefix": _prefix(_letter_label),
    "qualifiedName": _qualified_name,
    "labelValue": lambda text: _plain_name(text) if text else [],
    "uri": _whole(_is_uri, "an absolute URL or path"),
    "uuid": _whole(_UUID.fullmatch, "a UUID"),
    "byte": _whole(_BASE64.fullmatch, "base64"),
    "date": _whole(_is_date, "a date such as 2030-01-31"),
    "datetime": _whole(_is_datetime, "a time such as 2030-01-31T12:00:00Z"),
}


def _named(name: Any) -> dict[str, str] | None:
    return {_FORMAT: name} if typed(name, str) in _CHECKS else None


def _validate(value: Any, text: Any) -> list[str] | None:
    check = _CHECKS.get(content(value, _FORMAT, str))
    if check is None:
        raise NoOverload
    return check(typed(text, str)) or None


CALLS: dict[str, Callable[..., Any]] = {
    **{f"format.{name}": partial(_named, name) for name in _CHECKS},
    "format.named": _named,
    ".validate": _validate,
}
