"""Channels beside a real monitor, in this process."""

import json
import sqlite3
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from support.channels import TOKEN, webhook
from support.cli import run
from support.monitors import QUICK, eventually, reaches
from support.objects import config_map, served
from verifier.monitor.monitor import Monitor
from verifier.notices.account import Delays
from verifier.notices.notifier import Notifier

SHORT = Delays(quiet=0.1, refused=0, unknown=0.5, first_retry=0.01, longest_retry=0.05)
OPENED, CLOSED = "prod: 1 finding opened", "prod: 1 finding closed"


@pytest.fixture
def hook(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / ".state"))
    with webhook() as hook:
        monkeypatch.setenv("DRIFT", hook.url)
        project()
        yield hook


def project(*rules, **more):
    entry = {"desired": {"paths": ["web.json"]}, "observed": {"file": "dump.json"}}
    notify = list(rules) or [{"urlVariable": "DRIFT", "environments": ["pr*"]}]
    heading = {"apiVersion": "verifier/v1", "kind": "Project", "notify": notify}
    Path("next").write_text(json.dumps(heading | more | {"environments": {"prod": entry, "test": entry}}))
    Path("next").replace("verifier.yaml")


def edit(mode):
    Path("next").write_text(json.dumps(served(config_map(mode=mode))))
    Path("next").replace("dump.json")


@contextmanager
def running(verdict="converged", holds=True):
    monitor, log = Monitor(pace=QUICK), []
    with Notifier(monitor, "http://pages/", log.append, SHORT) as notifier, monitor:
        reaches(monitor, "prod", verdict)
        eventually(lambda: not holds or all(each._held() for each in notifier._couriers.values()))
        notifier.log = log
        yield notifier


def metric(notifier, name, channel="DRIFT"):
    return next(
        each.value for each in notifier.metrics("prod") if (each.name, each.labels["channel"]) == (name, channel)
    )


def test_failures_are_counted_and_nothing_is_lost_over_a_restart(hook):
    hook.status = lambda sent: 503
    with running() as notifier:
        edit("slow")
        eventually(lambda: metric(notifier, "notification_failures_total") >= 2)
        edit("fast")
        eventually(lambda: metric(notifier, "notifications_waiting") == 2)
        assert notifier.log == ["DRIFT: a message could not be delivered, and will be tried again"]
    hook.status = lambda sent: 200
    with running() as notifier:
        assert [hook.next()[0], hook.next()[0]] == [OPENED, CLOSED]
        eventually(lambda: metric(notifier, "notifications_sent_total") == 2)
        assert list(notifier.metrics("test")) == []
    assert not hook.unread
    assert not any(TOKEN.encode() in file.read_bytes() for file in Path().rglob("*") if file.is_file())


def test_an_environment_that_is_renamed_out_of_its_channel_is_missed_aloud(hook):
    with running() as notifier:
        Path("next").write_text(Path("verifier.yaml").read_text().replace('"prod"', '"live"'))
        Path("next").replace("verifier.yaml")
        title, text = hook.next()
        assert title.startswith("prod") and "no-longer-served" in text
        eventually(lambda: not notifier._couriers["DRIFT"]._desks)


def test_a_text_that_is_always_rejected_is_sent_as_its_title_and_link(hook):
    hook.status = lambda sent: 400 if "ConfigMap/" in sent["message"] else 200
    with running():
        edit("slow")
        title, text = hook.next()
    assert title == OPENED and text.startswith("http://pages/#")


def test_a_channel_that_hangs_holds_up_no_other_and_misses_nothing(hook, monkeypatch):
    released = threading.Event()
    with webhook() as slow:
        slow.status = lambda sent: released.wait() and 200
        monkeypatch.setenv("SLOW", f"{slow.url}?rto=60")
        project(*({"urlVariable": name, "environments": ["prod"]} for name in ("SLOW", "DRIFT", "DRIFT")))
        with running():
            try:
                for mode, title in (("slow", OPENED), ("fast", CLOSED)):
                    edit(mode)
                    assert hook.next()[0] == title
            finally:
                released.set()
            assert [slow.next()[0], slow.next()[0]] == [OPENED, CLOSED]
    assert not hook.unread


@pytest.mark.parametrize("has_ledger", [False, True])
def test_of_two_servers_one_sends_and_the_other_takes_over(hook, request, monkeypatch, folder, has_ledger):
    if has_ledger:
        project(ledger=request.getfixturevalue("postgres").new_database())
    first = running()
    first.__enter__()
    if has_ledger:  # As on another machine.
        monkeypatch.setenv("XDG_STATE_HOME", str(folder / ".other"))
    with running(holds=False):
        try:
            edit("slow")
            assert hook.next()[0] == OPENED
        finally:
            first.__exit__(None, None, None)
        edit("fast")
        assert hook.next()[0] == CLOSED
    assert not hook.unread


def test_a_ledger_of_the_first_release_keeps_what_was_told_and_its_version(hook, monkeypatch, folder):
    with closing(sqlite3.connect("ledger.db")) as ledger:
        ledger.executescript((Path(__file__).parents[1] / "samples/0.1/ledger.sql").read_text(encoding="utf-8"))
    project(ledger="ledger.db")
    edit("slow")
    with running("drift"):
        assert hook.next()[0] == "prod: 1 finding already open"
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / ".other"))
    edit("fast")
    with running():
        assert hook.next()[0] == CLOSED
    assert run("audit").out.startswith("intact")
    with closing(sqlite3.connect("ledger.db")) as ledger:
        assert ledger.execute("SELECT version FROM verifier_ledger").fetchall() == [(1,)]


def test_a_damaged_account_starts_afresh_and_a_newer_one_is_left_alone(hook):
    edit("slow")
    for _ in range(2):
        with running("drift"):
            assert hook.next()[0] == "prod: 1 finding already open"
        [file] = Path(".state/verifier/told").rglob("*.json")
        file.write_text("{")
    file.write_text(newer := '{"format": "verifier.told/v2"}')
    with running("drift", holds=False) as notifier:
        eventually(lambda: metric(notifier, "notification_state_failing"))
    assert "later version" in notifier.log[0] and file.read_text() == newer


def test_edits_of_the_project_are_followed(hook):
    project({"urlVariable": "DRIFT", "environments": ["test"]})
    with running() as notifier:
        project({"urlVariable": "DRIFT", "environments": ["prod"]}, {"urlVariable": "NOT_SET"})
        eventually(lambda: [name for name, _ in notifier._couriers["DRIFT"]._held()] == ["prod"])
        assert metric(notifier, "notification_state_failing", "NOT_SET") == 1
        Path("verifier.yaml").write_text("[")
        assert hook.next()[0] == "prod: refused"
    assert ["NOT_SET is not set" in line for line in notifier.log] == [True]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"urlVariable": "NOT_SET"}, "NOT_SET is not set"),
        ({"urlVariable": f"json://127.0.0.1/{TOKEN}"}, "bare name of an environment variable"),
        ({"url": f"json://127.0.0.1/{TOKEN}"}, "urlVariable"),
        ({"urlVariable": "DRIFT", "environments": ["prd"]}, "no environment matches `prd`"),
        ({"urlVariable": "DRIFT", "environments": []}, "environments"),
    ],
)
def test_a_mistake_stops_the_start(hook, rule, message):
    project(rule)
    result = run("serve", "--listen", "127.0.0.1:0")
    assert result.code == 2 and message in result.out and TOKEN not in result.out + result.err


def test_a_state_folder_that_cannot_be_made_stops_the_start(hook, monkeypatch, folder):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "web.json"))
    result = run("serve", "--listen", "127.0.0.1:0")
    assert result.code == 2 and "XDG_STATE_HOME" in result.out
