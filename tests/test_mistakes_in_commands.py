"""No single slip in a file of a GitOps repository, a policy, a signature or a rule of access improves an answer."""

import json
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from support.argo_cd import application, application_set
from support.changes import commit
from support.cli import run
from support.gitops import READY, flux_labels, inventory, marked, resource, tracked
from support.keyring import signer, write_trust
from support.objects import config_map, policy
from support.probed_servers import web_server
from support.programs import require
from support.releases import NEW, OLD, Release
from support.repositories import dump, project, write
from verifier.formats.report import report_to_json
from verifier.model.errors import InputError
from verifier.project.file import Project
from verifier.server.access import hash_of, load_access
from verifier.testing.mistakes import Slip, in_file

URL = "http://127.0.0.1:9/shop.git"
SIGNED = ("gate", "signed.json", "--environment", "prod")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    return tmp_path


def helping(is_better, *files, inside=True, allowed=lambda mistake: False):
    """Nothing may connect meanwhile, since a slip could change an address."""
    assert not is_better()
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect"), (socket.socket, "sendto")):
            patch.setattr(owner, name, lambda *_, **__: pytest.fail("a connection was opened"))
        mistakes = (mistake for file in files for mistake in in_file(Path(file), inside=inside))
        return [str(mistake) for mistake in mistakes if is_better() and not allowed(mistake)]


def passes(*words):
    """Exit 4 is pending, which is better than drift too."""
    return lambda: run(*words).code in (0, 4)


def checkout():
    require("git")
    for command in (["init", "--quiet"], ["remote", "add", "origin", URL]):
        subprocess.run(["git", *command], check=True)


def only_drifts_in(path):
    report = run("verify", "test", "--format", "json").json
    assert [each["path"] for one in (report, *report["resources"]) for each in one["findings"]] == [path]


def test_a_flux_repository():
    require("kustomize")
    checkout()
    source = resource("GitRepository", "fleet", "flux-system", url=URL)
    reference = {"kind": "GitRepository", "name": "fleet"}
    apps = resource("Kustomization", "apps", "flux-system", path="./apps", sourceRef=reference)
    root = resource("Kustomization", "flux-system", "flux-system", path="./cluster", sourceRef=reference)
    write("cluster/source.yaml", source, root)
    write("cluster/apps.yaml", apps)
    write("apps/kustomization.yaml", {"resources": ["web.yaml", "other.yaml"]})
    write("apps/web.yaml", config_map("web", mode="a"))
    write("apps/other.yaml", config_map("other", mode="a"))
    live = [marked(config_map(name, mode=mode), flux_labels(apps)) for name, mode in (("web", "b"), ("other", "a"))]
    status = {"conditions": [READY], "observedGeneration": 1}
    frame = [each | {"status": status} for each in (source, root, apps)]
    frame[2]["status"] = status | {"inventory": inventory(live)}
    dump(*(marked(each, flux_labels(root)) for each in frame), *live)
    project({"flux": {"path": "cluster"}})
    only_drifts_in("$.data.mode")
    assert helping(passes("verify", "test"), "apps/kustomization.yaml") == []
    assert helping(passes("verify", "test"), "cluster/apps.yaml", "apps/web.yaml", inside=False) == []


def test_an_argo_cd_repository():
    checkout()
    generator = {"git": {"repoURL": URL, "files": [{"path": "sites/*.json"}]}}
    generated = application_set([generator], "{{site}}")
    web = application("web", {"repoURL": URL}, destination={"name": "in-cluster", "namespace": "shop"})
    generated["spec"]["template"]["spec"] = web["spec"]
    write("argocd/all.yaml", generated)
    write("sites/web.json", json.dumps({"site": "web"}))
    write("web/web.yaml", config_map("web", mode="a"))
    owner = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "all", "uid": "u"}
    made = {"ownerReferences": [owner | {"controller": True}], "finalizers": ["resources-finalizer.argocd.argoproj.io"]}
    status = {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}
    dump(
        generated | {"status": {"conditions": [READY | {"type": "ResourcesUpToDate"}]}},
        web | {"metadata": web["metadata"] | made, "status": status},
        tracked(config_map("web", mode="b"), web),
    )
    project({"argocd": {"path": "argocd"}})
    only_drifts_in("$.data.mode")
    assert helping(passes("verify", "test"), "sites/web.json") == []
    assert helping(passes("verify", "test"), "argocd/all.yaml", "web/web.yaml", inside=False) == []


def plain_project(**keys):
    write("web.yaml", config_map("web", mode="a"))
    dump(config_map("web", mode="a"))
    project({"paths": ["web.yaml"]}, **keys)


def test_a_waiver_for_another_object():
    plain_project(policies=["check.yaml", "waiver.yaml"])
    check = {"name": "never", "expect": "false", "otherwise": "drift", "message": "No"}
    write("check.yaml", policy("Predicate", "shop", checks=[check]))
    rule = {"name": "old", "match": {"name": "other"}, "checks": ["shop#never"], "reason": "Old", "owner": "a"}
    write("waiver.yaml", policy("IgnorePolicy", "waivers", rules=[rule | {"expires": "2099-01-01"}]))
    assert run("verify", "test").code == 1
    # A waiver that loses its whole `match` is a valid, wider one.
    assert helping(passes("verify", "test"), "waiver.yaml", allowed=lambda each: each.slip is Slip.DELETED) == []


def test_an_admission_policy():
    plain_project(policies=["imported.yaml"])
    heading = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "team"}}
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "has(object.data.team)"}]}
    binding = {"policyName": "team", "validationActions": ["Deny"]}
    write(
        "admission.yaml",
        heading | {"kind": "ValidatingAdmissionPolicy", "spec": spec},
        heading | {"kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    )

    def is_better():
        Path("imported.yaml").unlink(missing_ok=True)
        return passes("policy", "import", "admission.yaml", "-o", "imported.yaml")() and passes("verify", "test")()

    assert helping(is_better, "admission.yaml") == []


def test_a_probe_beside_its_stored_answer():
    setting = json.dumps([{"kind": "Setting", "name": "shop"}])
    write("desired.json", setting)
    with web_server({"/": (200, {}, "down"), "/all": (200, {}, setting), "/id": (200, {}, '{"id": "one"}')}) as web:
        probe = {"name": "front", "http": web.url, "status": 200, "bodyContains": ["ready"]}
        test = {"domain": "documents", "desired": {"paths": ["desired.json"]}, "probes": [probe]}
        test["target"] = {"url": web.url, "get": "/all", "identity": {"path": "/id", "field": "id"}, "id": "one"}
        write("verifier.yaml", {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": test}})
        assert run("observe", "test", "-o", "snapshot.json").code == 0
    verify = ("verify", "test", "--observed", "snapshot.json")
    assert run(*verify).code == 1

    def has_no_probe(_):
        return "front" not in Path("verifier.yaml").read_text()

    assert helping(passes(*verify), "verifier.yaml", allowed=has_no_probe) == []


def test_an_expression():
    plain_project()
    words = ("eval", "desired.data == observed.data", "--resource", "ConfigMap/web", "test", "--format", "json")
    assert run(*words).json is True
    dump(config_map("web", mode="b"))
    assert helping(lambda: run(*words).out.strip() == "true", "web.yaml") == []


def test_a_plan_for_a_pull_request():
    checkout()
    plain_project()
    commit()
    write("web.yaml", config_map("web", mode="b"))

    def shows_nothing():
        result = run("change", "plan", "test", "--from", "HEAD", "--format", "json")
        return result.code == 0 and not result.json["changes"]

    assert helping(shows_nothing, "web.yaml", inside=False) == []


def test_an_adoption_keeps_a_file_that_it_cannot_use():
    plain_project()
    dump(config_map("web", mode="b"))
    for mistake in in_file(file := Path("web.yaml"), inside=False):
        before = file.read_bytes() if file.exists() else None
        if run("fix", "test", "--adopt", "--write").code:
            assert (file.read_bytes() if file.exists() else None) == before, mistake
        else:
            assert run("verify", "test").code == 0 or file.read_bytes() == before, mistake


@pytest.fixture
def release(folder):
    release = Release(folder, trust="trust.yaml")
    write_trust(signer("ci", "attester"), signer("desk", "gatekeeper"))
    release.write("report.json", report_to_json(release.verify(record=False)))
    assert run("attest", "report.json", "--key", "ci", "-o", "signed.json").code == 0
    return release


def test_a_denial(release):
    assert run(*SIGNED, "--image", f"web@{OLD}", "--key", "desk", "-o", "decision.json").code == 1
    assert helping(passes("decision", "decision.json"), "decision.json", "trust.yaml") == []


@pytest.mark.parametrize("limit", [{"environments": ["test"]}, {"notAfter": "2020-01-01"}])
def test_a_signer_who_may_not_sign(release, limit):
    assert run(*SIGNED, "--image", f"web@{NEW}").code == 0
    write_trust(signer("ci", "attester", **limit))
    assert "not-authentic" in run(*SIGNED).out

    def has_no_end(mistake):
        return mistake.slip is Slip.DELETED and "notAfter" in mistake.place

    assert helping(passes(*SIGNED), "trust.yaml", allowed=has_no_end) == []


def test_approvals_and_channels():
    """A deleted key or an empty list or map is a valid rule that asks for less."""
    test = {"desired": {"paths": ["web.yaml"]}, "approvals": {"count": 2, "exclude": ["planner"]}}
    heading = {"apiVersion": "verifier/v1", "kind": "Project", "notify": [{"urlVariable": "CHANNEL"}]}
    write("verifier.yaml", heading | {"environments": {"test": test}})

    def asks_less():
        with suppress(InputError):
            loaded = Project.load()
            rule = loaded.environment("test").approvals
            return rule is None or rule.count < 2 or not rule.exclude or not loaded.notify
        return False

    def is_valid(mistake):
        return mistake.slip in (Slip.DELETED, Slip.CUT) or ", to []," in mistake.place or ", to {}," in mistake.place

    assert helping(asks_less, "verifier.yaml", allowed=is_valid) == []


def test_access_rules():
    token, proxy = "t" * 32, "p" * 32
    rules = {"tokens": [{"name": "shop", "hash": hash_of(token), "tenants": ["shop"]}]}
    rules["proxy"] = {"hash": hash_of(proxy), "groups": [{"name": "shop-team", "tenants": ["shop"]}]}
    write("access.yaml", {"apiVersion": "verifier/v1", "kind": "Access", **rules})

    def sees_more():
        with suppress(InputError):
            access = load_access("access.yaml")
            viewers = [access.viewer(each, lambda _: ["shop-team"]) for each in (token, proxy)]
            others = (viewer.sees(each) for viewer in filter(None, viewers) for each in ({}, {"tenant": "bank"}))
            return any(others) or access.viewer("u" * 32, lambda _: ["shop-team"]) is not None
        return False

    assert helping(sees_more, "access.yaml") == []
