"""Ask all the probes of an environment at once."""

from __future__ import annotations

import socket
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from ssl import SSLContext
from typing import Any, NamedTuple

from verifier.cel import CelEngine
from verifier.model.errors import InputError
from verifier.model.probes import NO_ANSWER, expects_redirect, question_of
from verifier.model.sides import Entry
from verifier.model.times import format_time, parse_duration
from verifier.probes.access import secret_headers, secret_texts, tls_context
from verifier.probes.attempt import Attempt, Unanswered, WrongAnswer
from verifier.probes.connection import certificate_of, connect
from verifier.probes.excerpts import Paths, excerpt_of, needs_body, paths_read
from verifier.probes.names import resolve
from verifier.probes.web import Reply, WebRequest, fetch
from verifier.project.probes import Probe, host_and_port
from verifier.secrets.sealer import Sealer

_AT_ONCE = 32
_USUAL_TIMEOUT = "10s"


class _Task(NamedTuple):
    entry: Entry
    probe: Probe
    paths: Paths


class _Access(NamedTuple):
    headers: dict[str, str]
    tls: SSLContext
    secrets: set[str]


class Prober:
    """Making one checks the probes' expressions. It needs no credentials and makes no request. Raises InputError."""

    def __init__(self, declared: Sequence[Entry], base: Path, engine: CelEngine) -> None:
        self._base = base
        self._tasks = []
        for entry in declared:
            probe = Probe.model_validate(entry.value)
            with _placed(entry):
                self._tasks.append(_Task(entry, probe, paths_read(probe, engine)))

    @cached_property
    def access(self) -> list[_Access]:
        """What each probe connects with. It is read once. Raises InputError."""
        found = []
        # Loading the system's certificates is slow, so probes with the same settings share a context.
        contexts: dict[tuple[str | None, ...], SSLContext] = {}
        for entry, probe, _ in self._tasks:
            with _placed(entry):
                if (key := (probe.ca_file, probe.client_cert_env, probe.client_key_env)) not in contexts:
                    contexts[key] = tls_context(probe, self._base)
                headers = secret_headers(probe)
                found.append(_Access(headers, contexts[key], secret_texts(probe, headers)))
        return found

    def answers(self, sealer: Sealer) -> list[Entry]:
        """One answer for each probe, even if it only says why there was none. Raises InputError."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            results = list(pool.map(_ask, self._tasks, self.access))
        secrets = {text for each in self.access for text in each.secrets}
        return [
            Entry(
                entry.id,
                excerpt_of(result, probe, paths, secrets, sealer) if isinstance(result, Reply) else result,
                cited=cited,
                notes={"question": question_of(entry)},
            )
            for (entry, probe, paths), (result, cited) in zip(self._tasks, results, strict=True)
        ]


@contextmanager
def _placed(entry: Entry) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        assert entry.origin
        raise InputError(
            replace(each, message=f"{entry.id}: {each.message}", file=entry.origin.file, line=entry.origin.line)
            for each in error.problems
        ) from None


def _ask(task: _Task, access: _Access) -> tuple[Reply | dict[str, Any], dict[str, str]]:
    with Attempt(parse_duration(task.probe.timeout or _USUAL_TIMEOUT).total_seconds()) as attempt:
        try:
            result = _answer(task, access, attempt)
        except WrongAnswer as wrong:
            result = wrong.fields
        except Unanswered as why:
            result = {NO_ANSWER: str(why)}
    return result, {"probedFrom": socket.gethostname(), "time": format_time(datetime.now(UTC)), **attempt.cited}


def _answer(task: _Task, access: _Access, attempt: Attempt) -> Reply | dict[str, Any]:
    entry, probe, paths = task
    if probe.dns:
        found = resolve(probe.dns, probe.dns_server, attempt)
        gap = {"unanswered": found.unanswered} if found.unanswered else {}
        return {"addresses": sorted(found.addresses), "aliases": found.aliases, **gap}
    if probe.tls:
        host, port = host_and_port(probe.tls, 443)
        return {"certificate": certificate_of(connect(host, port, probe.dns_server, access.tls, attempt))}
    assert probe.http
    headers, follows = {**(probe.send or {}), **access.headers}, not expects_redirect(entry)
    return fetch(
        WebRequest(probe.http, headers, probe.dns_server, access.tls, follows, needs_body(probe, paths)), attempt
    )
