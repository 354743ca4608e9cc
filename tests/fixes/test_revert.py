"""`verifier fix --revert`, with its scripts run against a real API server."""

import json
import os
import re
import shlex
import subprocess
from copy import deepcopy
from itertools import count

import pytest

from support.cli import run
from support.programs import require

_NUMBERS = count()
POD = "/spec/template/spec"
SECRET = "Zx81kQpL0vT7mWc4"


def deployment(**pod):
    container = {
        "name": "web",
        "image": "web:1",
        "args": ["a", "b", "c"],
        "env": [{"name": name, "value": name.lower()} for name in "ABC"],
    }
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container], **pod}}
    spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def config_map(name="settings", **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


class Site:
    """A namespace, and the manifests that are declared for it."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.namespace = cluster, folder, f"revert-{next(_NUMBERS)}"
        cluster.request("/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        self.declared = ["--desired", folder / "desired.json", "-n", self.namespace]
        self.target = ["--context", cluster.context, "--kubeconfig", cluster.kubeconfig]
        self.flags = self.declared + self.target

    def kubectl(self, *arguments, **more):
        return self.cluster.kubectl("-n", self.namespace, *arguments, **more)

    def deploy(self, *objects, how=("apply", "--server-side")):
        (self.folder / "desired.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        self.kubectl(*how, "-f", self.folder / "desired.json")

    def edit(self, name, *operations, manager="kubectl-patch"):
        patch = [
            dict(zip(("op", "path", "from" if each[0] == "move" else "value"), each, strict=False))
            for each in operations
        ]
        text = json.dumps(patch, ensure_ascii=False)
        self.kubectl("patch", "--type=json", f"--field-manager={manager}", "-p", text, "--", name)

    def get(self, name):
        return json.loads(self.kubectl("get", name, "-o", "json", "--show-managed-fields"))

    def differences(self):
        report = run("verify", *self.flags, "--format", "json").json
        assert report["verdict"] != "refused", report
        found = (finding for resource in report["resources"] for finding in resource["findings"])
        return [each for each in found if each["verdict"] == "drift"]

    def script(self, *more):
        printed = run("fix", *self.flags, "--revert", *more)
        assert printed.code == 0, printed.out + printed.err
        return printed.out

    def run(self, script, *arguments):
        (self.folder / "revert.sh").write_text(script)
        variables = os.environ | {"KUBECACHEDIR": str(self.cluster.folder / "cache"), "KUBECONFIG": os.devnull}
        command = ["sh", "revert.sh", *arguments]
        return subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)

    def revert(self, *more):
        done = self.run(script := self.script(*more))
        assert done.returncode == 0, done.stderr + script
        return script


@pytest.fixture
def site(cluster, tmp_path):
    return Site(cluster, tmp_path)


def uncommented(script):
    """The script of a user who takes every risk."""
    return re.sub(r"(?m)^# (?=kubectl |hand_back [^M]|EOF$|[\[\]{}]|  [{\"])", "", script)


def test_several_edits_of_lists_and_defaults_are_undone_and_the_next_apply_does_not_conflict(site):
    init = [{"name": name, "image": "init:1"} for name in ("one", "two", "three")]
    declared = deployment(initContainers=init, nodeSelector={"disk": "ssd"})
    declared["spec"]["strategy"] = {"type": "Recreate"}
    site.deploy(declared)
    before = site.get("deployment/web")["spec"]
    site.edit(
        "deployment/web",
        ("replace", f"{POD}/containers/0/image", "web:2"),
        ("replace", f"{POD}/containers/0/args", ["x", "a", "c", "y", "z"]),
        ("replace", f"{POD}/containers/0/env", [{"name": "N", "value": "n"}, {"name": "B", "value": "other"}]),
        ("add", f"{POD}/containers/0", {"name": "sidecar", "image": "sidecar:1"}),
        ("move", f"{POD}/initContainers/0", f"{POD}/initContainers/2"),
        ("replace", f"{POD}/initContainers/0/image", "init:2"),
        ("remove", f"{POD}/initContainers/2"),
        ("add", f"{POD}/nodeSelector/a~1b", "c"),
        ("add", f"{POD}/serviceAccountName", "admin"),
        ("add", f"{POD}/dnsPolicy", "Default"),
        ("replace", "/spec/strategy/type", "RollingUpdate"),
    )
    assert "restarts the workload" in site.revert()
    assert site.get("deployment/web")["spec"] == before

    declared["spec"]["template"]["spec"] |= {"nodeSelector": {"disk": "any"}, "dnsPolicy": "Default"}
    declared["spec"]["template"]["spec"]["containers"][0] |= {"image": "web:3", "args": ["d"], "env": []}
    del init[1:]
    site.deploy(declared)
    assert site.differences() == []


def test_only_the_chosen_finding_is_undone_by_the_command_in_its_next_step(site):
    site.deploy(config_map(a="1", b="2"), how=["apply"])
    site.edit("configmap/settings", ("replace", "/data/a", "8"), ("replace", "/data/b", "9"))
    command = shlex.split(site.differences()[0]["nextStep"].split("`")[1])
    assert command[:2] == ["verifier", "fix"]
    assert site.run(run(*command[1:]).out).returncode == 0
    reverted = site.get("configmap/settings")
    assert reverted["data"] == {"a": "1", "b": "9"}
    assert {each["manager"] for each in reverted["metadata"]["managedFields"]} == {
        "kubectl-client-side-apply",
        "kubectl-patch",
    }
    assert run("fix", *site.flags, "--revert", "--fingerprint", "0" * 16).code == 2


def test_a_later_edit_fails_its_step_and_is_not_lost(site):
    names = ["changed", "back-again", "emptied", "replaced", "made-again", "untouched"]
    site.deploy(*(config_map(name, a="1") for name in names), deployment(), how=["create"])
    for name in ("changed", "replaced", "untouched"):
        site.edit(f"configmap/{name}", ("replace", "/data/a", "2"))
    site.edit("configmap/back-again", ("move", "/data/b", "/data/a"))
    site.edit("configmap/emptied", ("remove", "/data"))
    site.edit("deployment/web", ("remove", f"{POD}/containers/0/env/0"))
    site.kubectl("delete", "configmap/made-again")
    script = site.script()
    site.edit("configmap/changed", ("replace", "/data/a", "later"))
    site.edit("configmap/back-again", ("add", "/data/a", ""))
    site.edit("configmap/emptied", ("add", "/data", {"later": "x"}))
    site.edit("deployment/web", ("add", f"{POD}/containers/0/env/-", {"name": "A", "value": "later"}))
    site.kubectl("delete", "configmap/replaced")
    for made in (config_map("replaced", a="2"), config_map("made-again")):
        site.kubectl("create", "-f", "-", input=json.dumps(made))
    done = site.run(script)
    assert done.returncode == 1
    assert set(re.findall(r"error: \S+/(\S+) was not put back", done.stderr)) == {*names[:-1], "web"}
    data = {each["metadata"]["name"]: each.get("data") for each in site.get("configmaps")["items"]}
    expected = [{"a": "later"}, {"a": "", "b": "1"}, {"later": "x"}, {"a": "2"}, None, {"a": "1"}]
    assert [data[name] for name in names] == expected


def test_names_and_values_stay_text(site):
    text = "$(touch hit) `touch hit` '\"\\ %s\nEOF\ntouch hit\n\x1b[2J\x7f\x85\u2028 <&> é 😀 ##[error]\n"
    name = "-x'\" `touch hit` $HOME\ntouch hit\x1b é\n"
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": name}, "rules": []}
    site.deploy(config_map(a=text), config_map("gone", a=text), role, how=["create"])
    site.edit("configmap/settings", ("replace", "/data/a", "\t<&> é 😀'\n"))
    site.edit(f"role/{name}", ("add", "/metadata/labels", {"x": "y"}))
    site.kubectl("delete", "configmap/gone")
    orphan = role | {"metadata": {"name": f"{name}orphan", "labels": {"x": "y"}}}
    site.kubectl("create", "-f", "-", input=json.dumps(orphan))
    site.flags += ["--selector", "x=y"]
    script = site.revert()
    assert all(line.isprintable() and "##[" not in line for line in script.split("\n"))
    assert [each["code"] for each in site.differences()] == ["orphan-live"]
    assert site.run(uncommented(site.script())).returncode == 0
    assert site.differences() == []
    assert not (site.folder / "hit").exists()


def test_secrets_are_left_and_never_printed_while_their_neighbours_are_reverted(site):
    declared = deployment()
    container = declared["spec"]["template"]["spec"]["containers"][0]
    container["env"].append({"name": "DB_PASSWORD", "value": SECRET})
    container["args"] += ["--password", SECRET]
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": SECRET}}
    site.deploy(declared, secret, deepcopy(secret) | {"metadata": {"name": "gone"}})
    site.kubectl("delete", "secret/gone")
    site.edit("secret/db", ("add", "/stringData", {"password": f"{SECRET}2", "more": f"{SECRET}3"}))
    site.edit(
        "deployment/web",
        ("remove", f"{POD}/containers/0/args/0"),
        ("remove", f"{POD}/containers/0/env/0"),
        ("add", f"{POD}/containers/0/env/0", {"name": "API_TOKEN", "value": f"{SECRET}4"}),
    )
    script = site.script()
    assert SECRET not in script
    assert "Wng4MWtR" not in script
    assert site.run(script).returncode == 0
    left = {each["fingerprint"] for each in site.differences()}
    assert len(left) == 4
    assert left == set(re.findall(r"(?m)^# Left: (\w+) \S+ (?:added|changed|missing-live)", script))
    assert site.run(uncommented(site.script())).returncode == 0
    assert sorted(each["code"] for each in site.differences()) == ["changed", "missing-live"]


def test_what_needs_the_object_replaced_is_a_comment_and_a_controller_is_named(site):
    site.deploy(config_map(a="1") | {"metadata": {"name": "settings", "labels": {"a": "b"}}})
    site.edit("configmap/settings", ("replace", "/metadata/labels/a", "c"), manager="label-operator")
    site.edit("configmap/settings", ("replace", "/data/a", "2"), ("add", "/immutable", True))
    script = site.revert()
    assert "the controller label-operator wrote $.metadata.labels.a, and will write it back" in script
    assert "the object must be replaced" in script
    assert {each["path"] for each in site.differences()} == {"$.data.a", "$.immutable"}
    assert site.run(uncommented(site.script())).returncode == 0
    assert site.differences() == []


@pytest.mark.parametrize("server_side", ["true", "false"])
def test_helm_upgrades_what_was_reverted(site, server_side):
    require("helm")
    chart = site.folder / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    for name in ("edited", "deleted"):
        head = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n"
        (chart / "templates" / f"{name}.yaml").write_text(head + "data: {{ toJson .Values.data }}\n")

    def helm(*arguments):
        where = ["shop", chart, "-n", site.namespace, "--kubeconfig", site.cluster.kubeconfig]
        done = subprocess.run(["helm", *arguments, *where], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def release(values):
        helm("upgrade", "--install", f"--server-side={server_side}", "--set", values)
        (site.folder / "desired.yaml").write_text(helm("template", "--set", values))

    site.flags = ["--desired", site.folder / "desired.yaml", "-n", site.namespace, *site.target]
    release("data.a=one,data.b=two")
    site.edit("configmap/edited", ("replace", "/data/a", "other"), ("remove", "/data/b"))
    site.kubectl("delete", "configmap/deleted")
    site.revert()
    assert site.differences() == []
    assert site.get("configmap/deleted")["metadata"]["annotations"]["meta.helm.sh/release-name"] == "shop"
    release("data.a=three")
    assert run("verify", *site.flags).code == 0


def test_a_script_from_a_dump_needs_a_context_that_reaches_the_dumped_objects(site):
    site.deploy(config_map(a="1"))
    site.edit("configmap/settings", ("replace", "/data/a", "2"))
    dump, dumped = site.folder / "dump.json", site.get("configmap/settings")
    site.flags = [*site.declared, "--observed", dump]
    dump.write_text(json.dumps(dumped | {"metadata": dumped["metadata"] | {"uid": "of-another-cluster"}}))
    assert "give the name of the context" in site.run(site.script()).stderr
    elsewhere = site.run(site.script(*site.target))
    assert (elsewhere.returncode, site.get("configmap/settings")["data"]) == (2, {"a": "2"})
    dump.write_text(json.dumps(dumped))
    assert site.run(site.script(*site.target[2:]), site.cluster.context).returncode == 0
    assert site.get("configmap/settings")["data"] == {"a": "1"}


def test_a_script_from_a_snapshot_stops_at_another_cluster(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    site.deploy(config_map(a="1"))
    assert run("init", "test", *site.flags).code == 0
    site.edit("configmap/settings", ("replace", "/data/a", "2"))
    assert run("observe", "test", "-o", "snapshot.json").code == 0
    site.flags = ["test", "--observed", "snapshot.json"]
    script, uid = site.script(), site.get("namespace/kube-system")["metadata"]["uid"]
    elsewhere = site.run(script.replace(uid, "of-another-cluster"))
    assert (elsewhere.returncode, site.get("configmap/settings")["data"]) == (2, {"a": "2"})
    assert site.run(script).returncode == 0
    assert site.get("configmap/settings")["data"] == {"a": "1"}


def test_a_definition_is_made_before_its_objects_and_their_lists_go_back_to_the_applier(site):
    group = f"{site.namespace}.example"
    route = {
        "type": "object",
        "required": ["host"],
        "properties": {"host": {"type": "string"}, "to": {"type": "string"}},
    }
    fields = {
        "routes": {
            "type": "array",
            "items": route,
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["host"],
        },
        "zones": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
        "steps": {"type": "array", "items": {"type": "string"}},
    }
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Site", "plural": "sites"}, "versions": [version]}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    crd["metadata"] = {"name": f"sites.{group}"}
    custom = {"apiVersion": f"{group}/v1", "kind": "Site", "metadata": {"name": "one"}}
    custom["spec"] = {"routes": [{"host": "a", "to": "x"}, {"host": "b"}], "zones": ["p", "q"], "steps": ["1", "2"]}
    (site.folder / "desired.json").write_text(json.dumps([custom, crd]))
    try:
        site.revert()
        edited = {"routes": [{"host": "a", "to": "y"}], "zones": ["r", "p"], "steps": ["2", "1"]}
        site.edit(f"sites.{group}/one", ("replace", "/spec", edited))
        site.revert()
        assert site.differences() == []
        custom["spec"] = {"routes": [{"host": "a", "to": "z"}], "zones": ["p"], "steps": ["3"]}
        site.deploy(custom, crd)
        assert site.get(f"sites.{group}/one")["spec"] == custom["spec"]
    finally:
        site.kubectl("delete", "crd", f"sites.{group}", check=False)


def test_reconcile_prints_the_script_and_a_deviation_is_not_reverted(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    site.deploy(config_map(a="1"))
    (site.folder / "verifier.yaml").write_text("apiVersion: verifier/v1\nkind: Project\nledger: ledger.db\n")
    assert run("init", "test", *site.flags).code == 0
    site.flags = ["test"]
    site.edit("configmap/settings", ("add", "/data/b", "2"))
    [finding] = site.differences()
    decide = ["drift", "decide", finding["fingerprint"], "--reason", "why", "--format", "json"]
    assert run(*decide, "deviate", "--expires", "1d").code == 0
    assert "kubectl" not in site.script()
    assert site.run(run(*decide, "reconcile").json["script"]).returncode == 0
    assert site.differences() == []


def test_missing_evidence_is_listed_and_is_no_success(folder):
    (folder / "other.json").write_text(json.dumps(config_map("other")))
    printed = run("fix", "--revert", "--desired", "other.json", "--observed", "dump.json")
    assert printed.code == 3
    assert "ConfigMap/default/other not-observed" in printed.out
    assert "kubectl" not in printed.out


def test_a_domain_without_a_revert_says_so(folder):
    printed = run("fix", "--revert", "--domain", "documents", "--desired", "web.json", "--observed", "dump.json")
    assert (printed.code, printed.out) == (2, "")
    assert "the domain documents has no revert" in printed.err
