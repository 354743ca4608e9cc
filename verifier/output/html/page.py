"""The page's frame: its scripts, styles and data inlined, under a policy that forbids any request."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from html import escape
from importlib.resources import files
from typing import Any

from verifier.fleet.rows import without_foreign_evidence
from verifier.formats.report import report_to_json
from verifier.model.report import Report
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict, worst
from verifier.output.json_report import dump_json
from verifier.output.text import counted, plain

_SCRIPTS = ("elements", "lists", "model", "portfolio", "environment", "resource", "history", "routing")


class Page:
    """Collects environments in any order. To save memory, it keeps only the JSON text of each."""

    def __init__(self) -> None:
        self._environments: list[tuple[str, Verdict, str]] = []

    def add(self, row: dict[str, Any], report: Report | None = None, history: dict[str, Any] | None = None) -> None:
        data = dump_json({"row": row, "report": None if report is None else _shown(report), "history": history})
        # Without `<`, nothing can end the script element or open a comment in it.
        self._environments.append((row["name"], Verdict(row["verdict"]), data.replace("<", "\\u003c")))

    def render(self) -> str:
        environments = sorted(self._environments, key=lambda each: each[0])
        counts = Counter(verdict for _, verdict, _ in environments)
        verdict = (worst(counts) if counts else Verdict.UNKNOWN).value
        tally = ", ".join(f"{counts[each]:,} {each.value}" for each in Verdict if counts[each])
        summary = counted(len(environments), "environment") + (f": {tally}" if tally else "")
        style = _asset("page.css")
        script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)
        policy = f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'"
        rows = "".join(f"<li>{_text(name)}: {each.value}</li>" for name, each, _ in environments)
        return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{verdict}: verifier report</title><style>{style}</style></head>
<body><header><b class="brand">verifier</b><span id="verdict" class="badge {verdict}">{verdict}</span>
<span class="muted">{summary}</span><nav aria-label="Views"></nav></header>
<main tabindex="-1"><h1>Verdicts</h1><ul>{rows}</ul><p>The details need JavaScript.</p></main>
<script type="application/json" id="data">[{",".join(data for _, _, data in environments)}]</script>
<script>{script}</script></body></html>
"""


def render_html(report: Report, history: dict[str, Any] | None = None) -> str:
    report = without_foreign_evidence(report)
    observed, terms = report.observation.get("started"), history or {}
    row = {
        "name": report.environment or "report",
        "verdict": report.verdict.value,
        "tenant": terms.get("tenant"),
        "owner": terms.get("owner"),
        "counts": report.counts,
        "coverage": report.coverage,
        "desired": report.desired,
        "policies": {key: report.policies.get(key) for key in ("digest", "unapplied")},
        "advisories": report.advisory_counts,
        "observedAt": observed,
        "ageSeconds": _age(observed, report.evaluated_at),
    }
    page = Page()
    page.add(row, report, history)
    return page.render()


def _age(observed: str | None, evaluated: str) -> float | None:
    try:
        return (parse_time(evaluated) - parse_time(observed)).total_seconds() if observed else None
    except ValueError:
        return None


def _shown(report: Report) -> dict[str, Any]:
    return {key: value for key, value in report_to_json(report).items() if key not in ("policies", "equivalences")}


def _text(text: str) -> str:
    return escape(plain(text)).encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> str:
    return files("verifier.output.html").joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
