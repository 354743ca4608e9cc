"""Plans, approvals and rollbacks against a real API server."""

import base64
import hashlib
import io
import json
import subprocess
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import jsonschema
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support.cli import run
from support.programs import require
from verifier.change import states
from verifier.change.plan import addressed, read_plan, write_plan
from verifier.change.planner import approved_run
from verifier.change.quorum import Quorum
from verifier.ledger.store import open_ledger
from verifier.model.errors import InputError
from verifier.project.file import Project
from verifier.run.entry import judged

SCHEMA = json.loads((Path(__file__).parents[2] / "schemas/plan.schema.json").read_text())


def made(kind, name, api="v1", **rest):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **rest}


def app(image="web:1", password="first-hunter2"):
    env = [{"name": "DB_PASSWORD", "value": password}]
    container = {"name": "web", "image": image, "env": env, "envFrom": [{"secretRef": {"name": "db"}}]}
    marks = {"labels": {"app": "web"}, "annotations": {"checksum/db": hashlib.sha256(password.encode()).hexdigest()}}
    template = {"metadata": marks, "spec": {"containers": [container]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return [made("Secret", "db", stringData={"word": password}), made("Deployment", "web", "apps/v1", spec=spec)]


class Shop:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.namespace = cluster, folder, f"plan-{uuid.uuid4().hex[:8]}"
        cluster.kubectl("create", "namespace", self.namespace)
        self.uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
        key = Ed25519PrivateKey.generate()
        Path("key").write_bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()))
        public = key.public_key().public_bytes(pem.Encoding.OpenSSH, pem.PublicFormat.OpenSSH).decode()
        signer = {"identity": "lead", "key": public, "roles": ["release"], "environments": ["shop"]}
        Path("trust.yaml").write_text(json.dumps({"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer]}))
        Path("secret.key").write_text(uuid.uuid4().hex + uuid.uuid4().hex)
        self.configure()
        self.declare(app())

    def configure(self, pinned=True, **more):
        target = {"context": "lab", "kubeconfig": str(self.cluster.kubeconfig)} | ({"uid": self.uid} if pinned else {})
        shop = {"desired": {"paths": ["app.json"]}, "target": target, "scope": {"namespace": self.namespace}, **more}
        heading = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "trust": "trust.yaml"}
        Path("verifier.yaml").write_text(json.dumps(heading | {"environments": {"shop": shop, "other": shop}}))

    def declare(self, objects):
        Path("app.json").write_text(json.dumps(objects))

    def plan(self, id, *flags, verb="plan", environment="shop", code=0):
        result = run("change", verb, environment, "-o", f"{id}.json", "--id", id, *flags)
        assert result.code == code, result
        return result.out if code == 2 else read_plan(f"{id}.json")

    def approve(self, id, *flags, role="release"):
        return run("change", "approve", f"{id}.json", "--key", "key", "--role", role, "--expires", "2h", *flags)

    def apply(self, plan):
        """Gives the verdict of the read-back."""
        kept, render = approved_run(plan, Project.load())
        self.cluster.kubectl("apply", "-f", "-", input=render.decode())
        with open_ledger("ledger.db", self.folder) as ledger, ledger.writing() as tx:
            for state in ("approved", "apply-started", "applied", "verification-started", "verified"):
                states.advance(tx, plan.id, "shop", state, {})
        return judged(kept.case()).verdict.value

    def commit(self):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for words in (["init", "-q"], ["add", "app.json", "verifier.yaml"], [*who, "commit", "-qm", "Release"]):
            subprocess.run(["git", *words], check=True)


@pytest.fixture
def shop(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(cluster, tmp_path)


def test_a_plan_creates_an_absent_job_that_asks_to_be_removed(shop):
    pod = {"restartPolicy": "Never", "containers": [{"name": "sum", "image": "sum:1"}]}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "sum"}}
    shop.declare([job | {"spec": {"ttlSecondsAfterFinished": 60, "template": {"spec": pod}}}])
    assert [each.action for each in shop.plan("one").changes] == ["create"]


def test_a_plan_has_the_diff_costs_dependants_and_revisions(shop):
    first = shop.plan("one")
    assert [each.action for each in first.changes] == ["create", "create"]
    shop.apply(first)
    shop.declare(app("web:2", "second-hunter2"))
    plan = shop.plan("two")
    secret, web = plan.changes
    assert (web.action, web.cost, plan.risk) == ("update", "restart", "medium")
    assert ("web:1", "web:2") in [(each.before, each.after) for each in web.differences]
    assert secret.dependants == [web.resource]
    assert (plan.revisions.before.plan, plan.rollback_needs.plan, plan.identity) == ("one", "one", {"uid": shop.uid})
    jsonschema.validate(json.loads(Path("two.json").read_text()), SCHEMA)
    stored = b"".join(file.read_bytes() for file in (Path("two.json"), *Path().glob("ledger.db*")) if file.is_file())
    for word in (b"first-hunter2", b"second-hunter2"):
        for form in (word, base64.b64encode(word), hashlib.sha256(word).hexdigest().encode()):
            assert form not in stored


def test_only_a_key_binds_secrets(shop):
    unbound = shop.plan("unbound")
    assert not unbound.secrets_bound
    assert "not bound" in " ".join(unbound.warnings)
    shop.declare(app(password="another-one"))
    assert shop.plan("guess").render_digest == unbound.render_digest
    shop.configure(secretKeyFile="secret.key")
    bound = shop.plan("bound")
    assert b"another-one" in approved_run(bound, Project.load())[1]
    shop.declare(app())
    with pytest.raises(InputError, match="a secret, or the secret key, changed"):
        approved_run(bound, Project.load())[1]


def test_another_render_or_target_is_refused(shop):
    plan = shop.plan("one")
    with pytest.raises(InputError, match="another target"):
        approved_run(plan.model_copy(update={"identity": {"uid": "other"}}), Project.load())[1]
    shop.declare(app("web:2"))
    with pytest.raises(InputError, match="web changed"):
        approved_run(plan, Project.load())[1]


def test_what_cannot_be_planned(shop):
    shop.plan("one")
    assert "already has" in shop.plan("one", code=2)
    assert "is not a plan" in shop.plan("app", code=2)
    assert "--window" in shop.plan("two", "--window", "2030-01-02/2030-01-01", code=2)
    shop.configure(pinned=False)
    assert "identified target" in shop.plan("two", code=2)


def test_an_edited_plan_is_refused_even_with_a_new_digest(shop):
    edited = shop.plan("one").model_copy(update={"risk": "none"})
    write_plan("one.json", edited)
    assert "was edited" in shop.approve("one", "--yes").out
    write_plan("one.json", addressed(edited))
    assert "with this digest" in shop.approve("one", "--yes").out


def test_an_approval_holds_for_one_plan_executor_and_time(shop, monkeypatch):
    plan = shop.plan("one", "--executor", "ci", "--window", "2020-01-01/2999-01-01")
    assert "--yes" in shop.approve("one").out
    assert "does not have the role" in shop.approve("one", "--yes", role="owner").out
    result = shop.approve("one", "--yes")
    assert result.code == 0
    assert all(each in result.err for each in (plan.digest, shop.uid, "2999-01-01", "tenant", "risk", "executor"))
    with open_ledger("ledger.db", shop.folder) as ledger:
        records, project, now = list(ledger.records()), Project.load(), datetime.now(UTC)
    monkeypatch.setenv("VERIFIER_ACTOR", "ci")
    assert Quorum.of(plan, project).admit(records, {}, now)["approval"]["approver"] == "lead"
    for other, at, executor, why in (
        (plan, now + timedelta(hours=3), "ci", "expired"),
        (plan, now, "laptop", "to be run by ci"),
        (addressed(plan.model_copy(update={"intent": "more"})), now, "ci", "not of one"),
    ):
        monkeypatch.setenv("VERIFIER_ACTOR", executor)
        with pytest.raises(InputError, match=why):
            Quorum.of(other, project).admit(records, {}, at)
    shop.plan("two", environment="other")
    assert "release for other" in shop.approve("two", "--yes").out


@pytest.mark.parametrize(("typed", "code"), [("yes\n", 0), ("\n", 2)])
def test_it_asks_on_a_terminal(shop, monkeypatch, typed, code):
    shop.plan("one")
    monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(typed))
    assert shop.approve("one").code == code


def test_prerequisites(shop):
    shop.declare([made("ConfigMap", "a", data={"a": "1"})])
    assert shop.plan("one", "--requires", "other", code=1).unmet[0].verdict == "drift"
    assert "not met" in shop.approve("one", "--yes").out
    shop.apply(shop.plan("two"))
    assert shop.plan("three", "--requires", "other").prerequisites[0].met


def test_a_rollback_takes_secrets_from_the_recorded_revision(shop):
    shop.configure(secretKeyFile="secret.key")
    shop.commit()
    first = shop.plan("one")
    shop.apply(first)
    shop.declare(app("web:9"))
    shop.plan("only-planned")
    shop.declare(app("web:2", "second-hunter2"))
    shop.apply(shop.plan("two"))
    Path("app.json").write_text("{broken")
    assert "does not show" in shop.plan("back", "--to", "only-planned", verb="rollback", code=2)
    back = shop.plan("back", verb="rollback")
    assert (back.rollback.to, back.rollback.undoes, back.render_digest) == ("one", "two", first.render_digest)
    assert back.changes
    assert shop.apply(back) in ("converged", "pending")
    live = shop.cluster.request(f"/api/v1/namespaces/{shop.namespace}/secrets/db")
    assert base64.b64decode(live["data"]["word"]) == b"first-hunter2"


def test_without_git_the_present_secrets_must_be_the_old_ones(shop):
    shop.configure(secretKeyFile="secret.key")
    shop.apply(shop.plan("one"))
    assert "no earlier version" in shop.plan("back", verb="rollback", code=2)
    shop.declare(app("web:2", "second-hunter2"))
    shop.apply(shop.plan("two"))
    assert "a secret" in shop.plan("back", verb="rollback", code=2)
    shop.declare(app("web:2")[1:])
    assert "has no data.word" in shop.plan("back", verb="rollback", code=2)
    moved = app("web:2")
    moved[1]["spec"]["template"]["spec"]["containers"][0]["env"].insert(0, {"name": "TOKEN", "value": "neighbour"})
    shop.declare(moved)
    render = approved_run(shop.plan("back", verb="rollback"), Project.load())[1]
    assert b"web:1" in render
    assert b"neighbour" not in render


def test_a_rollback_warns_of_what_cannot_go_back(shop):
    group = f"{shop.namespace}.example.com"

    def objects(size, versions, address):
        schema = {"openAPIV3Schema": {"type": "object"}}
        served = [{"name": v, "served": True, "storage": v == versions[-1], "schema": schema} for v in versions]
        crd = {"group": group, "scope": "Namespaced", "names": {"kind": "Toy", "plural": "toys"}, "versions": served}
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
        return [
            made("PersistentVolumeClaim", "data", spec=claim),
            made("CustomResourceDefinition", f"toys.{group}", "apiextensions.k8s.io/v1", spec=crd),
            made("Secret", "kind", type=address),
        ]

    shop.declare(objects("1Gi", ["v1"], "example.com/a"))
    shop.apply(shop.plan("one"))
    shop.declare(objects("2Gi", ["v1", "v2"], "example.com/b"))
    second, expected = shop.plan("two"), {"grown-volume", "stored-version", "immutable-field"}
    assert {each.code for each in second.rollback_needs.obstacles} == expected
    shop.cluster.kubectl("patch", "-n", shop.namespace, "pvc/data", "-p", '{"metadata":{"finalizers":null}}')
    shop.cluster.kubectl("delete", "-n", shop.namespace, "pvc/data", "secret/kind")
    shop.apply(second)
    back = shop.plan("back", verb="rollback")
    assert ({each.code for each in back.rollback.obstacles}, back.risk) == (expected, "high")
    shop.cluster.kubectl("delete", f"crd/toys.{group}")


def test_a_chart_with_random_values_is_planned_and_rolled_back(shop):
    require("helm")
    Path("chart/templates").mkdir(parents=True)
    Path("chart/Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    shop.configure(desired={"helm": [{"release": "app", "chart": "./chart"}]}, secretKeyFile="secret.key")
    for id in ("one", "two"):
        data = {"release": id, "salt": "{{ randAlpha 12 }}"}
        Path("chart/templates/a.yaml").write_text(json.dumps(made("ConfigMap", "a", data=data)))
        plan = shop.plan(id)
        assert "no render reproduces" in " ".join(plan.warnings)
        shop.apply(plan)
    assert shop.apply(shop.plan("back", verb="rollback")) == "unknown"
    live = shop.cluster.request(f"/api/v1/namespaces/{shop.namespace}/configmaps/a")["data"]
    assert (live["release"], len(live["salt"]), live["salt"].isalpha()) == ("one", 12, True)


def test_a_rollback_takes_only_the_masked_lines_from_the_present_sources(shop):
    for id in ("one", "two"):
        settings = made("ConfigMap", "a", data={"app.conf": f"mode={id}\npassword=amber-7713\n"})
        Path("app.json").write_text(json.dumps(settings))
        shop.apply(shop.plan(id))
    assert shop.apply(shop.plan("back", verb="rollback")) == "converged"
    live = shop.cluster.request(f"/api/v1/namespaces/{shop.namespace}/configmaps/a")["data"]
    assert live == {"app.conf": "mode=one\npassword=amber-7713\n"}
