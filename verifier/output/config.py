"""The results of the `config` commands, as terminal text."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from verifier.formats.report import report_to_json
from verifier.model.report import Report
from verifier.output.findings import place
from verifier.output.text import counted, plain_lines, shortened

Json = Mapping[str, Any]


_EFFECTS = {
    "none": "Nothing changes.",
    "in-place": "Containers are changed in place.",
    "restart": "Containers are restarted.",
    "replace": "Containers are replaced.",
    "unknown": "No policy says whether containers are replaced; give the field a `cost`.",
}


_COSTS = {"restart": "a change needs a restart", "replace": "a change replaces it", "in-place": "changes in place"}


def render_comparison(result: Json) -> str:
    return plain_lines([*_comparison_lines(result), result["notice"]])


def render_update(result: Json) -> str:
    lines = [f"disappears: {row['path']}  ({row['file']}:{row['line']})" for row in result["disappears"]]
    lines += [f"{row['change']}: {row['path']}  ({row['cost']})" for row in result["changes"]]
    return plain_lines([*lines, _EFFECTS[result["effect"]], result["notice"]])


def render_effective(render: Json) -> str:
    return plain_lines(_effective_lines(render))


def render_upgrade(result: Json) -> str:
    return plain_lines(_upgrade_lines(result))


def render_installation(facts: Json) -> str:
    lines = [f"verifier {facts['version']}", "settings:"]
    for row in facts["settings"]:
        source = " ".join(filter(None, (row["source"], row.get("from"))))
        lines.append(f"  {row['name']}: {row['value'] or 'not set'}  ({source})")
    for key in ("cel", "plugins"):
        lines += [f"{key}:", *(f"  {name}: {version or 'not known'}" for name, version in facts[key].items())]
    return plain_lines([*lines, "policies:", *(f"  {label}" for label in facts["policies"]), ""])


def installation_to_json(facts: Json, report: Report) -> dict[str, Any]:
    heading = {"format": "verifier.self/v1", "verdict": report.verdict.value}
    return {**heading, **facts, "report": report_to_json(report)}


def _comparison_lines(result: Json) -> Iterator[str]:
    for row in result["differences"]:
        yield f"{row['class']}: {_subject(row)}"
        for key in ("a", "b"):
            side = row[key]
            value = json.dumps(side["value"], ensure_ascii=False) if side else "absent"
            yield f"  {result[key]['name']}: {value}" + (f"  ({place(side)})" if side and "file" in side else "")
        if "rule" in row:
            yield f"  {row['rule']}: {row['reason']}"
    for row in result["unknown"]:
        yield f"unknown: {_subject(row)}: {row['message']}" if "kind" in row else f"unknown: {row['message']}"
    one, other = result["a"]["namespace"], result["b"]["namespace"]
    if one and other and one != other:
        yield f"Default namespaces: {one} and {other}."
    counts = ", ".join(f"{count:,} {name}" for name, count in result["counts"].items())
    yield f"{counted(result['objects'], 'object')}: {counts}"


def _subject(row: Json) -> str:
    return f"{row['kind']} {'/'.join(filter(None, (row['namespace'], row['name'])))} {row.get('path', '$')}"


def _effective_lines(render: Json) -> Iterator[str]:
    yield f"Precedence: {render['precedence']['policy']}"
    yield from (f"  {each['level']}: {each['path']}" for each in render["inputs"])
    for name, fields in groupby(render["fields"], lambda each: each["object"]):
        yield from ("", name)
        for each in fields:
            yield from _field(each)
    if not render["fields"]:
        yield from ("", "Nothing is declared.")
    for title, key in (("conflict", "conflicts"), ("unresolved", "unresolved")):
        for each in render[key]:
            yield from ("", f"{title}: {place(each)}: {each['message']}", f"  {each['next']}")
    yield from ("", f"Render {render['digest']}", render["note"])


def _field(field: Json) -> Iterator[str]:
    state = field["state"]
    if state == "conflict":
        yield f"  {field['path']} is in conflict"
    else:
        notes = [_place(field), "" if state in ("set", "deleted") else state, _COSTS.get(field["cost"])]
        said = "is deleted" if state == "deleted" else f"= {_value(field)}"
        yield f"  {field['path']} {said}  [{'; '.join(filter(None, notes))}]"
    verb = "set to" if state == "conflict" else "overrode"
    yield from (f"      {verb} {_value(each)}  [{_place(each)}]" for each in field["overrode"])


def _value(setting: Json) -> str:
    return json.dumps(setting["value"], ensure_ascii=False)


def _place(setting: Json) -> str:
    line = f":{setting['line']}" if setting["line"] else ""
    return f"{setting['level']} {setting['file']}{line}" if setting["file"] else str(setting["level"])


def _upgrade_lines(result: Json) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {name}" for name, count in result["counts"].items())
    yield f"{result['old']} to {result['new']}: {counted(len(result['objects']), 'object')} assessed; {counts}"
    for each in result["objects"]:
        if each["class"] not in ("unchanged", "conflict"):
            yield f"  {each['class']:<14}{each['object']}" + (f": {each['detail']}" if each["detail"] else "")
    for each in result["conflicts"]:
        yield ""
        yield f"conflict {each['id']}: {each['object']} {each['path']}"
        yield f"  {each['why']} ({each['file']}:{each['line']})"
        for side in ("old", "new", "overlay"):
            value = json.dumps(each["values"][side], ensure_ascii=False) if side in each["values"] else "(absent)"
            yield f"  {side:<9}{shortened(value, 200)}"
        if decision := each["decision"]:
            yield f"  decided for the {decision['take']}: {decision['reason']}"
    yield ""
    if result["open"]:
        how = "--decisions FILE --decide ID=standard|overlay --reason TEXT"
        yield f"{counted(result['open'], 'conflict')} open. Decide each with {how}."
    if result["binding"]:
        yield f"Wrote {result['binding']['file']} ({result['binding']['digest']})"
    yield result["notice"]
