"""Resolve a name as other programs do, or at the DNS server that a probe names."""

from __future__ import annotations

import ipaddress
import socket
import threading
from concurrent.futures import Future
from typing import Any, NamedTuple

from verifier.probes.attempt import Attempt, Unanswered, WrongAnswer
from verifier.project.probes import host_and_port, is_address

_NO_SUCH_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))


class Resolution(NamedTuple):
    addresses: list[str]
    """In the order in which to try them. There is at least one."""
    aliases: list[str]
    """The names that CNAME records led to."""
    unanswered: str | None = None
    """The type of record for which the server failed."""


def resolve(name: str, server: str | None, attempt: Attempt) -> Resolution:
    """Raises NoAnswer or WrongAnswer."""
    if is_address(name):
        return Resolution([name], [])
    attempt.cited["resolver"] = server or "system"
    addresses, aliases, unanswered = _from_server(name, server, attempt) if server else _from_system(name, attempt)
    if not addresses:
        raise WrongAnswer(addresses=[])
    return Resolution(
        list(dict.fromkeys(str(ipaddress.ip_address(each)) for each in addresses)),
        sorted({each.lower().rstrip(".") for each in aliases if each} - {name.lower().rstrip(".")}),
        unanswered,
    )


def _from_system(name: str, attempt: Attempt) -> Resolution:
    result: Future[list[Any]] = Future()

    def look_up() -> None:
        try:
            result.set_result(socket.getaddrinfo(name, None, type=socket.SOCK_STREAM, flags=socket.AI_CANONNAME))
        except OSError as error:
            result.set_exception(error)

    # The system's resolver cannot be interrupted, so a slow lookup is left behind in a thread.
    threading.Thread(target=look_up, daemon=True).start()
    try:
        found = result.result(attempt.left())
    except TimeoutError:
        raise attempt.late from None
    except OSError as error:
        if error.errno in _NO_SUCH_NAME:
            return Resolution([], [])
        raise Unanswered("the system's resolver failed") from None
    return Resolution([each[4][0] for each in found], [each[3] for each in found])


def _from_server(name: str, server: str, attempt: Attempt) -> Resolution:
    """One type of record may fail while the other is answered. Only the probe's checks know if that matters."""
    addresses: list[str] = []
    aliases: list[str] = []
    failures: dict[str, Unanswered] = {}
    for record in ("A", "AAAA"):
        try:
            found = _query(name, record, server, attempt.left() / 2)
        except Unanswered as failure:
            failures[record] = failure
            continue
        if found is None:
            return Resolution(addresses, aliases)
        addresses += found.addresses
        aliases += found.aliases
    if failures and not addresses:
        raise next(iter(failures.values()))
    return Resolution(addresses, aliases, next(iter(failures), None))


def _query(name: str, record: str, server: str, seconds: float) -> Resolution | None:
    """None if the name does not exist. Raises NoAnswer."""
    import dns.exception
    import dns.flags
    import dns.resolver

    resolver = dns.resolver.Resolver(configure=False)
    address, resolver.port = host_and_port(server, 53)
    resolver.nameservers = [address]
    try:
        answer = resolver.resolve(name, record, search=False, raise_on_no_answer=False, lifetime=seconds)
    except dns.resolver.NXDOMAIN:
        return None
    except dns.exception.Timeout:
        raise Unanswered("the DNS server did not answer in time") from None
    except (dns.exception.DNSException, OSError):
        raise Unanswered("the DNS server failed or refused the query") from None
    aliases = [str(each.target) for records in answer.chaining_result.cnames for each in records]
    authority = {records.rdtype.name for records in answer.response.authority}
    # A server that does not recurse may only point elsewhere, which says nothing about the addresses.
    points_elsewhere = "NS" in authority or (aliases and not answer.response.flags & dns.flags.RA)
    if answer.rrset is None and points_elsewhere and "SOA" not in authority:
        raise Unanswered("the DNS server referred to another server")
    return Resolution([each.address for each in answer], aliases)
