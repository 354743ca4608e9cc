import json

from verifier.formats.report import report_to_json
from verifier.model.report import Report, ResourceReport
from verifier.output import verifier_outputs
from verifier.output.json_report import dump_json


def test_keys_and_list_items_have_their_own_lines():
    assert dump_json({"b": {"x": [1]}, "a": [{"n": 1}, 2], "none": []}) == (
        '{\n  "b": {"x": [1]},\n  "a": [\n    {"n": 1},\n    2\n  ],\n  "none": []\n}\n'
    )
    assert dump_json({}) == "{}\n"


def test_any_text_reads_back_from_inert_ascii():
    data = {"é": ["\ud800 \x1b\x7f \n::error ##[error] ##vso[x] \\##[", "日本"]}
    dumped = dump_json(data)
    assert json.loads(dumped) == data
    assert dumped.isascii()
    assert "##[" not in dumped and "##vso[" not in dumped


def test_numbers_that_json_lacks_become_strings():
    assert json.loads(dump_json({"a": [{"n": [float("nan"), float("-inf"), 1.5]}]})) == {
        "a": [{"n": ["NaN", "-Infinity", 1.5]}]
    }


def test_the_hook_offers_text_and_json():
    report = Report("2030-01-01T00:00:00Z", resources=[ResourceReport("", "Service", "shop", "web")])
    outputs = verifier_outputs()
    assert json.loads(outputs["json"](report)) == report_to_json(report)
    assert outputs["text"](report).startswith("CONVERGED: 1 converged\n")
