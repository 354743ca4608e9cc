"""`verifier decision`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli.flags import add_format_flag, add_project_flag, add_time_flag
from verifier.cli.gate import EXIT_CODES, refuse, show
from verifier.gates.inputs import GateOptions
from verifier.gates.signed_decision import DecisionInquiry, check_decision

__all__ = ["configure", "refuse", "run"]


def configure(parser: ArgumentParser) -> None:
    parser.epilog = EXIT_CODES
    parser.add_argument("file", nargs="?", metavar="FILE", help="what `verifier gate --key KEY --output FILE` wrote")
    parser.add_argument("--record", type=int, metavar="NUMBER", help="a decision in the ledger, in place of a file")
    parser.add_argument("--trust", metavar="FILE", help="lists who may decide; the default is the project's")
    add_project_flag(parser)
    add_format_flag(parser)
    about = parser.add_argument_group("what the decision must be about")
    about.add_argument("--environment", metavar="NAME", help="the environment that was verified")
    about.add_argument("--evidence", metavar="FILE", help="the report, bundle or envelope that it was made on")
    about.add_argument("--revision", metavar="COMMIT", help="as it was given to the gate")
    about.add_argument(
        "--image", action="append", dest="images", metavar="NAME@DIGEST", help="one that the gate checked; repeats"
    )
    about.add_argument("--max-age", metavar="DURATION", help="counted from the decision; the default is 15m")
    add_time_flag(about)


def run(arguments: Namespace) -> int:
    asked = ("trust", "project", "environment", "revision", "images", "max_age")
    options = GateOptions(**{key: getattr(arguments, key) for key in asked})
    inquiry = DecisionInquiry(arguments.file, arguments.record, arguments.evidence)
    return show(check_decision(inquiry, options, arguments.at), arguments.format)
