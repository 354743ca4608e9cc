from pathlib import Path

import pytest
import yaml

from support.cli import run
from support.programs import require
from support.repositories import dump, project, thing, verified, write
from verifier.ledger.inputs import desired_mark
from verifier.project.file import Project
from verifier.run.environments import environment_request


@pytest.fixture(autouse=True)
def files(folder):
    write("all/a.yaml", thing("ConfigMap", "a"), thing("ConfigMap", "own", "kept"))
    write("all/inner/b.yaml", {"apiVersion": "v1", "kind": "List", "items": [thing("ConfigMap", "b")]})
    dump(thing("ConfigMap", "b", "x"))


def placed(desired):
    project(desired, scope={"namespace": "shop"})
    return sorted(f"{each['namespace']}/{each['name']}" for each in verified()["resources"])


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["all"], "kept/own shop/a shop/b"),
        ([{"path": "all"}], "kept/own shop/a shop/b"),
        ([{"path": "all", "namespace": "x"}], "kept/own x/a x/b"),
        ([{"path": "all/inner", "namespace": "x"}, "all"], "kept/own shop/a x/b"),
        ([{"path": "all", "namespace": "x"}, "all/inner/b.yaml"], "kept/own shop/b x/a"),
        ([{"path": "all/inner", "namespace": "x"}, {"path": "./all/inner/", "namespace": "z"}], "x/b z/b"),
    ],
)
def test_a_path_gives_its_namespace_to_objects_without_one(paths, names):
    assert placed({"paths": paths}) == names.split()


def test_a_kustomization_gives_its_namespace_too():
    require("kubectl")
    write("all/kustomization.yaml", {"resources": ["a.yaml"]})
    desired = {"kustomize": {"path": "all", "namespace": "z"}, "paths": ["all/inner"]}
    assert placed(desired) == ["kept/own", "shop/b", "z/a"]


def test_other_commands_take_it():
    project({"paths": [{"path": "all/inner", "namespace": "x"}]})
    for command in ("verify test", "fleet", "config show test", "policy lock"):
        result = run(*command.split())
        assert result.code == 0, result.out + result.err


def test_another_namespace_is_another_desired_state():
    def mark(namespace):
        project({"paths": [{"path": "all", "namespace": namespace}]}, secretKeyFile="key")
        return desired_mark(environment_request(Project.load(), "test"))

    Path("key").write_text("0123456789abcdef" * 4)
    assert mark("x") == mark("x") != mark("z")


@pytest.mark.parametrize(
    ("source", "domain"),
    [({"namespce": "x"}, "kubernetes"), ({"namespace": " "}, "kubernetes"), ({"namespace": "x"}, "documents")],
)
def test_a_namespace_that_would_be_lost_is_refused(source, domain):
    project({"paths": [{"path": "all", **source}]}, domain=domain)
    report = verified()
    assert (report["verdict"], report["findings"][0]["evidence"][0]["file"]) == ("refused", "verifier.yaml")


def test_a_plan_puts_objects_into_the_namespace_of_their_path(cluster):
    cluster.kubectl("create", "namespace", "of-a-path")
    assert (
        run(
            "init", "test", "--desired", "all/inner", "--kubeconfig", cluster.kubeconfig, "--context", cluster.context
        ).code
        == 0
    )
    written = yaml.safe_load(Path("verifier.yaml").read_text())
    written["environments"]["test"]["desired"] = {"paths": [{"path": "all/inner", "namespace": "of-a-path"}]}
    write("verifier.yaml", written | {"ledger": "ledger.db"})
    assert "ConfigMap/of-a-path/b" in run("change", "plan", "test", "-o", "plan.json").out
