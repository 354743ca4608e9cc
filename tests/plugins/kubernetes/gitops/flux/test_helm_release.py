"""HelmReleases are rendered with the real Helm, from a checkout and from servers on loopback."""

import base64
import json
import subprocess
from urllib.request import Request, urlopen

import pytest

from support import chart_servers
from support.chart_servers import write_chart, write_files
from support.gitops import resource
from support.programs import require
from verifier.plugin import Declaration, Question, Sealed, Sealer, Tools, Unknowable, parse
from verifier_kubernetes.gitops.declaration import follow
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.records.completion import Rendered
from verifier_kubernetes.sources.kustomize_build import transformed

URL = "https://git.example/fleet"
GIT = resource("GitRepository", "fleet", "shop", url=URL)
ORIGIN = {"helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "shop"}
HOOK = "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}"
CRD = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: cats.pets.example}}"


def release(source=GIT, chart="./app", template=None, **spec):
    reference = {"kind": source["kind"], "name": source["metadata"]["name"]}
    if source["kind"] in ("OCIRepository", "HelmChart"):
        return resource("HelmRelease", "web", "shop", chartRef=reference, **spec)
    template = {"chart": chart, "sourceRef": reference} | (template or {})
    return resource("HelmRelease", "web", "shop", chart={"spec": template}, **spec)


def holder(kind, name, **data):
    field = "stringData" if kind == "Secret" else "data"
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "shop"}, field: data}


def reporting(version, **more):
    return release() | {"status": {"history": [{"version": 1, "chartVersion": version, **more}]}}


class Outcome:
    def __init__(self, declaration: Declaration):
        self.declaration = declaration
        (self.application,) = declaration.details["applications"]
        self.entries = {entry.id.name: entry for entry in declaration.entries if "application" in entry.notes}
        self.failure = " ".join(map(str, self.application.get("failure", {}).values()))

    @property
    def data(self):
        assert not self.failure
        return self.entries["web"].value["data"]

    @property
    def values(self):
        return json.loads(self.data["values"])


@pytest.fixture
def rendered(tmp_path, monkeypatch):
    require("helm", "kustomize")
    root = tmp_path / "fleet"
    write_chart(root / "app")
    monkeypatch.chdir(root)

    def render(*objects, live=()):
        write_files(root, {"cluster/all.yaml": [GIT, *objects]})
        question = Question({"flux": {"path": "cluster", "repositories": {URL: "."}}}, base=root)
        dump = [each for value in live for each in parse(json.dumps(value).encode(), "dump")], True
        return Outcome(follow(Rendered([]), question, Tools(Sealer()), Remarks(), lambda: None, lambda: None, dump))

    render.root = root
    return render


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    files = {"values.yaml": {"size": 1, "colour": "red"}, "large.yaml": {"size": 9}}
    with chart_servers.repository(folder / "served") as served:
        served.publish(*(write_chart(folder / each / "app", each, files) for each in ("1.0.0", "1.1.0", "2.0.0")))
        yield served


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    with chart_servers.registry(folder) as served:
        served.digests = {each: served.publish(write_chart(folder / "app", each)) for each in ("1.0.0", "1.1.0")}
        yield served


def test_names_and_namespaces_are_the_controllers(rendered):
    outcome = rendered(release(targetNamespace="front"))
    assert outcome.entries["front-web"].id.namespace == "front"
    assert outcome.entries["front-web"].value["metadata"]["labels"] == ORIGIN
    assert outcome.entries["front-web"].origin.file == "app/templates/app.yaml"
    listed = {"name": "front-web", "namespace": "front", "installed": True, "storage": "shop"}
    assert outcome.declaration.details["releases"] == [listed]
    outcome = rendered(release(releaseName="a" * 54, storageNamespace="records"))
    assert list(outcome.entries) == ["a" * 40 + "-a3f01b693925"]
    assert outcome.declaration.details["releases"][0]["storage"] == "records"


def test_values_are_merged_in_the_controllers_order(rendered):
    references = [
        {"kind": "ConfigMap", "name": "first"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "more"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "tag", "targetPath": "image.tag"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "tag", "targetPath": "top"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "raw", "targetPath": r"list[1].a\.b", "literal": True},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "absent", "optional": True},
        {"kind": "Secret", "name": "absent", "optional": True},
    ]
    data = {"values.yaml": "{a: 1, b: 1, c: {d: 1}}", "more": "{b: 2, c: {e: 2}}", "tag": "'7'", "raw": "{x,y}"}
    own = {"a": 3, "image": {"tag": "own"}, "top": "own"}
    outcome = rendered(release(valuesFrom=references, values=own), holder("ConfigMap", "first", **data))
    merged = {"a": 3, "b": 2, "c": {"d": 1, "e": 2}, "image": {"tag": "7"}, "top": "own"}
    assert outcome.values == merged | {"list": [None, {"a.b": "{x,y}"}]}
    missing = rendered(release(valuesFrom=[{"kind": "ConfigMap", "name": "absent"}]))
    assert "ConfigMap shop/absent, which does not exist" in missing.failure


def test_a_number_at_a_target_path_is_an_integer_in_subcharts_too(rendered):
    template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: '{{ .Values.global.sizes }}'} }"
    write_chart(rendered.root / "app", files={"templates/app.yaml": template % "web"})
    write_chart(rendered.root / "app/charts/sub", files={"templates/app.yaml": template % "sub"})
    reference = {"kind": "ConfigMap", "name": "size", "valuesKey": "a", "targetPath": "global.sizes"}
    outcome = rendered(release(valuesFrom=[reference]), holder("ConfigMap", "size", a="{12345678,007}"))
    assert outcome.data == outcome.entries["sub"].value["data"] == {"a": "[12345678 007]"}


def test_values_from_a_secret_are_sealed_and_reach_no_cache_or_command_line(rendered, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **more: commands.append(argv) or start(argv, **more))
    template = """{apiVersion: v1, kind: ConfigMap, metadata: {name: web},
      data: {plain: x, loud: {{ upper .Values.word }}, sum: '{{ sha1sum .Values.word }}', pin: '{{ .Values.pin }}'} }"""
    write_chart(rendered.root / "app", files={"templates/app.yaml": template})
    references = [
        {"kind": "Secret", "name": "s"},
        {"kind": "Secret", "name": "s", "valuesKey": "n", "targetPath": "pin"},
    ]
    content = {"values.yaml": b"word: otter", "n": b"90210777"}
    secret = holder("Secret", "s") | {"data": {key: base64.b64encode(each).decode() for key, each in content.items()}}
    outcome = rendered(release(valuesFrom=references), live=[secret])
    assert {key for key, value in outcome.data.items() if isinstance(value, Sealed)} == {"loud", "sum", "pin"}
    assert "Secret shop/s" in outcome.entries["web"].cited["fromCluster"]
    assert "otter" not in str(commands)
    assert "90210777" not in str(commands)
    kept = set((tmp_path / "cache").rglob("*"))
    secret["data"]["n"] = base64.b64encode(b"5").decode()
    rendered(release(valuesFrom=references), live=[secret])
    assert set((tmp_path / "cache").rglob("*")) == kept


@pytest.mark.parametrize(
    ("live", "version", "cited"),
    [
        ([reporting("1.0.0")], "1.0.0", "which the controller reports"),
        ([reporting("2.0.0")], "1.1.0", "the newest"),
        ([reporting("1.0.0", chartName="other")], "1.1.0", "the newest"),
        ([release() | {"status": {"lastAppliedRevision": "1.0.0"}}], "1.0.0", "which the controller reports"),
    ],
)
def test_a_range_takes_the_reported_version_only_if_that_is_in_it(rendered, repository, live, version, cited):
    source = resource("HelmRepository", "charts", "shop", url=repository.url)
    outcome = rendered(source, release(source, "app", {"version": "1.x"}), live=live)
    assert outcome.data["version"] == version
    assert f"app-{version}, {cited}" in outcome.entries["web"].cited["chart"]


def test_values_files_replace_the_defaults_and_mark_the_version(rendered, repository):
    source = resource("HelmRepository", "charts", "shop", url=repository.url)
    spec = {"chart": "app", "version": "1.x", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    spec |= {"valuesFiles": ["./large.yaml", "absent.yaml"], "ignoreMissingValuesFiles": True}
    chart = resource("HelmChart", "app", "shop", **spec)
    outcome = rendered(source, chart, release(chart), live=[reporting("1.0.0+3")])
    assert (outcome.data["version"], outcome.values) == ("1.0.0+3", {"size": 9})


def test_a_chart_from_git_has_its_commit_its_values_files_and_its_dependencies(rendered, repository):
    listed = [{"name": "lib", "version": "1.x", "repository": "file://../lib"}]
    listed += [{"name": "app", "alias": "db", "version": "1.x", "repository": repository.url}]
    only_db = chart_servers.CONFIG_MAP.replace("{{ .Release.Name }}", "{{ .Chart.Name }}")
    write_chart(rendered.root / "lib", files={"templates/app.yaml": only_db})
    lock = {"dependencies": [listed[0], listed[1] | {"version": "1.0.0"}]}
    write_chart(
        rendered.root / "top", "v3.0.0", {"templates/app.yaml": only_db, "Chart.lock": lock}, dependencies=listed
    )
    write_files(rendered.root, {"prod.yaml": {"db": {"size": 4}}})
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run([*git, *words], check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True)
    outcome = rendered(release(chart="top", template={"reconcileStrategy": "Revision", "valuesFiles": ["prod.yaml"]}))
    assert outcome.entries.keys() == {"top", "lib", "web"}
    assert outcome.entries["top"].value["data"]["version"] == f"3.0.0+{commit[:12]}.1"
    assert (outcome.data["version"], outcome.values["size"]) == ("1.0.0", 4)
    assert not (rendered.root / "top/charts").exists()


def test_a_chart_from_a_registry_has_its_digest_in_its_version(rendered, registry):
    def version(reference, live=()):
        source = resource("OCIRepository", "app", "shop", url=f"{registry.url}/app", insecure=True, ref=reference)
        return rendered(source, release(source), live=live).data["version"]

    old, new = (f"{each}+{digest[7:19]}" for each, digest in registry.digests.items())
    assert version({"tag": "1.0.0"}) == version({"digest": registry.digests["1.0.0"], "tag": "1.1.0"}) == old
    assert version({"semver": "1.x"}) == new
    assert version({"semver": "1.x"}, [reporting(old)]) == old
    assert version({"tag": "1.0.0"}, [reporting("1.0.0")]) == "1.0.0"
    manifests = registry.url.replace("oci://", "http://").replace("/charts", "/v2/charts/app/manifests")
    kind = "application/vnd.oci.image.manifest.v1+json"
    with urlopen(Request(f"{manifests}/1.1.0", headers={"Accept": kind})) as manifest:
        urlopen(Request(f"{manifests}/latest", manifest.read(), {"Content-Type": kind}, method="PUT")).close()
    assert version({}) == new
    source = resource("HelmRepository", "charts", "shop", url=registry.url, type="oci", insecure=True)
    assert rendered(source, release(source, "app", {"version": "1.0.0"})).data["version"] == "1.0.0"


def test_a_registry_that_demands_a_token_gives_its_chart_once_and_its_tags(rendered, registry):
    with chart_servers.behind_a_token(registry) as (url, asked):

        def version(**reference):
            source = resource("OCIRepository", "app", "shop", url=f"{url}/app", insecure=True, ref=reference)
            return rendered(source, release(source)).data["version"].partition("+")[0]

        assert version(tag="1.0.0") == "1.0.0"
        asked.clear()
        assert version(tag="1.0.0") == "1.0.0"
        assert asked == ["/v2/charts/app/manifests/1.0.0"]
        assert version(semver="1.x", semverFilter=r"\.0\.") == "1.0.0"
        assert version(semver="1.x", semverFilter=".") == "1.1.0"


def test_unquoted_scalars_are_read_as_kustomize_reads_them(rendered):
    written = """
        é: [yes, No, on, OFF, y, "no", true, not on, 2024-1-5, 2024-13-01, 2024-01-05T10:00:00.50Z, 0755, 1e3]
        on: &word off
        again: *word
        times:
        - 2024-01-05
        - 2024-01-05 1:02:03.10
        - 2024-01-05t10:00:00+00:00
        - 2024-01-05T10:00:00-05:00
        - 2024-01-05T10:00:00
        file: |
          a: yes
    """
    thing = "apiVersion: a.example/v1\nkind: Thing\nmetadata: {name: thing}\nspec:" + written
    files = {
        "templates/a.yaml": thing,
        "templates/b.yaml": HOOK[:-1] + ", a: yes}",
        "crds/a.yaml": CRD[:-1] + ", a: on}",
    }
    write_files(rendered.root / "app", files)
    entries = rendered(release()).entries
    assert entries["thing"].value["spec"] == parse(transformed(thing.encode(), {}, 60), "built")[0].value["spec"]
    assert (entries["hook"].value["a"], entries["cats.pets.example"].value["a"]) == ("yes", True)
    assert rendered(release(postRenderStrategy="nohooks")).entries["hook"].value["a"] is True


def test_binary_data_gives_no_values(rendered):
    binary = holder("ConfigMap", "values") | {"binaryData": {"values.yaml": base64.b64encode(b"a: 1").decode()}}
    assert "does not exist" in rendered(binary, release(valuesFrom=[{"kind": "ConfigMap", "name": "values"}])).failure


def test_post_renderers_come_before_the_common_metadata_and_the_origin_labels(rendered):
    pod = """{apiVersion: v1, kind: Pod, metadata: {name: pod, annotations: {new: {{ randAlpha 9 }} } },
      spec: {containers: [{name: a, image: app}]} }"""
    write_files(rendered.root / "app", {"templates/pod.yaml": pod, "templates/hook.yaml": HOOK, "crds/a.yaml": CRD})
    patch = json.dumps([{"op": "add", "path": "/metadata/labels", "value": {"team": "patch", "tier": "patch"}}])
    old = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}, "data": {"old": "yes"}}
    first = {"patches": [{"target": {"name": ".*"}, "patch": patch}], "images": [{"name": "app", "newTag": "2"}]}
    spec = {
        "postRenderers": [{"kustomize": first}, {"kustomize": {"patchesStrategicMerge": [old]}}],
        "commonMetadata": {"labels": {"team": "all", "helm.toolkit.fluxcd.io/name": "no"}},
    }
    outcome = rendered(release(**spec))
    labels = {name: entry.value["metadata"].get("labels") for name, entry in outcome.entries.items()}
    assert labels["web"] == labels["pod"] == {"team": "all", "tier": "patch"} | ORIGIN
    assert (labels["hook"], labels["cats.pets.example"]) == ({"team": "all", "tier": "patch"}, None)
    assert outcome.data["old"] == "yes"
    assert outcome.entries["pod"].value["spec"]["containers"][0]["image"] == "app:2"
    assert isinstance(outcome.entries["pod"].value["metadata"]["annotations"]["new"], Unknowable)
    assert outcome.entries["pod"].origin.file == "app/templates/pod.yaml"
    by_an_older_controller = rendered(release(**spec), live=[reporting("1.0.0")])
    assert "labels" not in by_an_older_controller.entries["hook"].value["metadata"]


@pytest.mark.parametrize(
    ("spec", "revision", "names"),
    [
        ({}, 1, {"web", "hook", "cats.pets.example"}),
        ({"install": {"crds": "Skip"}, "upgrade": {"crds": "CreateReplace"}}, 1, {"web", "hook"}),
        ({"install": {"crds": "Skip"}, "upgrade": {"crds": "CreateReplace"}}, 2, {"web", "hook", "cats.pets.example"}),
        ({"install": {"crds": "Skip"}}, 2, {"web", "hook", "cats.pets.example"}),
        ({"install": {"skipCRDs": True}}, 1, {"web", "hook", "cats.pets.example"}),
        ({each: {"crds": "Skip", "disableHooks": True} for each in ("install", "upgrade")}, 2, {"web"}),
    ],
)
def test_the_policies_for_crds_and_hooks(rendered, spec, revision, names):
    test = HOOK.replace("pre-install", "test").replace("name: hook", "name: test")
    write_files(rendered.root / "app", {"templates/a.yaml": HOOK, "templates/b.yaml": test, "crds/a.yaml": CRD})
    live = release() | {"status": {"history": [{"version": revision}]}}
    assert rendered(release(**spec), live=[live]).entries.keys() == names


def test_a_release_for_another_cluster_is_not_rendered(rendered):
    outcome = rendered(release(kubeConfig={"secretRef": {"name": "edge"}}))
    assert (outcome.entries, outcome.application["elsewhere"]) == ({}, "the cluster of the Secret shop/edge")


def test_what_cannot_be_had_fails_that_application_with_a_next_step(rendered, repository, tmp_path):
    source = resource("HelmRepository", "charts", "shop", url=repository.url)
    failure = rendered(source, release(source, "absent", {"version": "1.0.0"})).failure
    assert "cannot be pulled" in failure
    assert "helm pull absent" in failure
    assert "neither in the repository nor in the cluster" in rendered(release(source, "app")).failure
    by_plugin = resource("HelmRepository", "charts", "shop", url="plugin://charts")
    assert "https:// or oci://" in rendered(by_plugin, release(by_plugin, "app")).failure
    write_chart(tmp_path / "outside")
    write_chart(rendered.root / "top", dependencies=[{"name": "outside", "repository": "file://../../outside"}])
    (rendered.root / "link").symlink_to(tmp_path / "outside")
    for each in (release(chart="../outside"), release(chart="top"), release(template={"valuesFiles": ["../a.yaml"]})):
        assert "leaves the checkout" in rendered(each).failure
    assert "does not exist" in rendered(release(chart="link")).failure
