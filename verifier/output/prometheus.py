"""Prometheus text. Every report gives the same series, whatever it holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from verifier.model.report import Report
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.output.summary import run_findings
from verifier.output.text import plain, shortened

_LABEL_WIDTH = 200


def render_prometheus(report: Report) -> str:
    findings = Counter(each.verdict for each in run_findings(report))
    findings.update(each.verdict for resource in report.resources for each in resource.findings)
    verdict = report.verdict
    excused = len(report.excused) + sum(len(resource.excused) for resource in report.resources)
    unevaluated = sum(not each.evaluated for each in report.advisories)
    gauges: list[tuple[str, str, int | Mapping[str, int]]] = [
        ("verdict", "1 for the run's verdict, 0 for the others.", {each: int(each is verdict) for each in Verdict}),
        ("resources", "Resources with each verdict.", report.counts),
        ("findings", "Findings with each verdict.", {each: findings[each] for each in Verdict if each.severity}),
        ("excused", "Differences, objects and failed checks that ignore rules excused.", excused),
        ("advisories", "Advisory checks that failed or could not be evaluated.", len(report.advisories)),
        ("advisories_unevaluated", "Advisory checks that could not be evaluated.", unevaluated),
        (
            "evidence_timestamp_seconds",
            "When the read of the target began; 0 if the evidence has no time.",
            _seconds(report.observation.get("started")),
        ),
        ("evaluation_timestamp_seconds", "The time as of which it was judged.", _seconds(report.evaluated_at)),
    ]
    name = shortened(plain(report.environment or ""), _LABEL_WIDTH).replace("\\", "\\\\").replace('"', '\\"')
    lines = []
    for gauge, meaning, values in gauges:
        lines += [f"# HELP verifier_{gauge} {meaning}", f"# TYPE verifier_{gauge} gauge"]
        series = {"": values} if isinstance(values, int) else {f',verdict="{key}"': values[key] for key in values}
        lines += [f'verifier_{gauge}{{environment="{name}"{label}}} {value}' for label, value in series.items()]
    return "\n".join(lines) + "\n"


def _seconds(time: str | None) -> int:
    try:
        return int(parse_time(time).timestamp()) if time else 0
    except ValueError:
        return 0
