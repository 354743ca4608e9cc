"""What the sources of an Application render."""

import json
import subprocess

import pytest
import yaml

from support.argo_cd import HERE, TRACKING, URL, application, settings
from support.programs import require
from verifier.plugin import InputError, Unknowable
from verifier_kubernetes.gitops.argocd.kustomization import edited
from verifier_kubernetes.gitops.argocd.variables import BuildVariables

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "registry.example:5000/web:1"}, {name: proxy, image: "proxy:1"}]}
"""
ECHO = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  values: {{ toJson .Values | quote }}
  release: "{{ .Release.Namespace }} {{ .Release.IsInstall }} {{ .Capabilities.KubeVersion.Minor }}"
"""


@pytest.fixture
def chart(repository):
    require("helm")
    repository.write("web/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    repository.write("web/templates/echo.yaml", ECHO)
    return repository


def values_of(repository, name="web"):
    return json.loads(repository.of_kind("ConfigMap")[name]["data"]["values"])


@pytest.mark.parametrize(
    ("directory", "expected"),
    [
        ({}, "a b"),
        ({"recurse": True}, "a b c d"),
        ({"recurse": True, "include": "*.yaml"}, "a c"),
        ({"recurse": True, "include": "{b.json,inner/*}", "exclude": "*/deep/*"}, "b c"),
        ({"exclude": "a.*"}, "b"),
    ],
)
def test_a_directory_gives_the_chosen_files(repository, directory, expected):
    repository.write("web/a.yaml", settings("a"))
    repository.write("web/b.json", json.dumps(settings("b")))
    repository.write("web/inner/c.yaml", settings("c"))
    repository.write("web/inner/deep/d.yml", settings("d"))
    repository.write("web/skipped.yaml", "# +argocd:skip-file-rendering\n" + yaml.safe_dump(settings("e")))
    repository.write("web/values.yaml", {"replicas": 2})
    repository.write("web/notes.txt", yaml.safe_dump(settings("f")))
    assert (
        sorted(repository.declare(application(source={"directory": directory})).of_kind("ConfigMap"))
        == expected.split()
    )


def test_an_object_gets_the_destination_and_the_tracking_annotation(repository):
    repository.write("web/a.yaml", settings("a"), settings("b") | {"metadata": {"name": "b", "namespace": "own"}})
    found = repository.declare(application()).of_kind("ConfigMap")
    marks = [each["metadata"]["annotations"][TRACKING] for each in found.values()]
    assert sorted(marks) == ["web:/ConfigMap:own/b", "web:/ConfigMap:shop/a"]
    assert (repository.entries["ConfigMap/a"].origin.file, repository.entries["ConfigMap/a"].origin.line) == (
        "web/a.yaml",
        1,
    )


@pytest.mark.parametrize(
    ("source", "files", "cause"),
    [
        ({"plugin": {"name": "tanka"}}, {}, "the plugin `tanka`"),
        ({}, {".argocd-source.yaml": "plugin: {}"}, "a plugin"),
        ({}, {"main.jsonnet": "{}"}, "Jsonnet"),
        ({}, {"broken.yaml": "apiVersion: v1\nkind: [\nmetadata: {}"}, "broken.yaml"),
        ({"path": "wbe"}, {}, "does not exist"),
        ({"path": "../.."}, {}, "leaves the checkout"),
        ({"repoURL": "https://git.example/other"}, {}, "no checkout"),
        ({"directory": {"recurse": True}, "helm": {"releaseName": "a"}}, {}, "both"),
    ],
)
def test_what_cannot_be_rendered_fails_alone(repository, source, files, cause):
    for name, content in (files | {"a.yaml": settings("a")}).items():
        repository.write(f"web/{name}", content)
    repository.write("api/b.yaml", settings("b"))
    repository.declare(application(source=source), application("api"))
    assert list(repository.failures) == ["web"]
    assert cause in repository.failures["web"]
    assert [name for name in repository.entries if name.startswith("ConfigMap")] == ["ConfigMap/b"]


def test_a_link_out_of_the_repository_is_not_read(repository):
    repository.write("../outside.yaml", settings("outside"))
    repository.write("web/a.yaml", settings("a"))
    (repository.folder / "web/link.yaml").symlink_to("../../outside.yaml")
    assert "leaves the checkout" in repository.declare(application()).failures["web"]


def test_the_last_source_wins(repository):
    repository.write("one/a.yaml", settings("a", size="1"), settings("b"))
    repository.write("two/a.yaml", settings("a", size="2"))
    sources = [{"repoURL": URL, "path": "one"}, {"repoURL": URL, "path": "two"}]
    found = repository.declare(application(sources=sources)).of_kind("ConfigMap")
    assert (sorted(found), found["a"]["data"]) == (["a", "b"], {"size": "2"})


def test_an_application_of_applications_may_deploy_itself(repository):
    repository.write("more/api.yaml", application("api"))
    repository.write("api/a.yaml", settings("a"))
    repository.declare(application("root", {"path": "argocd"}), application("more"))
    assert sorted(repository.of_kind("Application")) == ["api", "more", "root"]
    assert list(repository.of_kind("ConfigMap")) == ["a"]


def test_the_root_does_not_declare_what_its_applications_deploy_from_a_subfolder(repository):
    repository.write("argocd/web/manifests/a.yaml", settings("a"))
    repository.write("argocd/web/application.yaml", application(source={"path": "argocd/web/manifests"}))
    assert repository.declare().of_kind("ConfigMap")["a"]["metadata"]["namespace"] == "shop"


def test_hooks_that_never_run_are_left_out(repository):
    marks = {
        "skip": {"argocd.argoproj.io/hook": "Skip"},
        "test": {"helm.sh/hook": "test"},
        "rollback": {"helm.sh/hook": "pre-rollback"},
        "mapped": {"helm.sh/hook": "test, post-upgrade"},
        "own": {"argocd.argoproj.io/hook": "PreSync", "helm.sh/hook": "test"},
    }
    repository.write("web/a.yaml", *(settings(name, mark) for name, mark in marks.items()))
    assert sorted(repository.declare(application()).of_kind("ConfigMap")) == ["mapped", "own"]


def test_a_created_namespace_is_declared_only_with_its_metadata(repository):
    repository.write("web/a.yaml", settings("a"))
    policy = {"syncOptions": ["CreateNamespace=true"]}
    assert not repository.declare(application(syncPolicy=policy)).of_kind("Namespace")
    policy["managedNamespaceMetadata"] = {"labels": {"team": "shop"}}
    twice = [
        application(syncPolicy=policy),
        application("empty", {"path": "web", "directory": {"exclude": "*"}}, syncPolicy=policy),
    ]
    assert repository.declare(*twice).of_kind("Namespace")["shop"]["metadata"]["labels"] == {"team": "shop"}


def test_another_cluster_is_verified_from_the_hubs_applications(repository):
    repository.write("more/edge.yaml", application("edge", destination={"name": "edge-1", "namespace": "shop"}))
    repository.write("edge/a.yaml", settings("there"))
    repository.write("web/a.yaml", settings("here"))
    repository.declare(application("more", destination=HERE | {"namespace": "argocd"}), application())
    assert sorted(repository.entries) == ["Application/edge", "Application/more", "Application/web", "ConfigMap/here"]
    repository.configure({"destination": "edge-1"})
    assert list(repository.declare().entries) == ["ConfigMap/there"]


def test_kustomize_takes_the_applications_settings(repository):
    require("kustomize")
    repository.write("web/web.yaml", DEPLOYMENT)
    repository.write("web/kustomization.yaml", {"resources": ["web.yaml"], "namePrefix": "old-"})
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "resources": ["a.yaml"]}
    repository.write("extra/kustomization.yaml", component)
    repository.write("extra/a.yaml", settings("a"))
    repository.write("web/.argocd-source-web.yaml", {"kustomize": {"images": ["proxy:2"]}, "path": "ignored"})
    kustomize = {
        "namePrefix": "new-",
        "namespace": "own",
        "replicas": [{"name": "web", "count": "3"}],
        "commonLabels": {"by": "$ARGOCD_APP_NAME"},
        "patches": [{"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/paused, value: true}"}],
        "components": ["../extra", "../absent"],
        "ignoreMissingComponents": True,
    }
    web = repository.declare(application(source={"kustomize": kustomize})).of_kind("Deployment")["new-web"]
    assert (web["metadata"]["namespace"], web["spec"]["replicas"], web["spec"]["paused"]) == ("own", 3, True)
    assert web["spec"]["selector"]["matchLabels"] == {"app": "web", "by": "web"}
    assert web["spec"]["template"]["spec"]["containers"][1]["image"] == "proxy:2"
    assert list(repository.of_kind("ConfigMap")) == ["new-a"]


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        *(
            ({"images": [image]}, ["set", "image", image])
            for image in ("proxy:3", "proxy=*:3", "proxy=other", "registry.example:5000/web:2", "proxy=a/b:4@sha256:ab")
        ),
        ({"commonLabels": {"a": "b"}, "labelWithoutSelector": True}, ["add", "label", "--without-selector", "a:b"]),
        ({"commonAnnotations": {"a": "b"}}, ["add", "annotation", "a:b"]),
    ],
)
def test_an_edit_builds_the_same_as_kustomizes_own(tmp_path, options, arguments):
    require("kustomize")
    before = {"resources": ["web.yaml"], "images": [{"name": "proxy", "newName": "mirror/proxy", "newTag": "2"}]}
    (tmp_path / "web.yaml").write_text(DEPLOYMENT)

    def built(kustomization, *commands):
        (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))
        for command in (*commands, ["build"]):
            done = subprocess.run(["kustomize", *command], cwd=tmp_path, check=True, capture_output=True)
        return done.stdout

    assert built(edited(before, options, BuildVariables({}, str), bool)) == built(before, ["edit", *arguments])


def test_helms_values_have_argo_cds_precedence(chart):
    chart.write("web/values.yaml", dict.fromkeys("abcdefg", "chart"))
    chart.write("web/one.yaml", dict.fromkeys("bcdefg", "one"))
    chart.write("shared/web.yaml", dict.fromkeys("cdefg", "two"))
    chart.write("web/note.txt", "from, a file")
    helm = {
        "valueFiles": ["one.yaml", "absent.yaml", "/shared/$ARGOCD_APP_NAME.yaml"],
        "ignoreMissingValueFiles": True,
        "values": "a: replaced by valuesObject",
        "valuesObject": dict.fromkeys("defg", "inline"),
        "parameters": [
            {"name": "e", "value": "2", "forceString": True},
            {"name": "e", "value": "3"},
            {"name": "f", "value": "4"},
            {"name": "g", "value": "lost"},
            {"name": "h", "value": "x,y $ARGOCD_APP_NAMESPACE $$ $OTHER."},
            {"name": "i", "value": "{x,y}"},
        ],
        "fileParameters": [{"name": "g", "path": "note.txt"}],
    }
    assert values_of(chart.declare(application(source={"helm": helm}))) == {
        "a": "chart",
        "b": "one",
        "c": "two",
        "d": "inline",
        "e": "2",
        "f": 4,
        "g": "from, a file",
        "h": "x,y shop $ .",
        "i": ["x", "y"],
    }


def test_a_chart_is_rendered_as_an_install_with_its_crds(chart):
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "a.b.c"}}
    chart.write("web/crds/a.yaml", crd)
    helm = {"releaseName": "own", "namespace": "seen", "kubeVersion": "1.29.0", "skipCrds": True}
    assert list(chart.declare(application()).of_kind("CustomResourceDefinition")) == ["a.b.c"]
    own = chart.declare(application(source={"helm": helm})).of_kind("ConfigMap")["own"]
    assert (own["data"]["release"], own["metadata"]["namespace"]) == ("seen true 29", "shop")
    assert not chart.of_kind("CustomResourceDefinition")


def test_values_come_from_a_referenced_source_and_from_patterns(chart):
    other = "git@git.example:shop/values.git"
    chart.configure({"repositories": {other: "../values"}})
    chart.write("../values/prod/1.yaml", {"a": "first", "b": "first"})
    chart.write("../values/prod/2.yaml", {"a": "second", "b": "second", "c": "second"})
    chart.write("../values/prod/0/deep.yaml", {"c": "deep"})
    helm = {"valueFiles": ["$values/prod/**/*.yaml", "$values/prod/1.yaml"], "values": "b: inline"}
    sources = [{"repoURL": URL, "path": "web", "helm": helm}, {"repoURL": other, "ref": "values"}]
    assert values_of(chart.declare(application(sources=sources))) == {"a": "first", "b": "inline", "c": "deep"}


@pytest.mark.parametrize(
    ("file", "cause"),
    [("absent.yaml", "does not exist"), ("../../out.yaml", "leaves the checkout"), ("secrets://a.yaml", "not fetched")],
)
def test_a_values_file_that_cannot_be_read_fails(chart, file, cause):
    chart.write("../out.yaml", {"a": 1})
    assert cause in chart.declare(application(source={"helm": {"valueFiles": [file]}})).failures["web"]


DRAWN = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: drawn, annotations: {%s}}
data: {word: {{ randAlpha 8 }}, year: {{ now | date "2006" | quote }}, fixed: same}
"""


def unknowable_keys(repository):
    data = repository.of_kind("ConfigMap")["drawn"]["data"]
    return sorted(key for key, value in data.items() if isinstance(value, Unknowable))


@pytest.mark.parametrize("annotation", ["", "helm.sh/hook: pre-install", "argocd.argoproj.io/hook: PreSync"])
def test_what_a_chart_draws_is_unknowable(chart, annotation):
    chart.write("web/templates/drawn.yaml", DRAWN % annotation)
    job = {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": "a", "annotations": {"helm.sh/hook": "pre-install"}},
    }
    chart.write("web/templates/job.yaml", job)
    assert unknowable_keys(chart.declare(application())) == ["word", "year"]
    assert chart.of_kind("Job")["a"]["metadata"]["annotations"][TRACKING] == "web:batch/Job:shop/a"


def inflated(chart, **settings):
    require("kustomize")
    chart.write("site/own.yaml", {"a": "file", "b": "file"})
    listed = {"name": "web", "releaseName": "own", "valuesFile": "own.yaml", "valuesInline": {"b": "inline"}} | settings
    chart.write("site/kustomization.yaml", {"helmGlobals": {"chartHome": ".."}, "helmCharts": [listed]})
    return chart.declare(application("site"))


def test_a_kustomization_may_have_charts(chart):
    chart.write("web/templates/drawn.yaml", DRAWN % "")
    assert values_of(inflated(chart), "own") == {"a": "file", "b": "inline"}
    assert unknowable_keys(chart) == ["word", "year"]


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ({"valuesFile": "../../out.yaml"}, "leaves the checkout"),
        ({"ValuesFile": "../../out.yaml"}, "no key"),
        ({"name": "../out"}, "leaves the checkout"),
        ({"additionalValuesFiles": ["own.yaml,../../out.yaml"]}, "comma"),
        ({"releaseName": "--post-renderer=x"}, "no plain name"),
        ({"nameTemplate": '{{ env "HOME" }}'}, "no plain name"),
    ],
)
def test_the_charts_of_a_kustomization_reach_nothing_outside(chart, listed, cause):
    chart.write("../out.yaml", {"a": "outside"})
    assert cause in inflated(chart, **listed).failures["site"]


def test_a_broken_file_below_the_root_fails_only_its_application(repository):
    repository.write("argocd/web/a.yaml", "apiVersion: v1\nkind: [\nmetadata: {}")
    assert list(repository.declare(application(source={"path": "argocd/web"})).failures) == ["web"]
    repository.write("argocd/web/a.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: [")
    with pytest.raises(InputError):
        repository.declare()


def test_a_broken_manifest_below_the_root_is_left_to_its_application(repository):
    broken = "apiVersion: v1\nkind: Pod\nmetadata: {annotations: {argocd.argoproj.io/sync-wave: '1'}\n"
    repository.write("argocd/web/pod.yaml", broken)
    assert "pod.yaml" in repository.declare(application(source={"path": "argocd/web"})).failures["web"]
