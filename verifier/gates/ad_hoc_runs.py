"""What a run with ad hoc policies, such as a trial of a pack, still shows about its environment."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verifier.ledger.verification import resource_key
from verifier.model.finding import FIELD_CODES
from verifier.model.identity import has_identity, identity_of
from verifier.model.report import Report, full_name

_DIFFERENCES = (*FIELD_CODES, "missing-live")


def differences_seen(run: Mapping[str, Any], report: Report) -> list[dict[str, Any]]:
    """The run's findings that the report's target differed from the report's desired state.

    What a check found may be due to the ad hoc policies, and so may a difference that the report excuses.
    """
    if run.get("standing") != "ad-hoc" or not run["timed"] or run["digests"]["desired"] != report.desired.get("digest"):
        return []
    if not has_identity(run["target"], identity_of(report.observation.get("target") or {})):
        return []
    excused = {(resource_key(str(each.resource)), each.path) for each in report.excused}
    for resource in report.resources:
        excused |= {(resource_key(full_name(resource.id)), each.path) for each in resource.excused}
    return [
        each
        for each in run["findings"]
        if each["verdict"] == "drift"
        and each["code"] in _DIFFERENCES
        and (each["key"], each["path"]) not in excused
        and not any(cited["type"] == "check" for cited in each["evidence"])
    ]
