"""One step of a package upgrade: assess it, record decisions on its conflicts, and bind it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verifier.config import NOT_LIVE
from verifier.config.packages import normalization_for
from verifier.model.errors import usage_error
from verifier.run.options import Options, policy_request
from verifier.secrets.key import read_key
from verifier.secrets.sealer import Sealer
from verifier.upgrade import binding, records
from verifier.upgrade.assessment import Upgrade
from verifier.upgrade.folders import read_folder


@dataclass(frozen=True, kw_only=True)
class UpgradeOptions:
    """The arguments of `verifier config upgrade`."""

    old: str
    new: str
    overlay: str
    decisions: str | None = None
    decide: Sequence[str] = ()
    reason: str = ""
    binding: str | None = None
    bind: bool = False
    secret_key_file: str | None = None


def run_upgrade(asked: UpgradeOptions, policies: Options) -> tuple[dict[str, Any], int]:
    """Returns the `verifier.upgrade/v1` document and the exit code. Raises InputError."""
    _check_usage(asked)
    file, key = asked.binding, asked.secret_key_file
    old, new, overlay = map(read_folder, (asked.old, asked.new, asked.overlay))
    sealer = Sealer(None if key is None else read_key(key))
    upgrade = Upgrade(old, new, overlay, sealer, rules=normalization_for(policy_request(policies)))
    earlier = None
    if file is not None and (os.path.lexists(file) or not asked.bind):
        earlier = records.read_binding(file)
        upgrade = binding.continued(upgrade, earlier, file)
    decisions = records.read_decisions(asked.decisions)
    if asked.decide and asked.decisions:
        decisions = binding.decide(upgrade.assess(), asked.decide, asked.reason, decisions)
        records.write_decisions(asked.decisions, decisions)
    assessment = upgrade.assess([*(earlier.decisions if earlier else ()), *decisions])
    written = binding.bind(upgrade, assessment, earlier, file) if asked.bind and file else None
    warnings = [
        f"the decision on {each.object} {each.path} was made for other values"
        for each in decisions
        if any((each.object, each.path) == (conflict.object, conflict.path) for conflict in assessment.open)
    ]
    if not assessment.objects:
        warnings.append("the folders hold no objects")
    if asked.bind and not written:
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
    return result, assessment.exit_code


def _check_usage(asked: UpgradeOptions) -> None:
    if asked.decide and not (asked.decisions and asked.reason.strip()):
        raise usage_error("a decision needs a file and a reason", "Pass --decisions FILE and --reason TEXT.")
    if asked.reason and not asked.decide:
        raise usage_error("--reason goes with --decide", "Add that, or leave it out.")
    if asked.bind and not asked.binding:
        raise usage_error("--bind needs a file", "Pass --binding FILE.")
    folders = [os.path.join(os.path.realpath(each), "") for each in (asked.old, asked.new, asked.overlay)]
    for file in filter(None, (asked.decisions, asked.binding)):
        if file == "-" or os.path.realpath(file).startswith(tuple(folders)):
            raise usage_error(f"{file} must be a file outside the three folders", "Keep it beside them.")
