"""`verifier observe`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.question import add_question_flags, question_arguments

if TYPE_CHECKING:
    from verifier.domain.base import Tools
    from verifier.engine.evaluation import Case
    from verifier.model.finding import Finding


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser, live_only=True)
    result = parser.add_mutually_exclusive_group(required=True)
    result.add_argument("--output", "-o", metavar="FILE", help="where to write the snapshot; - is standard output")
    result.add_argument("--export", metavar="DIR", help="write the objects as stable files, without secrets")
    result.add_argument("--role", action="store_true", help="print the least role that reading needs")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from verifier.cli.progress import display
    from verifier.model.verdict import Verdict, worst
    from verifier.reading.collector import collector_paused
    from verifier.run import observation as observing
    from verifier.run.options import Options, request_for
    from verifier.run.run import judged
    from verifier.secrets.key import local_key

    request = request_for(Options(**question_arguments(arguments)), needs_observed=not arguments.role)
    if arguments.role:
        role = observing.least_access(request)
        if arguments.format == "json":
            console.write_json({"format": "verifier.role/v1", "role": role}, one_line=True)
        else:
            console.write(role)
        return 0
    if arguments.export is None:
        observing.refuse_to_replace_other_files(arguments.output)
    has_key = request.secret_key_file is not None or local_key(create=arguments.export is None) is not None
    with collector_paused():
        with display() as shown:
            reading = observing.observing_run(request, shown.progress)
            case = reading.case()
        findings = observing.shortcomings(case)
        verdict = worst(finding.verdict for finding in findings)
        if verdict is Verdict.REFUSED:
            return console.show(judged(case), arguments.format)
        if arguments.export is not None:
            return _export(case, reading.tools, findings, arguments.export, arguments.format)
        _save(case, reading.tools.sealer.key_id if has_key else None, findings, arguments.output, arguments.format)
    return verdict.exit_code


def _export(case: Case, tools: Tools, findings: list[Finding], folder: str, format: str) -> int:
    """Files do not say what could not be read, so a partial read writes none."""
    from pathlib import Path

    from verifier.formats.export import write_export
    from verifier.model.verdict import Verdict
    from verifier.output.text import counted, plain
    from verifier.run.options import usage_error

    files = case.domain.export_files(case.observation, case.question, tools)
    if files is None:
        raise usage_error(f"the domain {case.domain.name} exports no files", "Take a snapshot with --output FILE.")
    if not folder:
        raise usage_error("--export names no folder", "Name one.")
    failures = [read.failure for read in case.observation.coverage.reads if read.failure]
    console.warn(case.observation.warnings + list(dict.fromkeys([*failures, *(each.message for each in findings)])))
    if not failures:
        write_export(Path(folder), files)
    if format == "json":
        summary = {"format": "verifier.exported/v1", "folder": folder, "files": [] if failures else sorted(files)}
        console.write_json(summary | {"unreadable": failures}, one_line=True)
    else:
        done = f"Wrote {folder}: {counted(len(files), 'file')}"
        console.write(plain("Wrote nothing: not everything could be read" if failures else done) + "\n")
    return Verdict.UNKNOWN.exit_code if failures or findings else 0


def _save(case: Case, key_id: str | None, findings: list[Finding], output: str, format: str) -> None:
    from verifier.formats.report import finding_to_json
    from verifier.formats.snapshot import Snapshot, snapshot_text, snapshot_to_json
    from verifier.output.findings import described
    from verifier.output.summary import first_few
    from verifier.output.text import counted, plain
    from verifier.system.files import write_atomically

    observation = case.observation
    data = snapshot_to_json(Snapshot(case.domain.name, observation, key_id))
    console.warn(case.declaration.warnings + observation.warnings)
    if format == "text" or output == "-":
        console.warn(first_few([f"{finding.code}: {finding.message}" for finding in findings]))
        console.warn(first_few(list(dict.fromkeys(finding.next_step for finding in findings))))
    if output == "-":
        console.write_json(data, one_line=True)
        return
    write_atomically(output, snapshot_text(data), private=True)
    if format == "json":
        summary = {"format": "verifier.observed/v1", "file": output, "objects": len(observation.entries)}
        summary |= {key: data[key] for key in ("digest", "environment", "target", "started", "ended", "keyId")}
        console.write_json(summary | {"findings": [finding_to_json(each) for each in findings]}, one_line=True)
        return
    whose = "your key" if case.key_id else "this machine's key"
    lines = [
        f"Wrote {output}: {counted(len(observation.entries), 'object')}" + (", incomplete" if findings else ""),
        f"  Target: {described(observation.target) or 'not identified'}",
        f"  Secrets: digests under {whose}" if key_id else "  Secrets: no digests, as this machine could keep no key",
    ]
    console.write("".join(f"{plain(line)}\n" for line in lines))
