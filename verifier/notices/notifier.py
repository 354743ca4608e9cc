"""Passes a monitor's reports to the channels that the project names."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from verifier.ledger.chain import LedgerError
from verifier.model.errors import InputError, Problem, gathered, usage_error
from verifier.monitor.monitor import Monitor
from verifier.monitor.state import EnvironmentState
from verifier.notices.account import Delays
from verifier.notices.sighting import sighting_of
from verifier.output.prometheus import Metric
from verifier.project.file import Project

if TYPE_CHECKING:
    from verifier.notices.courier import Courier

_STOP_SECONDS = 5.0
_METRICS = {
    "sent": ("notifications_sent_total", "Messages that the channel took."),
    "failed": ("notification_failures_total", "Attempts to deliver a message that failed."),
    "unsent": ("notifications_waiting", "Messages that are still to be delivered."),
    "storeFailing": ("notification_state_failing", "1 if what the channel was told cannot be read or stored."),
}


class Notifier:
    def __init__(self, monitor: Monitor, pages: str, log: Callable[[str], None], delays: Delays | None = None) -> None:
        """`pages` is the address for links. Raises InputError if a channel of a served environment cannot be used."""
        self._monitor, self._pages, self._log, self._delays = monitor, pages, log, delays or Delays()
        self._couriers: dict[str, Courier] = {}
        self._unusable: set[str] = set()
        problems = list(_idle_patterns(monitor.project))
        for variable in sorted({each for state in monitor.states() for each in self._variables(state.name)}):
            with gathered(problems):
                self._couriers[variable] = self._courier(variable)
        if problems:
            raise InputError(problems)
        monitor.subscribe(self._hear)

    def __enter__(self) -> Notifier:
        for courier in self._couriers.values():
            courier.start()
        return self

    def __exit__(self, *_: object) -> None:
        """A delivery that is under way may finish, so that the next start does not repeat it."""
        deadline, couriers = time.monotonic() + _STOP_SECONDS, list(self._couriers.values())
        for courier in couriers:
            courier.stop()
        for courier in couriers:
            courier.join(max(0.0, deadline - time.monotonic()))

    def metrics(self, environment: str) -> Iterator[Metric]:
        for variable in self._variables(environment):
            courier = self._couriers.get(variable)
            counters = courier.counters(environment) if courier else {"storeFailing": int(variable in self._unusable)}
            for key, (name, meaning) in _METRICS.items():
                yield Metric(name, meaning, counters.get(key, 0), {"channel": variable})

    def _variables(self, environment: str) -> list[str]:
        return sorted({rule.url_variable for rule in self._monitor.project.notify if rule.covers(environment)})

    def _serves(self, variable: str, environment: str) -> bool:
        return variable in self._variables(environment) and self._monitor.state(environment) is not None

    def _courier(self, variable: str) -> Courier:
        if find_spec("apprise") is None:
            raise usage_error("notify: Apprise is not installed", "Run `pip install 'drift-verifier[serve]'`.")
        # Apprise is loaded only for a project that has a channel.
        from verifier.notices.channel import Channel
        from verifier.notices.courier import Courier
        from verifier.notices.store import AccountStore

        channel = Channel(variable, self._pages)
        try:
            store = AccountStore(self._monitor.project, variable)
        except LedgerError as error:
            raise usage_error(f"notify: {error}", f"Correct `ledger` in {self._monitor.project.file}.") from None
        return Courier(channel, store, self._delays, partial(self._serves, variable), self._log)

    def _hear(self, state: EnvironmentState) -> None:
        if variables := self._variables(state.name):
            sighting = sighting_of(state.report)
            for variable in variables:
                if courier := self._couriers.get(variable) or self._added(variable):
                    courier.take(state.name, sighting)

    def _added(self, variable: str) -> Courier | None:
        """For a channel that an edit of the project file brought. Its fault must not end the server."""
        try:
            courier = self._couriers[variable] = self._courier(variable)
        except InputError as error:
            if variable not in self._unusable:
                self._log(str(error))
            self._unusable.add(variable)
            return None
        courier.start()
        return courier


def _idle_patterns(project: Project) -> Iterator[Problem]:
    """A misspelt name would leave an environment without its channel, and nobody would know."""
    for index, rule in enumerate(project.notify):
        for pattern in rule.environments:
            if not any(fnmatchcase(name, pattern) for name in project.names):
                line = project.document.line_of(["notify", index, "environments"])
                message = f"notify: no environment matches `{pattern}`"
                yield Problem(message, "Correct the name, or remove it.", project.file, line)
