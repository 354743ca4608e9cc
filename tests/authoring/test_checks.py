"""The authoring tools on advisories, waivers, and checks of the environment and of undeclared objects."""

import json

import pytest
import yaml

from support.cli import run
from support.objects import config_map, flags, ignore, policy, predicate, served

WEB, OLD = config_map(), config_map("old-api", mode="slow")
FAST = "observed.data.mode == 'fast'"
CHECK = "shop/predicate#check"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policies").mkdir()
    return tmp_path


def save(folder, name, *documents):
    (folder / "policies" / name).write_text(yaml.safe_dump_all(documents))


def scenarios(*tests, kind="PolicyTest"):
    named = [{"name": f"test {at}", **each} for at, each in enumerate(tests)]
    return {"apiVersion": "verifier/v1", "kind": kind, "tests": named}


def question(folder):
    listed = [{"apiVersion": "v1", "kind": "List", "items": each} for each in ([WEB, OLD], [served(WEB), served(OLD)])]
    return [*flags(folder, *listed), "--complete", "--policy", "policies"]


def suite():
    result = run("policy", "test", "policies", "--format", "json").json
    return [each["mismatches"] for each in result["tests"]], result["coverage"]["percent"]


def test_an_advisory_check_is_covered_only_by_tests_that_state_the_advisories(folder):
    save(folder, "a.yaml", predicate(FAST, advisory=True))
    save(folder, "a.test.yaml", scenarios(*({"desired": each, "expect": {"findings": []}} for each in (WEB, OLD))))
    assert suite() == ([[], []], 0)
    quiet = {"desired": WEB, "expect": {"advisories": []}}
    save(folder, "a.test.yaml", scenarios(quiet, {"desired": OLD, "expect": {"advisories": [{"check": "check"}]}}))
    assert suite() == ([[], []], 100)
    save(folder, "a.test.yaml", scenarios(quiet | {"desired": OLD}))
    assert "unexpected advisory" in suite()[0][0][0]


def test_an_environment_check_is_tested_with_or_without_an_object_of_its_own(folder):
    save(folder, "a.yaml", predicate("size(related('ConfigMap', '*')) > 1") | {"scope": "environment"})
    tests = [
        {"related": [WEB], "expect": {"findings": [{"check": "check"}]}},
        {"desired": WEB, "expect": {"verdict": "drift"}},
        {"related": [WEB, OLD], "expect": {"verdict": "converged"}},
        {"related": [WEB], "complete": False, "expect": {"verdict": "unknown"}},
    ]
    save(folder, "a.test.yaml", scenarios(*tests))
    assert suite() == ([[]] * 4, 100)


def test_a_test_without_an_object_fails_if_nothing_checks_the_environment(folder):
    save(folder, "a.yaml", predicate("false"))
    save(folder, "a.test.yaml", scenarios({"related": [WEB], "expect": {"verdict": "converged"}}))
    assert "not judged" in suite()[0][0][0]


def test_a_check_of_excused_undeclared_objects_is_covered(folder):
    orphans = ignore(codes=["orphan-live"], match={"name": "*"})
    save(folder, "a.yaml", predicate(FAST) | {"undeclared": True}, orphans)
    tests = [
        {"observed": each, "scope": {"wholeNamespaces": ["shop"]}, "expect": {"verdict": verdict}}
        for each, verdict in ((WEB, "converged"), (OLD, "drift"))
    ]
    save(folder, "a.test.yaml", scenarios(*tests))
    assert suite() == ([[], []], 75)


def test_a_waiver_is_tested_with_the_predicate_from_another_file(folder):
    save(folder, "a.yaml", predicate("false"))
    save(folder, "b.yaml", ignore(match={"name": "old-*"}, checks=[CHECK]))
    tests = [{"desired": OLD, "expect": {"excused": ["rule"]}}, {"desired": WEB, "expect": {"verdict": "drift"}}]
    save(folder, "b.test.yaml", scenarios(*tests))
    assert suite() == ([[], []], 50)


def test_a_gate_can_require_that_there_be_no_advisories(folder):
    rule = {"name": "none", "require": "size(report.advisories) == 0", "reason": "Not in production"}
    save(folder, "a.yaml", policy("Gate", "shop/gate", rules=[rule]))
    tests = [
        {"advisories": advisories, "expect": {"decision": "deny" if advisories else "allow"}}
        for advisories in ([], [{"check": "a"}], [{"check": "a", "evaluated": False}])
    ]
    save(folder, "a.test.yaml", scenarios(*tests, kind="GateTest"))
    assert suite() == ([[], [], []], 100)
    assert run("policy", "lint", "policies", "--format", "json").json["diagnostics"] == []


@pytest.mark.parametrize(
    ("check", "found"), [(CHECK, []), ("shop/predicate#chek", ["error"]), ("shop/elsewhere#check", ["warning"])]
)
def test_lint_follows_a_waiver_to_its_check(folder, check, found):
    save(folder, "a.yaml", predicate(FAST))
    save(folder, "b.yaml", ignore(match={"name": "old-api"}, checks=[check]))
    diagnostics = run("policy", "lint", "policies", "--format", "json").json["diagnostics"]
    assert [(each["severity"], each["code"]) for each in diagnostics] == [(each, "invalid-waiver") for each in found]


@pytest.mark.parametrize("how", [["--all"], ["--resource", "ConfigMap/old-api"]])
def test_suggest_waives_a_failed_check(folder, how):
    save(folder, "a.yaml", predicate(FAST))
    result = run("policy", "suggest", *question(folder), *how, "--reason", "Later", "--format", "json")
    [rule] = result.json["policy"]["rules"]
    assert (rule["checks"], rule["match"]["name"]) == ([CHECK], "old-api")
    assert run("verify", *question(folder)).code == 0
    assert run("policy", "lint", "policies", "--at", "2030-01-31T12:00:00Z").code == 0


def test_suggest_waives_an_advisory_and_a_check_of_the_environment(folder):
    for checked in (predicate(FAST, advisory=True), predicate("false") | {"scope": "environment"}):
        save(folder, "a.yaml", checked)
        assert run("policy", "suggest", *question(folder), "--reason", "Later", "-o", "policies/w.yaml").code == 0
        report = run("verify", *question(folder), "--format", "json").json
        assert (report["verdict"], "advisories" in report) == ("converged", False)
        (folder / "policies/w.yaml").unlink()


@pytest.mark.parametrize("checked", [predicate(FAST) | {"readiness": True}, predicate(FAST, "unknown")])
def test_a_baseline_waives_neither_readiness_nor_unknown(folder, checked):
    save(folder, "a.yaml", checked)
    assert run("policy", "suggest", *question(folder), "--all", "--reason", "Later").code == 2


def test_a_preview_shows_new_advisories_and_the_waiver_that_turns_a_resource_green(folder):
    def flips(before, after):
        (folder / "before.json").write_text(json.dumps(before))
        save(folder, "a.yaml", *after)
        result = run("policy", "preview", *question(folder), "--before", "before.json", "--format", "json")
        return result.json["flips"]

    [flip] = flips(predicate("true"), [predicate(FAST, advisory=True)])
    assert (flip["effect"], flip["after"], flip["new"][0]["advisory"]) == ("advisory", "converged", True)
    [flip] = flips(predicate(FAST), [predicate(FAST), ignore(match={"name": "old-api"}, checks=[CHECK])])
    assert (flip["effect"], flip["gone"][0]["excusedBy"]) == ("green", "shop/ignore@1.0.0#rule")


def test_the_list_and_the_lock_show_the_switch(folder):
    environments = {"prod": {"desired": {"paths": ["desired.json"]}, "observed": {"file": "observed.json"}}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "policies": ["policies"], "environments": environments}
    question(folder)
    save(folder, "a.yaml", predicate(FAST))
    (folder / "verifier.yaml").write_text(yaml.safe_dump(project))
    assert run("policy", "lock").code == 0
    assert "advisory" not in (folder / "verifier.lock").read_text()
    environments["prod"]["advisory"] = [CHECK]
    (folder / "verifier.yaml").write_text(yaml.safe_dump(project))
    assert "advisory" in run("policy", "list", "prod").out
    assert "#check is advisory" in run("policy", "show", "shop/predicate", "prod").out

    def departures():
        return run("verify", "prod", "--lock", "verifier.lock", "--format", "json").json["policies"]["lock"][
            "departures"
        ]

    assert departures() == [f"{CHECK} is advisory, but not in the lock"]
    run("policy", "lock")
    assert departures() == []
