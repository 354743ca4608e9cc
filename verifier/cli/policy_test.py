"""`verifier policy test`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.output.text import counted, paint

if TYPE_CHECKING:
    from verifier.authoring.suite import Suite


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is the project's")
    add_project_flag(parser)
    parser.add_argument("--fail-under", type=float, default=0, metavar="PERCENT", help="the least coverage that passes")
    parser.add_argument("--domain", metavar="NAME", help="for tests that name none; the default is kubernetes")
    parser.add_argument("--cel", metavar="ENGINE", help="cel-expr-python (the default) or cel-python")
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 passed, 1 a test failed or coverage is too low, 2 refused or no tests found"


def run(arguments: Namespace) -> int:
    from verifier.authoring.sources import policy_paths
    from verifier.authoring.suite import run_suite
    from verifier.run.options import stated, usage_error

    least = arguments.fail_under
    if not 0 <= least <= 100:
        raise usage_error("--fail-under is not a percentage", "Give a number from 0 to 100.")
    paths = policy_paths(arguments.paths, arguments.project)
    suite = run_suite(paths, **stated(domain=arguments.domain, cel=arguments.cel))
    passed = suite.percent >= least and not any(result.mismatches for result in suite.results)
    if arguments.format == "json":
        console.write_json(_document(suite, passed, least))
    else:
        colour = console.colour()
        console.write("".join(f"{paint(text, style, colour)}\n" for text, style in _lines(suite, passed, least)))
    return 0 if passed else 1


def _document(suite: Suite, passed: bool, least: float) -> dict[str, Any]:
    tests = [
        {"name": each.name, "file": each.file, "line": each.line, "passed": not each.mismatches}
        | {"mismatches": each.mismatches, "expressions": list(map(asdict, each.expressions))}
        for each in suite.results
    ]
    rules = [
        {"rule": each.rule, "file": each.file, "line": each.line, "fired": each.fired, "heldBack": each.held_back}
        for each in suite.rules
    ]
    coverage = {"percent": suite.percent, "failUnder": least, "rules": rules}
    return {"format": "verifier.policy-test/v1", "passed": passed, "tests": tests, "coverage": coverage}


def _lines(suite: Suite, passed: bool, least: float) -> Iterator[tuple[str, str | None]]:
    failed = [result for result in suite.results if result.mismatches]
    for result in failed:
        yield f"FAILED {result.file}:{result.line}: {result.name}", "drift"
        yield from ((f"  {mismatch}", None) for mismatch in result.mismatches)
        for each in result.expressions:
            yield f"  {each.check} gave {each.outcome}: {' '.join(each.expression.split())}", None
            yield from ((f"    {path} = {json.dumps(value)}", None) for path, value in each.values.items())
        yield "", None
    for rule in suite.rules:
        halves = {"fires": rule.fired, "must not fire": rule.held_back}
        if lacking := [half for half, covered in halves.items() if not covered]:
            yield f"{rule.file}:{rule.line}: {rule.rule} has no test where it {', or where it '.join(lacking)}", None
    whole = sum(rule.fired and rule.held_back for rule in suite.rules)
    tally = f"{len(suite.results) - len(failed):,} of {counted(len(suite.results), 'test')} passed"
    yield f"{'PASSED' if passed else 'FAILED'}: {tally}", "converged" if passed else "drift"
    # Rounded down, so that 100% means all.
    coverage = f"{int(suite.percent * 10) / 10:g}%" + (f", under {least:g}%" if suite.percent < least else "")
    yield f"  coverage {coverage}: {whole:,} of {len(suite.rules):,} rules and checks have both kinds of test", None
