"""One environment as the page's scripts get it. Its large pieces are parts, which a page need fetch only once."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from verifier.formats.report import report_to_json, resource_to_json
from verifier.model.report import Report, ResourceReport
from verifier.output.json_report import json_line

Json = dict[str, Any]

_LEFT_OUT = ("policies", "equivalences", "resources", "evaluatedAt", "observation")
_OWN_KEYS = ("file", "line", "resourceVersion")
"""The keys of a citation that differ from resource to resource. model.js reads them in this order."""


@dataclass(frozen=True, slots=True)
class PagePart:
    tag: str
    """A digest of the text."""
    text: str

    @classmethod
    def of(cls, data: Json) -> PagePart:
        text = _text(data)
        return cls(tag_of(text), text)


@dataclass(frozen=True, slots=True)
class EnvironmentEntry:
    name: str
    verdict: str
    head: str
    """The row, the times and the tags of the parts. It is small, since it changes with each observation."""
    parts: tuple[PagePart, ...]

    @classmethod
    def of(cls, row: Json, report: Report | None, body: PagePart | None, history: PagePart | None) -> EnvironmentEntry:
        """`row` is a fleet's row with `sawSomething`, which is false if the run did not observe its target."""
        head: Json = {"row": row, "report": body and body.tag, "history": history and history.tag}
        if report is not None:
            observation = {key: value for key, value in report.observation.items() if key != "images"}
            head["run"] = {"evaluatedAt": report.evaluated_at, "observation": observation}
        return cls(row["name"], row["verdict"], _text(head), tuple(each for each in (body, history) if each))


def data_text(entries: Sequence[EnvironmentEntry], build: str, have: Collection[str] = ()) -> str:
    """The JSON that the page holds or fetches, without the parts whose tags are in `have`."""
    parts = {part.tag: part.text for entry in entries for part in entry.parts if part.tag not in have}
    members = ",\n".join(f'"{tag}": {text}' for tag, text in parts.items())
    heads = ",\n".join(entry.head for entry in entries)
    return f'{{"build": "{build}", "environments": [{heads}], "parts": {{{members}}}}}'


def report_part(report: Report) -> PagePart:
    """Most resources have nothing to report. They are listed briefly, and what they have in common is stored once."""
    whole = report_to_json(replace(report, resources=[]))
    data = {key: value for key, value in whole.items() if key not in (*_LEFT_OUT, "verdict", "counts")}
    shared: dict[str, tuple[int, Any]] = {}

    def place_of(value: Any) -> int:
        return shared.setdefault(repr(value), (len(shared), value))[0]

    def briefly(resource: ResourceReport) -> list[Any]:
        evidence = [
            [place_of({key: value for key, value in each.items() if key not in _OWN_KEYS}), *map(each.get, _OWN_KEYS)]
            for each in resource.evidence
        ]
        return [*resource.id, place_of(resource.predicates), evidence]

    data["resources"] = [
        resource_to_json(each) if each.findings or each.excused else briefly(each) for each in report.resources
    ]
    return PagePart.of(data | {"shared": [value for _, value in shared.values()]})


def tag_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:15]


def _text(data: Json) -> str:
    # Without `<`, nothing can end the script element or open a comment in it.
    return json_line(data).rstrip().replace("<", "\\u003c")
