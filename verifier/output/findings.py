"""One finding as lines of text, for every output that is read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from verifier.model.finding import UNREADY_CODES, Finding
from verifier.model.times import format_age, parse_time
from verifier.model.verdict import Verdict
from verifier.output.text import counted, paint
from verifier.output.values import ValueFormatter

_LABEL_WIDTH = 10
_DIFF_STYLES = {"-": "red", "+": "green", ".": "dim"}
_PROVENANCE = ("digest", "revision", "tool", "sourceFile", "version", "chartVersion")
_COSTS = {
    "in-place": "changes in place",
    "restart": "changing it restarts the workload",
    "replace": "changing it means replacing the object",
}


class Row(NamedTuple):
    label: str
    text: str
    style: str | None = None


def finding_lines(
    finding: Finding,
    *,
    colour: bool = False,
    full: bool = False,
    brief: bool = False,
    next_step: bool = True,
    resource: str | None = None,
    now: datetime | None = None,
) -> list[str]:
    """Lines that are safe to print. Unless `full`, long values are cut, and a hint names `explain` for `resource`.

    `brief` leaves out digests and versions. With `now`, an object's age is given.
    """
    values = ValueFormatter(full=full)
    rows = side_rows(finding.code, finding.desired, finding.observed, values)
    for cited in finding.evidence:
        rows += _evidence_rows(_in_brief(cited, finding) if brief else cited, values, now)
    if values.was_cut:
        pointer = f"`verifier explain` shows {resource} in full" if resource else "--format json has it in full"
        rows.append(Row("", f"(shortened: {pointer})", "dim"))
    if finding.cost:
        rows.append(Row("cost", _COSTS.get(finding.cost, finding.cost)))
    if next_step and finding.next_step:
        rows += labelled("next", finding.next_step.strip().split("\n"))
    return [*_headline(finding, colour), *indented(row_lines(rows, colour))]


def _headline(finding: Finding, colour: bool) -> list[str]:
    first, *rest = finding.message.strip().split("\n")
    first = f"{finding.path} {first}" if finding.path else first
    if finding.verdict is Verdict.REFUSED and (inputs := finding.cited("input")):
        head = f"{paint(place(inputs[0]) + ':', 'bold', colour)} {paint(first, None, colour)}"
    else:
        head = f"{paint(finding.code + ':', finding.verdict.value, colour)} {paint(first, None, colour)}"
    return [head, *(paint(f"  | {line}", None, colour) for line in rest)]


def side_rows(code: str, desired: Any, observed: Any, values: ValueFormatter) -> list[Row]:
    """The desired and the observed value. A side that is absent has no row."""
    if desired is None and observed is None:
        return []
    if code == "changed" or (desired is not None and observed is not None):
        if diff := values.diff(desired, observed):
            legend = Row("diff", "- desired, + observed", "dim")
            return [legend, *(Row("", line, _DIFF_STYLES.get(line[0])) for line in diff)]
        left, right = values.pair(desired, observed)
        rows = [Row("desired", left), Row("observed", right)]
        if code == "changed" and repr(desired) == repr(observed):
            rows.append(Row("", "(what differs is secret, and is not shown)", "dim"))
        return rows
    sides = (("desired", desired), ("observed", observed))
    return [row for label, value in sides if value is not None for row in labelled(label, values.lines(value))]


def _in_brief(cited: Mapping[str, Any], finding: Finding) -> dict[str, Any]:
    # The message of a readiness check already gives the numbers that it read.
    left_out = (*_PROVENANCE, "values") if finding.code in UNREADY_CODES else _PROVENANCE
    kept = {key: value for key, value in cited.items() if key not in left_out}
    return kept | ({"policy": str(cited["policy"]).partition("@")[0]} if "policy" in cited else {})


def _evidence_rows(cited: Mapping[str, Any], values: ValueFormatter, now: datetime | None) -> list[Row]:
    match cited.get("type"):
        case "declaration" if declared := declared_at(cited):
            return [Row("declared", declared)]
        case "manager":
            operation = f" ({cited['operation']})" if cited.get("operation") else ""
            time = f", last write {cited['time']}" if cited.get("time") else ""
            return [Row("manager", f"{cited.get('name')}{operation}{time}")]
        case "cause":
            return [Row("cause", _cause_text(cited))]
        case "creation" if made := creation_text(cited, now):
            return [Row("created", made)]
        case "check" | "rule" as kind:
            rows = [Row(kind, f"{cited.get('policy')}#{cited.get('name')}")]
            if values.full and cited.get("expression"):
                rows += labelled("expects" if kind == "check" else "when", cited["expression"].strip().split("\n"))
            return rows + read_rows(cited.get("values") or {}, values)
    return []


def gist(finding: Finding) -> str:
    """One line. A known cause says more than the check that failed."""
    causes = (_cause_text(each) for each in finding.cited("cause") if each.get("reason"))
    return next(causes, finding.message.strip().partition("\n")[0])


def _cause_text(cited: Mapping[str, Any]) -> str:
    count, reason = cited.get("count"), f"{cited['reason']}: " if cited.get("reason") else ""
    if not isinstance(count, int):
        return f"{reason}{cited.get('message')}"
    which = f"{counted(count, str(cited.get('noun')))}, such as" if count > 1 else cited.get("noun")
    return f"{reason}{cited.get('message')} ({which} {cited.get('example')})"


def creation_text(cited: Mapping[str, Any], now: datetime | None) -> str:
    parts = [f"at {cited['time']}" if cited.get("time") else ""]
    with suppress(ValueError):
        if now and (age := now - parse_time(str(cited.get("time")))) > timedelta():
            parts[0] += f" ({format_age(age)} ago)"
    if manager := cited.get("manager"):
        parts.append(f"by {manager}" if cited.get("sure") else f"probably by {manager}")
    return " ".join(filter(None, parts))


def read_rows(read: Mapping[str, Any], values: ValueFormatter) -> list[Row]:
    """A row for each value that an expression read."""
    return labelled("read", [line for name, value in read.items() for line in _reading(name, value, values)])


def _reading(name: str, value: Any, values: ValueFormatter) -> Iterator[str]:
    lines = values.lines(value)
    if value is None:
        yield f"{name} is not set"
    elif len(lines) == 1:
        yield f"{name} = {lines[0]}"
    else:
        yield f"{name} ="
        yield from indented(lines)


def place(cited: Mapping[str, Any]) -> str:
    file, line = cited.get("file"), cited.get("line")
    return f"{file}:{line}" if file and line else str(file or "")


def declared_at(cited: Mapping[str, Any]) -> str:
    details = described(cited, "type", "file", "line", "items")
    return f"{place(cited)} ({details})" if place(cited) and details else place(cited) or details


def described(cited: Mapping[str, Any], *without: str) -> str:
    return ", ".join(f"{key} {value}" for key, value in cited.items() if value and key not in without)


def labelled(label: str, lines: list[str]) -> list[Row]:
    return [Row("" if index else label, line) for index, line in enumerate(lines)]


def row_lines(rows: list[Row], colour: bool) -> list[str]:
    return [
        paint(f"{label:<{_LABEL_WIDTH - 1}} ", "dim" if label else None, colour) + paint(text, style, colour)
        for label, text, style in rows
    ]


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else line for line in lines]
