"""A reversal as a POSIX shell script."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from verifier.domain.fixes import Call, Left, Reversal, Step
from verifier.model.finding import Finding
from verifier.model.report import Report
from verifier.model.sides import ResourceId
from verifier.output.shell import NEWLINE_VARIABLE, json_lines, word
from verifier.output.terminal import namer
from verifier.output.text import counted, plain

_FAILURE = """\
status=0
failed() {
  printf 'error: %s was not put back, or not wholly. If it has changed since, run verifier fix again.\\n' "$1" >&2
  status=1
}"""


def render_script(reversal: Reversal, report: Report) -> str:
    name = namer(report)
    safe = [step for step in reversal.steps if not step.risk]
    risky = [step for step in reversal.steps if step.risk]
    left = sum(len(step.findings) for step in risky) + len(reversal.left)
    body = [_step(step, name(step.id)) for step in safe + risky]
    body += [_left(each, name) for each in reversal.left]
    blocks = [["#!/bin/sh", *_heading(report, sum(len(step.findings) for step in safe), left)]]
    if reversal.steps:
        blocks += _preparation(reversal)
    if any('"$newline"' in line for block in blocks + body for line in block):
        blocks.insert(1, [NEWLINE_VARIABLE])
    ending = [f"echo {word(f'Left as it is: {_findings(left)}. The script says why.')} >&2"] if left else []
    ending += ['exit "$status"'] if reversal.steps else []
    return "\n\n".join("\n".join(block) for block in [*blocks, *body, ending] if block) + "\n"


def _findings(number: int) -> str:
    return counted(number, "finding")


def _heading(report: Report, undone: int, left: int) -> list[str]:
    where = f" in {report.environment}" if report.environment else ""
    read = report.observation.get("ended")
    return _comments(
        f"This undoes {_findings(undone)}{where}, and leaves {left:,}. Read it, run it with sh, and verify again.",
        f"It rests on what was read at {read}." if read else "It rests on a dump, which does not say how old it is.",
        "A step fails, and changes nothing, if what it replaces has been edited since.",
    )


def _preparation(reversal: Reversal) -> Iterator[list[str]]:
    if reversal.argument:
        usage = word(f"error: give {reversal.argument} as the argument of this script")
        yield [f'[ -n "${{1-}}" ] || {{ echo {usage} >&2; exit 2; }}']
    if reversal.identity:
        call, expected = reversal.identity
        yield [
            f'if [ "$({_command(call)})" != {word(expected)} ]; then',
            "  echo 'error: this is not the target that was read, or it cannot be reached. Nothing was changed.' >&2",
            "  exit 2",
            "fi",
        ]
    yield [_FAILURE]
    if reversal.functions:
        yield [reversal.functions.strip()]


def _step(step: Step, name: str) -> list[str]:
    lines = []
    for position, call in enumerate(step.calls, 1):
        then = "&&" if position < len(step.calls) else f"|| failed {word(name)}"
        if call.input is None:
            lines.append(f"{_command(call)} {then}")
        else:
            lines += [f"{_command(call)} <<'EOF' {then}", *json_lines(call.input), "EOF"]
    notes = _comments(*(f"  Note: {note}." for note in step.notes))
    if step.risk:
        return [*_leaving(name, step.findings, step.risk), *notes, *(f"# {line}" for line in lines)]
    return [*_comments(*(f"Undo: {_named(name, each)}" for each in step.findings)), *notes, *lines]


def _left(left: Left, name: Callable[[ResourceId], str]) -> list[str]:
    return _leaving(name(left.id) if left.id else "", [left.finding], left.reason)


def _leaving(name: str, findings: Sequence[Finding], reason: str) -> list[str]:
    return _comments(*(f"Left: {_named(name, each)}" for each in findings), f"  Why: {reason.strip().rstrip('.')}.")


def _named(name: str, finding: Finding) -> str:
    return " ".join(filter(None, (finding.fingerprint, name, finding.code, finding.path)))


def _command(call: Call) -> str:
    return " ".join('"$1"' if each is None else word(each) for each in call.words)


def _comments(*texts: str) -> list[str]:
    return [plain(f"# {text}") for text in texts]
