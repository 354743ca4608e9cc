"""GateTest files: each test sketches a report, and the gate decides on it as on any other."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from verifier.authoring.policy_tests import Time
from verifier.authoring.sketches import SketchOutcome
from verifier.cel import Compiler
from verifier.formats.inputs import Source
from verifier.gates.admission import Expected
from verifier.gates.decide import decide
from verifier.gates.decision import Answer
from verifier.gates.rules import GateRules
from verifier.model.finding import Excuse, Finding
from verifier.model.report import Advisory, Report, ResourceReport
from verifier.model.times import format_time
from verifier.model.verdict import Verdict
from verifier.policy.field_types import Text
from verifier.policy.formats import Selection
from verifier.policy.validation import Strict
from verifier.reading import Document
from verifier.run.context import RunContext
from verifier.run.request import Request


class SketchedDifference(Strict):
    code: Text = "changed"
    path: Text | None = None
    desired: Any = None
    observed: Any = None


class SketchedFinding(SketchedDifference):
    verdict: Literal["drift", "pending", "unknown", "refused"] = "drift"


class SketchedExcuse(SketchedDifference):
    rule: Text


class SketchedResource(Strict):
    group: str = ""
    kind: Text = "ConfigMap"
    namespace: str = ""
    name: Text = "example"
    findings: list[SketchedFinding] = Field(default_factory=list)
    excused: list[SketchedExcuse] = Field(default_factory=list)
    predicates: list[Text] = Field(default_factory=list)


class SketchedAdvisory(Strict):
    check: Text
    evaluated: bool = True


class ExpectedDecision(Strict):
    decision: Answer
    reasons: list[Text] | None = None
    tolerated: list[Text] | None = None


class GateScenario(Strict):
    name: Text
    environment: Text | None = None
    scope: dict[str, Any] = Field(default_factory=dict)
    resources: list[SketchedResource] = Field(default_factory=lambda: [SketchedResource()])
    advisories: list[SketchedAdvisory] = Field(default_factory=list)
    params: dict[str, dict[str, Any]] = Field(default_factory=dict)
    at: Time | None = None
    expect: ExpectedDecision


class GateTestFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["GateTest"]
    tests: Annotated[list[GateScenario], Field(min_length=1)]


FILE = GateTestFile


def run(scenario: GateScenario, document: Document, policies: Sequence[Source], domain: str, cel: str) -> SketchOutcome:
    """Every Gate among `policies` is applied, even an opt-in one."""
    context = RunContext(
        Request(policies=policies, selection=Selection(params=scenario.params), domain=domain, cel=cel)
    )
    gates = [context.library.configured(each) for each in context.library.own if each.is_gate]
    at = scenario.at or datetime.now(UTC)
    report = _report(scenario, at, domain)
    rules = GateRules(gates, Compiler(context.engine), report, at)
    decision, expect = decide(report, Expected(), at, rules), scenario.expect
    reasons = {_short(each.rule) if each.code == "requirement-unmet" else each.code for each in decision.reasons}
    tolerated = {_short(each.rule) for each in decision.tolerated}
    found = [] if decision.decision == expect.decision else [f"expected {expect.decision}, got {decision.decision}"]
    for key, wanted, got in (("reasons", expect.reasons, reasons), ("tolerated", expect.tolerated, tolerated)):
        if wanted is not None and set(wanted) != got:
            found.append(f"expected the {key} {sorted(wanted)}, got {sorted(got)}")
    if found:
        found += [f"{each.code}: {each.message}" for each in decision.reasons]
    return SketchOutcome(found, frozenset(rules.fired), frozenset(rules.held_back))


def _short(label: str | None) -> str:
    return (label or "").rpartition("#")[2]


def _report(scenario: GateScenario, at: datetime, domain: str) -> Report:
    """The sketched report. It is fresh, live and pinned, so that only the sketch and the rules affect the decision."""
    time, count = format_time(at), len(scenario.resources)
    return Report(
        time,
        resources=list(map(_resource, scenario.resources)),
        advisories=list(map(_advisory, scenario.advisories)),
        environment=scenario.environment,
        domain=domain,
        scope=scenario.scope,
        coverage={"expected": count, "observed": count, "orphans": None, "unreadable": []},
        observation={"source": "live", "started": time, "ended": time, "target": {"proof": "test", "pinned": "yes"}},
    )


def _advisory(sketch: SketchedAdvisory) -> Advisory:
    code, verdict = ("check-failed", Verdict.DRIFT) if sketch.evaluated else ("expression-failed", Verdict.UNKNOWN)
    return Advisory(sketch.check, Finding(code, verdict, "as in the test", ""))


def _resource(sketch: SketchedResource) -> ResourceReport:
    return ResourceReport(
        sketch.group,
        sketch.kind,
        sketch.namespace,
        sketch.name,
        [
            Finding(each.code, Verdict(each.verdict), "as in the test", "", each.path, each.desired, each.observed)
            for each in sketch.findings
        ],
        [Excuse(each.code, each.rule, "", each.path, each.desired, each.observed) for each in sketch.excused],
        sketch.predicates,
        [{"type": "declaration"}],
    )
