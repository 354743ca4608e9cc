"""What the monitor and `fleet --every` write to the ledger, and read from it."""

import json
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import verifier
from support.cli import run
from support.monitors import QUICK, eventually, reaches
from support.objects import config_map, served
from verifier.ledger.chain import LedgerError
from verifier.ledger.recorder import record_report
from verifier.ledger.store import open_ledger
from verifier.monitor import scribe
from verifier.monitor.monitor import Monitor
from verifier.monitor.pace import Pace

BUSY = replace(QUICK, poll=0.1, first_heartbeat=0.1)


def write_project(ledger, *names):
    entry = {"desired": {"paths": ["web.json"]}, "observed": {"file": "dump.json"}}
    environments = {name: entry | {"tenant": name} for name in names}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": ledger, "environments": environments}
    Path("verifier.yaml").write_text(json.dumps(project))


def observe(mode, version="7"):
    Path("next.json").write_text(json.dumps(served(config_map(mode=mode), resourceVersion=version)))
    Path("next.json").replace("dump.json")


def recorded(location, name, kind="verification"):
    with open_ledger(location, Path()) as ledger:
        return [record.body.get("verdict") for record in ledger.records(kind, name)]


def test_monitors_share_a_ledger_and_record_only_changes(folder, ledger_location):
    write_project(ledger_location, "a", "b")
    with Monitor(tenants=["a"], pace=BUSY) as one, Monitor(tenants=["b"], pace=BUSY) as other:
        reaches(one, "a", "converged"), reaches(other, "b", "converged")
        observe("fast", version="8")
        eventually(lambda: recorded(ledger_location, "a", "heartbeat"))
        observe("slow")
        reaches(one, "a", "drift"), reaches(other, "b", "drift")
    with Monitor(tenants=["a"], pace=BUSY) as again:
        reaches(again, "a", "drift")
    assert recorded(ledger_location, "a") == recorded(ledger_location, "b") == ["converged", "drift"]
    assert run("audit").code == 0


def test_a_deviation_counts_at_once_and_outlasts_a_restart_of_the_database(folder, postgres):
    write_project(location := postgres.new_database(), "a")
    observe("slow")
    with Monitor(pace=BUSY) as monitor:
        [finding] = reaches(monitor, "a", "drift").report.all_findings()
        eventually(lambda: recorded(location, "a"))
        assert run("drift", "decide", finding.fingerprint, "deviate", "--reason", "Agreed", "--expires", "2d").code == 0
        reaches(monitor, "a", "converged")
        eventually(lambda: recorded(location, "a") == ["drift", "converged"])
        postgres.crash()
        try:
            eventually(lambda: monitor.state("a").report.record_failure)
            assert monitor.state("a").report.verdict.value == "converged"
            observe("slower")
            reaches(monitor, "a", "drift")
            assert monitor.is_alive
        finally:
            postgres.start()
        eventually(lambda: not monitor.state("a").report.record_failure)
        eventually(lambda: recorded(location, "a") == ["drift", "converged", "drift"])


@pytest.mark.parametrize("fault", [LedgerError("the disk is full"), KeyError()])
def test_a_change_that_could_not_even_be_spooled_is_recorded_later(folder, monkeypatch, fault):
    def failing(*_, **__):
        raise fault

    write_project("ledger.db", "a")
    with Monitor(pace=BUSY) as monitor:
        eventually(lambda: monitor.state("a").counters["records"])
        with monkeypatch.context() as outage:
            outage.setattr(scribe, "record_report", failing)
            for mode, verdict in (("slow", "drift"), ("fast", "converged")):
                observe(mode)
                reaches(monitor, "a", verdict)
            assert monitor.catch_up("a")
            assert monitor.state("a").report.record_failure
        eventually(lambda: recorded("ledger.db", "a") == ["converged", "drift", "converged"])


def test_deviations_lapse_while_the_ledger_hangs(folder, monkeypatch):
    write_project("ledger.db", "a")
    observe("slow")
    [finding] = verifier.verify(environment="a").all_findings()
    assert run("drift", "decide", finding.fingerprint, "deviate", "--reason", "Agreed", "--expires", "2d").code == 0
    released = threading.Event()
    with Monitor(pace=replace(QUICK, unread_deviations=1)) as monitor:
        reaches(monitor, "a", "converged")
        monkeypatch.setattr(scribe.Scribe, "_read_deviations", lambda _: released.wait())
        reaches(monitor, "a", "drift")
        released.set()
        reaches(monitor, "a", "converged")


def test_a_quiet_day_adds_less_than_a_megabyte(folder):
    write_project("ledger.db", "a")
    report, beats = verifier.verify(environment="a"), 100
    before = Path("ledger.db").stat().st_size
    with open_ledger("ledger.db", Path()) as ledger:
        desired = next(ledger.records()).body["inputs"]["desired"]
        for _ in range(beats):
            record_report(ledger, report, desired, repeated=True)
    assert len(recorded("ledger.db", "a", "heartbeat")) == beats
    assert 0 < (Path("ledger.db").stat().st_size - before) / beats * 86400 / Pace().heartbeat < 600_000


def test_fleet_every_adds_a_heartbeat_if_nothing_changed(folder, monkeypatch):
    write_project("ledger.db", "a")
    pauses = []

    def sleep(seconds):
        if pauses:
            raise KeyboardInterrupt
        pauses.append(seconds)

    monkeypatch.setattr("verifier.cli.fleet.time", SimpleNamespace(monotonic=time.monotonic, sleep=sleep))
    run("fleet", "--every", "5m")
    assert (recorded("ledger.db", "a"), len(recorded("ledger.db", "a", "heartbeat"))) == (["converged"], 1)
