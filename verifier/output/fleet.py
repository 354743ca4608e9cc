"""The fleet as a table for a terminal, the worst first."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from verifier.fleet.rows import summary
from verifier.formats.report import finding_to_json
from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.model.times import format_duration
from verifier.model.verdict import Verdict
from verifier.output.summary import advisory_tally
from verifier.output.text import counted, padded, paint, plain

_HEADINGS = ("VERDICT", "ENVIRONMENT", "TENANT", "OWNER", "OBSERVED", "DESIRED", "POLICIES", "AGE")


def render_fleet(fleet: dict[str, Any], *, colour: bool = False) -> str:
    rows = sorted(fleet["environments"], key=lambda row: -Verdict(row["verdict"]).severity)
    headings, *table = padded([_HEADINGS, *map(_cells, rows)])
    lines = [paint("  ".join(headings).rstrip(), "dim", colour)]
    for row, (verdict, *rest) in zip(rows, table, strict=True):
        lines.append("  ".join([paint(verdict, row["verdict"], colour), *rest]).rstrip())
        lines += [plain(f"  {each['code']}: {each['message']}. {each['nextStep']}") for each in row["reasons"]]
        for each in row.get("advisories", ()):
            lines.append(plain(f"  {advisory_tally(each['count'], each['unevaluated'])} of {each['check']}"))
        lines += [plain(f"  not checked: {each}") for each in row.get("notChecked", ())]
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in fleet["counts"].items() if count)
    total = f"{paint(fleet['verdict'], fleet['verdict'], colour)}: {counted(len(rows), 'environment')} ({counts})"
    return "\n".join([*lines, "", total, ""])


def refused_fleet(error: InputError) -> dict[str, Any]:
    """The `verifier.fleet/v1` document of a round that could not start."""
    findings = [finding_to_json(Finding.refusal(problem)) for problem in error.problems]
    return summary([]) | {"verdict": "refused", "findings": findings}


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    coverage, age = row["coverage"], row["ageSeconds"]
    cells = (
        *(row[key] for key in ("verdict", "name", "tenant", "owner")),
        coverage["expected"] and f"{coverage['observed']}/{coverage['expected']}",
        _short(row["desired"]["digest"]),
        _short(row["policies"]["digest"]),
        age is not None and format_duration(timedelta(seconds=age)),
    )
    return tuple(plain(cell or "-") for cell in cells)


def _short(digest: str | None) -> str | None:
    return digest and digest.rpartition(":")[2][:8]
