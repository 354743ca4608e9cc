"""A report for a pull request or a job summary: the decision, then the findings, worst first."""

from __future__ import annotations

from collections import Counter

from verifier.model.report import Report
from verifier.model.verdict import Verdict
from verifier.output.findings import finding_lines
from verifier.output.markup import MARKDOWN_BYTES, code, code_block
from verifier.output.summary import basis, closing_lines, tally
from verifier.output.terminal import namer, worst_first
from verifier.output.text import counted, plain, shortened

_LINE_WIDTH = 500
_MAX_LINES = 60
_BLOCK_BYTES = 10_000
_NOTICE_BYTES = 300


def render_markdown(report: Report) -> str:
    where = f" in {code(_line(report.environment))}" if report.environment else ""
    parts = [f"### {report.verdict.upper()}{where}: {tally(report)}\n"]
    if summary := basis(report) + closing_lines(report):
        parts.append(_block(summary))
    room = MARKDOWN_BYTES - _NOTICE_BYTES - sum(map(_size, parts))
    name = namer(report)
    subjects = [("The whole run", report.findings)] + [
        (f"{each.verdict.upper()} {code(_line(name(each.id)))}", each.findings)
        for each in sorted(report.resources, key=lambda each: -each.verdict.severity)
        if each.findings
    ]
    left_out = Counter[Verdict]()
    for title, findings in subjects:
        heading = f"#### {title}\n\n"
        for finding in worst_first(findings):
            if left_out or _size(part := heading + _block(finding_lines(finding))) > room:
                left_out[finding.verdict] += 1
            else:
                parts.append(part)
                room, heading = room - _size(part), ""
    if left_out:
        kinds = ", ".join(f"{left_out[each]:,} {each}" for each in reversed(Verdict) if left_out[each])
        total = counted(left_out.total(), "finding")
        parts.append(f"**Left out to fit a comment: {total} ({kinds}). `--format json` lists all.**\n")
    return "\n".join(parts)


def _block(lines: list[str]) -> str:
    """Its size is limited, so that one huge value cannot push the other findings out of the comment."""
    kept = [_line(line) for line in lines[:_MAX_LINES]]
    while sum(map(_size, kept)) > _BLOCK_BYTES:
        kept.pop()
    if len(kept) < len(lines):
        kept.append(f"... {counted(len(lines) - len(kept), 'more line')}")
    return code_block(kept)


def _line(text: str) -> str:
    return shortened(plain(text), _LINE_WIDTH)


def _size(part: str) -> int:
    return len(part.encode()) + 1
