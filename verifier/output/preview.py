"""A preview of a policy change, for a terminal or a pull request."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from verifier.output.markup import MARKDOWN_BYTES, code
from verifier.output.text import counted, plain

_TITLES = {
    "green": "Newly green",
    "laxer": "Findings gone or milder",
    "stricter": "Stricter",
    "advisory": "Advisories changed",
}

Quote = Callable[[str], str]


def preview_text(preview: Mapping[str, Any]) -> str:
    forms = {"title": "{}", "section": "\n{}", "item": "  {}", "detail": "    {}"}
    return "".join(forms[role].format(line) + "\n" for role, line in _lines(preview, plain))


def preview_markdown(preview: Mapping[str, Any]) -> str:
    forms = {"title": "### {}", "section": "\n#### {}\n", "item": "- {}", "detail": "  - {}"}
    parts, size = [], 0
    for role, line in _lines(preview, code):
        part = forms[role].format(line) + "\n"
        size += len(part.encode())
        if size > MARKDOWN_BYTES:
            parts.append("\n**The rest is left out. `--format json` lists all.**\n")
            break
        parts.append(part)
    return "".join(parts)


def _lines(preview: Mapping[str, Any], quote: Quote) -> Iterator[tuple[str, str]]:
    groups = {effect: [flip for flip in preview["flips"] if flip["effect"] == effect] for effect in _TITLES}
    tally = ", ".join(f"{len(flips):,} {_TITLES[effect].lower()}" for effect, flips in groups.items() if flips)
    skipped = f"; {counted(len(preview['skipped']), 'environment')} not previewed" if preview["skipped"] else ""
    yield "title", f"Policy preview: {tally or 'nothing flips'}{skipped}"
    for effect, flips in groups.items():
        if flips:
            yield "section", _TITLES[effect]
        for flip in flips:
            where = f" in {quote(flip['environment'])}" if flip["environment"] else ""
            yield "item", f"{quote(flip['resource']) if flip['resource'] else 'The whole run'}{where}: {_move(flip)}"
            for key, excused in (("gone", "excused by"), ("new", "was excused by")):
                for finding in flip[key]:
                    about = "".join(f" {quote(finding[part])}" for part in ("path", "check") if finding[part])
                    rule = f", {excused} {quote(finding['excusedBy'])}" if finding["excusedBy"] else ""
                    weight = "advisory" if finding["advisory"] else finding["verdict"]
                    yield "detail", f"{key}: {finding['code']}{about} ({weight}){rule}"
    yield "section", "Compared"
    for run in preview["runs"]:
        name = f"{quote(run['environment'])}: " if run["environment"] else ""
        same = "" if run["policiesChanged"] else "; the policies are the same"
        yield "item", f"{name}{counted(run['resources'], 'resource')}, {_move(run)}{same}"
    for name in preview["skipped"]:
        yield "item", f"{quote(name)}: not previewed, since it has no saved evidence"


def _move(each: Mapping[str, Any]) -> str:
    return f"still {each['after']}" if each["before"] == each["after"] else f"{each['before']} -> {each['after']}"
