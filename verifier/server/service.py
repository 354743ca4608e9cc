"""A monitor and the HTTP server that shows it, from start to stop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

import uvicorn

from verifier.model.errors import usage_error
from verifier.monitor.monitor import Monitor
from verifier.monitor.state import EnvironmentState
from verifier.server.access import AccessRules
from verifier.server.addresses import Address, Hosts, public_url
from verifier.server.connections import MOST_HEAD_BYTES, BoundedConnection
from verifier.server.guard import Guard
from verifier.server.metrics import MetricSource
from verifier.server.routes import Routes

_STOP_SECONDS = 2


class Service:
    def __init__(
        self,
        monitor: Monitor,
        listen: str,
        *,
        access: str | None = None,
        url: str | None = None,
        hosts: Sequence[str] = (),
        log: Callable[[str], None],
    ) -> None:
        """It takes its port only once all else is in order. Raises InputError."""
        address = Address.parse(listen)
        if access is None and not address.ip.is_loopback:
            message = f"{address} can be reached from other machines, and there are no access rules"
            raise usage_error(message, "Add --access FILE, as docs/serve.md describes, or listen on 127.0.0.1.")
        rules = None if access is None else AccessRules(access, log)
        url = None if url is None else public_url(url)
        self.monitor, self.log = monitor, log
        self.metric_sources: list[MetricSource] = []
        self.companions: list[AbstractContextManager[object]] = []
        """What runs beside the monitor. Each is entered before that starts, and left after it has stopped."""
        routes = Routes(monitor, self.metric_sources)
        self._server = _server(Guard(routes.application(), Hosts(url, hosts), rules, log))
        self._socket = address.bind()
        self.address = replace(address, port=self._socket.getsockname()[1])
        local = f"localhost:{self.address.port}" if address.ip.is_unspecified else self.address
        self.url = url or f"http://{local}/"
        """Where people open the pages. It ends in a slash."""
        self._logged: dict[str, str] = {}
        monitor.subscribe(self._log_change)

    def run(self) -> None:
        """Serves until `stop` is called. In the main thread a signal ends it too, and is then raised again."""
        with ExitStack() as running:
            for part in (self._socket, *self.companions, self.monitor):
                running.enter_context(part)
            self.log(f"Listening on http://{self.address}/")
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _log_change(self, state: EnvironmentState) -> None:
        row = state.row
        reason = next((f" ({each['code']}: {each['message']})" for each in row["reasons"]), "")
        unrecorded = f"; not recorded: {state.report.record_failure}" if state.report.record_failure else ""
        news = f"{row['verdict']} {bool(unrecorded)}"
        if self._logged.get(state.name) != news:
            self._logged[state.name] = news
            self.log(f"{state.report.evaluated_at} {state.name}: {row['verdict']}{reason}{unrecorded}")


def _server(application: Guard) -> uvicorn.Server:
    # Requests are not logged, since a URL or an exception may hold a credential.
    config = uvicorn.Config(
        application,
        http=BoundedConnection,
        loop="asyncio",
        ws="none",
        lifespan="off",
        interface="asgi3",
        workers=1,
        log_config=None,
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        h11_max_incomplete_event_size=MOST_HEAD_BYTES,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    return uvicorn.Server(config)
