"""SARIF 2.1.0: a result for each finding, at the declared file and line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verifier.model.finding import Finding
from verifier.model.report import Advisory, Report, full_name
from verifier.model.verdict import Verdict
from verifier.output.advisories import subject_of, weight
from verifier.output.findings import finding_lines
from verifier.output.json_report import dump_json
from verifier.output.markup import code_block
from verifier.output.summary import run_findings
from verifier.output.text import plain

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render_sarif(report: Report) -> str:
    found = [("The whole run", finding) for finding in run_findings(report)]
    found += [(full_name(resource.id), finding) for resource in report.resources for finding in resource.findings]
    found.sort(key=lambda pair: -pair[1].verdict.severity)
    fallback = _fallback_file(report)
    seen = Counter[str]()
    results = [_result(subject, finding, fallback, seen) for subject, finding in found]
    results += [_advised(each, fallback, seen) for each in report.advisories]
    driver = {
        "name": "verifier",
        "version": plain(report.tool.get("version", "unknown")),
        "rules": [{"id": code} for code in sorted({result["ruleId"] for result in results})],
    }
    answered = not any(finding.verdict in (Verdict.UNKNOWN, Verdict.REFUSED) for _, finding in found)
    run = {
        "tool": {"driver": driver},
        # Each environment has its own id, so that its upload does not close the alerts of another.
        "automationDetails": {"id": f"verifier/{_escaped(report.environment or 'default', safe='')}/"},
        "invocations": [{"executionSuccessful": answered}],
        "properties": {"verdict": report.verdict.value, "counts": report.counts},
        "results": results,
    }
    return dump_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _advised(advisory: Advisory, fallback: str, seen: Counter[str]) -> dict[str, Any]:
    result = _result(subject_of(advisory), advisory.finding, fallback, seen, f"ADVISORY ({weight(advisory)})")
    return result | {"level": "warning", "properties": {"advisory": True, "evaluated": advisory.evaluated}}


def _result(subject: str, finding: Finding, fallback: str, seen: Counter[str], label: str = "") -> dict[str, Any]:
    lines = [plain(f"{label or finding.verdict.upper()} {subject}"), *finding_lines(finding)]
    # `[text](target)` is a link even in SARIF's plain text.
    message = {"text": "\n".join(lines).replace("](", r"]\x28"), "markdown": code_block(lines)}
    file = _file_in(finding.evidence)
    place = {
        "artifactLocation": {"uri": _uri(file or fallback)},
        "region": {"startLine": max(finding.line or 1, 1) if file and file == finding.file else 1},
    }
    # GitHub tells alerts apart by this key alone. Without it, findings on one line would be one alert.
    identity = plain(finding.fingerprint or finding.code)
    seen[identity] += 1
    fingerprints = {"primaryLocationLineHash": f"{identity}:{seen[identity]}"}
    return {
        "ruleId": plain(finding.code),
        "level": "error",  # A warning would let a check pass.
        # Braces are doubled, because SARIF takes single ones for placeholders.
        "message": {form: text.replace("{", "{{").replace("}", "}}") for form, text in message.items()},
        "locations": [{"physicalLocation": place, "logicalLocations": [{"fullyQualifiedName": plain(subject)}]}],
        "partialFingerprints": fingerprints | ({"verifier/v1": identity} if finding.fingerprint else {}),
        "properties": {"verdict": finding.verdict.value},
    }


def _fallback_file(report: Report) -> str:
    """GitHub hides a result that has no file, so one is supplied even for an orphan, which was never declared."""
    return _file_in(cited for resource in report.resources for cited in resource.evidence) or "verifier.yaml"


def _file_in(evidence: Iterable[dict[str, Any]]) -> str | None:
    """A name in angle brackets is a render or a stream, which nobody can open."""
    files = (cited.get(key) for cited in evidence for key in ("file", "sourceFile"))
    return next((file for file in files if isinstance(file, str) and file and not file.startswith("<")), None)


def _uri(file: str) -> str:
    path = Path(file)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return ("file://" if path.is_absolute() else "") + _escaped(path.as_posix(), safe="/")


def _escaped(text: str, safe: str) -> str:
    return quote(text, safe=safe, errors="backslashreplace")
