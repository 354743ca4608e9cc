import pytest

from support.objects import deployment, ignore, served
from support.releases import NEW, OLD, Release, pod
from verifier.ledger.heartbeats import append_heartbeat
from verifier.ledger.history import latest_runs
from verifier.ledger.store import open_ledger

ALLOW, WAIT, UNPROVEN = ("allow",), ("wait", "not-stable"), ("refuse", "unproven-history")
DRIFTED = [served(deployment(3)), pod()]


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path, ledger="ledger.db")


def beat(release, *arguments, **options):
    with open_ledger("ledger.db", release.folder) as ledger:
        return append_heartbeat(ledger, release.verify(*arguments, record=False, **options))


def test_the_time_runs_from_the_first_run_to_the_last(release):
    *_, report = map(release.verify, (35, 20, 5))
    assert release.answer(report, stable_for="30m") == ALLOW
    assert release.answer(report, stable_for="31m") == WAIT
    assert release.answer(report, stable_for="30m", max_age="14m") == WAIT


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"observed": DRIFTED}, "had the verdict drift"),
        ({"uid": "11111111-41d7-4b0a-9c55-0e8f3d7b21aa"}, "another target"),
        ({"observed": [served(deployment()), pod(f"web@{OLD}")]}, "did not show that digest"),
        ({"observed": DRIFTED, "policies": ignore()}, "nothing was recorded for 20m"),
    ],
)
def test_what_starts_the_time_again(release, options, why):
    release.verify(30)
    release.verify(20, **options)
    *_, report = map(release.verify, (10, 0))
    [reason] = release.gate(report, stable_for="11m", images=f"web@{NEW}").reasons
    assert (reason.decision, why in reason.message) == ("wait", True)
    assert release.answer(report, stable_for="10m", images=f"web@{NEW}") == ALLOW


def test_drift_that_an_ad_hoc_run_saw_counts(release):
    check = {"name": "never", "expect": "false", "otherwise": "drift", "message": "No"}
    trial = {"apiVersion": "verifier/v1", "kind": "Predicate", "metadata": {"name": "trial", "version": "1.0.0"}}
    trial["checks"] = [check]
    *_, report = map(release.verify, (15, 5))
    assert release.verify(4, policies=trial).verdict.value == "drift"
    assert release.answer(report, stable_for="10m") == ALLOW
    release.verify(3, DRIFTED, policies=trial)
    assert release.answer(report) == ("refuse", "superseded-evidence")
    report = release.verify(0)
    assert (release.answer(report), release.answer(report, stable_for="10m")) == (ALLOW, WAIT)


def test_another_desired_state_does_not_count(release):
    release.verify(10)
    release.write("web.json", deployment(3))
    assert release.answer(release.verify(0, DRIFTED), stable_for="5m") == WAIT


def test_no_ledger_and_a_broken_chain_refuse(release, tmp_path_factory):
    bare = Release(tmp_path_factory.mktemp("bare"))
    assert bare.answer(bare.verify(), stable_for="1m") == ("refuse", "bad-usage")
    assert release.answer(release.verify(record=False), stable_for="1m") == UNPROVEN
    *_, report = release.verify(10), release.verify(5, DRIFTED), release.verify()
    release.sql("DELETE FROM verifier_records WHERE seq = 2")
    assert release.answer(report, stable_for="10m") == (*UNPROVEN, "unreadable")


def test_drift_that_waits_in_the_spool_counts(release, monkeypatch):
    *_, report = map(release.verify, (10, 0))
    release.sql("CREATE TRIGGER full BEFORE INSERT ON verifier_records BEGIN SELECT RAISE(FAIL, 'full'); END")
    assert release.verify(5, DRIFTED).record_failure
    assert release.answer(report, stable_for="10m") == WAIT


def test_heartbeats_stand_for_runs_that_found_the_same(release):
    assert not beat(release, 40)
    release.verify(30)
    assert all(beat(release, minutes) for minutes in (20, 10, 0))
    assert not beat(release, 0, DRIFTED)
    assert not beat(release, 0, [served(deployment()), pod(f"web@{OLD}")])
    report = release.verify(record=False)
    assert release.answer(report, stable_for="30m") == ALLOW
    assert release.sql("SELECT max(length(body)) FROM verifier_records WHERE kind = 'heartbeat'")[0][0] < 200
    with open_ledger("ledger.db", release.folder) as ledger:
        assert next(latest_runs(ledger, ["prod"]))["seenAt"] == report.observation["started"]


def test_a_heartbeat_of_drift_supersedes_an_earlier_report(release):
    release.verify(10, DRIFTED)
    report = release.verify(5, record=False)
    assert release.answer(report) == ALLOW
    assert beat(release, 0, DRIFTED)
    assert release.answer(report) == ("refuse", "superseded-evidence")
    release.sql("DELETE FROM verifier_records WHERE kind = 'heartbeat'")
    assert release.answer(report) == ("refuse", "unreadable")


def test_a_lost_or_edited_later_run_refuses(release, monkeypatch, tmp_path):
    report = release.verify(1)
    release.verify(0, DRIFTED)
    release.sql("UPDATE verifier_records SET body = json_set(body, '$.findings', json('[]')) WHERE seq = 2")
    assert release.answer(report) == ("refuse", "unreadable")
    (release.folder / "ledger.db").unlink()
    assert release.answer(report) == ("refuse", "unreadable")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another-machine"))
    assert release.answer(report) == ALLOW
