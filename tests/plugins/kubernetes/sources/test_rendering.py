import json
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import yaml

from support.cli import run
from support.programs import require
from verifier.plugin import InputError, Question, Sealer, Tools, Unknowable, git_revision, shown_value
from verifier_kubernetes.domain import Kubernetes
from verifier_kubernetes.objects.declared import UNREPRODUCIBLE
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.sources.declaration import render

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n"
HELM = {"helm": {"chart": "chart", "release": "app", "namespace": "shop"}}
HELMFILE = {"helmfile": {"file": "helmfile.yaml"}}
MANY_KINDS = [f"service{number}.provider.cloud.example/v1beta1/ManagedResource{number}" for number in range(2500)]
UNSTABLE = """\
  fixed: "now lookup {{ print "now" }}"
  short: {{ randInt 0 2 | quote }}
  digit: {{ 1 | randNumeric | quote }}
  order: {{ keys (dict "a" 1 "b" 2) | join "," }}
  items: {{ values (dict "a" "x" "b" "y") | join "," }}
  uuid: {{ uuidv4 }}
  year: {{ now | date "2006" | quote }}
  revision: "{{ $.Release.Revision }}"
  {{- $old := lookup "v1" "ConfigMap" "shop" "old" }}
  kept: {{ if $old }}{{ index $old.data "some-key" }}{{ else }}first{{ end }}
  mode: {{ if eq (dig "data" "mode" "" $old) "fast" }}a{{ else }}b{{ end }}
"""


@pytest.fixture
def folder(tmp_path):
    require("helm", "helmfile")
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    (tmp_path / "helmfile.yaml").write_text("releases: [{name: app, namespace: shop, chart: ./chart}]")
    return tmp_path


def rendered(folder, desired, template=None, capabilities=None):
    if template:
        (folder / "chart/templates/app.yaml").write_text(template)
    remarks = Remarks()
    declaration = render(Question(desired, base=folder), Tools(Sealer()), remarks, lambda: capabilities)
    return declaration, remarks.problems


def known(entry):
    return {key: value for key, value in entry.value["data"].items() if not isinstance(value, Unknowable)}


@pytest.mark.parametrize("desired", [HELM, HELMFILE], ids=["helm", "helmfile"])
def test_only_what_cannot_be_reproduced_is_unknown(folder, desired):
    declaration, problems = rendered(folder, desired, HEAD + UNSTABLE)
    assert not problems
    (entry,) = declaration.entries
    assert (known(entry), len(entry.value["data"])) == ({"fixed": "now lookup now"}, 10)
    assert UNREPRODUCIBLE not in entry.notes
    assert entry.cited["template"] == "app/templates/app.yaml"


@pytest.mark.parametrize("desired", [HELM, HELMFILE], ids=["helm", "helmfile"])
def test_it_renders_for_the_target_with_crds_and_without_passing_hooks(folder, desired):
    (folder / "chart/crds").mkdir()
    crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.example}}"
    (folder / "chart/crds/a.yaml").write_text(f"---\n{crd}\n---\n{crd.replace('as.b', 'bs.b')}")
    hook = "{apiVersion: v1, kind: Pod, metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade}}}"
    (folder / "chart/templates/hook.yaml").write_text(hook)
    facts = '.Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "b.example/v1/A")'
    facts += ' (((.Capabilities).APIVersions).Has "policy/v1beta1") (has "batch/v1" $.Capabilities.APIVersions)'
    template = HEAD + f"  facts: {{{{ cat {facts} }}}}"
    declaration, _ = rendered(folder, desired, template, ("v1.29.3", [*MANY_KINDS, "b.example/v1/A"]))
    entries = {entry.id.name: entry for entry in declaration.entries}
    assert entries.keys() == {"app", "as.b.example", "bs.b.example"}
    assert entries["bs.b.example"].cited["template"] == "app/crds/a.yaml"
    assert (entries["app"].id.namespace, known(entries["app"])) == ("shop", {"facts": "29 true false false"})


def test_a_packaged_chart_that_needs_its_lookup(folder):
    template = '  a: b\n  old: {{ required "gone" (lookup "v1" "Secret" "a" "b" | dig "data" "key" "") }}'
    (folder / "chart/templates/app.yaml").write_text(HEAD + template)
    subprocess.run(["helm", "package", "chart"], cwd=folder, check=True)
    declaration, _ = rendered(folder, {"helm": HELM["helm"] | {"chart": "app-1.0.0.tgz"}})
    assert known(declaration.entries[0]) == {"a": "b"}


def test_nested_helmfiles_and_switched_off_releases(folder):
    (folder / "nested").mkdir()
    on = "{name: app, namespace: a, chart: ../chart}"
    off = "{name: old, namespace: b, chart: ../chart, installed: false}"
    (folder / "nested/state.yaml").write_text(f"releases: [{on}, {off}]")
    (folder / "helmfile.yaml").write_text("helmfiles: [nested/state.yaml]")
    declaration, _ = rendered(folder, HELMFILE, HEAD + '  a: b\n  revision: "{{ .Release.Revision }}"')
    assert [(entry.id.namespace, known(entry)) for entry in declaration.entries] == [("a", {"a": "b"})]
    assert declaration.details["releases"][1] == {"name": "old", "namespace": "b", "installed": False}


def test_the_digest_is_stable_and_tells_nothing_of_a_secret(folder):
    template = HEAD + "  r: {{ uuidv4 }}\n  v: {{ .Values.v }}\n  sum: {{ sha256sum .Values.p }}\n---\n"
    template += "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {p: {{ quote .Values.p }} }"

    def digest(**values):
        return rendered(folder, {"helm": HELM["helm"] | {"set": values}}, template)[0].sources[0]["digest"]

    assert digest(p="one,1", v="a") == digest(p="two", v="a") != digest(p="two", v="b")


@pytest.mark.parametrize(
    ("template", "live_name"),
    [
        (HEAD + '  a: "{{ .Release.Revision }}"', "app"),
        (HEAD.replace("app}", '"app-{{ .Release.Revision }}"}') + '  a: "1"', "app-4"),
        ('{{ if not (lookup "v1" "Secret" "a" "b") }}\n' + HEAD + '  a: "1"\n{{ end }}', "app"),
        (HEAD + '  a: "1{{ with lookup "v1" "Pod" "a" "b" }}{{ .spec.x.y.z }}{{ end }}"', "app"),
    ],
    ids=["value", "name", "existence", "failed variation"],
)
def test_it_is_neither_drift_nor_green(folder, template, live_name):
    (folder / "chart/templates/app.yaml").write_text(template)
    metadata = {"name": live_name, "namespace": "shop", "uid": "u", "resourceVersion": "1", "labels": {}}
    metadata["annotations"] = {"meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": "shop"}
    live = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": "1"}}
    (folder / "dump.json").write_text(json.dumps(live))
    environment = {"desired": HELM, "observed": {"file": "dump.json", "complete": True}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}}
    (folder / "verifier.yaml").write_text(json.dumps(project))
    result = run("verify", "test", "--project", folder / "verifier.yaml")
    assert (result.code, "Helm's record" in " ".join(result.out.split())) == (3, True), result.out + result.err


@pytest.mark.parametrize("source", ["set", "values", "helmfile"])
def test_a_failed_render_says_why_and_shows_no_credential(folder, source):
    (folder / "own.yaml").write_text("password: opensesame")
    (folder / "helmfile.yaml").write_text("releases: [{name: app, chart: ./chart, values: [own.yaml]}]")
    given = {"set": {"password": "opensesame"}} if source == "set" else {"values": "own.yaml"}
    desired = HELMFILE if source == "helmfile" else {"helm": HELM["helm"] | given}
    template = HEAD + '  a: {{ cat .Values.password (b64enc .Values.password) "is too short" | fail }}'
    _, (problem,) = rendered(folder, desired, template)
    assert "app/templates/app.yaml:5" in problem.message
    assert "(masked) (masked) is too short" in problem.message
    assert "opensesame" not in repr(problem)


@pytest.mark.parametrize("value", ["plain", "a,b=c", "{a,b}", "back\\slash", "007", ""])
def test_set_takes_helms_keys_and_keeps_text_as_it_is(folder, value):
    desired = {"helm": HELM["helm"] | {"set": {r"notes.shop\.example/mode": value}}}
    declaration, _ = rendered(folder, desired, HEAD + '  a: {{ get .Values.notes "shop.example/mode" | toJson }}')
    assert known(declaration.entries[0]) == {"a": value}


def test_crds_are_skipped_shared_or_refused(folder):
    (folder / "chart/crds").mkdir()
    crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.example}}"
    (folder / "chart/crds/a.yaml").write_text(crd)
    state = "helmDefaults: {skipCRDs: true}\nreleases: [{name: app, namespace: shop, chart: ./chart}]"
    (folder / "helmfile.yaml").write_text(state)

    def kinds(desired):
        return [entry.id.kind for entry in rendered(folder, desired, HEAD + "  a: b")[0].entries]

    assert kinds(HELMFILE) == kinds({"helm": HELM["helm"] | {"skipCRDs": True}}) == ["ConfigMap"]
    twice = [HELM["helm"], HELM["helm"] | {"namespace": "office"}]
    assert kinds({"helm": twice}) == ["CustomResourceDefinition", "ConfigMap", "ConfigMap"]
    (folder / "chart/templates/crd.yaml").write_text('{{ if lookup "v1" "Pod" "a" "b" }}\n' + crd + "\n{{ end }}")
    assert kinds(HELM) == ["CustomResourceDefinition", "ConfigMap"]
    shutil.copytree(folder / "chart", folder / "other")
    (folder / "other/crds/a.yaml").write_text(crd.replace("{name:", "{labels: {a: b}, name:"))
    with pytest.raises(InputError) as refusal:
        Kubernetes().declare(
            [], Question({"helm": [twice[0], twice[1] | {"chart": "other"}]}, base=folder), Tools(Sealer())
        )
    assert refusal.value.problems[0].message.endswith("chart/crds/a.yaml")


def test_a_post_renderer_is_run(folder, monkeypatch):
    plugin = folder / "plugins/swap"
    plugin.mkdir(parents=True)
    heading = "{apiVersion: v1, type: postrenderer/v1, name: swap, version: 1.0.0, runtime: subprocess"
    (plugin / "plugin.yaml").write_text(heading + ", runtimeConfig: {platformCommand: [{command: sed}]}}")
    monkeypatch.setenv("HELM_PLUGINS", str(plugin.parent))
    desired = {"helm": HELM["helm"] | {"postRenderer": "swap", "postRendererArgs": ["s/before/after/"]}}
    declaration, problems = rendered(folder, desired, HEAD + "  a: before")
    assert (problems, [known(entry) for entry in declaration.entries]) == ([], [{"a": "after"}])


def test_a_nested_helmfile_keeps_its_own_selectors(folder):
    shutil.copytree(folder / "chart", folder / "other")
    (folder / "other/templates/app.yaml").write_text(HEAD + "  c: d")
    releases = [
        {"name": "other", "namespace": "a", "chart": "./other", "labels": {"tier": "front"}},
        {
            "name": "app",
            "namespace": "b",
            "chart": "./chart",
            "labels": {"tier": "front"},
            "values": [{"own": {"a": "b"}}],
        },
        {"name": "left-out", "namespace": "c", "chart": "./other"},
    ]
    (folder / "nested.yaml").write_text(yaml.safe_dump({"releases": releases}))
    (folder / "helmfile.yaml").write_text("helmfiles: [{path: nested.yaml, selectors: [tier=front]}]")
    declaration, _ = rendered(folder, HELMFILE, HEAD + "  a: {{ .Values.own.a }}\n  r: {{ randAlpha 9 }}")
    assert [(entry.id.namespace, known(entry)) for entry in declaration.entries] == [
        ("b", {"a": "b"}),
        ("a", {"c": "d"}),
    ]
    assert not any(UNREPRODUCIBLE in entry.notes for entry in declaration.entries)


@pytest.mark.parametrize(
    ("context", "own", "judged"),
    [
        ("alias", None, ["far", "near"]),
        ("other", None, ["near"]),
        ("unheard-of", None, []),
        ("other", "other", ["far", "near"]),
    ],
)
def test_a_helmfile_release_is_judged_only_on_its_own_cluster(folder, context, own, judged):
    servers = {"lab": "https://127.0.0.1:1", "alias": "https://127.0.0.1:1/", "other": "https://127.0.0.1:2"}
    kubeconfig = {
        "clusters": [{"name": name, "cluster": {"server": server}} for name, server in servers.items()],
        "contexts": [{"name": name, "context": {"cluster": name}} for name in servers],
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    releases = [{"name": name, "namespace": name, "chart": "./chart"} for name in ("far", "near")]
    (folder / "helmfile.yaml").write_text(
        yaml.safe_dump({"releases": [releases[0] | {"kubeContext": context}, releases[1]]})
    )
    (folder / "chart/templates/app.yaml").write_text(HEAD + "  a: b")
    desired = {"helmfile": HELMFILE["helmfile"] | {"kubeContext": own}}
    question, remarks = Question(desired, {"kubeconfig": "kubeconfig", "context": "lab"}, base=folder), Remarks()
    declaration = render(question, Tools(Sealer()), remarks, lambda: None)
    assert ([entry.id.namespace for entry in declaration.entries], bool(remarks.problems)) == (judged, not judged)
    left_out = [each["release"] for each in declaration.details.get("releasesElsewhere", ())]
    assert left_out == ["far/far"] * (judged == ["near"])


@pytest.mark.parametrize(
    "state",
    [
        "releases: [{name: app, namespace: shop, chart: ./chart, values: [blank.yaml]}]",
        "environments: {default: {values: [blank.yaml]}}\n---\nreleases: [{name: app, chart: ./chart}]",
    ],
)
def test_a_blank_values_file_under_helmfile_is_refused(folder, state):
    (folder / "blank.yaml").write_text("\n")
    (folder / "helmfile.yaml").write_text(state)
    _, [problem] = rendered(folder, HELMFILE, HEAD + "  a: b")
    assert problem.file.endswith("blank.yaml")


def test_a_command_that_prints_nothing_is_refused(tmp_path):
    assert len(rendered(tmp_path, {"command": ["true"]})[1]) == 1
    assert not rendered(tmp_path, {"command": ["echo", "[]"]})[1]


@pytest.mark.parametrize(("marked", "code"), [("app", 0), (None, 0), ("another", 1)])
def test_an_object_that_names_another_release_is_drift(folder, monkeypatch, marked, code):
    monkeypatch.chdir(folder)
    (folder / "chart/templates/app.yaml").write_text(HEAD + "  a: b")
    marks = {"meta.helm.sh/release-name": marked, "meta.helm.sh/release-namespace": "shop"} if marked else {}
    live = yaml.safe_load(HEAD + "  a: b")
    live["metadata"] |= {"namespace": "shop", "uid": "1", "resourceVersion": "1", "annotations": marks}
    (folder / "live.json").write_text(json.dumps(live))
    environments = {"test": {"desired": HELM}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments}
    (folder / "verifier.yaml").write_text(json.dumps(project))
    result = run("verify", "test", "--observed", "live.json", "--complete")
    assert (result.code, "meta.helm.sh/release-name" in result.out) == (code, bool(code)), result.out


@pytest.mark.parametrize("program", ["kustomize", "kubectl"])
def test_kustomize_takes_build_options(tmp_path, monkeypatch, program):
    require(program)
    for name in ("app", "bin"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (tmp_path / "outside.yaml").write_text(HEAD + "  a: b")
    (tmp_path / "app/kustomization.yaml").write_text("resources: [../outside.yaml]")
    _, (problem,) = rendered(tmp_path, {"kustomize": "app"})
    assert ("is not in or below" in problem.message, "buildOptions" in problem.next_step) == (True, True)
    options = {"path": "app", "buildOptions": "--load-restrictor LoadRestrictionsNone"}
    (entry,) = rendered(tmp_path, {"kustomize": options})[0].entries
    assert (known(entry), entry.cited["tool"].split()[0]) == ({"a": "b"}, program)


@pytest.mark.parametrize(
    ("desired", "words"),
    [
        ({"command": ["./no-such-program"]}, "not found"),
        ({"command": [sys.executable, "-c", "import time; time.sleep(60)"], "timeoutSeconds": 1}, "did not finish"),
        ({"command": [sys.executable, "-c", "exit('hunter2')"]}, "exit code 1"),
        ({"command": ["sh", "-c", """echo 'no name in {"data":{"a":"hunter2"}}' >&2; false"""]}, "no name in"),
        ({"kustomize": "nowhere"}, "does not exist"),
        ({"helm": {"release": "app", "installed": True}}, "only be read live"),
    ],
)
def test_refusals(tmp_path, desired, words):
    _, (problem,) = rendered(tmp_path, desired)
    assert words in problem.message
    assert "hunter2" not in repr(problem)


def test_a_command_gets_no_shell_and_its_random_values_are_unknown(tmp_path):
    program = f"import sys, uuid; print({HEAD!r} + f'  a: {{sys.argv[1]}}\\n  b: {{uuid.uuid4()}}')"
    declaration, _ = rendered(tmp_path, {"command": [sys.executable, "-c", program, "$HOME"]})
    assert known(declaration.entries[0]) == {"a": "$HOME"}


def test_kustomize_cites_the_revision(tmp_path):
    require("kustomize", "git")
    (tmp_path / "kustomization.yaml").write_text("{namespace: shop, configMapGenerator: [{name: a, literals: [a=b]}]}")
    assert git_revision(tmp_path) is None
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    (entry,) = rendered(tmp_path, {"kustomize": "."})[0].entries
    assert (known(entry), len(entry.cited["revision"])) == ({"a": "b"}, 40)
    assert entry.cited["tool"].startswith("kustomize v")
    (tmp_path / "new.yaml").touch()
    assert git_revision(tmp_path) == entry.cited["revision"] + "-dirty"


def test_a_chart_from_a_repository(folder, monkeypatch):
    (folder / "chart/templates/app.yaml").write_text(HEAD + '  a: b\n  revision: "{{ .Release.Revision }}"')
    for name in ("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELMFILE_CACHE_HOME"):
        monkeypatch.setenv(name, str(folder / name))
    for command in ("package chart -d repository", "repo index repository"):
        subprocess.run(["helm", *command.split()], cwd=folder, check=True)
    handler = partial(SimpleHTTPRequestHandler, directory=folder / "repository")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        release = {"name": "app", "namespace": "shop", "chart": "own/app", "version": "1.0.0"}
        state = {"repositories": [{"name": "own", "url": url}], "releases": [release]}
        (folder / "helmfile.yaml").write_text(yaml.safe_dump(state))
        helm = {"helm": HELM["helm"] | {"chart": "app", "repo": url, "version": "1.0.0"}}
        results = [rendered(folder, desired) for desired in (helm, HELMFILE)]
        server.shutdown()
    for declaration, problems in results:
        assert (problems, [known(entry) for entry in declaration.entries]) == ([], [{"a": "b"}])


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (".Values.db.host", "at <.Values.db.host>"),
        (".Values.password | qoute", 'function "qoute" not defined'),
        ('include "app.nme" .', 'no template "app.nme"'),
        ("if .Values.password", "unexpected EOF"),
        ("tpl .Values.password .", "app.yaml:5"),
    ],
)
def test_a_failed_render_names_the_mistake(folder, mistake, words):
    desired = {"helm": HELM["helm"] | {"set": {"password": "{{ .hunter2.x }}"}}}
    _, (problem,) = rendered(folder, desired, HEAD + "  a: {{ " + mistake + " }}")
    assert words in problem.message
    assert "hunter2" not in repr(problem)


def test_a_checksum_is_masked_and_a_commit_is_not():
    hashes = {"checksum/config": "ab12" * 16, "rollme": "ab12" * 10, "config-hash": "ab12ab12"}
    assert set(shown_value(hashes).values()) == {"(masked)"}
    assert shown_value("ab12" * 10, "GIT_SHA") == "ab12" * 10


def test_a_blank_values_file_is_refused(folder):
    desired = {"helm": HELM["helm"] | {"values": ["prod.yaml"]}}
    for text, messages in (("\n", ["there is nothing in it"]), ("# none yet\n", [])):
        (folder / "prod.yaml").write_text(text)
        assert [each.message for each in rendered(folder, desired, HEAD + "  a: b")[1]] == messages


def test_a_blank_resource_of_a_base_is_refused(folder):
    require("kustomize")
    (folder / "base").mkdir()
    (folder / "kustomization.yaml").write_text("resources: [base]")
    (folder / "base/kustomization.yaml").write_text("resources: [a.yaml, b.yaml]")
    (folder / "base/a.yaml").write_text(HEAD + "  a: b")
    (folder / "base/b.yaml").write_text("")
    [problem] = rendered(folder, {"kustomize": "."})[1]
    assert problem.file.endswith("base/b.yaml")


def test_each_helmfile_selector_must_match(folder):
    for second, count in (("name=app", 0), ("name=pap", 1)):
        desired = {"helmfile": HELMFILE["helmfile"] | {"selector": ["namespace=shop", second]}}
        assert len(rendered(folder, desired, HEAD + "  a: b")[1]) == count
