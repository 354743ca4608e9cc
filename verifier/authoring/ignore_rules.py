"""The narrowest ignore rule for a difference: its object, its path, its code and its values."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from verifier.engine.pins import pin_for
from verifier.engine.unexcused import Unexcused
from verifier.ledger.deviations import exact_rule
from verifier.policy.formats import API_VERSION
from verifier.policy.path import last_field


def slug(*parts: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", " ".join(parts).lower()))[:80]


def subject_of(unexcused: Unexcused) -> str:
    return slug(last_field(unexcused.ruling.difference.path), unexcused.finding.code)


def rules_for(
    differences: Sequence[Unexcused], reason: str, expires: date | None, *, pinned: bool = True
) -> list[dict[str, Any]]:
    """One rule for each difference. A rule has no `values` if there are none, or if they cannot be pinned."""
    several = len({each.subject.pair.id for each in differences}) > 1
    rules: dict[str, dict[str, Any]] = {}
    for each in differences:
        id, finding = each.subject.pair.id, each.finding
        stem = slug(id.kind, id.namespace, id.name, subject_of(each)) if several else subject_of(each)
        name = f"{stem}-{finding.fingerprint[:8]}" if stem in rules else stem
        rule = exact_rule({"resource": id._asdict(), "path": finding.path, "code": finding.code}, name, reason)
        if pinned and finding.code != "missing-live" and (pin := pin_for(each.ruling.difference, each.subject)):
            rule["values"] = pin
        rules[name] = rule | ({"expires": expires.isoformat()} if expires else {})
    return list(rules.values())


def policy_of(name: str, rules: list[dict[str, Any]], environment: str | None = None) -> dict[str, Any]:
    heading = {"apiVersion": API_VERSION, "kind": "IgnorePolicy", "metadata": {"name": name, "version": "1.0.0"}}
    return heading | ({"environments": [glob.escape(environment)]} if environment else {}) | {"rules": rules}
