import json
from dataclasses import replace
from pathlib import Path

import pytest

from support.cli import run
from support.keyring import signer, write_trust
from support.objects import config_map, served
from verifier.ledger.schema import DERIVED, RECORDS, STATE
from verifier.ledger.store import Draft, open_ledger


@pytest.fixture
def ledger(tmp_path, monkeypatch, ledger_location):
    """That of a project in which two environments have the same finding."""
    monkeypatch.chdir(tmp_path)
    write_trust(signer("desk", "deviator", "attester"), signer("lead", "lead"))
    Path("desired.json").write_text(json.dumps(config_map(size="1")))
    Path("seen.json").write_text(json.dumps(served(config_map(size="2"), namespace="shop")))
    shop = {"desired": {"paths": ["desired.json"]}, "observed": {"file": "seen.json"}, "scope": {"namespace": "shop"}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": str(ledger_location), "trust": "trust.yaml"}
    Path("verifier.yaml").write_text(json.dumps(project | {"environments": {"test": shop, "prod": shop}}))
    assert [run("verify", name).code for name in ("test", "prod")] == [1, 1]
    with open_ledger(str(ledger_location), tmp_path) as opened:
        yield opened


def listed(environment="test"):
    return run("drift", "list", environment, "--format", "json").json["findings"][0]


def decide(words):
    return run("drift", "decide", listed()["fingerprint"], *words.split(), "--environment", "test", "--reason", "Fine")


def deviation(ledger):
    assert decide("deviate --expires 2d --key desk").code == 0
    record = next(ledger.records(newest_first=True))
    assert (run("verify", "test").code, listed()["state"]) == (0, "deviating")
    return Draft(record.kind, record.environment, record.subject, record.body)


def why_void(environment="test"):
    found = listed(environment)
    verified = run("verify", environment, "--format", "json")
    assert (found["state"], verified.code) == ("open", 1)
    assert found["likelyCause"] in verified.json["warnings"]
    return found["likelyCause"]


def test_a_deviation_needs_an_allowed_key(ledger):
    assert "only if it is signed" in decide("deviate --expires 2d").out
    assert "does not have the role deviator" in decide("deviate --expires 2d --key lead").out
    draft = deviation(ledger)
    write_trust(signer("desk", "deviator", notAfter="2001-01-01"))
    assert "expired" in why_void()
    Path("trust.yaml").write_text("")
    assert "cannot be used" in why_void()
    write_trust(signer("desk", "deviator"))
    ledger.append(replace(draft, body={key: value for key, value in draft.body.items() if key != "envelope"}))
    assert "it is not signed" in why_void() and "--key KEY" in why_void()


def test_a_deviation_cannot_be_copied_or_revived(ledger):
    draft = deviation(ledger)
    ledger.append(replace(draft, environment="prod"))
    assert "something else" in why_void("prod")
    assert decide("evidence").code == 0
    ledger.append(draft)
    assert "something else" in why_void()


def test_deleting_its_withdrawal_does_not_revive_a_deviation(ledger):
    deviation(ledger)
    seq = decide("evidence --format json").json["record"]
    with ledger.writing() as tx:
        tx.connection.execute(RECORDS.delete().where(RECORDS.c.seq == seq))
    assert run("verify", "test").code == 1


@pytest.mark.parametrize("column", ["kind", "environment", "subject", "body"])
def test_editing_its_withdrawal_does_not_revive_a_deviation(ledger, column):
    deviation(ledger)
    seq = decide("evidence --format json").json["record"]
    with ledger.writing() as tx:
        tx.connection.execute(RECORDS.update().where(RECORDS.c.seq == seq), {column: "{}"})
    assert run("verify", "test", "--format", "json").json["verdict"] == "drift"


def rewrite(ledger, change):
    """As a careful forger would: every hash and every derived table fits."""
    drafts = change([Draft(each.kind, each.environment, each.subject, each.body) for each in ledger.records()])
    with ledger.writing() as tx:
        for table in (RECORDS, *DERIVED):
            tx.connection.execute(table.delete())
        tx.connection.execute(STATE.update(), {"seq": 0, "hash": "sha256:" + "0" * 64})
    ledger.append(*drafts)


def test_the_terms_of_a_deviation_cannot_be_rewritten(ledger):
    draft = deviation(ledger)
    with ledger.writing() as tx:
        tx.connection.execute(RECORDS.delete().where(RECORDS.c.seq > 2))
        tx.connection.execute(STATE.update(), {"seq": 2, "hash": tx.hash_before(3)})
        tx.append(replace(draft, body=draft.body | {"expires": "2999-01-01"}))
    assert "something else" in why_void()


@pytest.mark.parametrize("change", [lambda drafts: drafts[:-1], lambda drafts: drafts[1:] + drafts[:1]])
def test_a_signed_head_shows_a_careful_rewrite(ledger, change):
    assert "does not have the role attester" in run("audit", "--key", "lead", "-o", "head.json").out
    assert run("audit", "--key", "desk", "-o", "head.json").code == 0
    run("verify", "test")
    checked = run("audit", "--head", "head.json")
    assert checked.code == 0 and "desk signed the head of record 2" in checked.out
    assert run("audit", "--key", "desk", "-o", "head.json").code == 0
    signed = Path("head.json").read_text()
    rewrite(ledger, change)
    assert run("audit").code == 0
    assert run("audit", "--head", "head.json", "--format", "json").json["faults"][0]["code"] == "head-not-found"
    assert (run("audit", "--key", "desk", "-o", "head.json").code, Path("head.json").read_text()) == (1, signed)
    Path("head.json").write_text(json.dumps(json.loads(signed) | {"signatures": []}))
    assert run("audit", "--head", "head.json").code == 2


def test_a_deviation_stays_with_its_list_item(ledger):
    def role(*resources):
        def with_verbs(first):
            rules = [{"apiGroups": [""], "resources": [each], "verbs": ["get"]} for each in resources]
            rules[0]["verbs"] = first
            heading = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "reader"}}
            return heading | {"rules": rules}

        Path("desired.json").write_text(json.dumps(with_verbs(["get"])))
        Path("seen.json").write_text(json.dumps(served(with_verbs(["*"]), namespace="shop")))
        return run("verify", "test", "--format", "json")

    for finding in role("pods", "secrets").json["resources"][0]["findings"]:
        words = f"drift decide {finding['fingerprint']} deviate --expires 2d --key desk --reason Fine"
        assert run(*words.split()).code == 0
    assert (role("pods", "secrets").code, role("secrets", "pods").code) == (0, 1)
