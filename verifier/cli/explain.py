"""`verifier explain`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.progress import display
from verifier.cli.question import add_question_flags, options_from
from verifier.formats.report import report_to_json
from verifier.ledger.recorder import verified
from verifier.model.errors import usage_error
from verifier.model.sides import ResourceId
from verifier.output.drift import render_history
from verifier.output.explanation import render_explanation, with_excused_objects
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("resource", metavar="RESOURCE", help="name, Kind/name or Kind/namespace/name")
    add_question_flags(parser)
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    options = options_from(arguments)
    with display() as shown:
        report = verified(
            options,
            record=False,
            at=arguments.at,
            wait=arguments.wait,
            explain=arguments.resource,
            progress=shown.progress,
            waiting=shown.waiting,
        )
    console.warn(filter(None, [report.record_failure]))
    if not (report.resources or report.excused):
        return console.show(report, arguments.format)
    try:
        resource = with_excused_objects(report).resource(arguments.resource)
    except LookupError as error:
        raise usage_error(str(error), "Name it as Kind/name or Kind/namespace/name.") from None
    # Findings about the whole run, such as stale evidence, are kept, because they apply to this resource too.
    advised = [each for each in report.advisories if each.resource in (None, resource.id)]
    alone = replace(report, resources=[resource], excused=[], advisories=advised)
    history = None if report.record_failure else _history(arguments, report.environment, resource.id)
    console.warn(report.warnings)
    if arguments.format == "json":
        console.write_json(report_to_json(alone) | ({} if history is None else {"history": history}))
    else:
        colour = console.colour()
        console.write(render_explanation(report, resource, colour=colour) + render_history(history or [], colour))
    return alone.verdict.exit_code


def _history(arguments: Namespace, environment: str | None, id: ResourceId) -> list[dict[str, Any]] | None:
    if environment is None or (project := Project.load(arguments.project)).ledger is None:
        return None
    # SQLAlchemy is slow to load, so it is imported only for a project that has a ledger.
    from verifier.ledger.history import STATES_OF_FINDINGS, list_findings
    from verifier.ledger.store import LedgerError, project_ledger

    try:
        with project_ledger(project) as ledger:
            return list_findings(ledger, project, environment, STATES_OF_FINDINGS, resource=id)
    except LedgerError as error:
        console.warn([f"the history could not be read: {error}"])
        return None
