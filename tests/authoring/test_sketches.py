"""The tests of Comparison and Precedence policies."""

import json

import pytest

from support.cli import run

HEAD = {"apiVersion": "verifier/v1", "metadata": {"name": "p", "version": "1.0.0"}}
COMPARISON = [
    {"name": "size", "declares": "intended", "paths": ["$.data.size"], "environments": ["test", "prod"], "reason": "r"}
]
LEVELS = [{"name": "base"}, {"name": "site", "paths": ["$.size"]}]


@pytest.fixture
def files(tmp_path):
    def files(kind, rules, test):
        (tmp_path / "p.yaml").write_text(json.dumps(HEAD | {"kind": kind, "rules": rules}))
        tests = {"apiVersion": "verifier/v1", "kind": f"{kind}Test", "tests": [{"name": "t"} | test]}
        (tmp_path / "p.test.yaml").write_text(json.dumps(tests))
        return tmp_path

    return files


def sides(differences, environments=("test", "prod")):
    def side(**data):
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "n"}, "data": data}

    test = {"a": side(size="1", mode="x"), "b": [side(size="2")], "environments": environments}
    return test | {"expect": {"differences": differences}}


def layers(fields, **site):
    base = {"level": "base", "value": {"size": 1, "mode": "x"}}
    return {"layers": [base, {"level": "site", "value": site}], "expect": {"fields": fields}}


BOTH = [{"class": "missing"}, {"class": "intended", "rule": "size", "path": "$.data.size"}]


@pytest.mark.parametrize(
    ("kind", "rules", "test", "said"),
    [
        ("Comparison", COMPARISON, sides(BOTH), None),
        ("Comparison", COMPARISON, sides(BOTH[1:]), "did not expect the difference class missing"),
        ("Comparison", COMPARISON, sides(BOTH, ["test", "dev"]), "expected the difference class intended"),
        ("Precedence", LEVELS, layers([{"path": "$.size", "level": "site", "value": 2}], size=2), None),
        ("Precedence", LEVELS, layers([{"path": "$.size", "level": "base"}], size=2), "expected the field"),
        (
            "Precedence",
            LEVELS,
            layers([{"path": "$.size", "value": 2}], size=2, mode="y"),
            "path $.mode, state conflict",
        ),
        ("Precedence", LEVELS, layers([{"path": "$.mode", "level": "base"}], mode="y"), "path $.mode, state conflict"),
        ("Precedence", LEVELS, layers([{"path": "$.typo", "value": 2}], size=2), "expected the field path $.typo"),
        ("Precedence", LEVELS, layers([{"path": "$.size", "value": None}], size=2), "expected the field"),
        ("Precedence", LEVELS, layers([{"path": "$.size", "value": True}], size=1), "expected the field"),
    ],
)
def test_a_test_passes_only_if_it_says_what_happens(files, kind, rules, test, said):
    result = run("policy", "test", files(kind, rules, test))
    assert (result.code, (said or "PASSED") in result.out) == (1 if said else 0, True), result.out


def test_a_field_of_which_nothing_is_said_is_refused(files):
    assert run("policy", "test", files("Precedence", LEVELS, layers([{"path": "$.size"}], size=2))).code == 2


def test_they_count_for_coverage_and_run_under_pytest(files, pytester):
    folder = files("Comparison", COMPARISON, sides(BOTH))
    assert run("policy", "test", folder, "--fail-under", 100).code == 0
    pytester.runpytest(folder / "p.test.yaml").assert_outcomes(passed=1)
    files("Precedence", LEVELS, layers([{"path": "$.size", "level": "site"}], size=2))
    assert run("policy", "test", folder, "--format", "json").json["coverage"]["percent"] == 50


def test_a_misspelt_kind_names_the_kinds_of_test(tmp_path):
    (tmp_path / "a.test.yaml").write_text("{apiVersion: verifier/v1, kind: comparisontest, tests: [{name: a, a: {}}]}")
    result = run("policy", "test", tmp_path)
    assert result.code == 2 and "1 problem" in result.out and "ComparisonTest" in result.out
