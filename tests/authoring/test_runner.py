import pytest
import yaml

from verifier.authoring.policy_tests import read_tests
from verifier.authoring.runner import run_test
from verifier.model.errors import InputError

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}, "data": {"a": "1", "b": "2"}}
OTHER = {**SETTINGS, "metadata": {"name": "other", "labels": {"app": "web"}}}
EDITED = {"data": {"a": "9", "b": "9"}}


def predicate(expect, **metadata):
    return {
        "apiVersion": "verifier/v1",
        "kind": "Predicate",
        "metadata": {"name": "shop/rule", "version": "1.0.0", **metadata},
        "params": {"least": 1},
        "checks": [{"name": "holds", "expect": expect, "otherwise": "pending", "message": "It does not hold"}],
    }


@pytest.fixture
def written(tmp_path):
    def write(policy=None, **scenario):
        if policy:
            (tmp_path / "rule.yaml").write_text(yaml.safe_dump(policy))
        file = tmp_path / "rule.test.yaml"
        tests = [{"name": "one", "desired": SETTINGS, **scenario}]
        file.write_text(yaml.safe_dump({"apiVersion": "verifier/v1", "kind": "PolicyTest", "tests": tests}))
        return read_tests(file)[0]

    return write


@pytest.mark.parametrize(
    ("scenario", "expect"),
    [
        ({}, {"verdict": "converged", "findings": []}),
        ({"live": {"data": {"a": None}}}, {"differences": [{"code": "removed", "path": "$.data.a"}]}),
        ({"live": EDITED}, {"findings": [{"code": "changed"}, {"path": "$.data.a"}]}),
        ({"observed": None}, {"findings": [{"code": "missing-live"}]}),
        ({"observed": None, "complete": False}, {"findings": [{"code": "not-observed"}]}),
        ({"observed": None, "unreadable": ["ConfigMap"]}, {"findings": [{"code": "unreadable"}]}),
        ({"desired": None, "observed": OTHER, "scope": {"selector": "app=web"}}, {"verdict": "drift"}),
        ({"related": [OTHER], "scope": {"selector": "app=web"}}, {"verdict": "converged"}),
        ({"desired": {"kind": "ConfigMap"}}, {"verdict": "refused"}),
        ({"policy": predicate("false")}, {"findings": [{"check": "shop/rule#holds"}], "differences": []}),
        ({"policy": predicate("false", optIn=True)}, {"verdict": "pending"}),
        ({"policy": predicate("params.least == 3"), "params": {"shop/rule": {"least": 3}}}, {"findings": []}),
        ({"policy": predicate("now < timestamp('2001-01-02T00:00:00Z')"), "at": "2001-01-01"}, {"findings": []}),
    ],
)
def test_a_true_expectation_passes(written, scenario, expect):
    assert run_test(written(**scenario, expect=expect)).mismatches == []


@pytest.mark.parametrize(
    ("scenario", "expect", "said"),
    [
        ({"live": EDITED}, {"verdict": "converged"}, "the verdict is drift, not converged: changed $.data.a"),
        ({"live": EDITED}, {"differences": [{"path": "$.data.a"}]}, "unexpected difference: changed $.data.b"),
        ({"live": {"data": {"a": "9"}}}, {"findings": [{"code": "changed"}] * 2}, "no finding with code changed"),
        ({"live": {"data": {"a": "9"}}}, {"differences": [{"cost": "replace"}]}, "no difference with cost replace"),
        ({}, {"excused": ["finalizers"]}, "`finalizers` excused nothing"),
        ({"desired": {"kind": "ConfigMap"}}, {"differences": []}, "rule.test.yaml:4: "),
        ({"enable": ["shop/absent"]}, {"findings": []}, "there is no policy `shop/absent`"),
        ({"desired": None, "observed": OTHER}, {"verdict": "converged"}, "was not judged"),
        ({"policy": predicate("observed.nothing")}, {"findings": [{"check": "holds"}]}, "expression-failed"),
    ],
)
def test_a_false_expectation_says_why(written, scenario, expect, said):
    outcome = run_test(written(**scenario, expect=expect))
    assert not outcome.passed
    assert said in "\n".join(outcome.mismatches)


def test_a_test_with_secrets_runs_twice_and_shows_none(written):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"key": "hunter2"}}
    test = written(desired=secret, live={"stringData": None, "data": {"key": "b3RoZXI="}}, expect={"findings": []})
    first, second = run_test(test), run_test(test)
    assert first.mismatches == second.mismatches
    assert "changed $.data.key" in first.mismatches[0]
    assert "hunter2" not in repr(first.report) + repr(first.mismatches)


def test_all_faults_of_a_file_come_at_their_lines(tmp_path):
    file = tmp_path / "rule.test.yaml"
    file.write_text(
        "apiVersion: verifier/v1\nkind: PolicyTest\ntests:\n"
        "  - {name: a, desired: {a: b}}\n"
        "  - {name: b, desired: {a: b}, expect: {}}\n"
        "  - {name: c, expect: {verdict: drift}}\n"
        "  - {name: d, desired: {a: b}, live: {}, observed: null, expect: {verdict: drift}}\n"
        "  - {name: e, desired: {a: b}, expect: {verdit: drift}}\n"
        "  - {name: f, desired: {a: b}, expect: {findings: [{}]}}\n"
        "  - {name: g, desired: {a: b}, expect: {excused: []}}\n"
        "  - {name: h, desired: {a: b}, at: soon, expect: {verdict: drift}}\n"
    )
    with pytest.raises(InputError) as raised:
        read_tests(file)
    assert [problem.line for problem in raised.value.problems] == list(range(4, 12))
    assert "did you mean `verdict`" in raised.value.problems[4].message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no tests"),
        ("[1]", "must be a map"),
        ("apiVersion: verifier/v2", "newer"),
        (
            "apiVersion: verifier/v1\nkind: PolicyTest\n"
            "tests: [&a {name: a, desired: {a: b}, expect: {verdict: drift}}, *a]",
            "same name",
        ),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, said):
    (tmp_path / "rule.test.yaml").write_text(text)
    with pytest.raises(InputError) as raised:
        read_tests(tmp_path / "rule.test.yaml")
    assert said in raised.value.problems[0].message
