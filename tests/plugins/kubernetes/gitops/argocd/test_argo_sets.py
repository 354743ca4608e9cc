"""The Applications that an ApplicationSet generates."""

import pytest

from support.argo_cd import URL, application_set, settings
from support.programs import require

FINALIZER = "resources-finalizer.argocd.argoproj.io"


@pytest.fixture(autouse=True)
def nothing_to_deploy(repository):
    repository.write("web/README.md", "There are no manifests here.")


def listed(*elements, **more):
    return {"list": {"elements": list(elements)}} | more


def git(**spec):
    return {"git": {"repoURL": URL, "revision": "HEAD"} | spec}


def labels_by_name(repository, *arguments, **spec):
    if spec.get("goTemplate"):
        require("helm")
    found = repository.declare(application_set(*arguments, **spec)).of_kind("Application")
    return {name: each["metadata"]["labels"] for name, each in found.items()}


def test_a_list_fills_in_tags_and_keys_and_leaves_unknown_ones(repository):
    generator = listed({"name": "a", "values": {"size": "2"}})
    found = labels_by_name(repository, [generator], "{{ name }}", {"{{name}}": "{{values.size}} {{other}}"})
    assert found == {"a": {"a": "2 {{other}}"}}
    assert repository.entries["Application/a"].value["metadata"]["finalizers"] == [FINALIZER]


def test_folders_are_matched_by_level_and_are_followed(repository):
    for folder in ("apps/Web_1", "apps/old", "apps/.hidden", "apps/api/inner"):
        repository.write(f"{folder}/a.yaml", settings(folder.rpartition("/")[2].strip(".").lower()))
    generator = git(
        directories=[{"path": "apps/old", "exclude": True}, {"path": "apps/*"}], values={"at": "{{path[0]}}"}
    )
    found = labels_by_name(repository, [generator], "{{path.basenameNormalized}}", {"at": "{{values.at}}"}, "{{path}}")
    assert found == {"web-1": {"at": "apps"}, "api": {"at": "apps"}}
    assert list(repository.of_kind("ConfigMap")) == ["web_1"]


def test_files_are_matched_at_any_depth_and_flattened(repository):
    repository.write("sites/eu/a/site.json", '{"site": {"name": "a", "size": 2000000, "open": true}}')
    repository.write("sites/b/site.json", '[{"site": {"name": "b", "size": 1.5, "open": false}}]')
    repository.write(".gitignore", "built/")
    repository.write("sites/built/site.json", '{"site": {"name": "ignored"}}')
    repository.write("sites/old/site.json", '{"site": {"name": "old"}}')
    generator = git(files=[{"path": "sites/*/site.json"}, {"path": "sites/old", "exclude": True}])
    found = labels_by_name(repository, [generator], "{{site.name}}", {"x": "{{site.size}} {{site.open}} {{path}}"})
    assert found == {"a": {"x": "2e+06 true sites/eu/a"}, "b": {"x": "1.5 false sites/b"}}


@pytest.mark.parametrize("dot", ["", "."])
def test_the_second_generator_of_a_matrix_sees_the_first(repository, dot):
    for folder in ("prod/a", "prod/b", "test/a", "dev/a"):
        repository.write(f"{folder}/README.md", "x")
    stages = listed(*({"stage": each} for each in ("prod", "test", "dev")))
    stages["selector"] = {"matchExpressions": [{"key": "stage", "operator": "NotIn", "values": ["dev"]}]}
    folders = git(directories=[{"path": "{{%sstage}}/*" % dot}], pathParamPrefix="app")  # noqa: UP031
    folders["git"]["values"] = {"own": "{{" + dot + "app.path.basename}}"}
    name = "{{.stage}}-{{.values.own}}".replace("{.", "{" + dot)
    found = labels_by_name(repository, [{"matrix": {"generators": [stages, folders]}}], name, goTemplate=bool(dot))
    assert sorted(found) == ["prod-a", "prod-b", "test-a"]


def test_go_templates_have_sprig_and_argo_cds_functions(repository):
    labels = {
        "sprig": '{{ .sizes | last | add 1 }} {{ dig "no" "none" . }} {{ .absent }}',
        "normal": 'normalize {{ .branch | normalize }} {{ print "normalize }}" }} {{ .normalize }}',
        "deep": '{{ .no.such.key | default ".a.b" }} {{ with $x := .sizes }}{{ $.no.key }}{{ end }} {{ 1.5 }}',
        "slug": "{{ .branch | slugify }} {{ .branch | slugify 10 }} {{ slugify 10 false .branch }}",
    }
    element = {"name": "a", "sizes": [1, 2], "branch": "Feature/New_v1.2", "normalize": "x"}
    assert labels_by_name(repository, [listed(element)], "{{ .name }}", labels, goTemplate=True)["a"] == {
        "sprig": "3 none <no value>",
        "normal": "normalize feature-new-v1.2 normalize }} x",
        "deep": ".a.b <no value> 1.5",
        "slug": "feature-new-v1-2 feature feature-ne",
    }


def test_a_patch_and_a_generators_template_change_the_application(repository):
    require("helm")
    generator = listed({"name": "a", "auto": True}, {"name": "b", "auto": False})
    generator["list"]["template"] = {"metadata": {}, "spec": {"project": "", "source": {"targetRevision": "next"}}}
    patch = "{{ if .auto }}{metadata: {finalizers: [x]}, spec: {project: other, syncPolicy: {automated: {}}}}{{ end }}"
    found = repository.declare(application_set([generator], "{{.name}}", goTemplate=True, templatePatch=patch))
    a, b = (found.of_kind("Application")[name] for name in "ab")
    assert (a["spec"]["project"], a["spec"]["syncPolicy"]) == ("default", {"automated": {}})
    assert a["metadata"]["finalizers"] == ["x", FINALIZER]
    assert ("syncPolicy" in b["spec"], b["spec"]["source"]["targetRevision"]) == (False, "next")


@pytest.mark.parametrize(
    ("generator", "name", "spec", "cause"),
    [
        (listed({"a": "1"}, {"a": "2"}), "same", {}, "2 times"),
        (listed({"a": 1}), "{{a}}", {}, "not a string"),
        ({"matrix": {"generators": [listed({"a": "1"}), listed({"a": "2"})]}}, "{{a}}", {}, "both generators"),
        ({"matrix": {"generators": [listed({"a": "1"})]}}, "{{a}}", {}, "two generators"),
        (
            listed({"a": "1"}),
            "{{.b}}",
            {"goTemplate": True, "goTemplateOptions": ["missingkey=error"]},
            "does not give",
        ),
        (listed({"a": "1"}), '{{ env "HOME" }}', {"goTemplate": True}, "not defined"),
        ({"clusters": {}}, "{{name}}", {}, "Application"),
    ],
)
def test_a_set_that_cannot_be_expanded_fails(repository, generator, name, spec, cause):
    require("helm")
    assert cause in repository.declare(application_set([generator], name, **spec)).failures["all"]
