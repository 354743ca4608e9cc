"""Changes and the audit of their records, as terminal text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verifier.output.text import counted, plain_lines, table_lines

Data = Mapping[str, Any]

_LISTED = 20
_AUDIT_SECTIONS = {
    "faults": "Damage",
    "missingEvidence": "Missing evidence",
    "unfinishedRuns": "Unfinished runs",
    "spooled": "In the spool",
    "recordedLate": "Recorded late",
    "supersessions": "Supersessions",
}


def render_change(change: Data) -> str:
    rows = [[each["time"], each["state"], each["actor"], _detail(each)] for each in change["timeline"]]
    lines = [f"{change['plan']} on {change['environment']}: {change['state']}", "", *_table(rows)]
    if facts := change["readBack"]:
        effects = sorted(facts["effects"], key=lambda each: each["effect"] == "as-planned")
        lines += _section("planned changes", [[each["effect"], each["resource"]] for each in effects])
        keys = ("resource", "path", "message")
        findings = [[each["code"], " ".join(filter(None, map(each.get, keys)))] for each in facts["findings"]]
        lines += _section("findings", findings)
    return plain_lines([*lines, "", change["summary"]])


def render_changes(listing: Data) -> str:
    keys = ("plan", "environment", "state", "updated", "intent")
    lines = _table([[each[key] for key in keys] for each in listing["changes"]])
    return plain_lines(lines or ["There are no plans."])


def render_approval(approval: Data) -> str:
    missing = [f"It still needs {' and '.join(approval['missing'])}."] if approval["missing"] else []
    return plain_lines(["{plan} is approved by {identity} as {role}, until {expires}.".format_map(approval), *missing])


def render_audit(found: Data) -> str:
    lines: list[str] = []
    for key, title in _AUDIT_SECTIONS.items():
        if found[key]:
            lines += [f"{title}:", *(f"  {entry['message']}" for entry in found[key]), ""]
    lines += [
        f"{found['result']}: {counted(found['records'], 'record')} in {found['ledger']}",
        f"head: {found['head']}",
    ]
    lines += map(
        "{file}: {signer} signed the head of record {records}, dated {signedAt}".format_map, found["signedHeads"]
    )
    if found["signedTo"]:
        lines += [f"The head is signed in {found['signedTo']}. Keep it where the ledger's writers cannot replace it."]
    elif found["checkedHead"] is None:
        lines += [
            "Keep the head elsewhere, and pass it as --head next time: only that shows a rewritten or cut-off chain."
        ]
    if found["checkedHead"] is not None and not found["faults"]:
        lines += ["The given head is in the chain."]
    return plain_lines(lines)


def _section(title: str, rows: list[list[str]]) -> list[str]:
    more = [f"  and {len(rows) - _LISTED:,} more"] if rows[_LISTED:] else []
    return ["", f"{title}:", *_table(rows[:_LISTED]), *more] if rows else []


def _table(rows: list[list[str]]) -> list[str]:
    return table_lines(rows, indent="  ")


def _detail(step: Data) -> str:
    details = step["details"]
    parts = [
        " ".join(details.get("command", ())),
        f"exit code {details['exitCode']}" if "exitCode" in details else "",
        *(details.get(key) for key in ("intent", "verdict", "reason")),
        f"{details.get('identity', '')} in role {details['role']}".lstrip() if "role" in details else "",
        f"by {details['by']}" if "by" in details else "",
        "(came late, and changed nothing)" if step["late"] else "",
        "" if step["seq"] else "(not in the ledger)",
    ]
    return "  ".join(filter(None, parts))
