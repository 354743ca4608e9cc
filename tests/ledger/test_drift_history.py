import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
import yaml

import verifier
from support.cli import run
from support.objects import config_map, ignore, served
from verifier.formats.snapshot import Snapshot, snapshot_text, snapshot_to_json
from verifier.gates.replay import replay
from verifier.ledger.history import list_findings
from verifier.ledger.store import open_ledger
from verifier.model.coverage import Coverage
from verifier.model.sides import Observation
from verifier.project.file import Project
from verifier.run.request import Request
from verifier.run.run import Run

LABELS = {"labels": {"team": "shop"}}


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.configure()
        self.declare(config_map(size="1"), config_map("other", size="1"))

    def configure(self, ledger="ledger.db", selector="team=shop"):
        environment = {"owner": "platform", "desired": {"paths": ["desired.yaml"]}, "maxAge": "1h"}
        environment |= {"observed": {"file": "seen.json"}, "scope": {"namespace": "shop", "selector": selector}}
        project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}}
        (self.folder / "verifier.yaml").write_text(json.dumps(project | ({"ledger": ledger} if ledger else {})))

    def declare(self, *objects):
        (self.folder / "desired.yaml").write_text(yaml.safe_dump_all(objects))

    def see(self, *objects, age=0, uid="one", whole=True):
        dump = Run(Request(observed=[served(each, namespace="shop") for each in objects])).observe()
        time = datetime.now(UTC) - timedelta(minutes=age)
        coverage, target = (
            Coverage((), "complete" if whole else "unread"),
            {"uid": uid, "proof": "uid", "pinned": "yes"},
        )
        seen = Observation(dump.entries, coverage, "live", target, "test", time, time, dump.details)
        (self.folder / "seen.json").write_text(snapshot_text(snapshot_to_json(Snapshot("kubernetes", seen, None))))

    def verify(self, size, *flags, other="1", more=(), **how):
        self.see(config_map(size=size), config_map("other", size=other), *more, **how)
        return run("verify", "test", "--format", "json", *flags)

    def findings(self, *flags):
        return run("drift", "list", "--format", "json", *flags).json["findings"]

    def decide(self, *words):
        return run("drift", "decide", self.findings()[0]["fingerprint"], *words, "--reason", "Agreed")


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path)


def test_a_finding_opens_closes_and_comes_back(shop, ledger_location):
    shop.configure(ledger=str(ledger_location))
    empty = run("drift", "list")
    assert empty.code == 3 and "never verified" in empty.out
    shop.verify("2", age=20)
    shop.verify("2", age=10)
    [found] = shop.findings()
    assert (found["owner"], found["freshness"], found["observed"]) == ("platform", "fresh", "2")
    assert found["firstSeen"] < found["lastSeen"] and run("drift", "list").code == 1
    assert shop.findings("--owner", "x") == shop.findings("--older-than", "1d") == shop.findings("--code", "x") == []
    assert run("explain", "ConfigMap/web", "test", "--format", "json").json["history"] == [found]
    assert "History (1)" in run("explain", "ConfigMap/web", "test").out
    assert shop.verify("1", age=5).code == 0
    shop.verify("2", age=8)
    listed = run("drift", "list", "--format", "json")
    assert (listed.code, listed.json["environments"]["test"]["verdict"]) == (0, "converged")
    assert sum(day["runs"] for day in listed.json["trend"]["test"]) == 3
    shop.verify("2")
    assert shop.findings("--resource", "ConfigMap/web")[0]["recurrences"] == 1


def unread(shop):
    shop.see(config_map("other", size="2"), whole=False)
    assert run("verify", "test").code == 1


def narrower(shop):
    shop.declare(config_map("other", size="1"))
    assert shop.verify("2").code == 0


def with_own_policy(shop):
    (shop.folder / "rule.yaml").write_text(json.dumps(ignore(paths=["$.data.size"])))
    assert shop.verify("2", "--policy", "rule.yaml").code == 0


def refused(shop):
    (shop.folder / "seen.json").unlink()
    assert run("verify", "test").code == 2


def unknown(shop):
    shop.see(config_map(size="1"), whole=False)
    assert run("verify", "test").code == 3


def stale(shop):
    assert shop.verify("1", "--at", (datetime.now(UTC) - timedelta(minutes=90)).isoformat(), age=90).code == 0


@pytest.mark.parametrize(
    "weak", [unread, narrower, with_own_policy, refused, unknown, stale, {"age": 200}, {"uid": "two"}]
)
def test_weak_evidence_closes_nothing(shop, weak):
    shop.verify("2", age=120)
    weak(shop) if callable(weak) else shop.verify("1", **weak)
    assert "ConfigMap/shop/web" in [each["name"] for each in shop.findings("--state", "open")]


def test_an_orphan_closes_only_in_the_scope_that_found_it(shop):
    shop.verify("1", more=[config_map("stray", LABELS)])
    shop.configure(selector="team=other")
    assert shop.verify("1").code == 0
    assert [(each["code"], each["freshness"]) for each in shop.findings()] == [("orphan-live", "unconfirmed")]
    shop.configure()
    shop.verify("1")
    assert shop.findings() == []


def test_a_deviation_excuses_one_value_until_it_expires(shop):
    assert run("policy", "lock").code == 0
    before = shop.verify("2").json
    assert [shop.decide("deviate", *more).code for more in ([], ["--expires", "2001-01-01"])] == [2, 2]
    assert shop.decide("deviate", "--expires", "2d").code == 0
    after = shop.verify("2", "--bundle", "bundle.json").json
    assert after["verdict"] == "converged" and after["policies"]["lock"] == {"departures": []}
    assert after["policies"]["digest"] != before["policies"]["digest"]
    assert any("#record-2-" in each["rule"] for resource in after["resources"] for each in resource["excused"])
    assert replay(json.loads((shop.folder / "bundle.json").read_text()), "bundle.json").differences == []
    assert [each["state"] for each in shop.findings()] == ["deviating"]
    later = datetime.now(UTC) + timedelta(days=4)
    assert run("gate", "bundle.json", "--environment", "test").code == 0
    assert "expired-waiver" in run("gate", "bundle.json", "--at", later.isoformat(), "--format", "json").out
    with open_ledger("ledger.db", shop.folder) as ledger:
        assert list_findings(ledger, Project.load(), now=later)[0]["state"] == "open"
    assert "but expired on" in run("explain", "ConfigMap/web", "test", "--at", later.isoformat()).out
    assert shop.verify("3").code == 1
    assert verifier.verify("test").verdict == "drift"
    assert shop.verify("2").code == 0
    assert shop.decide("evidence").code == 0
    assert shop.verify("2").code == 1


def test_accepting_prints_the_proven_diff_or_says_why_not(shop):
    shop.verify("2")
    decided = shop.decide("accept", "--format", "json").json
    assert decided["diff"] == run("fix", "test", "--adopt").out != ""
    assert "--adopt --write" in shop.decide("accept").out
    (shop.folder / "desired.yaml").unlink()
    assert "no such file" in shop.decide("accept", "--format", "json").json["notAdopted"]


def test_accepting_prints_the_patch(shop):
    shop.verify("2")
    patch = shop.decide("accept", "--format", "json").json["patch"]
    assert (patch["op"], patch["path"], patch["value"], patch["file"]) == (
        "replace",
        "$.data.size",
        "2",
        "desired.yaml",
    )
    narrower(shop)
    assert [each["state"] for each in shop.findings("--state", "all")] == ["retired"]


def test_a_list_in_another_order_is_patched_by_reordering(shop):
    def pod(*arguments):
        spec = {"containers": [{"name": "web", "image": "web:1", "args": list(arguments)}]}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec}

    shop.declare(pod("first", "second"))
    shop.see(pod("second", "first"))
    run("verify", "test")
    patch = shop.decide("accept", "--format", "json").json["patch"]
    assert (patch["op"], patch["order"]) == ("reorder", ["second", "first"])


def test_a_transfer_gives_a_rule_that_works(shop):
    owned = {"manager": "scaler", "operation": "Update", "fieldsType": "FieldsV1", "apiVersion": "v1"}
    metadata = {"managedFields": [owned | {"fieldsV1": {"f:data": {"f:size": {}}}}]}
    shop.declare(config_map(size="1", kept="1"))
    shop.see(config_map(metadata=metadata, size="2", kept="1"))
    run("verify", "test")
    assert shop.findings()[0]["likelyCause"] == "written by scaler"
    assert shop.decide("accept", "--transfer-to", "nobody").code == 2
    patch = shop.decide("accept", "--transfer-to", "scaler", "--format", "json").json["patch"]
    shop.declare(config_map(kept="1"))
    assert (patch["op"], verifier.verify("test").verdict) == ("remove", "drift")
    assert verifier.verify("test", policies=[patch["policy"]]).verdict == "converged"


def test_a_masked_value_is_not_stored_patched_or_excused(shop):
    shop.declare(config_map(password="declared-one"))
    shop.see(config_map(password="hunter2hunter2"))
    run("verify", "test")
    assert shop.decide("deviate", "--expires", "2d").code == 2
    accepted = shop.decide("accept")
    assert accepted.code == 0 and "value:" not in accepted.out
    assert all(b"hunter2" not in file.read_bytes() for file in shop.folder.glob("ledger.db*"))


def test_a_broken_ledger_gives_the_report_and_exit_5(shop):
    (shop.folder / "ledger.db").write_text("no database" * 100)
    result = shop.verify("2")
    assert (result.code, result.json["verdict"]) == (5, "drift") and "spooled" in result.err
    with pytest.warns(RuntimeWarning, match="evidence persistence failed"):
        assert verifier.verify("test").record_failure
    (shop.folder / "ledger.db").unlink()
    shop.verify("2")
    with open_ledger("ledger.db", shop.folder) as ledger:
        assert len(list(ledger.records("verification"))) == 3


def test_without_a_ledger_sqlalchemy_is_not_imported(shop):
    shop.configure(ledger=None)
    shop.verify("1")
    code = "import sys, verifier; print(verifier.verify('test').verdict, 'sqlalchemy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["converged", "False"]
    assert run("drift", "list").code == 2


def test_reconciling_starts_a_plan(shop, cluster):
    shop.declare(config_map("never-deployed", size="1"))
    (shop.folder / "verifier.yaml").write_text("apiVersion: verifier/v1\nkind: Project\nledger: ledger.db\n")
    target = ["--kubeconfig", cluster.kubeconfig, "--context", cluster.context]
    started = run("init", "test", "--desired", "desired.yaml", "--namespace", "default", *target)
    assert started.code == 0, started.out
    assert run("verify", "test").code == 1
    assert shop.decide("rollback").code == 2
    assert shop.findings()[0]["decision"] is None
    assert shop.decide("reconcile", "-o", "ledger.db").code == 2
    decided = shop.decide("reconcile", "-o", "plan.json")
    assert decided.code == 0, decided.out
    plan = json.loads((shop.folder / "plan.json").read_text())
    assert shop.findings()[0]["decision"]["plan"] == plan["id"]
    with open_ledger("ledger.db", shop.folder) as ledger:
        assert [each.subject for each in ledger.records("planned")] == [plan["id"]]
