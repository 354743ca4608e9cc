"""The answer, with all that is needed to check it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from verifier.model.finding import CheckResult, Excuse, Finding
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict, worst

REPORT_FORMAT = "verifier.report/v1"
SCAN_SOURCE = "scan"
"""The type of the desired source of a report in which the target's own memory stands for a declaration."""
_CHOICES_LISTED = 10


@dataclass(slots=True)
class ResourceReport:
    """The part of a report that is about one resource."""

    group: str
    kind: str
    namespace: str
    name: str
    findings: list[Finding] = field(default_factory=list)
    excused: list[Excuse] = field(default_factory=list)
    predicates: list[str] = field(default_factory=list)
    """The predicates that ran, as `name@version`."""
    evidence: list[dict[str, Any]] = field(default_factory=list)
    """Where it was declared and how it was observed."""
    checks: list[CheckResult] | None = None
    """This and `equivalences` are set only when an explanation was asked for."""
    equivalences: list[Excuse] | None = None

    @property
    def id(self) -> ResourceId:
        return ResourceId(self.group, self.kind, self.namespace, self.name)

    @property
    def verdict(self) -> Verdict:
        return worst(finding.verdict for finding in self.findings) if self.findings else Verdict.CONVERGED

    def __bool__(self) -> bool:
        return self.verdict is Verdict.CONVERGED


@dataclass(slots=True)
class Advisory:
    """An advisory check that failed or could not be evaluated. It changes no verdict."""

    check: str
    """`policy@version#check`."""
    finding: Finding
    """What the report would hold if the check were enforced."""
    resource: ResourceId | None = None
    """None for a check of the whole environment."""

    @property
    def evaluated(self) -> bool:
        return self.finding.code != "expression-failed"


@dataclass(slots=True)
class Report:
    """Verdicts and counts are derived from the findings, so they cannot disagree with them."""

    evaluated_at: str
    findings: list[Finding] = field(default_factory=list)
    """The findings that belong to no resource."""
    resources: list[ResourceReport] = field(default_factory=list)
    excused: list[Excuse] = field(default_factory=list)
    """Whole objects that a rule excused for being absent or undeclared, and waivers for what is not in `resources`."""
    environment: str | None = None
    domain: str | None = None
    scope: dict[str, Any] = field(default_factory=dict)
    coverage: dict[str, Any] = field(default_factory=dict)
    """`expected` and `observed` counts, where `orphans` were looked for, and what was `unreadable`."""
    desired: dict[str, Any] = field(default_factory=dict)
    """`digest` and `sources`."""
    observation: dict[str, Any] = field(default_factory=dict)
    """`source`, `target`, `environment`, `started`, `ended` and `digest`."""
    policies: dict[str, Any] = field(default_factory=dict)
    """`digest`, the policies `inForce`, the user's `selection`, and the user's rules that were `unused`."""
    equivalences: dict[str, int] = field(default_factory=dict)
    """For each normalization rule, how many differences it made equal."""
    tool: dict[str, Any] = field(default_factory=dict)
    secrets_bound: bool = False
    """Whether the digests cover secret values, which takes the user's key."""
    warnings: list[str] = field(default_factory=list)
    advisories: list[Advisory] = field(default_factory=list)
    checks: list[CheckResult] = field(default_factory=list)
    """The outcome of each check of the whole environment."""
    record_failure: str | None = field(default=None, compare=False)
    """Why the project's ledger did not take this report. It is no part of the stored report."""

    @property
    def verdict(self) -> Verdict:
        verdict = worst(finding.verdict for finding in self.all_findings())
        return verdict if self.resources else worst([verdict, Verdict.UNKNOWN])

    def __bool__(self) -> bool:
        """So that `assert verify(...)` passes only if it is converged."""
        return self.verdict is Verdict.CONVERGED

    @property
    def counts(self) -> dict[str, int]:
        counts = dict.fromkeys(("converged", "pending", "drift", "unknown", "refused"), 0)
        for resource in self.resources:
            counts[resource.verdict.value] += 1
        return counts

    @property
    def advisory_counts(self) -> list[dict[str, Any]]:
        """For each check with advisories, how many there are, and how many of them could not be evaluated."""
        totals = Counter(each.check for each in self.advisories)
        failed = Counter(each.check for each in self.advisories if not each.evaluated)
        return [{"check": check, "count": count, "unevaluated": failed[check]} for check, count in totals.items()]

    def all_findings(self) -> list[Finding]:
        return self.findings + [finding for resource in self.resources for finding in resource.findings]

    def resource(self, name: str) -> ResourceReport:
        """The one resource called `name`, `Kind/name` or `Kind/namespace/name`. The kind may be `Kind.group`."""
        found = [resource for resource in self.resources if is_called(resource.id, name)]
        # A name that holds a slash may read like the kind and name of another resource, which then wins.
        found = [resource for resource in found if resource.name != name] or found
        if len(found) == 1:
            return found[0]
        if found:
            raise LookupError(ambiguity(name, [each.id for each in found]))
        from difflib import get_close_matches

        close = get_close_matches(name, [full_name(each.id, group=False) for each in self.resources], n=1)
        raise LookupError(f"the report has no resource {name}" + (f"; did you mean {close[0]}?" if close else ""))


def full_name(id: ResourceId, *, group: bool = True) -> str:
    kind = f"{id.kind}.{id.group}" if group and id.group else id.kind
    return "/".join(filter(None, (kind, id.namespace, id.name)))


def ambiguity(name: str, ids: list[ResourceId]) -> str:
    more = f" or {len(ids) - _CHOICES_LISTED:,} more" if ids[_CHOICES_LISTED:] else ""
    return f"{name} could be {' or '.join(map(full_name, ids[:_CHOICES_LISTED]))}{more}"


def is_called(id: ResourceId, name: str) -> bool:
    kind, _, rest = name.partition("/")
    kinds = (id.kind.lower(), f"{id.kind}.{id.group}".lower())
    return name == id.name or (kind.lower() in kinds and rest in (id.name, f"{id.namespace}/{id.name}"))
