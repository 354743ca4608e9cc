"""`verifier config upgrade`."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, question_arguments

if TYPE_CHECKING:
    from verifier.engine.shape import Normalizer


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 nothing is open, 1 a conflict is open, 2 refused, 3 unknown, 70 internal error"
    parser.add_argument(
        "--old", required=True, metavar="DIR", help="the version in use; a folder's name is its version"
    )
    parser.add_argument("--new", required=True, metavar="DIR", help="the version to move to")
    parser.add_argument("--overlay", required=True, metavar="DIR", help="the customer's patches and own objects")
    parser.add_argument("--decisions", metavar="FILE", help="the recorded decisions")
    parser.add_argument("--decide", action="append", default=[], metavar="ID=SIDE", help="take standard or overlay")
    parser.add_argument("--reason", default="", metavar="TEXT", help="for --decide")
    parser.add_argument("--binding", metavar="FILE", help="the binding, which locks the versions in its lineage")
    parser.add_argument("--bind", action="store_true", help="write the binding, if nothing is open or unknown")
    parser.add_argument("--secret-key-file", metavar="FILE", help="binds secret and masked values by an HMAC")
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.config import NOT_LIVE
    from verifier.model.opaque import Sealer
    from verifier.output.json_report import dump_json
    from verifier.output.text import plain
    from verifier.secrets.key import read_key
    from verifier.upgrade import binding, records
    from verifier.upgrade.assessment import Upgrade
    from verifier.upgrade.folders import read_folder

    _check_usage(arguments)
    file, key = arguments.binding, arguments.secret_key_file
    old, new, overlay = map(read_folder, (arguments.old, arguments.new, arguments.overlay))
    upgrade = Upgrade(old, new, overlay, Sealer(None if key is None else read_key(key)), rules=_rules(arguments))
    earlier = None
    if file is not None and (os.path.lexists(file) or not arguments.bind):
        earlier = records.read_binding(file)
        upgrade = binding.continued(upgrade, earlier, file)
    decisions = records.read_decisions(arguments.decisions)
    if arguments.decide:
        decisions = binding.decide(upgrade.assess(), arguments.decide, arguments.reason, decisions)
        records.write_decisions(arguments.decisions, decisions)
    assessment = upgrade.assess([*(earlier.decisions if earlier else ()), *decisions])
    written = binding.bind(upgrade, assessment, earlier, file) if arguments.bind else None
    warnings = [
        f"the decision on {each.object} {each.path} was made for other values"
        for each in decisions
        if any((each.object, each.path) == (conflict.object, conflict.path) for conflict in assessment.open)
    ]
    if not assessment.objects:
        warnings.append("the folders hold no objects")
    if arguments.bind and not written:
        warnings.append(f"{file} was not written")
    if file and key is None and any(side.hides_values() for side in upgrade.folders):
        warnings.append(binding.UNBOUND)
    result = {
        "format": "verifier.upgrade/v1",
        "notice": NOT_LIVE,
        "old": binding.version_of(old),
        "new": binding.version_of(new),
        "counts": assessment.counts,
        "open": len(assessment.open),
        "objects": [{"object": one.name, "class": one.category, "detail": one.detail} for one in assessment.objects],
        "conflicts": [each.to_json() for each in assessment.conflicts],
        "binding": written and {"file": file, "digest": written.digest},
        "warnings": warnings,
    }
    console.warn(warnings)
    as_json = arguments.format == "json"
    console.write(dump_json(result) if as_json else "".join(plain(line) + "\n" for line in _lines(result)))
    return assessment.exit_code


def _rules(arguments: Namespace) -> Sequence[Normalizer]:
    from verifier.config.packages import normalization_for
    from verifier.run.options import Options, policy_request

    return normalization_for(policy_request(Options(**question_arguments(arguments))))


def _check_usage(arguments: Namespace) -> None:
    from verifier.run.options import usage_error

    if arguments.decide and not (arguments.decisions and arguments.reason.strip()):
        raise usage_error("a decision needs a file and a reason", "Pass --decisions FILE and --reason TEXT.")
    if arguments.reason and not arguments.decide:
        raise usage_error("--reason goes with --decide", "Add that, or leave it out.")
    if arguments.bind and not arguments.binding:
        raise usage_error("--bind needs a file", "Pass --binding FILE.")
    folders = [os.path.join(os.path.realpath(each), "") for each in (arguments.old, arguments.new, arguments.overlay)]
    for file in filter(None, (arguments.decisions, arguments.binding)):
        if file == "-" or os.path.realpath(file).startswith(tuple(folders)):
            raise usage_error(f"{file} must be a file outside the three folders", "Keep it beside them.")


def _lines(result: dict[str, Any]) -> Iterator[str]:
    from verifier.output.text import counted, shortened

    counts = ", ".join(f"{count:,} {name}" for name, count in result["counts"].items())
    yield f"{result['old']} to {result['new']}: {counted(len(result['objects']), 'object')} assessed; {counts}"
    for each in result["objects"]:
        if each["class"] not in ("unchanged", "conflict"):
            yield f"  {each['class']:<14}{each['object']}" + (f": {each['detail']}" if each["detail"] else "")
    for each in result["conflicts"]:
        yield ""
        yield f"conflict {each['id']}: {each['object']} {each['path']}"
        yield f"  {each['why']} ({each['file']}:{each['line']})"
        for side in ("old", "new", "overlay"):
            value = json.dumps(each["values"][side], ensure_ascii=False) if side in each["values"] else "(absent)"
            yield f"  {side:<9}{shortened(value, 200)}"
        if decision := each["decision"]:
            yield f"  decided for the {decision['take']}: {decision['reason']}"
    yield ""
    if result["open"]:
        how = "--decisions FILE --decide ID=standard|overlay --reason TEXT"
        yield f"{counted(result['open'], 'conflict')} open. Decide each with {how}."
    if result["binding"]:
        yield f"Wrote {result['binding']['file']} ({result['binding']['digest']})"
    yield result["notice"]
