from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from support.objects import codes, config_map, deployment, manifest, policy, predicate, served, verify
from verifier import Verdict
from verifier.engine.evaluation import evaluate
from verifier.plugin import Question
from verifier.run.request import Request
from verifier.run.run import case_for

NOW = datetime(2030, 1, 31, tzinfo=UTC)
WIDGET = manifest("Widget", api_version="example.com/v1", spec={"size": 1})


def test_defaults_and_spellings_are_counted_and_no_drift():
    live = deployment(resources={"limits": {"cpu": "500m"}}, imagePullPolicy="IfNotPresent")
    report = verify(deployment(resources={"limits": {"cpu": 0.5}}), served(live))
    assert report.verdict is Verdict.CONVERGED
    assert report.equivalences["schema#spelling"] == 1


@pytest.mark.parametrize(
    ("declared", "live", "code", "tail"),
    [
        ({}, {"image": "web:2"}, "changed", ".image"),
        ({"command": ["run"]}, {}, "removed", ".command[0]"),
        ({}, {"env": [{"name": "DEBUG", "value": "1"}]}, "added", ".env[?(@.name=='DEBUG')]"),
        ({}, {"imagePullPolicy": "Never"}, "added", ".imagePullPolicy"),
        ({"args": ["a", "b"]}, {"args": ["b", "a"]}, "changed", ".args"),
    ],
)
def test_a_difference_has_its_code_and_path(declared, live, code, tail):
    (finding,) = verify(deployment(**declared), served(deployment(**live))).all_findings()
    assert (finding.code, finding.path) == (code, f"$.spec.template.spec.containers[?(@.name=='web')]{tail}")


@pytest.mark.parametrize(("complete", "code"), [(True, "missing-live"), (False, "not-observed")])
def test_absence_is_drift_only_in_a_complete_dump(complete, code):
    report = verify([config_map(), config_map("other")], served(config_map()), complete=complete)
    assert codes(report) == [code]
    assert report.verdict is (Verdict.DRIFT if complete else Verdict.UNKNOWN)
    assert (report.coverage["observed"], report.coverage["expected"]) == (1, 2)


def test_nothing_declared_is_unknown():
    report = verify([], served(config_map()))
    assert (report.verdict, codes(report)) == (Verdict.UNKNOWN, ["nothing-declared"])


def test_checks_run_on_a_drifted_resource_and_drift_wins():
    report = verify(config_map(mode="a"), served(config_map(mode="b")), policies=predicate("false", "pending"))
    assert (report.verdict, codes(report)) == (Verdict.DRIFT, ["changed", "check-failed"])


def test_a_custom_kind_is_unknown_until_a_predicate_explains_its_readiness():
    assert codes(verify(WIDGET, served(WIDGET), policies=predicate("true"))) == ["readiness-unknown"]
    explained = policy("Predicate", "widgets", match={"kind": "Widget"}, readiness=True, checks=[])
    assert verify(WIDGET, served(WIDGET), policies=explained).verdict is Verdict.CONVERGED


def test_a_fingerprint_follows_the_place_and_not_the_value():
    def fingerprint(**data):
        (finding,) = verify(config_map(a="1", b="1"), served(config_map(**data))).all_findings()
        return finding.fingerprint

    assert fingerprint(a="2", b="1") == fingerprint(a="3", b="1") != fingerprint(a="1", b="2")


@pytest.mark.parametrize(
    ("minutes_old", "environment", "expected"),
    [
        (15, "test", []),
        (16, "test", ["stale-evidence"]),
        (None, "test", ["stale-evidence"]),
        (-5, "test", ["future-evidence"]),
        (1, "demo", ["wrong-environment"]),
    ],
)
def test_evidence_must_be_recent_and_of_this_environment(minutes_old, environment, expected):
    question = Question(environment="test", max_age=timedelta(minutes=15))
    case = case_for(Request(question, [config_map()], [served(config_map())]))
    time = None if minutes_old is None else NOW - timedelta(minutes=minutes_old)
    observation = replace(case.observation, started=time, ended=time, environment=environment)
    assert codes(evaluate(replace(case, observation=observation), NOW)) == expected


def test_the_callers_objects_are_left_as_they_were():
    secret = manifest("Secret", stringData={"key": "value"})
    verify(secret, [])
    assert secret == manifest("Secret", stringData={"key": "value"})
