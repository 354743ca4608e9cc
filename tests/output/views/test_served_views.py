"""The page and the data that a server hands out."""

import json
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import verifier
from verifier.fleet.rows import row_for
from verifier.ledger.store import Draft, project_ledger
from verifier.output.html import history, history_cache, served
from verifier.output.html.served import ServedViews
from verifier.project.file import Project


@pytest.fixture(scope="module")
def project(sample):
    return Project.load(sample[0] / "verifier.yaml")


@pytest.fixture(scope="module")
def shown(project):
    reports = {name: verifier.verify(name, project=project.file) for name in ("shop-prod", "nordic-prod")}
    now = datetime.now(UTC)
    return {name: (row_for(name, project.environment(name), each, now), each) for name, each in reports.items()}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(served, "_WAIT_SECONDS", 30)
    monkeypatch.setattr(history, "_AUDIT_LIFE", timedelta(hours=1))  # A new audit would have a new time.


def test_only_the_given_environments_are_named_even_from_a_warm_cache(project, shown):
    views = ServedViews()
    everything = views.data(project, shown.values()).body
    assert b"change-42" in everything
    have = ".".join(json.loads(everything)["parts"])
    own = [shown["nordic-prod"]]
    for document in (views.page(project, own), views.data(project, own), views.data(project, own, have)):
        assert [word for word in (b"shop-prod", b"change-42", b"alpine", b"nordic-test") if word in document.body] == []


def test_parts_that_a_page_has_are_left_out(project, shown):
    views, (row, report) = ServedViews(), shown["shop-prod"]
    first = views.data(project, [(row, report)])
    have = ".".join(json.loads(first.body)["parts"])
    assert views.data(project, [(row | {"ageSeconds": 7}, report)], have).etag == first.etag
    later = views.data(project, [(row, replace(report, evaluated_at="2031-01-01T00:00:00Z"))], have)
    assert (later.etag != first.etag, json.loads(later.body)["parts"]) == (True, {})
    changed = views.data(project, [(row, replace(report, resources=report.resources[1:]))], have)
    assert len(json.loads(changed.body)["parts"]) == 1


def test_a_ledger_that_hangs_holds_up_no_verdict(project, shown, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(history_cache, "history_for", lambda *_: released.wait() and None)
    monkeypatch.setattr(served, "_WAIT_SECONDS", 0.05)
    body = ServedViews().data(project, shown.values()).body
    released.set()
    assert b"The ledger has not answered" in body
    assert [each["row"]["verdict"] for each in json.loads(body)["environments"]] == ["converged", "drift"]


def test_a_new_record_is_read(project, shown, monkeypatch):
    views, own = ServedViews(), [shown["nordic-prod"]]
    assert b"a-remark" not in views.data(project, own).body
    with project_ledger(project) as ledger:
        ledger.append(Draft("a-remark", "nordic-prod", "", {}))
    monkeypatch.setattr(history_cache, "_LOOK_SECONDS", 0)
    views.data(project, own)
    for thread in threading.enumerate():
        if thread.name == "histories":
            thread.join()
    assert b"a-remark" in views.data(project, own).body


def test_the_records_of_others_change_nothing(project, shown):
    own = [shown["nordic-prod"]]
    before = ServedViews().data(project, own).body
    with project_ledger(project) as ledger:
        ledger.append(Draft("a-remark", "alpine-prod", "", {}))
    assert ServedViews().data(project, own).body == before
    assert b'"seq"' not in ServedViews().data(project, shown.values()).body
