"""`verifier serve`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib.util import find_spec

from verifier.cli import console
from verifier.cli.flags import NO_VERDICT, add_fleet_flags
from verifier.model.errors import usage_error

_EXTRA = ("starlette", "uvicorn", "prometheus_client")


def configure(parser: ArgumentParser) -> None:
    add_fleet_flags(parser)
    parser.add_argument(
        "--listen",
        default="127.0.0.1:8080",
        metavar="ADDRESS:PORT",
        help="the default is 127.0.0.1:8080; any but a loopback address needs --access",
    )
    parser.add_argument("--access", metavar="FILE", help="the rules that say who may see which tenants")
    parser.add_argument("--url", metavar="URL", help="where people open the pages, for links and as an allowed Host")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="answer to this Host too; repeats"
    )
    parser.epilog = NO_VERDICT


def run(arguments: Namespace) -> int:
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        message = f"`verifier serve` needs packages that are not installed: {', '.join(missing)}"
        raise usage_error(message, "Run `pip install 'drift-verifier[serve]'`.")
    with suppress(KeyboardInterrupt):  # A signal is how a server is meant to end.
        _serve(arguments)
    console.note("Stopped.")
    return 0


def _serve(arguments: Namespace) -> None:
    from verifier.monitor.monitor import Monitor
    from verifier.notices.notifier import Notifier
    from verifier.server.service import Service

    monitor = Monitor(arguments.project, arguments.names, arguments.tenant, arguments.label)
    service = Service(
        monitor,
        arguments.listen,
        access=arguments.access,
        url=arguments.url,
        hosts=arguments.allow_host,
        log=console.note,
    )
    notifier = Notifier(monitor, service.url, service.log)
    service.companions.append(notifier)
    service.metric_sources.append(notifier.metrics)
    service.run()
