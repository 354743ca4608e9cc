import json

import pytest

import verifier
from support.cli import run
from support.objects import codes, config_map, ignore, policy, served
from verifier.model.errors import InputError
from verifier.project.insertion import with_environment
from verifier.reading import parse

DEMO = "  demo:\n    desired: {paths: [web.json]}\n    observed: {file: dump.json, complete: true}\n"
HEAD = "apiVersion: verifier/v1\nkind: Project\n"


def test_the_project_is_found_upwards_and_paths_start_at_it(folder, write_project, monkeypatch):
    write_project(DEMO + "  broken: {target: 7}\nledger: ledger.db\n")
    (folder / "deep").mkdir()
    monkeypatch.chdir(folder / "deep")
    result = run("verify", "demo", "--format", "json")
    assert (result.code, result.json["environment"]) == (0, "demo")
    assert run("explain", "ConfigMap/web", "--format", "json", "demo").code == 0
    monkeypatch.chdir(folder.parent)
    assert verifier.verify("demo", project=folder).verdict == "converged"


def test_every_fault_of_an_environment_is_given_at_its_line(write_project):
    write_project(
        "  demo:\n    desired: {paths: 3}\n    target: {contxt: a}\n    maxAge: soon\n    ownr: me\n    cel: none\n"
    )
    report = verifier.verify("demo")
    assert report.verdict == "refused"
    assert sorted({finding.line for finding in report.findings}) == [5, 6, 7, 8, 9]


def test_an_unknown_policy_is_refused_at_its_line(write_project):
    write_project(DEMO + "    enable: [nothing/such]\n")
    assert [(each.code, each.line) for each in verifier.verify("demo").findings] == [("invalid-policy", 7)]


@pytest.mark.parametrize(
    "flags",
    [
        "--desired web.json",
        "--namespace other",
        "--selector a=b",
        "--domain x",
        "--max-age 1h",
        "--complete",
        "--wait 1s",
        "--context b",
    ],
)
def test_a_flag_that_conflicts_is_refused(write_project, flags):
    write_project(DEMO + "    maxAge: 5m\n    target: {context: a}\n")
    result = run("verify", "demo", *flags.split(), "--format", "json")
    assert [finding["code"] for finding in result.json["findings"]] == ["bad-usage"]
    assert flags.split()[0] in result.json["findings"][0]["message"]


def test_flags_replace_the_observed_side_and_add_policies(write_project):
    write_project(DEMO)
    drifted = served(config_map(mode="slow"))
    assert codes(verifier.verify("demo", observed=drifted)) == ["changed"]
    assert codes(verifier.verify("demo", observed=drifted, policies=ignore(paths="$.data"))) == []
    assert codes(verifier.verify("demo", observed=served(config_map("other")))) == ["not-observed"]


@pytest.mark.parametrize("words", [[""], ["dmo"]])
def test_a_wrong_name_does_not_mean_the_only_environment(write_project, words):
    write_project(DEMO)
    result = run("verify", *words)
    assert (result.code, "Name one of demo" in result.out) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        f"# top\n{HEAD}environments:  # all\n    # first\n    a: {{desired: {{}}}}  # one\n\n# on ledgers\nledger: x\n",
        f"{HEAD}environments:\n  a:\n    owner: |+\n      kept\n\nledger: x",
        f"{HEAD}environments:\n  a: {{}}".replace("\n", "\r\n"),
        f"\ufeff{HEAD}environments: # none",
        f"{HEAD}environments: {{a: {{}}}}\n",
        f"{HEAD}# no environments",
        json.dumps({"apiVersion": "verifier/v1", "kind": "Project", "environments": {"a": {}}}),
    ],
)
def test_adding_an_environment_only_inserts(text):
    added = {"desired": {"paths": ["y", "1e3", "a: b", "no"]}}
    edited = with_environment(text, "verifier.yaml", "n", added)
    assert parse(edited, "verifier.yaml")[0].value["environments"]["n"] == added
    gained = len(edited) - len(text)
    assert any(edited[:at] + edited[at + gained :] == text for at in range(len(text) + 1))
    with pytest.raises(InputError, match="already exists"):
        with_environment(edited, "verifier.yaml", "n", added)


def test_a_renders_digest_does_not_cover_a_field_that_a_policy_calls_secret(folder, write_project):
    write_project(DEMO.replace("paths: [web.json]", "command: [cat, web.json]"))
    rule = {"name": "secret", "paths": "$.data", "secret": ["pin"], "reason": "A credential"}

    def described(**data):
        (folder / "web.json").write_text(json.dumps(config_map(**data)))
        report = verifier.verify("demo", policies=policy("Normalization", "shop/pins", rules=[rule]))
        return report.desired["sources"][0]["digest"], report.resources[0].evidence[0]["digest"]

    assert described(pin="1234") == described(pin="5678") != described(pin="1234", mode="slow")
