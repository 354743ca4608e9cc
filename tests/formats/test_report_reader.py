import copy
import json
from pathlib import Path

import pytest

import verifier
from support.objects import config_map, ignore, served, verify
from verifier.formats.report_reader import report_from_json
from verifier.model.errors import InputError
from verifier.output.json_report import render_json

SHOP = Path(__file__).parents[2] / "examples" / "shop"


def drifted():
    rule = ignore(paths=["$.data.a"], owner="us", expires="2040-01-01")
    return verify(config_map(a="1", b="1"), served(config_map(a="2", b="2")), policies=rule, explain=True)


def shop():
    sides = {"desired": SHOP / "desired", "observed": SHOP / "observed.json"}
    return verifier.verify(**sides, complete=True, selector="team=shop", explain=True)


@pytest.mark.parametrize("make", [drifted, shop, lambda: verify([], []), lambda: verify(SHOP / "absent", [])])
def test_round_trip(make):
    report = make()
    text = render_json(report)
    again = report_from_json(json.loads(text))
    assert again == report
    assert render_json(again) == text


def faults(data):
    with pytest.raises(InputError) as raised:
        report_from_json(data, "report.json")
    return raised.value.problems


def test_no_key_may_be_missing_or_of_another_type():
    data = json.loads(render_json(drifted()))
    for part in (lambda d: d, lambda d: d["resources"][0], lambda d: d["resources"][0]["findings"][0]):
        for key in part(data).keys() - {"checks", "equivalences"}:
            broken = copy.deepcopy(data)
            del part(broken)[key]
            assert key in faults(broken)[0].message
            if key not in ("desired", "observed"):
                part(broken)[key] = 1.5
                assert key in faults(broken)[0].message


def test_all_faults_come_at_once():
    data = json.loads(render_json(drifted())) | {"secretsBound": 1, "extra": 1, "findings": [None]}
    data["coverage"]["expected"] = True
    places = {problem.message.split()[0] for problem in faults(data)}
    assert places == {"$.secretsBound", "$.extra", "$.findings[0]", "$.coverage.expected"}


def test_a_verdict_must_follow_from_the_findings():
    data = json.loads(render_json(drifted()))
    assert "$.verdict does not follow" in faults(data | {"verdict": "converged"})[0].message
    data["resources"][0]["findings"][0]["verdict"] = "converged"
    assert "must be one of" in faults(data)[0].message


def test_other_formats_are_refused():
    assert faults({"format": "verifier.report/v2"})[0].code == "newer-format"
    for data in (None, [], {}, {"format": 1}, {"format": "verifier.snapshot/v1"}):
        assert "not a report" in faults(data)[0].message
