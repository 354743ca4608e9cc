"""The flags that say what to compare and how to judge it, and the `Options` that they give."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ArgumentGroup
from dataclasses import fields
from typing import Any

from verifier.cli.flags import add_cel_flag, add_domain_flag, add_format_flag, add_project_flag, add_time_flag
from verifier.model.errors import InputError, one_value_each
from verifier.reading import parse
from verifier.run.options import Options


def add_question_flags(parser: ArgumentParser, *, live_only: bool = False) -> None:
    parser.add_argument(
        "environment",
        metavar="ENVIRONMENT",
        nargs="?",
        help="from verifier.yaml; the default is its only one, unless the flags state the question",
    )
    sides = add_target_flags(parser)
    add_target_setting_flag(sides)
    sides.add_argument("--plan", metavar="FILE", help="a plan, which holds both sides")
    evidence = parser.add_argument_group("evidence")
    if not live_only:
        evidence.add_argument("--observed", action="append", metavar="PATH", help="a snapshot, or dumps; repeats")
        evidence.add_argument("--complete", action="store_true", help="vouch that what the dump lacks does not exist")
        evidence.add_argument("--max-age", metavar="DURATION", help="older evidence is unknown; such as 15m")
        evidence.add_argument("--wait", metavar="DURATION", help="read again until converged, for at most this long")
    evidence.add_argument("--secret-key-file", metavar="FILE", help="the key for the digests of secrets")
    add_policy_flags(parser, timed=not live_only)
    parser.add_argument("--lock", metavar="FILE", help="the lock, without a project; a project's is verifier.lock")


def add_target_setting_flag(sides: _ArgumentGroup) -> None:
    sides.add_argument(
        "--target", action="append", type=_setting, metavar="KEY=VALUE", help="what to read, in any domain; repeats"
    )


def add_target_flags(parser: ArgumentParser) -> _ArgumentGroup:
    sides = parser.add_argument_group("what to compare")
    add_project_flag(sides)
    add_domain_flag(sides)
    sides.add_argument("--desired", action="append", metavar="PATH", help="a file, a folder or -; repeats")
    sides.add_argument("--context", metavar="NAME", help="the context to read; the active one is never used")
    sides.add_argument("--kubeconfig", metavar="FILE", help="the default is $KUBECONFIG or ~/.kube/config")
    sides.add_argument("--namespace", "-n", metavar="NAME", help="for objects that name none; it is no filter")
    sides.add_argument("--selector", "-l", metavar="LABELS", help="undeclared objects that match it are orphans")
    return sides


def add_policy_flags(parser: ArgumentParser, *, timed: bool = True) -> None:
    rules = parser.add_argument_group("how to judge")
    rules.add_argument("--policy", action="append", dest="policies", metavar="PATH", help="your policies; repeats")
    rules.add_argument(
        "--pack", action="append", dest="packs", default=[], metavar="NAME", help="an installed pack; repeats"
    )
    rules.add_argument(
        "--enable", action="append", default=[], metavar="NAME", help="switch an opt-in policy on; repeats"
    )
    rules.add_argument("--disable", action="append", default=[], metavar="NAME[#RULE]", help="switch one off; repeats")
    add_cel_flag(rules)
    if timed:
        add_time_flag(rules)


def add_policy_set_flags(parser: ArgumentParser) -> None:
    """The flags of commands that need the policies in force, but verify nothing."""
    add_project_flag(parser)
    add_domain_flag(parser)
    parser.add_argument("--lock", metavar="FILE", help="the lock, without a project; a project's is verifier.lock")
    add_format_flag(parser)
    add_policy_flags(parser, timed=False)


def add_pick_flags(parser: ArgumentParser) -> None:
    picks = parser.add_argument_group("which findings (each flag repeats; different flags must all fit)")
    picks.add_argument(
        "--resource", action="append", metavar="RESOURCE", help="name, Kind/name or Kind/namespace/name; repeats"
    )
    picks.add_argument("--path", action="append", metavar="JSONPATH", help="findings at this path or below it")
    picks.add_argument("--fingerprint", action="append", metavar="FINGERPRINT", help="as in the JSON report; repeats")


def picks_from(arguments: Namespace) -> dict[str, list[str]]:
    return {flag: values for flag in ("resource", "path", "fingerprint") if (values := getattr(arguments, flag))}


def options_from(arguments: Namespace) -> Options:
    given = {field.name: getattr(arguments, field.name) for field in fields(Options) if field.name in arguments}
    if "target" in given:
        given["target"] = one_value_each(given["target"] or (), "--target")
    return Options(**given)


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError("write it as KEY=VALUE")
    if not value.startswith(("[", "{")):
        return key, value
    try:
        return key, parse(f"value: {value}", "--target")[0].value["value"]
    except InputError:
        raise ArgumentTypeError(f"the value of {key} is not a valid list or map") from None
