"""`verifier observe`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from operator import itemgetter

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.progress import display
from verifier.cli.question import add_question_flags, options_from
from verifier.formats.envelope import SNAPSHOT
from verifier.formats.snapshot import snapshot_text
from verifier.model.errors import usage_error
from verifier.model.verdict import Verdict
from verifier.output.capture import export_summary, render_export, render_snapshot, snapshot_summary
from verifier.output.summary import first_few
from verifier.reading.collector import collector_paused
from verifier.run.capture import Capture, capture, least_access
from verifier.run.entry import judged
from verifier.run.options import request_for
from verifier.system.files import refuse_to_replace_other_files, write_atomically


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser, live_only=True)
    result = parser.add_mutually_exclusive_group(required=True)
    result.add_argument("--output", "-o", metavar="FILE", help="where to write the snapshot; - is standard output")
    result.add_argument("--export", metavar="DIR", help="write the objects as stable files, without secrets")
    result.add_argument("--role", action="store_true", help="print the least role that reading needs")
    parser.add_argument("--watch", action="store_true", help="with --role: add the right to watch, for `serve`")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    if arguments.watch and not arguments.role:
        raise usage_error("--watch goes only with --role", "To keep watching, use `verifier serve`.")
    request = request_for(options_from(arguments), needs_observed=not arguments.role)
    if arguments.role:
        with display():
            role = {"format": "verifier.role/v1", "role": least_access(request, watch=arguments.watch)}
        console.write_result(role, arguments.format, itemgetter("role"), one_line=True)
        return 0
    if arguments.export is None:
        refuse_to_replace_other_files(arguments.output, SNAPSHOT.mark, SNAPSHOT.noun)
    with collector_paused():
        with display() as shown:
            read = capture(request, shown.progress, create_key=arguments.export is None)
        if read.verdict is Verdict.REFUSED:
            return console.show(judged(read.case), arguments.format)
        if arguments.export is not None:
            return _export(read, arguments.export, arguments.format)
        _save(read, arguments.output, arguments.format)
    return read.verdict.exit_code


def _export(read: Capture, folder: str, format: str) -> int:
    files = read.export(folder)
    shortcomings = list(dict.fromkeys([*read.failures, *(each.message for each in read.findings)]))
    console.warn(read.case.observation.warnings + shortcomings)
    console.write_result(export_summary(read, folder, files), format, render_export, one_line=True)
    return Verdict.UNKNOWN.exit_code if shortcomings else 0


def _save(read: Capture, output: str, format: str) -> None:
    snapshot = read.snapshot()
    console.warn(read.case.declaration.warnings + read.case.observation.warnings)
    if format == "text" or output == "-":
        console.warn(first_few([f"{finding.code}: {finding.message}" for finding in read.findings]))
        console.warn(first_few(list(dict.fromkeys(finding.next_step for finding in read.findings))))
    if output == "-":
        console.write_json(snapshot, one_line=True)
        return
    write_atomically(output, snapshot_text(snapshot), private=True)
    if format == "json":
        console.write_json(snapshot_summary(read, snapshot, output), one_line=True)
    else:
        console.write(render_snapshot(read, output))
