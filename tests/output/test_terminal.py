import re

import pytest

from verifier.model.errors import Problem
from verifier.model.finding import CheckResult, Excuse, Finding
from verifier.model.report import Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.output.explanation import render_explanation
from verifier.output.terminal import render_report
from verifier.output.view import View

AT = "2030-01-01T00:00:00Z"


def service(name, *findings, group="", **more):
    return ResourceReport(group, "Service", "shop", name, list(findings), **more)


def finding(verdict, message="is off"):
    return Finding("code", Verdict(verdict), message, f"Mend the {verdict}.")


def test_the_decision_comes_first_and_the_excuses_last():
    report = Report(
        AT,
        environment="prod",
        resources=[service("web", excused=[Excuse("changed", "p@1#r", "Scaled")])],
        coverage={"expected": 1, "observed": 1, "orphans": None},
        observation={"source": "live", "target": {"uid": "u-1"}, "ended": AT},
        policies={"unused": ["p@1#idle"]},
        equivalences={"defaults": 3},
        warnings=["not for standard output"],
    )
    assert "defaults" not in render_report(report)
    assert render_report(report, view=View(verbose=True)).splitlines() == [
        "CONVERGED in prod: 1 converged",
        "  1 of 1 expected object observed",
        "  Orphans not looked for: no scope was given",
        f"  Evidence: a live read at {AT} of uid u-1",
        "",
        "Excused: 1 difference by ignore rules, 3 values as defaults or other spellings. "
        "See `verifier explain RESOURCE prod`.",
        "Your rules that matched nothing: p@1#idle",
    ]


def test_a_refusal_gives_place_cause_and_next_step():
    problems = [Problem("bad indent", "Fix it.", "a.yaml", 3), Problem("no input", "Name one.")]
    assert render_report(Report(AT, findings=list(map(Finding.refusal, problems)))).splitlines() == [
        "REFUSED: 2 problems to fix first",
        "",
        "a.yaml:3: bad indent",
        "  next      Fix it.",
        "invalid-input: no input",
        "  next      Name one.",
    ]


def test_the_worst_comes_first_and_a_next_step_once():
    verdicts = ["pending", "drift", "unknown", "drift"]
    text = render_report(Report(AT, resources=[service(f"s{n}", finding(each)) for n, each in enumerate(verdicts)]))
    assert text.startswith("DRIFT: 2 drift, 1 unknown, 1 pending\n")
    assert re.findall(r"^\w+ Service/shop/(\w+)", text, re.MULTILINE) == ["s1", "s3", "s2", "s0"]
    assert text.count("Mend the drift.") == 1


def test_one_fault_in_many_resources_is_told_once():
    resources = [service(f"{each}{n}", finding(each, each + "!")) for each in ("unknown", "drift") for n in range(30)]
    text = render_report(Report(AT, resources=[*resources, service("odd", finding("unknown"))]))
    assert (text.count("unknown!"), text.count("drift!")) == (1, 1) and "DRIFT 30 resources" in text
    assert "UNKNOWN 30 resources" in text and "and 20 more" in text and "UNKNOWN Service/shop/odd" in text


def test_what_was_unreadable_is_named():
    read = {"group": "", "kind": "Secret", "namespace": "shop", "name": "*", "cause": "forbidden"}
    assert "  Could not read Secret in shop: forbidden\n" in render_report(Report(AT, coverage={"unreadable": [read]}))


def test_namesakes_show_their_group():
    resources = [service("web", finding("drift"), group=group) for group in ("", "serving.knative.dev")]
    assert "DRIFT Service.serving.knative.dev/shop/web" in render_report(Report(AT, resources=resources))


def test_an_explanation_accounts_for_everything():
    resource = service(
        "web",
        evidence=[{"type": "declaration", "file": "a.yaml", "line": 1}, {"type": "observation", "source": "dump"}],
        excused=[Excuse("changed", "p@1#r", "Scaled", "$.n", 2, 3, "ops", "2031-01-01")],
        equivalences=[Excuse("equivalent", "d@1#r", "", path, None, "TCP") for path in ("$.a", "$.b")],
        checks=[CheckResult("c@1#up", "passed", "observed.up", {"observed.up": True})],
    )
    report = Report(AT, findings=[finding("unknown", "too old")], resources=[resource])
    assert [line for line in render_explanation(report, resource).splitlines() if line] == [
        "CONVERGED Service/shop/web",
        "  declared  a.yaml:1",
        "  evidence  a dump",
        "Findings about the whole run (1)",
        "  code: too old",
        "    next      Mend the unknown.",
        "Excused differences (1)",
        "  p@1#r: Scaled (owner ops, expires 2031-01-01)",
        "    changed: $.n",
        "      desired   2",
        "      observed  3",
        "Equal after normalization (2)",
        "  d@1#r",
        '    $.a: observed "TCP"',
        '    $.b: observed "TCP"',
        "Checks (1)",
        "  passed: c@1#up",
        "    expects   observed.up",
        "    read      observed.up = true",
    ]


@pytest.mark.parametrize("render", [lambda report, _, **options: render_report(report, **options), render_explanation])
def test_users_text_stays_text_in_every_place(render):
    bad = "::error::a\n::error::b\r\x1b]0;title\x07\u202e\ud800 ##[error] ##vso[task.complete]"
    keys = ("file", "template", "name", "operation", "time", "policy", "expression")
    evidence = [
        {"type": kind, "values": {bad: bad}, **dict.fromkeys(keys, bad)}
        for kind in ("declaration", "observation", "manager", "check", "input")
    ]
    findings = [Finding(bad, each, bad, bad, bad, bad, bad + "\n!", evidence, bad) for each in list(Verdict)[1:]]
    excuse = Excuse(*[bad] * 8)
    resource = ResourceReport(*[bad] * 4, findings, [excuse], [], evidence, [CheckResult(bad, bad, bad)], [excuse])
    report = Report(AT, findings, [resource], environment=bad, policies={"unused": [bad]})
    report.coverage = {"expected": 1, "orphans": bad, "unreadable": [{"kind": bad, "cause": bad}]}
    report.observation = {"target": {bad: bad}}
    text = render(report, resource)
    assert text.replace("\n", "").isprintable()
    assert not re.search(r"^\s*::|##(vso)?\[", text, re.MULTILINE)
    coloured = render(report, resource, colour=True)
    assert coloured != text and re.sub(r"\x1b\[[\d;]+m", "", coloured) == text
