"""`verifier fleet`."""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Generator
from contextlib import closing
from datetime import UTC, datetime, timedelta

from verifier.cli import console
from verifier.cli.flags import add_fleet_flags, add_format_flag, add_time_flag
from verifier.cli.progress import display
from verifier.fleet.job import JobOutcome
from verifier.fleet.rounds import outcomes
from verifier.fleet.rows import summary
from verifier.fleet.selection import chosen
from verifier.formats.report_reader import report_from_json
from verifier.model.errors import InputError, usage_error
from verifier.model.times import as_utc
from verifier.model.verdict import NOT_PERSISTED, Verdict
from verifier.output.fleet import refused_fleet, render_fleet
from verifier.project.file import Project
from verifier.run.options import duration_from, time_from

_TIMEOUT = timedelta(minutes=5)
_EXCLUSIVE = (("every", "at"), ("every", "from_ledger"), ("scheduler", "from_ledger"))


def configure(parser: ArgumentParser) -> None:
    add_fleet_flags(parser)
    parser.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="how many at once; the default is the cores, and at least 8 for live reads",
    )
    parser.add_argument(
        "--timeout", metavar="DURATION", help="end an environment's verification after this long; the default is 5m"
    )
    add_time_flag(parser)
    parser.add_argument(
        "--from-ledger", action="store_true", default=None, help="show the latest recorded states; observe nothing"
    )
    parser.add_argument("--every", metavar="DURATION", help="keep observing and recording, with a round this often")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    add_format_flag(parser, "html")


def run(arguments: Namespace) -> int:
    try:
        _check(arguments)
        every = duration_from(arguments.every, "--every")
        started = time.monotonic()
        code = _round(arguments)
    except InputError as error:
        return refuse(error, arguments.format)
    while every:
        time.sleep(max(0, started + every.total_seconds() - time.monotonic()))
        started = time.monotonic()
        try:
            _round(arguments)
        except InputError as error:  # The next round may work: the project may be half edited, or the scheduler down.
            refuse(error, arguments.format, one_line=True)
    return code


def refuse(error: InputError, format: str, *, one_line: bool = False) -> int:
    if format != "json":
        return console.refuse(error, format)
    console.write_json(refused_fleet(error), one_line=one_line)
    return Verdict.REFUSED.exit_code


def _check(arguments: Namespace) -> None:
    for one, other in _EXCLUSIVE:
        if getattr(arguments, one) is not None and getattr(arguments, other) is not None:
            raise usage_error(f"--{one} does not go with --{other.replace('_', '-')}", "Leave one of them out.")
    if arguments.every and arguments.format == "html":
        raise usage_error("--every does not go with --format html", "Make the page with --from-ledger.")
    if arguments.jobs is not None and arguments.jobs < 1:
        raise usage_error("--jobs must be at least 1", "Correct --jobs.")
    for flag in ("timeout", "every"):
        if duration_from(getattr(arguments, flag), f"--{flag}") == timedelta(0):
            raise usage_error(f"--{flag} must be more than 0", f"Correct --{flag}.")


def _round(arguments: Namespace) -> int:
    project = Project.load(arguments.project)
    names = chosen(project, arguments.names, arguments.tenant, arguments.label)
    page = None
    if arguments.format == "html":
        from verifier.output.html import Page
        from verifier.output.html.history import history_for

        page = Page()
    rows, recorded = [], True
    with display() as shown, closing(_outcomes(arguments, project, names)) as arriving:
        shown.progress("environments", 0, len(names))
        for outcome in arriving:
            rows.append(row := outcome.row)
            if warnings := [*outcome.warnings, *filter(None, [outcome.record_failure])]:
                shown.clear()
                console.warn(f"{row['name']}: {warning}" for warning in warnings)
            recorded = recorded and not outcome.record_failure
            if page is not None:
                report = report_from_json(outcome.report) if outcome.report else None
                page.add(row, report, history_for(project, row["name"]))
            shown.progress("environments", len(rows), len(names))
    fleet = summary(rows)
    if page is not None:
        console.write(page.render())
    elif arguments.format == "json":
        console.write_json(fleet, one_line=bool(arguments.every))
    else:
        console.write(render_fleet(fleet, colour=console.colour()))
    return Verdict(fleet["verdict"]).exit_code if recorded else NOT_PERSISTED


def _outcomes(arguments: Namespace, project: Project, names: list[str]) -> Generator[JobOutcome]:
    at = time_from(arguments.at)
    if arguments.from_ledger:
        from verifier.fleet.recorded import recorded_outcomes

        return recorded_outcomes(project, names, as_utc(at) if at else datetime.now(UTC))
    return outcomes(
        project,
        names,
        timeout=duration_from(arguments.timeout, "--timeout") or _TIMEOUT,
        at=at,
        jobs=arguments.jobs,
        scheduler=arguments.scheduler,
        with_reports=arguments.format == "html",
        repeated=bool(arguments.every),
    )
