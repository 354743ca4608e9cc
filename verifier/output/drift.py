"""Recorded findings as terminal text."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from verifier.output.findings import Row, indented, row_lines, side_rows
from verifier.output.terminal import paragraphs
from verifier.output.text import counted, paint, plain, plain_lines
from verifier.output.values import ValueFormatter
from verifier.reading.value_text import as_yaml

Json = Mapping[str, Any]


def render_drift(findings: Sequence[Json], states: Mapping[str, Json | None], colour: bool) -> str:
    """Each environment's latest verdict is shown too, because an empty list does not mean converged."""
    latest = [
        plain(f"{name}: {state['verdict']} as of {state['seenAt']}" if state else f"{name}: never verified")
        for name, state in states.items()
    ]
    return paragraphs([*(_finding(each, colour) for each in findings), [counted(len(findings), "finding"), *latest]])


def render_history(findings: Sequence[Json], colour: bool) -> str:
    lines = [line for each in findings for line in _finding(each, colour)]
    heading = paint(f"History ({len(findings):,})", "bold", colour)
    return "\n" + paragraphs([[heading, *indented(lines)]]) if findings else ""


def render_drift_decision(data: Json) -> str:
    lines = [f"Record {data['record']}: {data['decision']} {data['fingerprint']} in {data['environment']}."]
    if data["decision"] == "deviate":
        finding = data["finding"]
        what = f"{finding['path']} = {json.dumps(finding['observed'])}" if finding["path"] else finding["code"]
        lines.append(f"Excused through {data['expires']}: {what}")
    elif "diff" in data:
        command = f"verifier fix {data['environment']} --fingerprint {data['fingerprint']} --adopt --write"
        lines += ["This edit makes the sources say what runs:", "", *data["diff"].splitlines(), ""]
        lines += [*(f"Note: {each}." for each in data["notes"]), f"Apply it with `{command}`."]
    elif data["decision"] == "accept":
        lines += [f"No edit of the sources is proven: {data['notAdopted']}"] if "notAdopted" in data else []
        patch = dict(data["patch"])
        policy = patch.pop("policy", None)
        lines += ["Change the declaration like this, and verify again:", "", *as_yaml(patch).splitlines()]
        lines += ["", "Add this to your policies:", "", *as_yaml(policy).splitlines()] if policy else []
    elif "planFile" in data:
        lines.append(f"The plan {data['plan']} is in {data['planFile']}. Next: `verifier change approve`.")
        if "script" in data:
            lines += ["A deployment may leave an added field in place. This script undoes the one finding:", ""]
            return plain_lines(lines) + str(data["script"])
    else:
        lines.append(f"It stays open. Observe again with `verifier verify {data['environment']}`.")
    return plain_lines(lines)


def _finding(each: Json, colour: bool) -> list[str]:
    again = f", came back {counted(each['recurrences'], 'time')}" if each["recurrences"] else ""
    rows = [
        Row(each["code"], " ".join(filter(None, (each["path"], each["message"])))),
        *side_rows(each["code"], each["desired"], each["observed"], ValueFormatter(full=False)),
        Row("owner", each["owner"] or "nobody"),
        Row("seen", f"first {each['firstSeen']}, last {each['lastSeen']} ({each['freshness']}){again}"),
        Row("impact", each["impact"]),
        Row("cause", f"likely: {each['likelyCause']}"),
    ]
    if decision := each["decision"]:
        terms = f" until {decision['expires']}" if decision["expires"] else ""
        terms += f" with {decision['plan']}" if decision["plan"] else ""
        source = f"{decision['actor']}, record {decision['record']}"
        rows.append(Row("decided", f"{decision['decision']}{terms} ({source}): {decision['reason']}"))
    state = paint(each["state"], "drift" if each["state"] == "open" else "dim", colour)
    head = f"{plain(each['fingerprint'])} {state} {plain(each['name'] + ' in ' + each['environment'])}"
    return [head, *indented(row_lines(rows, colour))]
