import json
import os
import signal
import sqlite3
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from support.cli import run
from support.objects import ignore
from support.probed_servers import dns_server, web_server
from support.programs import require
from verifier.change import deploy_command as deploying
from verifier.change import runner as running
from verifier.ledger.schema import RECORDS
from verifier.ledger.store import Ledger, LedgerError

APPLY = ["kubectl", "--context", "{context}", "apply", "-f", "{render}"]
SECRET = "fake-hunter2"


class Shop:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.namespace = cluster, folder, f"run-{uuid.uuid4().hex[:8]}"
        cluster.request("/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
        signer = {
            "identity": "desk",
            "roles": ["lead", "deviator"],
            "environments": ["*"],
            "key": self.read("key.pub").strip(),
        }
        self.write("trust.yaml", {"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer]})
        uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
        target = {"context": cluster.context, "kubeconfig": str(cluster.kubeconfig), "uid": uid}
        scope = {"namespace": self.namespace}
        environments = {
            name: {"desired": {"paths": [f"{name}.json"]}, "target": target, "scope": scope}
            for name in ("shop", "base")
        }
        heading = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "trust": "trust.yaml"}
        self.write("verifier.yaml", heading | {"environments": environments})
        self.declare("one")

    def read(self, name):
        return (self.folder / name).read_text()

    def write(self, name, value):
        (self.folder / name).write_text(json.dumps(value))

    def object(self, kind, name, **fields):
        metadata = {"name": name, "namespace": self.namespace, "labels": {"part": name}}
        return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}

    def declare(self, mode):
        items = [
            self.object("ConfigMap", "settings", data={"mode": mode}),
            self.object("Secret", "login", stringData={"word": SECRET}),
        ]
        self.write("shop.json", {"apiVersion": "v1", "kind": "List", "items": items})

    def plan(self, name="c1", *flags, approve=True):
        done = run("change", "plan", "shop", "--id", name, "--intent", "test", "-o", f"{name}.json", *flags)
        assert done.code == 0, done
        if approve:
            done = run(
                "change", "approve", f"{name}.json", "--key", "key", "--role", "lead", "--expires", "1h", "--yes"
            )
            assert done.code == 0, done

    def states(self, name="c1"):
        return [each["state"] for each in run("change", "show", name, "--format", "json").json["timeline"]]

    def refusal(self, name="c1"):
        before = self.states(name)
        done = run("change", "run", f"{name}.json", "--format", "json", "--", "touch", "ran")
        assert (done.code, (self.folder / "ran").exists(), self.states(name)) == (2, False, before)
        return " ".join(f"{each['code']}: {each['message']}" for each in done.json["findings"])


@pytest.fixture
def shop(cluster, tmp_path, monkeypatch):
    require("ssh-keygen", "kubectl")
    monkeypatch.chdir(tmp_path)
    return Shop(cluster, tmp_path)


def test_a_run_is_recorded_step_by_step_and_keeps_no_secret(shop, capfd):
    shop.plan()
    script = 'kubectl --context "$VERIFIER_CONTEXT" apply -f "$VERIFIER_RENDER"'
    secrets = ["--token", SECRET, f"db.word={SECRET}", f"https://me:{SECRET}@db.example"]
    done = run("change", "run", "c1.json", "--wait", "5s", "--", "sh", "-c", script, "--format", "json", *secrets)
    assert done.code == 0, done
    assert "in role lead, was applied to verified cluster" in done.out
    assert "2 of 2 objects were observed. The environment has converged." in done.out
    assert shop.states() == ["planned", "approved", "apply-started", "applied", "verification-started", "verified"]
    passed_on = capfd.readouterr()
    assert ("settings created" in passed_on.err, passed_on.out) == (True, "")
    kept = b"".join(file.read_bytes() for file in shop.folder.glob("ledger.db*")).decode("latin-1") + done.out
    assert SECRET not in kept
    assert "settings created" not in kept
    assert "already-run" in shop.refusal()
    assert run("audit").code == 0


def declare_probes(shop, *probes):
    project = json.loads(shop.read("verifier.yaml"))
    project["environments"]["shop"]["probes"] = probes
    shop.write("verifier.yaml", project)


def test_a_run_is_verified_only_when_its_probes_hold(shop, monkeypatch):
    with web_server({}) as web:
        declare_probes(shop, {"name": "front", "http": web.url, "tokenEnv": "FRONT_TOKEN"})
        shop.plan()
        assert "FRONT_TOKEN is not set" in shop.refusal()
        assert web.requests == []
        monkeypatch.setenv("FRONT_TOKEN", SECRET)
        assert run("change", "run", "c1", "--", *APPLY).code == 1
        assert shop.states()[-1] == "verification-failed"
        web.pages["/"] = (200, {}, "")
        assert run("change", "verify", "c1").code == 0
        assert shop.states()[-1] == "verified"


def test_a_probe_that_failed_the_run_cannot_be_taken_away(shop):
    shop.plan()
    with web_server({}) as web:
        declare_probes(shop, {"name": "front", "http": web.url})
        assert run("change", "run", "c1", "--", *APPLY).code == 1
    declare_probes(shop)
    assert "probes have been removed" in run("change", "verify", "c1").out
    assert shop.states()[-1] == "verification-failed"


def test_a_name_must_lead_to_the_declared_ingress(shop):
    backend = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}
    ingress = shop.object("Ingress", "web", spec=backend) | {"apiVersion": "networking.k8s.io/v1"}
    shop.write("shop.json", ingress)
    kubectl = ["kubectl", "--kubeconfig", shop.cluster.kubeconfig, "--context", shop.cluster.context]

    def verdict(**balancer):
        if balancer:
            status = json.dumps({"status": {"loadBalancer": {"ingress": [balancer]}}})
            patch = ["patch", "-f", "shop.json", "--subresource=status", "--type=merge", "-p", status]
            subprocess.run([*kubectl, *patch], check=True)
        resources = run("verify", "shop", "--format", "json").json["resources"]
        return next(each["verdict"] for each in resources if each["kind"] == "Probe")

    with dns_server("--host-record=balancer.test,127.0.0.7", "--cname=www.test,balancer.test") as server:
        probe = {"name": "address", "dns": "www.test", "dnsServer": server}
        declare_probes(shop, probe | {"addressOf": "Ingress/web"})
        assert verdict() == "unknown"
        subprocess.run([*kubectl, "create", "-f", "shop.json"], check=True)
        assert verdict() == "pending"
        assert verdict(ip="127.0.0.8") == "drift"
        assert verdict(ip="127.0.0.7") == "converged"
        assert verdict(hostname="balancer.test") == "converged"
        assert verdict(hostname="other.test") == "unknown"
        declare_probes(shop, probe | {"addressOf": "Ingress/wbe"})
        assert verdict() == "refused"


def test_a_failure_is_read_back_and_shows_its_partial_effects(shop):
    shop.plan()
    done = run(
        "change", "run", "c1", "--format", "json", "--", "sh", "-c", '"$@"; exit 7', "sh", *APPLY, "-l", "part=login"
    )
    assert (done.code, done.json["state"]) == (1, "verification-failed")
    effects = {each["resource"].rpartition("/")[2]: each["effect"] for each in done.json["readBack"]["effects"]}
    assert effects == {"login": "as-planned", "settings": "differs"}
    assert "with exit code 7. 1 of 2 objects were observed." in done.json["summary"]


def test_a_command_cannot_change_what_it_is_judged_by(shop):
    shop.plan()
    script = 'sed -i.old \'s/"one"/"two"/\' shop.json && kubectl --context $VERIFIER_CONTEXT apply -f shop.json'
    assert run("change", "run", "c1", "--", "sh", "-c", script).code == 1
    shop.declare("one")
    assert run("change", "accept", "c1", "--reason", "fine").code == 2
    (fingerprint,) = [
        one["fingerprint"]
        for each in run("verify", "shop", "--format", "json").json["resources"]
        for one in each["findings"]
    ]
    assert (
        run("drift", "decide", fingerprint, "deviate", "--reason", "for now", "--expires", "2d", "--key", "key").code
        == 0
    )
    done = run("change", "accept", "c1", "--reason", "fine")
    assert (done.code, shop.states()[-1]) == (0, "accepted-with-deviation")
    assert "One difference is covered by a recorded deviation" in done.out


def test_what_was_not_approved_does_not_run(shop, monkeypatch):
    shop.plan("c0", approve=False)
    assert "not-approved" in shop.refusal("c0")
    shop.plan("later", "--window", "2999-01-01/2999-01-02")
    assert "window-closed" in shop.refusal("later")
    shop.plan()
    for command in ([], ["no-such-program"], ["true", "--context={context}"]):
        assert run("change", "run", "c1", "--", *command).code == 2
    shop.declare("two")
    assert "the render differs" in shop.refusal()
    shop.declare("one")
    project = json.loads(shop.read("verifier.yaml"))
    project["environments"]["shop"]["target"]["uid"] = str(uuid.uuid4())
    shop.write("verifier.yaml", project)
    assert "wrong-target" in shop.refusal()

    class NextMonth(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.now(tz) + timedelta(days=30)

    monkeypatch.setattr(running, "datetime", NextMonth)
    assert "expired" in shop.refusal()


def test_a_prerequisite_must_still_hold(shop):
    shop.write("base.json", shop.object("ConfigMap", "base"))
    shop.cluster.kubectl("apply", "-f", "base.json")
    shop.plan("c1", "--requires", "base")
    shop.cluster.kubectl("delete", "-f", "base.json")
    assert "prerequisite-unmet" in shop.refusal()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_run_holds_the_environment_until_it_is_closed(shop, ending):
    shop.plan()
    shop.plan("c2")
    argv = [sys.executable, "-m", "verifier", "change", "run", "c1", "--", "sh", "-c", "echo started; exec cat"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"started\n"
        assert "run-in-progress" in shop.refusal("c2")
        process.send_signal(ending)
        assert process.wait() in (130, -signal.SIGKILL)
    assert "has no outcome" in run("change", "show", "c1").out
    assert "run-in-progress" in shop.refusal("c2")
    assert run("change", "verify", "c1").code == 2
    assert run("change", "close", "c1", "--reason", "the runner died").code == 0
    assert run("change", "verify", "c1").code == 1
    assert shop.states()[2:] == ["apply-started", "abandoned", "verification-started", "verification-failed"]
    assert run("change", "run", "c2", "--", *APPLY).code == 0


def test_the_outcome_of_a_run_that_was_closed_is_marked_late(shop):
    shop.plan()
    done = run(
        "change",
        "run",
        "c1",
        "--format=json",
        "--",
        sys.executable,
        "-m",
        "verifier",
        "change",
        "close",
        "c1",
        "--reason",
        "x",
    )
    assert (done.code, done.json["state"]) == (1, "abandoned")
    assert [each["state"] for each in done.json["timeline"] if each["late"]] == [
        "applied",
        "verification-started",
        "verification-failed",
    ]


def test_nothing_runs_if_the_start_cannot_be_recorded(shop):
    shop.plan()
    connection = sqlite3.connect("ledger.db", isolation_level=None)

    connection.execute(f"CREATE TRIGGER full BEFORE INSERT ON {RECORDS.name} BEGIN SELECT RAISE(ABORT, 'full'); END")
    connection.close()
    assert "ledger-unavailable: nothing was run" in shop.refusal()


@pytest.mark.parametrize(("ending", "words"), [("true", "succeeded"), ("false", "failed")])
def test_records_that_cannot_be_written_are_spooled(shop, monkeypatch, ending, words):
    shop.plan()
    writing = Ledger.writing

    def failing(ledger):
        if os.path.exists("down"):
            raise LedgerError("the disk is full")
        return writing(ledger)

    monkeypatch.setattr(Ledger, "writing", failing)
    done = run("change", "run", "c1", "--", "sh", "-c", f'"$@"; touch down; {ending}', "sh", *APPLY)
    assert done.code == 5
    assert f"change {words}, evidence persistence failed" in done.err.splitlines()
    assert "(not in the ledger)" in done.out
    assert shop.states()[-1] == "apply-started"
    assert run("audit").code != 0
    os.remove("down")
    assert run("verify", "shop").code == 0
    assert shop.states()[-1] == "verified"
    assert "Recorded late" in run("audit").out


@pytest.mark.parametrize("in_memory", [True, False])
def test_the_render_is_private_and_gone_afterwards(monkeypatch, in_memory):
    if not in_memory:
        monkeypatch.delattr(os, "memfd_create", raising=False)
    with deploying.handed_over(b"secret") as path:
        assert subprocess.run(["cat", path], capture_output=True, check=True).stdout == b"secret"
        assert os.stat(path).st_mode & 0o077 == 0
        assert (os.stat(path).st_nlink == 0) == (in_memory and sys.platform == "linux")
    assert not os.path.exists(path)


def approve(name, role="lead"):
    return run("change", "approve", f"{name}.json", "--key", "key", "--role", role, "--expires", "1h", "--yes")


def release(shop, name):
    shop.declare(name)
    shop.plan(name)
    assert run("change", "run", name, "--", *APPLY).code == 0


def test_an_attester_cannot_approve(shop):
    trust = json.loads(shop.read("trust.yaml"))
    trust["signers"][0]["roles"] = ["attester"]
    shop.write("trust.yaml", trust)
    shop.plan(approve=False)
    assert "cannot approve" in approve("c1", "attester").out
    assert approve("c1").code == 2
    assert "not-approved" in shop.refusal()


def test_a_plan_that_another_run_has_overtaken_is_refused(shop):
    release(shop, "one")
    release(shop, "two")
    shop.plan("idle")
    assert run("change", "rollback", "shop", "--id", "back", "-o", "back.json").code == 0
    assert approve("back").code == 0
    release(shop, "three")
    shop.declare("two")
    assert "plan-outdated" in shop.refusal("back")
    assert "plan-outdated" in shop.refusal("idle")


def test_a_decision_to_roll_back_is_run_and_audited(shop):
    release(shop, "one")
    shop.declare("two")
    shop.plan("two")
    assert run("change", "run", "two", "--", "true").code == 1
    (finding,) = run("drift", "list", "--format", "json").json["findings"]
    assert run("drift", "decide", finding["fingerprint"], "rollback", "--reason", "bad", "-o", "back.json").code == 0
    assert approve("back").code == 0
    assert run("change", "run", "back.json", "--", *APPLY).code == 0
    assert shop.states("two")[-1] == "rolled-back"
    audit = run("audit", "--format", "json").json
    assert (audit["result"], run("audit", "--head", audit["head"]).code) == ("intact", 0)


def configure(shop, name="shop", **settings):
    project = json.loads(shop.read("verifier.yaml"))
    project["environments"][name] |= settings
    shop.write("verifier.yaml", project)


def excuse(shop, path):
    shop.write("rule.json", ignore(paths=[path]))
    configure(shop, policies=["rule.json"])


def declare(shop, *objects):
    shop.write("shop.json", {"apiVersion": "v1", "kind": "List", "items": objects})


def deploy(shop, name, command=APPLY):
    shop.plan(name)
    return run("change", "run", name, "--", *command).code


def planned(shop, name):
    changes = json.loads(shop.read(f"{name}.json"))["changes"]
    return {one["resource"].rpartition("/")[2]: one for one in changes}


def patch(shop, name, value):
    shop.cluster.kubectl("-n", shop.namespace, "patch", name, "--type=merge", "-p", json.dumps(value))


@pytest.mark.parametrize("recorded", [True, False])
def test_a_declared_change_is_shown_and_must_arrive_whatever_the_rules_say(shop, recorded):
    excuse(shop, "$.data.mode")
    deploy(shop, "c0") if recorded else shop.cluster.kubectl("apply", "-f", "shop.json")
    shop.declare("two")
    assert deploy(shop, "c1", ["true"]) == 1
    assert [(each["before"], each["after"]) for each in planned(shop, "c1")["settings"]["differences"]] == [
        ("one", "two")
    ]
    assert (deploy(shop, "c2", ["true"]), deploy(shop, "c3")) == (1, 0)


def test_a_dropped_field_must_go_although_a_shipped_rule_excuses_it(shop):
    plain = shop.object("ConfigMap", "settings", data={"mode": "one"})
    declare(shop, plain | {"metadata": plain["metadata"] | {"annotations": {"shop.example/note": "old"}}})
    assert deploy(shop, "c0") == 0
    declare(shop, plain)
    assert (deploy(shop, "c1", ["true"]), deploy(shop, "c2")) == (1, 0)


@pytest.mark.parametrize("edited", ["configmap/settings", "secret/login"])
def test_an_edit_since_the_plan_is_not_overwritten(shop, edited):
    shop.cluster.kubectl("apply", "-f", "shop.json")
    excuse(shop, "$.data.mode")
    declare(
        shop,
        shop.object("ConfigMap", "settings", data={"mode": "one"}),
        shop.object("Secret", "login", stringData={"word": "fake-rotated"}),
    )
    shop.plan()
    patch(shop, edited, {"data": {"word" if "secret" in edited else "mode": "aG90Zml4"}})
    assert "plan-outdated" in shop.refusal()


def test_an_edit_that_applying_leaves_stops_no_run(shop):
    assert deploy(shop, "c0") == 0
    shop.declare("two")
    shop.plan()
    patch(shop, "configmap/settings", {"metadata": {"annotations": {"shop.example/note": "by hand"}}})
    assert run("change", "run", "c1", "--", *APPLY).code == 0


@pytest.mark.parametrize("way", [[], ["--server-side"]])
def test_a_plan_promises_the_removals_that_applying_makes(shop, way):
    def role(*verbs):
        rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": list(verbs)}]
        return shop.object("Role", "reader", rules=rules) | {"apiVersion": "rbac.authorization.k8s.io/v1"}

    declare(shop, shop.object("ConfigMap", "settings", data={"mode": "one", "old": "1"}), role("get"))
    shop.cluster.kubectl("apply", *way, "-f", "shop.json")
    patch(shop, "configmap/settings", {"data": {"extra": "1"}})
    patch(shop, "role/reader", {"rules": role("get", "list")["rules"]})
    declare(shop, shop.object("ConfigMap", "settings", data={"mode": "one"}), role("get"))
    shop.plan()
    staying = [each["path"] for one in planned(shop, "c1").values() for each in one["differences"] if each["stays"]]
    done = run("change", "run", "c1", "--format=json", "--", *APPLY, *way, *(["--force-conflicts"] if way else []))
    assert [each["path"] for each in done.json["readBack"]["findings"]] == staying == ["$.data.extra"]


def test_a_dropped_object_is_looked_for_until_it_is_gone_or_accepted(shop):
    assert deploy(shop, "c0") == 0
    declare(shop, shop.object("ConfigMap", "settings", data={"mode": "one"}))
    assert (deploy(shop, "c1"), planned(shop, "c1")["login"]["action"], deploy(shop, "c2")) == (1, "remove", 1)
    assert (run("change", "accept", "c2", "--reason", "It moved").code, deploy(shop, "c3")) == (0, 0)
    declare(shop, shop.object("ConfigMap", "next"))
    assert deploy(shop, "c4") == 1
    shop.cluster.kubectl("-n", shop.namespace, "delete", "configmap/settings")
    assert run("change", "verify", "c4").code == 0


def test_a_setting_that_is_read_at_start_needs_a_restart(shop):
    source = {"configMapKeyRef": {"name": "settings", "key": "mode"}}
    container = {"name": "web", "image": "web:1", "env": [{"name": "MODE", "valueFrom": source}]}
    pod = shop.object("Pod", "web", spec={"containers": [container]})

    def start(time):
        running = {"name": "web", "image": "web:1", "imageID": "", "ready": True, "restartCount": 0}
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        status["containerStatuses"] = [running | {"state": {"running": {"startedAt": time}}}]
        how = ("--subresource=status", "--type=merge", "-p", json.dumps({"status": status}))
        shop.cluster.kubectl("-n", shop.namespace, "patch", "pod/web", *how)

    declare(shop, shop.object("ConfigMap", "settings", data={"mode": "one", "other": "1"}), pod)
    shop.cluster.kubectl("-n", shop.namespace, "wait", "--for=create", "serviceaccount/default")
    shop.cluster.kubectl("apply", "-f", "shop.json")
    start("2020-01-01T00:00:00Z")
    declare(shop, shop.object("ConfigMap", "settings", data={"mode": "one", "other": "2"}), pod)
    assert deploy(shop, "c1") == 0
    declare(shop, shop.object("ConfigMap", "settings", data={"mode": "two", "other": "2"}), pod)
    assert (deploy(shop, "c2"), deploy(shop, "c3")) == (4, 4)
    start(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    assert run("change", "verify", "c3").code == 0


def test_a_prerequisite_is_read_now_and_must_be_pinned(shop):
    def plan():
        return run("change", "plan", "shop", "-o", "p.json", "--id", uuid.uuid4().hex, "--requires", "base").code

    shop.write("base.json", shop.object("ConfigMap", "base"))
    shop.cluster.kubectl("apply", "-f", "base.json")
    assert run("observe", "base", "-o", "seen.json").code == 0
    configure(shop, "base", observed={"file": "seen.json"})
    assert plan() == 0
    shop.cluster.kubectl("delete", "-f", "base.json")
    assert plan() == 1
    shop.cluster.kubectl("apply", "-f", "base.json")
    configure(shop, "base", target={"context": shop.cluster.context, "kubeconfig": str(shop.cluster.kubeconfig)})
    assert plan() == 1


def test_a_plan_shows_the_changed_end_of_a_long_value_and_every_changed_line(shop):
    def settings(word):
        text = "".join(f"line {each} {word if each % 10 == 0 else 'stays'}\n" for each in range(40))
        return shop.object("ConfigMap", "settings", data={"long": "a b " * 100 + f"{word}-end", "text": text})

    declare(shop, settings("old"))
    shop.cluster.kubectl("apply", "-f", "shop.json")
    declare(shop, settings("new"))
    shown = run("change", "plan", "shop", "-o", "plan.json").out
    assert all(each in shown for each in ("old-end", "new-end", "line 0 new", "line 30 old", "line 30 new")), shown
    assert (shop.folder / "plan.json").stat().st_mode & 0o777 == 0o600
