"""`verifier policy suggest`."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.question import add_question_flags, question_arguments
from verifier.output.text import counted, plain

if TYPE_CHECKING:
    from verifier.authoring.unexcused import Unexcused

_LISTED = 20


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser)
    picks = parser.add_argument_group("which findings (each flag repeats; different flags must all fit)")
    picks.add_argument(
        "--resource", action="append", metavar="RESOURCE", help="Kind/name or Kind/namespace/name; repeats"
    )
    picks.add_argument("--path", action="append", metavar="JSONPATH", help="findings at this path or below it")
    picks.add_argument("--fingerprint", action="append", metavar="FINGERPRINT", help="as in the JSON report; repeats")
    rule = parser.add_argument_group("what to write")
    rule.add_argument("--reason", default="", metavar="TEXT", help="why it is acceptable; else fill it in the file")
    rule.add_argument("--name", metavar="NAME", help="of the policy; the default comes from the finding")
    rule.add_argument("--output", "-o", metavar="FILE", help="the default is NAME.yaml in the first policy folder")
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 written, 2 refused"


def run(arguments: Namespace) -> int:
    from verifier.authoring import suggestion as suggesting
    from verifier.authoring.unexcused import Unexcused
    from verifier.cli.progress import display
    from verifier.model.verdict import Verdict
    from verifier.run.inputs import paths_among
    from verifier.run.options import Options, request_for, time_from, usage_error
    from verifier.run.run import Run, judged

    if arguments.name is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,199}", arguments.name):
        raise usage_error("--name is not a policy's name", "Use letters, digits and . _ / -, as in shop/scaling.")
    request, at = request_for(Options(**question_arguments(arguments))), time_from(arguments.at)
    seen: list[Unexcused] = []
    with display() as shown:
        case = Run(request, shown.progress).case()
        report = judged(replace(case, watch=lambda *told: seen.append(Unexcused(*told))), at)
    if report.verdict is Verdict.REFUSED:
        return console.show(report, arguments.format)
    console.warn(report.warnings)
    picked = _picked(seen, arguments)
    name = arguments.name or suggesting.default_name(picked)
    if any(policy.name == name for policy in case.library.own + case.library.in_force()):
        raise usage_error(f"there is a policy called {name} already", "Choose another --name.")
    suggestion = suggesting.suggest(picked, name, arguments.reason.strip(), request)
    folder = next(filter(os.path.isdir, paths_among(request.policies)), "policies")
    file = Path(arguments.output or os.path.relpath(Path(folder, f"{name.replace('/', '-')}.yaml")))
    files = list(map(str, suggesting.write(suggestion, file)))
    if arguments.format == "json":
        document = {"format": "verifier.suggestion/v1", "files": files, "policy": suggestion.policy}
        console.write_json(document)
        return 0
    lines = [f"Wrote {files[0]}, with {counted(len(picked), 'rule')}:", *(f"  {_described(each)}" for each in picked)]
    lines.append(f"Wrote {files[1]}, with a test and a counter-test for each rule.")
    if not arguments.reason.strip():
        lines.append("Fill in each `reason`: the policy is refused until you do.")
    if not any(file.resolve().is_relative_to(Path(each).resolve()) for each in paths_among(request.policies)):
        lines.append("To put it in force, pass it with --policy, or list it under `policies` in verifier.yaml.")
    console.write("".join(f"{plain(line)}\n" for line in lines))
    return 0


def _picked(seen: list[Unexcused], arguments: Namespace) -> list[Unexcused]:
    from verifier.authoring.reproduction import REPRODUCIBLE
    from verifier.model.report import is_called
    from verifier.policy.pattern import Reach, parse_pattern
    from verifier.run.options import usage_error

    def fits(flag: str, value: str, each: Unexcused) -> bool:
        if flag == "path":
            return parse_pattern(value).reach(each.ruling.difference.path) is Reach.COVERS
        return is_called(each.subject.pair.id, value) if flag == "resource" else each.finding.fingerprint == value

    # Of a finding that several copies share, only the one in the report has a fingerprint.
    reported = (each for each in seen if each.finding.fingerprint)
    found = list({each.finding.fingerprint: each for each in reported if each.finding.code in REPRODUCIBLE}.values())
    if not found:
        raise usage_error("there is no finding to suggest a rule for", f"It takes these: {', '.join(REPRODUCIBLE)}.")
    given = {flag: values for flag in ("resource", "path", "fingerprint") if (values := getattr(arguments, flag))}
    choices = "; ".join(f"{each.finding.fingerprint} {_described(each)}" for each in found[:_LISTED])
    next_step = f"Pick with --resource, --path or --fingerprint: {choices}{'; ...' * (len(found) > _LISTED)}"
    if not given and len(found) > 1:
        raise usage_error(f"there are {len(found)} findings, and none is picked", next_step)
    try:
        picked = [each for each in found if all(any(fits(flag, one, each) for one in given[flag]) for flag in given)]
        idle = [(flag, one) for flag in given for one in given[flag] if not any(fits(flag, one, x) for x in picked)]
    except ValueError as error:
        raise usage_error(f"--path is not valid: {error}", "Copy the path from the report.") from None
    if idle:
        raise usage_error(f"no finding fits {' and '.join(f'--{flag} {one}' for flag, one in idle)}", next_step)
    return picked


def _described(each: Unexcused) -> str:
    from verifier.model.report import full_name

    return " ".join(filter(None, [full_name(each.subject.pair.id, group=False), each.finding.code, each.finding.path]))
