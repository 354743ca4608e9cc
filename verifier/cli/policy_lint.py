"""`verifier policy lint`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from verifier.authoring.lint.paths import lint_paths
from verifier.cli import console
from verifier.cli.flags import add_cel_flag, add_format_flag, add_project_flag, add_time_flag
from verifier.model.errors import usage_error
from verifier.model.times import parse_time
from verifier.output.policy import lint_to_json, render_lint


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 no errors, 1 errors, 2 refused, 70 internal error"
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is the project's")
    add_project_flag(parser)
    parser.add_argument(
        "--domain", metavar="NAME", help="for policies whose tests name none; the default is kubernetes"
    )
    parser.add_argument("--crds", action="append", default=[], metavar="PATH", help="define custom kinds; repeats")
    add_cel_flag(parser)
    add_time_flag(parser)
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    try:
        at = parse_time(arguments.at) if arguments.at else datetime.now(UTC)
    except ValueError:
        raise usage_error("--at is not a time", "Write it as 2030-01-31T12:00:00Z.") from None
    result = lint_paths(
        arguments.paths, arguments.project, at=at, crds=arguments.crds, domain=arguments.domain, cel=arguments.cel
    )
    console.write_result(lint_to_json(result), arguments.format, render_lint)
    return int(bool(result.diagnostics if arguments.strict else result.errors))
