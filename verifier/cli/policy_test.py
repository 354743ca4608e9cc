"""`verifier policy test`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.authoring.sources import policy_paths
from verifier.authoring.suite import run_suite
from verifier.cli import console
from verifier.cli.flags import add_cel_flag, add_format_flag, add_project_flag
from verifier.model.errors import usage_error
from verifier.output.policy import render_suite, suite_to_json
from verifier.run.options import stated


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is the project's")
    add_project_flag(parser)
    parser.add_argument("--fail-under", type=float, default=0, metavar="PERCENT", help="the least coverage that passes")
    parser.add_argument("--domain", metavar="NAME", help="for tests that name none; the default is kubernetes")
    add_cel_flag(parser)
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 passed, 1 failed or too little coverage, 2 refused or no tests, 70 internal error"


def run(arguments: Namespace) -> int:
    least = arguments.fail_under
    if not 0 <= least <= 100:
        raise usage_error("--fail-under is not a percentage", "Give a number from 0 to 100.")
    paths = policy_paths(arguments.paths, arguments.project)
    suite = run_suite(paths, **stated(domain=arguments.domain, cel=arguments.cel))
    passed = suite.percent >= least and not any(result.mismatches for result in suite.results)
    if arguments.format == "json":
        console.write_json(suite_to_json(suite, passed, least))
    else:
        console.write(render_suite(suite, passed, least, console.colour()))
    return 0 if passed else 1
