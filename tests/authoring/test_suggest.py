"""`verifier policy suggest`."""

import json
from pathlib import Path

import pytest

from support.cli import run
from verifier.authoring.reproduction import REPRODUCIBLE

SHOP = Path(__file__).parents[2] / "examples" / "shop"
QUESTION = ["--desired", SHOP / "desired", "--observed", SHOP / "observed.json", "--complete", "-l", "team=shop"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drift(*more):
    report = run("verify", *more, "--format", "json").json
    findings = [each for it in report["resources"] for each in it["findings"]]
    return {each["fingerprint"] for each in findings if each["verdict"] == "drift" and each["code"] != "failed"}


def test_each_rule_excuses_its_finding_alone_and_is_covered():
    before = drift(*QUESTION)
    assert len(before) > 5
    for each in before:
        assert (
            run("policy", "suggest", *QUESTION, "--fingerprint", each, "--reason", "y", "-o", f"{each}.yaml").code == 0
        )
        assert drift(*QUESTION, "--policy", f"{each}.yaml") == before - {each}
    assert run("policy", "test", ".", "--fail-under", 100).code == 0


@pytest.mark.parametrize(
    ("declared", "live"),
    [
        ({"env": [{"name": "PASSWORD", "value": "hunter1"}]}, {"env": [{"name": "PASSWORD", "value": "hunter2"}]}),
        ({}, {"env": [{"name": "DB", "value": "pg://me:hunter2@db"}]}),
        ({"args": ["--password", "hunter1"]}, {"args": ["--password", "hunter2"]}),
        ({"args": ["a", "--token=hunter1"]}, {"args": ["--token=hunter1", "a"]}),
        ({"args": ["a"]}, {"args": ["a", "b"]}),
        ({"ports": [{"containerPort": 1}]}, {"ports": [{"containerPort": 1, "name": "x"}]}),
        ({}, {"securityContext": {"capabilities": {"add": ["NET_ADMIN"]}}}),
    ],
)
def test_shapes_of_difference_and_no_masked_value(declared, live):
    for file, container, stamps in (("d.json", declared, {}), ("o.json", live, {"uid": "u", "resourceVersion": "1"})):
        head = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"} | stamps}
        Path(file).write_text(json.dumps(head | {"spec": {"containers": [{"name": "c"} | container]}}))
    question = ["--desired", "d.json", "--observed", "o.json"]
    result = run("policy", "suggest", *question, "--reason", "y")
    assert result.code == 0, result.out
    assert "hunter" not in result.out + "".join(file.read_text() for file in Path("policies").iterdir())
    assert run("policy", "test", "policies", "--fail-under", 100).code == 0
    assert drift(*question) and not drift(*question, "--policy", "policies")


def test_a_secret_gets_stand_ins_and_an_unfilled_reason_is_refused():
    files = run("policy", "suggest", *QUESTION, "--resource", "Secret/database", "--format", "json").json["files"]
    assert "password: declared" in Path(files[1]).read_text()
    assert run("verify", *QUESTION, "--policy", "policies").code == 2
    assert run("policy", "test", "policies").code == 2


@pytest.mark.parametrize("existing", ["x.yaml", "x.test.yaml"])
def test_it_never_overwrites(existing):
    Path(existing).write_text("mine")
    assert run("policy", "suggest", *QUESTION, "--resource", "Deployment/web", "-o", "x.yaml").code == 2
    assert {file.name: file.read_text() for file in Path().iterdir()} == {existing: "mine"}


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--path", "spec"],
        ["--resource", "Deployment/web", "--resource", "Deployment/typo"],
        ["--path", "$.spec", "--name", "kubernetes/annotations"],
        ["--path", "$.spec", "--name", "a b"],
        ["--path", "$.spec", "-o", "x.test.yaml"],
    ],
)
def test_bad_usage_writes_nothing(flags):
    assert run("policy", "suggest", *QUESTION, *flags).code == 2
    assert not list(Path().iterdir())


EXAMPLES = SHOP.parent
DOMAINS = {
    "compose": ["--desired", EXAMPLES / "compose/config.json", "--observed", EXAMPLES / "compose/inspect.json"],
    "opentofu": ["--plan", EXAMPLES / "opentofu/plan.json"],
    "realms": ["--desired", EXAMPLES / "realms/desired", "--observed", EXAMPLES / "realms/export"],
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_each_domain_gets_tests_in_its_own_shape(domain):
    question = ["--domain", domain, *DOMAINS[domain], *["--complete"] * (domain == "compose")]
    report = run("verify", *question, "--format", "json").json
    found = [each for it in report["resources"] for each in it["findings"] if each["code"] in REPRODUCIBLE]
    differences = {each["fingerprint"] for each in found if all(cited["type"] != "check" for cited in each["evidence"])}
    assert differences
    for each in differences:
        result = run("policy", "suggest", *question, "--fingerprint", each, "--reason", "y", "-o", f"{each}.yaml")
        assert "with their tests" in result.out, result.out
        assert each not in drift(*question, "--policy", f"{each}.yaml")
    assert run("policy", "test", ".").code == 0
