"""IP addresses and CIDRs. Each is held as its canonical text, so that equal ones compare equal."""

from __future__ import annotations

import re
from collections.abc import Callable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

from verifier_kubernetes.cel.values import content, holds, typed

_IP, _CIDR = "net.IP", "net.CIDR"
_LENGTH = re.compile(r"0|[1-9][0-9]{0,2}")
_BROADCAST = IPv4Address("255.255.255.255")


def _parsed(text: Any) -> IPv4Address | IPv6Address:
    address = ip_address(typed(text, str))
    if isinstance(address, IPv6Address) and (address.scope_id or address.ipv4_mapped is not None):
        raise ValueError("zones and IPv4-mapped addresses are not allowed")
    return address


def ip(text: Any) -> dict[str, str]:
    return {_IP: str(_parsed(text))}


def cidr(text: Any) -> dict[str, str]:
    written, _, length = typed(text, str).rpartition("/")
    address = _parsed(written)
    if not _LENGTH.fullmatch(length) or int(length) > address.max_prefixlen:
        raise ValueError("invalid prefix length")
    return {_CIDR: f"{address}/{length}"}


def _address(value: Any) -> IPv4Address | IPv6Address:
    return ip_address(content(value, _IP, str))


def _network(value: Any) -> IPv4Network | IPv6Network:
    return ip_network(content(value, _CIDR, str), strict=False)


def _contains_ip(outer: Any, inner: Any) -> bool:
    return _address(ip(inner) if isinstance(inner, str) else inner) in _network(outer)


def _contains_cidr(outer: Any, inner: Any) -> bool:
    large, small = _network(outer), _network(cidr(inner) if isinstance(inner, str) else inner)
    return small.network_address in large and large.prefixlen <= small.prefixlen


def _is_link_local_multicast(value: Any) -> bool:
    packed = _address(value).packed
    return packed[:3] == b"\xe0\0\0" if len(packed) == 4 else packed[0] == 0xFF and packed[1] & 0x0F == 2


def _is_global_unicast(value: Any) -> bool:
    """As in Go, private addresses count too."""
    address = _address(value)
    is_special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not is_special and address != _BROADCAST


CALLS: dict[str, Callable[..., Any]] = {
    "ip": ip,
    "ip.isCanonical": lambda text: str(_parsed(text)) == text,
    ".family": lambda value: _address(value).version,
    ".isUnspecified": lambda value: _address(value).is_unspecified,
    ".isLoopback": lambda value: _address(value).is_loopback,
    ".isLinkLocalMulticast": _is_link_local_multicast,
    ".isLinkLocalUnicast": lambda value: _address(value).is_link_local,
    ".isGlobalUnicast": _is_global_unicast,
    "cidr": cidr,
    ".containsIP": _contains_ip,
    ".containsCIDR": _contains_cidr,
    ".ip": lambda value: ip(content(value, _CIDR, str).partition("/")[0]),
    ".masked": lambda value: {_CIDR: str(_network(value))},
    ".prefixLength": lambda value: _network(value).prefixlen,
    "string": lambda value: content(value, _IP if holds(value, _IP) else _CIDR, str),
}
