"""What a record may stand for, and what it holds. The domain is documents, so nothing here leans on Kubernetes."""

import json
import stat
import subprocess
from pathlib import Path

import pytest

import verifier
from support.cli import run
from support.objects import predicate
from verifier.ledger.decisions import record_decision
from verifier.ledger.store import Ledger, LedgerError, open_ledger


def configure(server="one", *, pinned=True, **more):
    target = {"command": ["cat", "live.json"], "identity": {"command": ["echo", server]}}
    shop = {"domain": "documents", "owner": "desk", "desired": {"paths": ["desired.json"]}, **more}
    shop["target"] = target | ({"id": server} if pinned else {})
    project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "environments": {"shop": shop}}
    Path("verifier.yaml").write_text(json.dumps(project), encoding="utf-8")


def verify(live="small", declared="small", *flags):
    for file, size in (("desired.json", declared), ("live.json", live)):
        Path(file).write_text(json.dumps({"kind": "Queue", "name": "mail", "size": size}), encoding="utf-8")
    return run("verify", "shop", *flags).code


def findings():
    return run("drift", "list", "--format", "json").json["findings"]


def recorded():
    [row] = run("fleet", "--from-ledger", "--format", "json").json["environments"]
    return row["verdict"], *(each["code"] for each in row["reasons"])


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configure()


@pytest.fixture
def spool(monkeypatch):
    def failing(ledger):
        raise LedgerError("the disk is full")

    def verify_without_ledger(live):
        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "writing", failing)
            assert verify(live) == 5
        return next(Path(".verifier-spool").rglob("*.json"))

    return verify_without_ledger


@pytest.mark.parametrize("pinned", [True, False])
def test_only_the_target_that_showed_a_finding_closes_it(pinned):
    configure(pinned=pinned)
    verify("big")
    configure("two", pinned=pinned)
    assert (verify(), len(findings())) == (0, 1)
    configure()
    assert (verify(), findings(), run("audit").code) == (0, [], 0)


def test_a_record_does_not_speak_for_another_target_or_scope():
    verify()
    assert recorded() == ("converged",)
    configure("two")
    assert recorded() == ("unknown", "wrong-target")
    configure(scope={"kinds": ["Queue"]})
    assert recorded() == ("unknown", "wrong-scope")


def test_a_spooled_run_counts_until_it_is_flushed(spool):
    verify()
    file = spool("big")
    assert (recorded(), run("drift", "list").code, file.exists()) == (("drift", "changed"), 1, True)
    assert (verify(), recorded(), findings()) == (0, ("converged",), [])


def test_a_damaged_spool_is_no_all_clear(spool):
    verify()
    spool("big").write_text("{", encoding="utf-8")
    assert (recorded(), run("drift", "list").code) == (("unknown", "unreadable"), 3)


def test_the_ledger_and_the_spool_are_private(spool):
    verify()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (Path("ledger.db"), spool("big"))] == [0o600] * 2


@pytest.mark.parametrize(
    ("flag", "value", "code"),
    [
        *(("--resource", name, 0) for name in ("Queue/mail", "queue/mail", "mail")),
        *(("--resource", name, 2) for name in ("Queue/*", "Queue/mial", "mial", "")),
        *(("--owner", "desk", 0), ("--owner", "dsek", 3), ("--code", "added", 0), ("--code", "chnaged", 3)),
    ],
)
def test_a_filter_that_names_nothing_known_is_no_all_clear(flag, value, code):
    verify()
    assert run("drift", "list", flag, value).code == code


def test_a_large_value_stays_out_of_the_record_and_can_deviate():
    large = "row of text, " * 20_000
    assert verify(large + "b", large + "a") == 1
    [found] = findings()
    accepted = run("drift", "decide", found["fingerprint"], "accept", "--reason", "fine", "--format", "json")
    assert "value" not in accepted.json["patch"]
    assert run("drift", "decide", found["fingerprint"], "deviate", "--expires", "2d", "--reason", "fine").code == 0
    assert (verify(large + "b", large + "a"), verify(large + "c", large + "a")) == (0, 1)
    assert Path("ledger.db").stat().st_size < len(large) / 2


def test_the_gate_needs_a_pin_which_may_come_after_the_read():
    configure(pinned=False)
    verify("small", "small", "--output", "json=report.json")
    assert [each.code for each in verifier.gate("report.json").reasons] == ["unpinned-target"]
    configure()
    assert verifier.gate("report.json")


@pytest.mark.parametrize("recorded_whole", [False, True])
def test_a_changed_text_can_deviate_but_gives_no_value_to_paste(recorded_whole):
    live, declared = ("".join(f"row {each}\n" for each in (1, 2, middle, 4)) for middle in ("b", "a"))
    verify(live, declared)
    [found] = findings()
    accepted = run("drift", "decide", found["fingerprint"], "accept", "--reason", "fine", "--format", "json")
    assert "value" not in accepted.json["patch"]
    with open_ledger("ledger.db", Path()) as ledger:
        whole = {"desired": declared, "observed": live} if recorded_whole else {}
        record_decision(ledger, found | whole, "deviate", "fine", expires="2999-01-01")
    assert (verify(live, declared), verify(live.replace("4", "5"), declared)) == (0, 1)


def test_a_check_that_could_not_run_closes_nothing():
    rule = predicate("observed.size != 'big'", when="observed.size != 'hidden'")
    rule["checks"].append(
        {"name": "seen", "expect": "observed.size != 'hidden'", "otherwise": "unchecked", "message": "No"}
    )
    Path("rule.json").write_text(json.dumps(rule), encoding="utf-8")
    configure(policies=["rule.json"])
    assert (verify("big", "big"), verify("hidden", "hidden", "--output", "json=report.json"), len(findings())) == (
        1,
        0,
        1,
    )
    assert "check-not-run" in [each.code for each in verifier.gate("report.json").not_checked]
    assert (verify(), findings()) == (0, [])


def gate():
    return [each.code for each in verifier.gate("report.json").reasons]


def test_the_gate_heeds_a_newer_run(spool):
    verify("small", "small", "--output", "json=report.json")
    assert (verify(), gate()) == (0, [])
    assert (verify("big"), gate()) == (1, ["superseded-evidence"])
    assert (verify(), gate()) == (0, [])
    file = spool("big")
    assert gate() == ["superseded-evidence"]
    file.write_text("{", encoding="utf-8")
    assert gate() == ["unreadable"]


def test_a_newer_run_with_the_same_drift_is_left_to_the_gates_policies():
    verify("big", "small", "--output", "json=report.json")
    assert (verify("big"), gate()) == (1, ["changed"])
    assert (verify("huge"), gate()) == (1, ["superseded-evidence", "changed"])


def test_a_record_does_not_speak_for_other_deviations():
    verify("big")
    decide = ("drift", "decide", findings()[0]["fingerprint"])
    assert run(*decide, "deviate", "--expires", "1d", "--reason", "for a test").code == 0
    assert (verify("big"), recorded()) == (0, ("converged",))
    run(*decide, "reconcile", "--reason", "it is over")
    assert recorded() == ("unknown", "policies-changed")


def test_a_record_does_not_speak_for_other_shipped_policies(monkeypatch):
    verify()
    monkeypatch.setattr("verifier.system.shipped_policies.ShippedPolicies.digest", "sha256:of-a-later-release")
    assert recorded() == ("unknown", "policies-changed")


def test_a_record_does_not_speak_for_other_files_or_policies():
    Path("rule.json").write_text(json.dumps(predicate("true")), encoding="utf-8")
    configure(policies=["rule.json"])
    verify()
    assert recorded() == ("converged",)
    assert "not checked" not in run("fleet", "--from-ledger").out
    Path("rule.json").write_text(json.dumps(predicate("false")), encoding="utf-8")
    assert recorded() == ("unknown", "policies-changed")
    configure()
    verify()
    Path("desired.json").write_text('{"kind": "Queue", "name": "mail", "size": "big"}', encoding="utf-8")
    assert recorded() == ("unknown", "desired-changed")
    Path("desired.json").unlink()
    assert recorded() == ("unknown", "desired-changed")


def test_under_another_key_only_git_can_tell_that_the_files_changed():
    def commit(*files):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.org")
        for arguments in (("init",), ("add", *files), (*who, "commit", "-m", "x")):
            subprocess.run(["git", *arguments], check=True, capture_output=True)

    Path("key").write_text("k" * 64, encoding="utf-8")
    verify("small", "small", "--secret-key-file", "key")
    assert "not checked: whether the desired files changed" in run("fleet", "--from-ledger").out
    commit("desired.json")
    verify("small", "small", "--secret-key-file", "key")
    commit("live.json")
    assert recorded() == ("converged",)
    Path("desired.json").write_text("{}", encoding="utf-8")
    commit("desired.json")
    assert recorded() == ("unknown", "desired-changed")
