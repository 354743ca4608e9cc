"""What `/metrics` tells beyond a report's own gauges."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

from verifier import __version__
from verifier.model.verdict import Verdict
from verifier.monitor.state import EnvironmentState
from verifier.output.prometheus import Metric, render_metrics, report_metrics

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

MetricSource = Callable[[str], Iterable[Metric]]
"""Gives the metrics of the environment with this name. It is asked only about those that the viewer may see."""

_OF_THE_MONITOR = {
    "judgements": ("judgements_total", "How often it was judged."),
    "judgementSeconds": ("judgement_duration_seconds", "How long the last judgement took."),
    "renders": ("renders_total", "How often its desired state was read."),
    "records": ("records_total", "Writes to the ledger."),
    "recordFailures": ("record_failures_total", "Writes that the ledger did not take."),
    "watches": ("watches", "Open watches."),
    "polled": ("polled", "Lists that are read at intervals, since they cannot be watched."),
    "lists": ("lists_total", "Lists that were read for its watches."),
    "events": ("watch_events_total", "Changes that its watches told of."),
    "lost": ("watches_lost_total", "Watches that broke off."),
}


def exposition(states: Sequence[EnvironmentState], sources: Sequence[MetricSource], *, with_process: bool) -> bytes:
    """The process works for every tenant, so its own figures are only for those who see all."""
    by_name = {
        each.name: [*_state_metrics(each), *(one for ask in sources for one in ask(each.name))] for each in states
    }
    own = [
        Metric("build_info", "The version of the server.", 1, {"version": __version__}),
        Metric("environments", "Environments that are served.", len(states)),
    ]
    text = render_metrics(by_name, own).encode()
    if not with_process:
        return text
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return text + generate_latest(registry)


def _state_metrics(state: EnvironmentState) -> Iterator[Metric]:
    yield from report_metrics(state.report, Verdict(state.row["verdict"]))
    about = {key: state.written.get(key) or "" for key in ("tenant", "owner")}
    yield Metric("environment_info", "Its tenant and its owner.", 1, about)
    observed = int(state.observed_at.timestamp()) if state.observed_at else 0
    yield Metric("observed_timestamp_seconds", "When the target was last really observed; 0 if never.", observed)
    failing = int(bool(state.report.record_failure))
    yield Metric("ledger_failing", "1 if the ledger did not take the last write.", failing)
    for key, (name, meaning) in _OF_THE_MONITOR.items():
        yield Metric(name, meaning, state.counters.get(key, 0))
