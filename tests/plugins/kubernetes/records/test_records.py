"""Helm deploys to a real API server, and its records are the evidence."""

import base64
import json
import secrets
import subprocess

import pytest
import yaml

from support.cli import run
from support.programs import require
from verifier.gates.evidence import open_evidence

GENERATED = """\
{{- $found := lookup "v1" "Secret" .Release.Namespace "login" }}
{{- $password := dig "data" "password" "" $found | b64dec | default .Values.password | default (randAlphaNum 24) }}
{{- $made := genSelfSignedCert .Values.host nil nil 30 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData:
  password: {{ $password }}
  url: db://app:{{ $password }}@{{ .Values.database }}/{{ .Values.pool }}
  certificate: {{ quote $made.Cert }}
  users: {{ htpasswd "admin" .Values.phrase }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: "run-{{ randAlpha 8 | lower }}"}
data: {colour: {{ .Values.colour }}, revision: "{{ .Release.Revision }}"}
"""
VALUES = {"host": "a.example", "database": "primary", "phrase": "first", "colour": "green"}


def config_map(name, data="a: b", annotations=""):
    metadata = f"{{name: {name}, annotations: {{{annotations}}}}}"
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {metadata}\ndata: {{{data}}}\n"


class Site:
    """A chart, and a namespace for its release."""

    def __init__(self, plane, folder):
        self.plane, self.folder, self.name = plane, folder, f"records-{secrets.token_hex(4)}"
        plane.request("/api/v1/namespaces", {"metadata": {"name": self.name}})
        self.source = {"chart": "chart", "release": "app", "namespace": self.name, "set": {"pool": 1_000_000}}
        self.write({"chart/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "chart/values.yaml": VALUES})
        self.declare()

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content))

    def template(self, *documents):
        self.write({"chart/templates/all.yaml": "\n---\n".join(documents)})

    def declare(self, desired=None, kubeconfig=None, **scope):
        target = {"kubeconfig": str(kubeconfig or self.plane.kubeconfig), "context": self.plane.context}
        scope = {"kinds": ["ConfigMap", "Secret"]} | scope
        environment = {"desired": desired or {"helm": self.source}, "target": target, "scope": scope}
        self.write(
            {"verifier.yaml": {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"e": environment}}}
        )

    def helm(self, *words, check=True):
        subprocess.run(["helm", f"--kubeconfig={self.plane.kubeconfig}", "-n", self.name, *words], check=check)

    def deploy(self, *flags, check=True):
        self.helm("upgrade", "--install", "app", "chart", "--set=pool=1000000", *flags, check=check)

    def kubectl(self, *words):
        return self.plane.kubectl("-n", self.name, *words)

    def patch(self, name, **data):
        self.kubectl("patch", name, "-p", json.dumps({"stringData" if "secret/" in name else "data": data}))

    def verify(self, *flags):
        return run("verify", "e", "--format", "json", *flags).json

    def faults(self, *flags):
        report = self.verify(*flags)
        found = [(each["name"].partition("-")[0], one) for each in report["resources"] for one in each["findings"]]
        found += [("", one) for one in report["findings"]]
        return {" ".join([name, one["code"], (name and one.get("path")) or ""]).strip() for name, one in found}


@pytest.fixture
def site(cluster, tmp_path, monkeypatch):
    require("helm")
    monkeypatch.chdir(tmp_path)
    return Site(cluster, tmp_path)


def test_generated_values_are_those_that_helm_deployed(site):
    site.template(GENERATED)
    site.deploy()
    report = site.verify()
    assert report["verdict"] == "converged"
    assert report["resources"][0]["evidence"][0]["record"] == f"Helm release {site.name}/app, revision 1"
    site.deploy()
    site.patch("secret/login", password="by hand")
    assert site.faults() == {"login changed $.data.password"}


def test_the_files_decide_what_is_generated_from_what(site):
    site.template(GENERATED)
    site.deploy()
    site.write({"chart/values.yaml": VALUES | {"colour": "red", "host": "b.example", "unused": 1}})
    assert site.faults() == {"run changed $.data.colour", "login changed $.data.certificate"}
    site.write({"chart/values.yaml": VALUES | {"phrase": "second"}})
    site.template(GENERATED.replace("db://", "other://"))
    assert site.faults() == {"login changed $.data.users", "login changed $.data.url"}


def test_a_value_that_was_deployed_by_hand_is_not_a_generated_one(site):
    site.template(GENERATED)
    site.deploy("--set=password=by-hand")
    assert site.faults() == {"login changed $.data.password", "login changed $.data.url"}


def test_a_change_to_a_subchart_shows_although_the_record_holds_none(site):
    template = config_map("inner", "line: 'mode fast id {{ randAlpha 9 }}'")
    site.write({"chart/charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}"})
    site.write({"chart/charts/sub/templates/a.yaml": template})
    site.deploy()
    assert site.faults() == set()
    site.write(
        {
            "chart/charts/sub/templates/a.yaml": template.replace("fast", "slow").replace(
                "{line", "{b: {{ uuidv4 }}, line"
            )
        }
    )
    assert site.faults() == {"inner changed $.data.line", "inner removed $.data.b"}


def test_a_snapshot_and_a_bundle_hold_the_outcome_and_no_secret(site):
    site.template(GENERATED, config_map("plain", "dsn: 'db://app:{{ $password }}@primary'"))
    site.deploy()
    password = base64.b64decode(site.plane.request(f"/api/v1/namespaces/{site.name}/secrets/login")["data"]["password"])
    assert run("observe", "e", "-o", "snapshot.json").code == 0
    assert site.faults("--observed", "snapshot.json", "--bundle", "bundle.json") == set()
    assert open_evidence(json.loads((site.folder / "bundle.json").read_text())).replay().differences == []
    site.patch("configmap/plain", dsn="none")
    printed = json.dumps(site.verify("--bundle", "drifted.json")).encode()
    stored = printed + b"".join(
        (site.folder / f"{name}.json").read_bytes() for name in ("snapshot", "bundle", "drifted")
    )
    assert password not in stored
    assert base64.b64encode(password) not in stored
    site.write({"chart/values.yaml": VALUES | {"host": "b.example"}})
    assert "login not-comparable $.data.certificate" in site.faults("--observed", "snapshot.json")


def test_the_record_says_whether_it_was_an_install(site):
    site.write(
        {"chart/templates/NOTES.txt": '{{ if and .Release.IsUpgrade (not .Values.sure) }}{{ fail "no" }}{{ end }}'}
    )
    site.template(
        config_map("state", "state: {{ ternary `new` `existing` .Release.IsInstall }}"),
        "{{ if .Release.IsInstall }}\n" + config_map("seed") + "{{ end }}",
    )
    site.deploy()
    assert (site.faults(), site.verify()["counts"]["converged"]) == (set(), 2)
    site.deploy("--set=sure=true")
    assert (site.faults(), site.verify()["counts"]["converged"]) == (set(), 1)
    site.helm("rollback", "app", "1")
    site.patch("configmap/state", state="existing")
    assert site.faults() == {"state changed $.data.state"}


def test_an_install_did_not_see_the_api_that_it_added(site):
    group = f"{site.name}.example.com"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    spec = {"group": group, "scope": "Cluster", "names": {"kind": "Dial", "plural": "dials"}, "versions": [version]}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    asks = config_map("asks", f"has: '{{{{ .Capabilities.APIVersions.Has `{group}/v1` }}}}'")
    site.template(yaml.safe_dump(crd | {"metadata": {"name": f"dials.{group}"}}), asks)
    site.deploy("--wait")
    assert site.faults() == set()
    site.helm("uninstall", "app")


def test_what_a_lookup_chose(site):
    unless = '{{ if not (lookup "v1" "ConfigMap" .Release.Namespace "%s") }}\n%s{{ end }}'
    once = config_map("once", "id: {{ uuidv4 }}", "helm.sh/resource-policy: keep")
    site.template(config_map("always"), unless % ("taken", config_map("taken")), unless % ("once", once))
    site.kubectl("create", "configmap", "taken")
    site.deploy()
    site.deploy()
    assert {each["name"]: each["verdict"] for each in site.verify()["resources"]} == dict.fromkeys(
        ("always", "once"), "converged"
    )
    site.kubectl("delete", "configmap/once")
    assert site.faults() == {"once missing-live"}


def test_what_a_lookup_copied_or_listed(site):
    site.kubectl("create", "secret", "generic", "left", "--from-literal=key=one")
    site.kubectl("create", "secret", "generic", "right", "--from-literal=key=two")
    each = config_map("'{{ .metadata.name }}'", "from: '{{ .data.key }}', colour: {{ $.Values.colour }}")
    site.template(
        '{{ with lookup "v1" "Secret" .Release.Namespace "left" }}\n'
        + config_map("copy", "a: {{ .data.key }}")
        + "{{ end }}",
        '{{ $all := (lookup "v1" "Secret" .Release.Namespace "").items | default list }}',
        config_map("size", "many: '{{ div (len $all) 2 }}'"),
    )
    listing = '{{ range (lookup "v1" "Secret" .Release.Namespace "").items }}\n---\n' + each + "{{ end }}"
    site.write({"chart/templates/each.yaml": listing})
    site.deploy()
    assert (site.faults(), site.verify()["counts"]["converged"]) == (set(), 4)
    site.write({"chart/values.yaml": {"colour": "red"}})
    site.patch("configmap/copy", a="by hand")
    assert site.faults() == {"copy changed $.data.a", "left changed $.data.colour", "right changed $.data.colour"}


@pytest.mark.parametrize("installed", [False, True])
def test_hooks_that_stay(site, installed):
    data = "id: {{ uuidv4 }}, colour: {{ .Values.colour }}"
    site.template(
        config_map("always"),
        config_map("first", data, "helm.sh/hook: pre-install"),
        config_map("each", data, "helm.sh/hook: 'pre-install,post-upgrade'"),
        config_map("passing", data, "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded"),
        config_map("last", data, "helm.sh/hook: pre-delete"),
    )
    site.deploy("--set=colour=blue")
    site.deploy("--set=colour=green")
    if installed:
        site.declare({"helm": {"release": "app", "namespace": site.name, "installed": True}})
    assert site.faults() == set()
    site.patch("configmap/first", id="by hand")
    site.kubectl("delete", "configmap/each")
    assert site.faults() == {"first changed $.data.id", "each missing-live"}


@pytest.mark.parametrize("driver", ["secret", "configmap"])
def test_a_release_that_helm_did_not_finish(site, monkeypatch, driver):
    refused = "apiVersion: v1\nkind: Pod\nmetadata: {name: empty, annotations: {helm.sh/hook: post-install}}"
    site.template(config_map("always"), refused)
    with monkeypatch.context() as patch:
        patch.setenv("HELM_DRIVER", driver)
        site.deploy(check=False)
    assert site.faults() == {"failed"}
    site.kubectl("label", f"{driver}/sh.helm.release.v1.app.v1", "status=pending-install", "--overwrite")
    assert (site.verify()["verdict"], site.faults()) == ("pending", {"release-unfinished"})


def test_without_the_right_it_is_unknown_until_the_role_is_granted(site):
    site.template(config_map("always", "id: {{ uuidv4 }}"))
    site.deploy()
    site.kubectl("create", "role", "maps", "--verb=get,list", "--resource=configmaps")
    site.kubectl("create", "rolebinding", "maps", "--role=maps", f"--user={site.name}")
    site.declare(kubeconfig=site.plane.kubeconfig_for(site.name), kinds=["ConfigMap"])
    report = site.verify()
    (finding,) = report["resources"][0]["findings"]
    assert (report["verdict"], "resources: [secrets], verbs: [list]" in finding["nextStep"]) == ("unknown", True)
    assert [each["resources"] for each in report["coverage"]["unchecked"]] == [[f"Release.helm.sh/{site.name}/app"]]
    site.plane.kubectl("apply", "-f", "-", input=run("observe", "e", "--role").out.replace("verifier-e", site.name))
    site.kubectl("create", "rolebinding", "all", f"--role={site.name}", f"--user={site.name}")
    assert site.faults() == set()


def test_a_damaged_record_is_no_evidence(site):
    site.template(config_map("always", "id: {{ uuidv4 }}"))
    site.deploy()
    site.patch("secret/sh.helm.release.v1.app.v1", release="H4sIAAAA")
    assert site.faults() == {"always not-comparable $.data.id", "unreadable"}


@pytest.mark.parametrize("patched", [False, True])
def test_helmfile_releases_have_records_too(site, patched):
    require("helmfile", "kustomize")
    data = "line: '{{ .Values.colour }} {{ randAlpha 9 }}', id: '{{ .Values.id }}', in: '{{ .Release.Namespace }}'"
    site.template(config_map("always", data + ", minor: '{{ .Capabilities.KubeVersion.Minor }}'"))
    patch = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "always"}, "data": {"more": "x"}}
    release = {
        "name": "app",
        "chart": "./chart",
        "values": ["own.yaml.gotmpl"],
        "strategicMergePatches": [patch] * patched,
    }
    site.write({"helmfile.yaml": {"releases": [release]}, "own.yaml.gotmpl": "{colour: red, id: {{ randAlpha 20 }} }"})
    subprocess.run(["helmfile", f"--kubeconfig={site.plane.kubeconfig}", "-n", site.name, "sync"], check=True)
    site.declare({"helmfile": {"file": "helmfile.yaml"}}, namespace=site.name)
    assert site.faults() == set()
    site.write({"own.yaml.gotmpl": "{colour: blue, id: {{ randAlpha 20 }} }"})
    assert site.faults() == {"always changed $.data.line"}


def test_a_change_that_generates_values_is_verified(site):
    require("ssh-keygen")
    site.template(GENERATED)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
    signer = {
        "identity": "lead",
        "key": (site.folder / "key.pub").read_text(),
        "roles": ["release"],
        "environments": ["e"],
    }
    project = yaml.safe_load((site.folder / "verifier.yaml").read_text()) | {
        "ledger": "ledger.db",
        "trust": "trust.yaml",
    }
    project["environments"]["e"]["target"]["uid"] = site.plane.request("/api/v1/namespaces/kube-system")["metadata"][
        "uid"
    ]
    site.write(
        {"verifier.yaml": project, "trust.yaml": {"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer]}}
    )
    helm = [
        "helm",
        "--kubeconfig",
        "{kubeconfig}",
        "-n",
        site.name,
        "upgrade",
        "--install",
        "app",
        "chart",
        "--set=pool=1000000",
    ]
    for colour in ("green", "red"):
        site.write({"chart/values.yaml": VALUES | {"colour": colour}})
        for words in (
            ["plan", "e", "--intent", colour, "-o", "plan.json"],
            ["approve", "plan.json", "--key", "key", "--role", "release", "--expires", "1h", "--yes"],
            ["run", "plan.json", "--", *helm],
        ):
            result = run("change", *words)
            assert result.code == 0, result.out + result.err


def test_an_old_revision_does_not_stand_in_for_the_files(site):
    hook = config_map("hook", "colour: {{ .Values.colour }}", "helm.sh/hook: 'pre-install,pre-upgrade'")
    kept = config_map("kept", "colour: {{ .Values.colour }}, id: {{ uuidv4 }}", "helm.sh/resource-policy: keep")
    first = config_map("first", "colour: {{ .Values.colour }}", "helm.sh/hook: pre-install")
    site.template(config_map("always"), first, "{{ if not .Values.less }}\n" + hook, kept + "{{ end }}")
    site.deploy()
    site.deploy("--set=less=true")
    site.write({"chart/values.yaml": VALUES | {"colour": "red"}})
    assert site.faults() == {f"{name} changed $.data.colour" for name in ("hook", "kept", "first")}


def test_the_record_shows_hooks_that_the_files_lack_or_never_deployed(site):
    policy = "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded"
    passing = config_map("passing", "colour: {{ .Values.colour }}, id: {{ uuidv4 }}", policy)
    site.template(config_map("always"), passing, config_map("extra", annotations="helm.sh/hook: post-install"))
    site.deploy()
    assert site.faults() == set()
    site.template(config_map("always"), passing, config_map("new", annotations="helm.sh/hook: pre-install"))
    site.write({"chart/values.yaml": VALUES | {"colour": "red"}})
    assert site.faults() == {"extra orphan-live", "new missing-live", "changed"}
    site.kubectl("delete", "secret/sh.helm.release.v1.app.v1")
    assert site.faults() == {"not-observed"}
