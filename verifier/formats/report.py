"""A report as JSON data."""

from __future__ import annotations

from typing import Any

from verifier.model.finding import CheckResult, Excuse, Finding
from verifier.model.report import REPORT_FORMAT, Advisory, Report, ResourceReport


def report_to_json(report: Report) -> dict[str, Any]:
    # These keys are left out when empty, so that a report which was stored without them keeps its digest.
    optional = {
        "advisories": [_advisory_to_json(advisory) for advisory in report.advisories],
        "checks": [_check_to_json(check) for check in report.checks],
    }
    return {
        "format": REPORT_FORMAT,
        "verdict": report.verdict.value,
        "counts": report.counts,
        "evaluatedAt": report.evaluated_at,
        "environment": report.environment,
        "domain": report.domain,
        "findings": [finding_to_json(finding) for finding in report.findings],
        **{key: items for key, items in optional.items() if items},
        "warnings": report.warnings,
        "scope": report.scope,
        "coverage": report.coverage,
        "desired": report.desired,
        "observation": report.observation,
        "secretsBound": report.secrets_bound,
        "policies": report.policies,
        "equivalences": report.equivalences,
        "tool": report.tool,
        "excused": [_excuse_to_json(excuse) for excuse in report.excused],
        "resources": [resource_to_json(resource) for resource in report.resources],
    }


def resource_to_json(resource: ResourceReport) -> dict[str, Any]:
    data: dict[str, Any] = {
        "group": resource.group,
        "kind": resource.kind,
        "namespace": resource.namespace,
        "name": resource.name,
        "verdict": resource.verdict.value,
        "findings": [finding_to_json(finding) for finding in resource.findings],
        "excused": [_excuse_to_json(excuse) for excuse in resource.excused],
        "predicates": resource.predicates,
        "evidence": resource.evidence,
    }
    if resource.checks is not None:
        data["checks"] = [_check_to_json(check) for check in resource.checks]
    if resource.equivalences is not None:
        data["equivalences"] = [_excuse_to_json(excuse) for excuse in resource.equivalences]
    return data


def finding_to_json(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "verdict": finding.verdict.value,
        "path": finding.path,
        "desired": finding.desired,
        "observed": finding.observed,
        "message": finding.message,
        "nextStep": finding.next_step,
        "cost": finding.cost,
        "fingerprint": finding.fingerprint,
        "evidence": finding.evidence,
    }


def _advisory_to_json(advisory: Advisory) -> dict[str, Any]:
    return {
        "check": advisory.check,
        "resource": advisory.resource._asdict() if advisory.resource else None,
        "evaluated": advisory.evaluated,
        "finding": finding_to_json(advisory.finding),
    }


def _check_to_json(check: CheckResult) -> dict[str, Any]:
    return {"check": check.check, "outcome": check.outcome, "expression": check.expression, "values": check.values}


def _excuse_to_json(excuse: Excuse) -> dict[str, Any]:
    optional = {key: getattr(excuse, key) for key in ("owner", "expires", "resource", "file", "line", "check")}
    return {
        "code": excuse.code,
        "path": excuse.path,
        "desired": excuse.desired,
        "observed": excuse.observed,
        "rule": excuse.rule,
        "reason": excuse.reason,
        **{key: value for key, value in optional.items() if value is not None},
    }
