"""The views for a server: the page, and the data that it fetches again. Each holds only the environments given."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass

from verifier.fleet.rows import Row, without_foreign_evidence
from verifier.model.coverage import saw_something
from verifier.model.report import Report
from verifier.output.html.entry import EnvironmentEntry, PagePart, data_text, report_part, tag_of
from verifier.output.html.frame import build, framed, policy
from verifier.output.html.history_cache import HistoryCache
from verifier.project.file import Project

DATA_PATH = "views.json"
_WAIT_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class ServedBody:
    body: bytes
    content_type: str
    etag: str

    @property
    def headers(self) -> dict[str, str]:
        return {
            "Content-Type": self.content_type,
            "ETag": self.etag,
            "Cache-Control": "no-store",
            "Content-Security-Policy": f"{policy(served=True)}; frame-ancestors 'none'",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
        }


class ServedViews:
    """It keeps the text of each environment until that changes. Its methods may be called from any thread."""

    def __init__(self) -> None:
        self._bodies: dict[str, tuple[Report, PagePart]] = {}
        self._histories = HistoryCache()
        self._lock = threading.Lock()

    def page(self, project: Project, environments: Iterable[tuple[Row, Report]]) -> ServedBody:
        entries = self._entries(project, environments)
        return ServedBody(framed(entries, DATA_PATH).encode(), "text/html; charset=utf-8", _etag(entries))

    def data(self, project: Project, environments: Iterable[tuple[Row, Report]], have: str = "") -> ServedBody:
        """`have` is the query parameter in which a page names the parts that it holds."""
        entries = self._entries(project, environments)
        text = data_text(entries, build(), set(have.split(".")))
        return ServedBody(text.encode(), "application/json", _etag(entries))

    def _entries(self, project: Project, environments: Iterable[tuple[Row, Report]]) -> list[EnvironmentEntry]:
        shown = {row["name"]: (row, without_foreign_evidence(report)) for row, report in environments}
        histories = self._histories.parts(project, sorted(shown), time.monotonic() + _WAIT_SECONDS)
        with self._lock:
            self._bodies = {name: kept for name, kept in self._bodies.items() if name in project.names}
            return [
                EnvironmentEntry.of(_steady(row, report), report, self._body(name, report), histories[name])
                for name, (row, report) in sorted(shown.items())
            ]

    def _body(self, name: str, report: Report) -> PagePart:
        """A report that was only dated anew shares its lists with the one before."""
        kept = self._bodies.get(name)
        if kept is None or kept[0].resources is not report.resources or kept[0].findings is not report.findings:
            kept = self._bodies[name] = report, report_part(report)
        return kept[1]


def _steady(row: Row, report: Report) -> Row:
    """The age is left out, since it would make every answer a new one."""
    return row | {"ageSeconds": None, "sawSomething": saw_something(row["counts"], report.coverage)}


def _etag(entries: list[EnvironmentEntry]) -> str:
    return f'"{tag_of(build() + "".join(each.head for each in entries))}"'
