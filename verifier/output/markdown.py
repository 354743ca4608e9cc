"""A report as a pull-request comment: the decision and a short list of what to act on, with the details folded."""

from __future__ import annotations

from collections import Counter

from verifier.model.finding import Finding
from verifier.model.report import Advisory, Report
from verifier.model.verdict import Verdict
from verifier.output.advisories import by_check, subject_of, weight
from verifier.output.findings import gist
from verifier.output.groups import Group, edit_of, groups_of
from verifier.output.markup import MARKDOWN_BYTES, code, code_block
from verifier.output.summary import basis, closing_lines, hidden_lines, run_findings, tally
from verifier.output.terminal import GroupWriter, worst_first
from verifier.output.text import counted, plain, shortened
from verifier.output.view import USUAL, View

_LINE_WIDTH, _ITEM_WIDTH = 500, 140
_MAX_ITEMS = 12
_MAX_LINES, _MAX_DETAIL_LINES = 60, 400
_BLOCK_BYTES = 10_000
_NOTICE_BYTES = 600


def render_markdown(report: Report, view: View = USUAL) -> str:
    writer, groups = GroupWriter(report, view, colour=False), groups_of(report, view)
    where = f" in {code(_line(report.environment))}" if report.environment else ""
    items = [_item(each.verdict, "the whole run", [each]) for each in worst_first(run_findings(report))]
    items += [_group_item(each, writer) for each in groups[:_MAX_ITEMS]]
    more = len(items) + len(groups[_MAX_ITEMS:]) - _MAX_ITEMS
    items[_MAX_ITEMS:] = [f"- and {more:,} more"] if more > 0 else []
    advised = by_check(report.advisories, view)
    items += [_advisory_item(each) for each in advised[:_MAX_ITEMS]]
    items += [f"- and {counted(len(advised) - _MAX_ITEMS, 'more advisory check')}"] if advised[_MAX_ITEMS:] else []
    parts = [f"### {report.verdict.upper()}{where}: {tally(report)}\n", "".join(f"{each}\n" for each in items)]
    # What the verdict does not cover is as important as the findings, so it is not folded.
    summary = basis(report, verbose=view.verbose) + hidden_lines(report, view)
    summary += closing_lines(report, verbose=view.verbose)
    parts.append(bounded_block(summary) if summary else "")
    room = MARKDOWN_BYTES - _NOTICE_BYTES - sum(map(_size, parts))
    return "\n".join(filter(None, parts + _details(report, groups, writer, room, view.verbose)))


def _details(report: Report, groups: list[Group], writer: GroupWriter, room: int, verbose: bool) -> list[str]:
    sections = [([each], writer.about_the_run(each)) for each in worst_first(report.findings)]
    sections += [([each.finding for each in group.members], writer.lines(group)) for group in groups]
    blocks: list[str] = []
    left_out, lines_left = Counter[Verdict](), room if verbose else _MAX_DETAIL_LINES
    for findings, lines in sections:
        if left_out or _size(block := bounded_block(lines)) > room or lines_left <= 0:
            left_out.update(each.verdict for each in findings)
        else:
            blocks.append(block)
            room, lines_left = room - _size(block), lines_left - block.count("\n") - 1
    shown = sum(len(findings) for findings, _ in sections) - left_out.total()
    opening = f"<details><summary>{counted(shown, 'finding')} in detail</summary>\n"
    parts = [opening, *blocks, "</details>\n"] if blocks else []
    if left_out:
        kinds = ", ".join(f"{left_out[each]:,} {each}" for each in reversed(Verdict) if left_out[each])
        total = counted(left_out.total(), "finding")
        parts.append(f"**Left out to fit a comment: {total} ({kinds}). `--format json` lists all.**\n")
    return parts


def _group_item(group: Group, writer: GroupWriter) -> str:
    findings, others = worst_first([each.finding for each in group.members]), len(group.by_resource) - 1
    subject = code(short(writer.name(group.members[0].resource.id))) + (f" and {others:,} more" if others else "")
    return _item(group.verdict, subject, findings[:1] if group.shares == "fault" else findings)


def _advisory_item(group: list[Advisory]) -> str:
    first, others = group[0], f" and {len(group) - 1:,} more" if group[1:] else ""
    what = f"{code(short(first.check))} ({weight(first)}), {code(short(gist(first.finding)))}"
    return f"- **ADVISORY** {code(short(subject_of(first)))}{others}: {what}"


def _item(verdict: Verdict, subject: str, findings: list[Finding]) -> str:
    first, others = findings[0], len(findings) - 1
    what = f"{first.code} {first.path}" if first.path else gist(first)
    who = f" by {code(short(edit.manager))}" if (edit := edit_of(first)) else ""
    more = f", and {counted(others, 'more finding')}" if others else ""
    return f"- **{verdict.upper()}** {subject}: {code(short(what))}{who}{more}"


def bounded_block(lines: list[str]) -> str:
    """Its size is limited, so that one huge value cannot push the other findings out of the comment."""
    kept = [_line(line) for line in lines[:_MAX_LINES]]
    while sum(map(_size, kept)) > _BLOCK_BYTES:
        kept.pop()
    if len(kept) < len(lines):
        kept.append(f"... {counted(len(lines) - len(kept), 'more line')}")
    return code_block(kept)


def _line(text: str) -> str:
    return shortened(plain(text), _LINE_WIDTH)


def short(text: str) -> str:
    return shortened(plain(text), _ITEM_WIDTH)


def _size(part: str) -> int:
    return len(part.encode()) + 1
