"""Where the server listens, and the names under which it answers."""

from __future__ import annotations

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

from verifier.model.errors import usage_error

_HOST = re.compile(r"(?:\[(?P<literal>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::(?P<port>[0-9]{1,5}))?")
_URL = re.compile(r"https?://(?P<host>[^/]+)(/[A-Za-z0-9._~%/-]*)?")


@dataclass(frozen=True, slots=True)
class Address:
    ip: IPv4Address | IPv6Address
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        """No name is looked up, since its address could change between the check and the use. Raises InputError."""
        found = _HOST.fullmatch(text.lower())
        name = _host_name(text)
        ip = _ip("127.0.0.1" if name == "localhost" else name)
        if found is None or ip is None or not found["port"] or int(found["port"]) > 65535:
            raise usage_error("--listen is not an IP address with a port", "Write it as 127.0.0.1:8080 or [::1]:8080.")
        return cls(ip, int(found["port"]))

    def __str__(self) -> str:
        return f"[{self.ip}]:{self.port}" if self.ip.version == 6 else f"{self.ip}:{self.port}"

    def bind(self) -> socket.socket:
        """Raises InputError."""
        family = socket.AF_INET6 if self.ip.version == 6 else socket.AF_INET
        both = family == socket.AF_INET6 and self.ip.is_unspecified and socket.has_dualstack_ipv6()
        try:
            return socket.create_server((str(self.ip), self.port), family=family, dualstack_ipv6=both)
        except OSError as error:
            raise usage_error(f"cannot listen on {self}: {error.strerror}", "Choose another with --listen.") from None


def public_url(text: str) -> str:
    """The URL with a closing slash. Raises InputError."""
    found = _URL.fullmatch(text)
    if found is None or _host_name(found["host"]) is None:
        next_step = "Write it as https://verifier.example.com/, without credentials or a query."
        raise usage_error("--url is not the address of a site", next_step)
    return text.rstrip("/") + "/"


class Hosts:
    """A page of another site can point its own name at this server, so only known names get an answer."""

    def __init__(self, url: str | None, names: Iterable[str]) -> None:
        """Raises InputError."""
        self._names = {"localhost", *map(_host_name, [*names, *([url.split("/")[2]] if url else [])])}
        if None in self._names:
            raise usage_error("--allow-host is not the name of a host", "Give one whole name, without a scheme.")

    def accepts(self, header: str, reached_at: str | None) -> bool:
        """`reached_at` is the local address of the connection, which is how Prometheus names a Pod."""
        name = _host_name(header)
        ip = _ip(name)
        return name in self._names or (ip is not None and (ip.is_loopback or ip == _ip(reached_at)))


def is_ip_address(header: str) -> bool:
    return _ip(_host_name(header)) is not None


def _host_name(text: str) -> str | None:
    """The port does not count, since a forwarded port differs from the one that the server has."""
    found = _HOST.fullmatch(text.lower())
    return (found["literal"] or found["name"].removesuffix(".")) if found else None


def _ip(name: str | None) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        ip = ip_address(name or "")
        return (ip.ipv4_mapped if isinstance(ip, IPv6Address) else None) or ip
    return None
