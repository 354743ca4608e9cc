import json
import os
import shutil
import threading
from dataclasses import replace

import pytest

from support.faulty_server import serving
from support.monitors import QUICK, eventually, reaches
from support.objects import config_map, served
from verifier.model.errors import InputError
from verifier.monitor import reader
from verifier.monitor.monitor import Monitor


def entry(name, more=""):
    return f"  {name}: {{desired: {{paths: [web.json]}}, observed: {{file: dump.json}}{more}}}\n"


def tamper(folder):
    (folder / "dump.json").write_text(json.dumps(served(config_map()) | {"data": {"by": "hand"}}))


def test_a_changed_file_is_judged_and_listeners_are_told(folder, write_project):
    write_project(entry("a", ", tenant: shop"))
    monitor, told = Monitor(pace=QUICK), []
    monitor.subscribe(lambda state: 1 / 0)
    monitor.subscribe(lambda state: told.append(state.row["verdict"]))
    assert monitor.state("a").row["verdict"] == "unknown"
    with monitor:
        assert reaches(monitor, "a", "converged").row["tenant"] == "shop"
        tamper(folder)
        eventually(lambda: told[-1:] == ["drift"])
        assert told[0] == "converged"
        assert monitor.is_alive
        assert monitor.state("a").counters["listenerFailures"] >= 2
    assert not monitor.is_alive


def test_a_broken_entry_is_refused_and_the_others_go_on(folder, write_project):
    write_project(entry("a") + entry("b"))
    with Monitor(pace=QUICK) as monitor:
        reaches(monitor, "a", "converged")
        write_project(entry("a", ", maxAge: soon") + entry("b") + entry("c"))
        eventually(lambda: monitor.state("c"))
        assert reaches(monitor, "a", "refused").last_observed.verdict.value == "converged"
        tamper(folder)
        reaches(monitor, "b", "drift")
        write_project("  [")
        reaches(monitor, "b", "refused")
        write_project(entry("b"))
        reaches(monitor, "b", "drift")
        assert [state.name for state in monitor.states()] == ["b"]


def test_it_selects_as_the_fleet_does(write_project):
    write_project(entry("a", ", tenant: shop") + entry("b", ", labels: {tier: prod}"))
    assert [state.name for state in Monitor(tenants=["shop"]).states()] == ["a"]
    assert [state.name for state in Monitor(labels=["tier=prod"]).states()] == ["b"]
    with pytest.raises(InputError, match="no environment matches"):
        Monitor(names=["c*"])


@pytest.mark.parametrize("inside", [False, True])
def test_a_link_that_is_moved_to_another_checkout_is_followed(folder, write_project, monkeypatch, inside):
    write_project(entry("a"))
    for checkout in ("one", "two"):
        (folder / checkout).mkdir()
        for file in ("verifier.yaml", "web.json", "dump.json"):
            shutil.copy2(folder / file, folder / checkout)
    tamper(folder / "two")
    (folder / "current").symlink_to("one")
    if inside:
        monkeypatch.chdir(folder / "current")
        monkeypatch.setenv("PWD", str(folder / "current"))
    with Monitor(None if inside else "current", pace=QUICK) as monitor:
        reaches(monitor, "a", "converged")
        (folder / "next").symlink_to("two")
        os.replace(folder / "next", folder / "current")
        shutil.rmtree(folder / "one")
        reaches(monitor, "a", "drift")


def test_a_read_that_hangs_makes_even_drift_unknown(folder, write_project, monkeypatch):
    write_project(entry("a"))
    tamper(folder)
    told, released, judged = [], threading.Event(), reader.judged
    with Monitor(pace=replace(QUICK, poll=0.1, silence=0.5)) as monitor:
        reaches(monitor, "a", "drift")
        monitor.subscribe(lambda state: told.append(state.row["verdict"]))
        monkeypatch.setattr(reader, "judged", lambda *given: released.wait() and judged(*given))
        state = reaches(monitor, "a", "unknown")
        assert [each.code for each in state.report.all_findings()] == ["stale-evidence"]
        eventually(lambda: "unknown" in told)
        released.set()
        reaches(monitor, "a", "drift")


def test_another_domain_and_its_probes_are_polled(folder, write_project):
    flags = {"kind": "Flags", "name": "web"}
    answers = {"/flags": (200, [flags | {"mode": "fast"}]), "/health": (200, {})}
    (folder / "flags.json").write_text(json.dumps(flags | {"mode": "fast"}))
    with serving(lambda request: request.reply(*answers[request.path])) as server:
        environment = {"domain": "documents", "desired": {"paths": ["flags.json"]}}
        environment["target"] = {"url": server.url, "get": "/flags"}
        environment["probes"] = [{"name": "health", "http": f"{server.url}/health", "status": 200}]
        write_project(f"  a: {json.dumps(environment)}\n")
        with Monitor(pace=replace(QUICK, poll=0.1)) as monitor:
            reaches(monitor, "a", "converged")
            answers["/flags"] = (200, [flags | {"mode": "slow"}])
            reaches(monitor, "a", "drift")
            answers["/flags"] = (200, [flags | {"mode": "fast"}])
            reaches(monitor, "a", "converged")
            answers["/health"] = (404, {})
            eventually(lambda: not monitor.state("a").report.resource("Probe/health"))
            assert monitor.state("a").counters["renders"] == 1


def test_environments_that_hang_do_not_hold_up_another(write_project, monkeypatch):
    write_project("".join(map(entry, "abcz")))
    released, judged = threading.Event(), reader.judged
    monkeypatch.setattr(
        reader, "judged", lambda case: (case.question.environment == "z" or released.wait()) and judged(case)
    )
    with Monitor(pace=replace(QUICK, turn=0.1)) as monitor:
        reaches(monitor, "z", "converged")
        assert monitor.state("a").serial == 0
        released.set()
