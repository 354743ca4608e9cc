"""Flags that mean the same in every command that has them."""

from __future__ import annotations

from argparse import ArgumentTypeError, _ActionsContainer

NO_VERDICT = "exit codes: 0 done, 2 refused, 70 internal error"


def add_project_flag(parser: _ActionsContainer) -> None:
    parser.add_argument("--project", metavar="FILE", help="the default is the nearest verifier.yaml, upwards")


def add_fleet_flags(parser: _ActionsContainer) -> None:
    parser.add_argument("names", nargs="*", metavar="ENVIRONMENT", help="names or globs; the default is all")
    add_project_flag(parser)
    parser.add_argument(
        "--tenant", action="append", default=[], metavar="NAME", help="only this tenant's environments; repeats"
    )
    parser.add_argument(
        "--label", action="append", default=[], metavar="KEY=VALUE", help="only those with every such label"
    )


def add_format_flag(parser: _ActionsContainer, *others: str) -> None:
    parser.add_argument("--format", default="text", choices=("text", "json", *others), help="the default is text")


def add_file_flag(parser: _ActionsContainer, help: str, *, required: bool = False) -> None:
    """For a file that standard output cannot stand in for, as the command prints its result there."""
    parser.add_argument("--output", "-o", type=_file, required=required, metavar="FILE", help=help)


def _file(text: str) -> str:
    if text == "-":
        raise ArgumentTypeError("name a file, since this command prints its result on standard output")
    return text


def add_time_flag(parser: _ActionsContainer) -> None:
    parser.add_argument("--at", metavar="TIME", help="evaluate as of this time, such as 2030-01-31T12:00:00Z")


def add_domain_flag(parser: _ActionsContainer) -> None:
    parser.add_argument("--domain", metavar="NAME", help="the kind of target; the default is kubernetes")


def add_cel_flag(parser: _ActionsContainer) -> None:
    parser.add_argument("--cel", metavar="ENGINE", help="cel-expr-python (the default) or cel-python")
