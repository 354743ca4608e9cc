"""Prometheus text. Every report gives the same series, whatever it holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from verifier.model.report import Report
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.output.summary import run_findings
from verifier.output.text import plain, shortened

_LABEL_WIDTH = 200


@dataclass(frozen=True, slots=True)
class Metric:
    """One sample. Its name lacks the prefix `verifier_`, and ends in `_total` if it is a counter."""

    name: str
    meaning: str
    value: float
    labels: Mapping[str, str] = field(default_factory=dict)


def render_prometheus(report: Report) -> str:
    return render_metrics({report.environment or "": report_metrics(report, report.verdict)})


def render_metrics(by_environment: Mapping[str, Iterable[Metric]], general: Iterable[Metric] = ()) -> str:
    """The format wants all samples of one name together."""
    samples = [(each, {"environment": name}) for name, metrics in by_environment.items() for each in metrics]
    families: dict[str, list[str]] = {}
    for metric, place in [*samples, *((each, {}) for each in general)]:
        name, kind = f"verifier_{metric.name}", "counter" if metric.name.endswith("_total") else "gauge"
        lines = families.setdefault(name, [f"# HELP {name} {metric.meaning}", f"# TYPE {name} {kind}"])
        labels = ",".join(f'{key}="{_label(value)}"' for key, value in {**place, **metric.labels}.items())
        lines.append(f"{name}{{{labels}}} {metric.value}" if labels else f"{name} {metric.value}")
    return "".join(f"{line}\n" for lines in families.values() for line in lines)


def report_metrics(report: Report, verdict: Verdict) -> Iterator[Metric]:
    findings = Counter(each.verdict for each in run_findings(report))
    findings.update(each.verdict for resource in report.resources for each in resource.findings)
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
    for name, meaning, values in gauges:
        if isinstance(values, int):
            yield Metric(name, meaning, values)
        else:
            yield from (Metric(name, meaning, values[key], {"verdict": str(key)}) for key in values)


def _label(text: str) -> str:
    return shortened(plain(text), _LABEL_WIDTH).replace("\\", "\\\\").replace('"', '\\"')


def _seconds(time: str | None) -> int:
    try:
        return int(parse_time(time).timestamp()) if time else 0
    except ValueError:
        return 0
