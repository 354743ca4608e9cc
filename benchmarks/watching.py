"""Measure the monitor behind `verifier serve` against a real API server. See docs/benchmarks.md."""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import urllib3
from live_workload import live_workload
from measuring import BenchmarkError, Setup

from verifier.monitor.monitor import Monitor

Figure = tuple[str, float, float | None]
"""What was measured, its value, and the highest value that passes."""
_PATIENCE_SECONDS = 300


class Bench:
    def __init__(self, setup: Setup, idle_seconds: float) -> None:
        self.folder, self.idle_seconds = setup.folder, idle_seconds
        self.desired = str(live_workload(setup).files.desired)
        kubeconfig = setup.folder / "cluster" / "kubeconfig"
        config = json.loads(kubeconfig.read_text())
        self.target = {"kubeconfig": str(kubeconfig), "context": config["current-context"]}
        self._server = config["clusters"][0]["cluster"]["server"]
        self._token = config["users"][0]["user"]["token"]
        self._pool = urllib3.PoolManager(ca_certs=str(setup.folder / "cluster" / "certs" / "apiserver.crt"))

    def send(self, method: str, path: str, body: dict[str, Any]) -> None:
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content}
        if self._pool.request(method, self._server + path, body=json.dumps(body), headers=headers).status >= 300:
            raise BenchmarkError(f"{method} {path} failed")

    def environment(self, name: str, objects: int, *more: str) -> dict[str, Any]:
        """A namespace with ConfigMaps, in which every kind is searched for orphans."""
        self.send("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        declared = []
        for number in range(objects):
            metadata = {"name": f"c{number}", "namespace": name, "labels": {"of": name}}
            declared.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"n": "declared"}})
            self.send("POST", f"/api/v1/namespaces/{name}/configmaps", declared[-1])
        (file := self.folder / f"{name}.json").write_text(
            json.dumps({"apiVersion": "v1", "kind": "List", "items": declared})
        )
        return {"desired": {"paths": [str(file), *more]}, "target": self.target, "scope": {"selector": f"of={name}"}}

    def monitor(self, environments: dict[str, Any]) -> Monitor:
        project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "environments": environments}
        (self.folder / "verifier.yaml").write_text(json.dumps(project))
        return Monitor(self.folder)

    def edit(self, name: str, value: str) -> None:
        self.send("PATCH", f"/api/v1/namespaces/{name}/configmaps/c0", {"data": {"n": value}})

    def latency(self, monitor: Monitor, name: str, value: str) -> float:
        def is_shown() -> bool:
            state = monitor.state(name)
            assert state is not None
            findings = state.report.resource(f"ConfigMap/{name}/c0").findings
            return [each.observed for each in findings] == ([] if value == "declared" else [value])

        self.edit(name, value)
        return _until(is_shown)

    def idle_percent(self) -> float:
        time.sleep(3)
        started = time.process_time()
        time.sleep(self.idle_seconds)
        return 100 * (time.process_time() - started) / self.idle_seconds


def _until(holds: Callable[[], bool]) -> float:
    started = time.monotonic()
    while not holds():
        if time.monotonic() - started > _PATIENCE_SECONDS:
            raise BenchmarkError("the monitor did not reach the expected state")
        time.sleep(0.02)
    return time.monotonic() - started


def _first_reports(monitor: Monitor) -> float:
    return _until(lambda: all(state.last_observed is not None for state in monitor.states()))


def _resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def large(bench: Bench) -> Iterator[Figure]:
    with bench.monitor({"large": bench.environment("large", 1, bench.desired)}) as monitor:
        yield "seconds to the first report", _first_reports(monitor), None
        cpu = time.process_time()
        seconds = [bench.latency(monitor, "large", value) for value in ("edited", "declared") * 3]
        yield "seconds from an edit to its verdict, the worst of six", max(seconds), 5
        yield "CPU seconds for each edit", (time.process_time() - cpu) / len(seconds), None
        yield "idle CPU, in percent of a core", bench.idle_percent(), 2
        yield "watches", monitor.states()[0].counters["watches"], None
        yield "MiB", _resident_mib(), None


def edits(bench: Bench) -> Iterator[Figure]:
    sizes = []
    with bench.monitor({"edits": bench.environment("edits", 20)}) as monitor:
        _first_reports(monitor)
        for thousand in range(10):
            for number in range(1000):
                bench.edit("edits", f"edit {thousand}-{number}")
            bench.latency(monitor, "edits", "declared")
            sizes.append(_resident_mib())
        yield "judgements of 10,000 edits", monitor.states()[0].counters["judgements"], None
    yield "MiB after 10,000 edits, divided by that after 2,000", sizes[-1] / sizes[1], 1.05


def many(bench: Bench) -> Iterator[Figure]:
    names = [f"many-{number}" for number in range(50)]
    with bench.monitor({name: bench.environment(name, 20) for name in names}) as monitor:
        yield "seconds to the first reports of 50 environments", _first_reports(monitor), None
        yield "idle CPU, in percent of a core", bench.idle_percent(), None
        seconds = [bench.latency(monitor, name, "edited") for name in names[::10]]
        yield "seconds from an edit to its verdict, the worst of five", max(seconds), 5
        yield "environments that are unknown", sum(each.row["verdict"] == "unknown" for each in monitor.states()), 0
        yield "watches", sum(state.counters["watches"] for state in monitor.states()), None
        yield "MiB", _resident_mib(), None


def main() -> int:
    benchmarks = {each.__name__: each for each in (large, edits, many)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)} (default: all)")
    parser.add_argument("--objects", type=int, default=2000, help="size of the large workload (default: 2000)")
    parser.add_argument("--example", action="store_true", help="use copies of examples/shop as the workload")
    parser.add_argument("--idle", type=float, default=300, metavar="SECONDS", help="how long to idle (default: 300)")
    arguments, missed = parser.parse_args(), False
    if unknown := set(arguments.names) - benchmarks.keys():
        parser.error(f"there is no benchmark {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="verifier-benchmarks-") as folder, ExitStack() as servers:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_STATE_HOME=f"{folder}/state")
        try:
            bench = Bench(Setup(Path(folder), arguments.objects, arguments.example, servers), arguments.idle)
            for name in arguments.names or benchmarks:
                for what, value, bar in benchmarks[name](bench):
                    outcome = "" if bar is None else f" (bar: at most {bar}, {'met' if value <= bar else 'MISSED'})"
                    print(f"{name}: {what}: {round(value, 2):g}{outcome}", flush=True)
                    missed = missed or (bar is not None and value > bar)
        except BenchmarkError as error:
            print(error, file=sys.stderr)
            return 2
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
