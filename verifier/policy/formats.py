"""The policy file formats.

These classes are plain, so that a run with only the shipped policies never loads pydantic. `models.py` reads their
annotations to build the models that validate a file.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import asdict, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from verifier.model.finding import FIELD_CODES
from verifier.model.records import record

if TYPE_CHECKING:
    from verifier.policy.field_types import (
        Cel,
        Code,
        Date,
        Digest,
        Filled,
        Globs,
        Identifier,
        KindGlobs,
        KindName,
        Listed,
        Name,
        OneOrMore,
        Paths,
        Regex,
        Text,
        Version,
    )

API_VERSION = "verifier/v1"
ExcusableCode = Literal[
    "changed",
    "removed",
    "added",
    "missing-live",
    "not-observed",
    "orphan-live",
    "not-comparable",
    "write-only",
    "unknown-field",
]


class Part:
    """A map in a policy file."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def check(self, given: Collection[str]) -> None:
        """Raises ValueError if its fields, each valid alone, do not fit together. `given` are those written."""


class Scoped(Part):
    """Refuses an empty value for the keys that narrow a rule, so that commenting out their items cannot widen it."""


@record(frozen=True, kw_only=True)
class Metadata(Part):
    name: Name
    version: Version
    description: str | None = None
    opt_in: bool = False


@record(frozen=True, kw_only=True)
class Match(Scoped):
    group: Globs | None = None
    kind: KindGlobs | None = None
    namespace: Globs | None = None
    name: Globs | None = None
    labels: dict[str, Globs] | None = None


@record(frozen=True, kw_only=True)
class Header(Scoped):
    api_version: Literal["verifier/v1"]
    metadata: Metadata
    params: dict[str, Any] = field(default_factory=dict)
    variables: dict[Identifier, Cel] = field(default_factory=dict)


@record(frozen=True, kw_only=True)
class Pin(Part):
    """The only values at which an ignore rule accepts a difference. A side that is left out must be absent."""

    desired: Any = None
    observed: Any = None
    digest: Digest | None = None

    def check(self, given: Collection[str]) -> None:
        if (self.digest is None) == (self.desired is None and self.observed is None):
            raise ValueError("give either `desired` and `observed`, or `digest`")


@record(frozen=True, kw_only=True)
class IgnoreRule(Scoped):
    name: Name
    reason: Text
    match: OneOrMore[Match] | None = None
    paths: Paths | None = None
    codes: OneOrMore[ExcusableCode] | None = None
    values: Pin | None = None
    checks_waived: OneOrMore[Text] | None = field(default=None, metadata={"alias": "checks"})
    when: Cel | None = None
    owner: str | None = None
    expires: Date | None = None

    @property
    def excuses(self) -> tuple[str, ...]:
        """The codes of the differences that it excuses. A waiver excuses none."""
        return () if self.checks_waived else tuple(self.codes or FIELD_CODES)

    def check(self, given: Collection[str]) -> None:
        if self.checks_waived and (self.paths or self.codes or self.values):
            raise ValueError(
                "a rule with `checks` excuses no difference; move `paths`, `codes` and `values` to another"
            )


@record(frozen=True, kw_only=True)
class IgnorePolicy(Header):
    kind: Literal["IgnorePolicy"]
    environments: Globs | None = None
    rules: list[IgnoreRule]


@record(frozen=True, kw_only=True)
class Check(Scoped):
    name: Name
    expect: Cel
    otherwise: Literal["pending", "drift", "unknown", "refused", "unchecked"]
    message: Text
    when: Cel | None = None
    code: Code | None = None
    detail: Cel | None = None
    differences: Cel | None = None
    next: Text | None = None
    advisory: bool = False
    requires_fields: bool = False


@record(frozen=True, kw_only=True)
class Predicate(Header):
    kind: Literal["Predicate"]
    checks: list[Check]
    match: OneOrMore[Match] | None = None
    when: Cel | None = None
    readiness: bool = False
    fallback: bool = False
    scope: Literal["resource", "environment"] = "resource"
    undeclared: bool = False

    def check(self, given: Collection[str]) -> None:
        if not self.readiness and (self.fallback or not self.checks):
            raise ValueError("`fallback` and an empty `checks` need `readiness: true`")
        if self.scope == "environment" and (self.match or self.readiness or self.undeclared):
            raise ValueError(
                "`scope: environment` has no resource, so it takes no `match`, `readiness` or `undeclared`"
            )


@record(frozen=True, kw_only=True)
class Identity(Part):
    """How to find and name objects of one kind, for a domain whose objects need not say what they are."""

    kind: KindName
    name: Paths
    namespace: Text | None = None
    listed_in: Text | None = None
    beside: list[str] = field(default_factory=list)
    where: dict[str, Any] = field(default_factory=dict)


@record(frozen=True, kw_only=True)
class NormalizationRule(Scoped):
    name: Name
    reason: str | None = None
    match: OneOrMore[Match] | None = None
    types: Paths | None = None
    paths: Paths | None = None
    when: Cel | None = None
    identity: Identity | None = None
    defaults: dict[str, Any] = field(default_factory=dict)
    computed: dict[str, Listed[Cel]] = field(default_factory=dict)
    allocated: dict[str, Cel] = field(default_factory=dict)
    keyed: dict[str, Paths] = field(default_factory=dict)
    unordered: list[str] = field(default_factory=list)
    ordered: list[str] = field(default_factory=list)
    ordered_when: dict[str, Cel] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    embedded: dict[str, Literal["json", "yaml", "toml", "properties"]] = field(default_factory=dict)
    empty_is_absent: list[str] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    secret: list[str] = field(default_factory=list)
    readable: list[str] = field(default_factory=list)
    write_only: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    cost: dict[str, Literal["in-place", "restart", "replace"]] = field(default_factory=dict)

    def check(self, given: Collection[str]) -> None:
        if self.identity and (self.paths or self.types or self.when):
            raise ValueError("`identity` is for whole objects, so it takes no `paths`, `types` or `when`")
        if (self.secret or self.readable or self.embedded) and self.types:
            raise ValueError(
                "`embedded`, `secret` and `readable` need `paths`, not `types`: sealing comes before any schema"
            )
        unconditional = (self.keyed, self.unordered, self.ordered, self.ordered_when, self.spellings, self.cost)
        if self.when and any(
            (
                *unconditional,
                self.embedded,
                self.empty_is_absent,
                self.not_compared,
                self.secret,
                self.readable,
                self.write_only,
                self.merged,
            )
        ):
            raise ValueError("`when` holds only for `defaults`, `computed` and `allocated`; move the other settings")


@record(frozen=True, kw_only=True)
class Normalization(Header):
    kind: Literal["Normalization"]
    rules: list[NormalizationRule]


@record(frozen=True, kw_only=True)
class GateRule(Scoped):
    name: Name
    reason: Text
    require: Cel | None = None
    tolerate: Cel | None = None
    when: Cel | None = None
    otherwise: Literal["deny", "wait", "refuse"] = "deny"
    next: Text | None = None
    owner: str | None = None
    expires: Date | None = None

    def check(self, given: Collection[str]) -> None:
        if (self.require is None) == (self.tolerate is None):
            raise ValueError("give either `require` or `tolerate`")
        if self.require and self.expires:
            raise ValueError("`expires` belongs to `tolerate`; limit a requirement with `when`")
        if self.tolerate and ("otherwise" in given or "next" in given):
            raise ValueError("`otherwise` and `next` belong to `require`")


@record(frozen=True, kw_only=True)
class Gate(Header):
    kind: Literal["Gate"]
    rules: Filled[GateRule]


@record(frozen=True, kw_only=True)
class ComparisonRule(Scoped):
    name: Name
    reason: Text
    declares: Literal["intended", "scope", "placeholder"]
    match: OneOrMore[Match] | None = None
    paths: Paths | None = None
    environments: Globs | None = None
    values: Globs | None = None

    def check(self, given: Collection[str]) -> None:
        if (self.declares == "placeholder") != bool(self.values):
            raise ValueError("`values` is required for `declares: placeholder`, and belongs to nothing else")
        if self.declares == "scope" and not self.paths:
            raise ValueError("`declares: scope` needs the `paths` that may differ")


@record(frozen=True, kw_only=True)
class Comparison(Header):
    """For `config compare`. It has no say in a verdict on live state."""

    kind: Literal["Comparison"]
    rules: list[ComparisonRule]


@record(frozen=True, kw_only=True)
class Level(Scoped):
    name: Name
    reason: str | None = None
    paths: Paths | None = None
    excepted: list[str] = field(default_factory=list, metadata={"alias": "except"})


@record(frozen=True, kw_only=True)
class Precedence(Header):
    """Its rules are the levels of layered configuration, lowest first."""

    kind: Literal["Precedence"]
    rules: Filled[Level]
    unresolved: list[Regex] | None = None
    references: list[Regex] | None = None
    literal: list[str] = field(default_factory=list)


@record(frozen=True, kw_only=True)
class Selection(Part):
    """Which policies are in force. An environment in `verifier.yaml` takes the same keys."""

    enable: list[str] = field(default_factory=list)
    disable: list[str] = field(default_factory=list)
    advisory: list[str] = field(default_factory=list)
    versions: dict[str, Version] = field(default_factory=dict)
    params: dict[str, dict[str, Any]] = field(default_factory=dict)

    def choices(self) -> dict[str, Any]:
        """The keys that hold something."""
        return {key: value for key, value in asdict(self).items() if value}


@record(frozen=True, kw_only=True)
class PolicySet(Selection):
    api_version: Literal["verifier/v1"]
    kind: Literal["PolicySet"]
    metadata: Metadata


PolicyBody = IgnorePolicy | Predicate | Normalization | Gate | Precedence | Comparison
_KINDS = (IgnorePolicy, Predicate, Normalization, Gate, Precedence, Comparison, PolicySet)
_INNER = (Metadata, Match, Pin, IgnoreRule, Check, Identity, NormalizationRule, GateRule, ComparisonRule, Level)
POLICY_KINDS = tuple(each.__name__ for each in _KINDS)
PARTS: dict[str, type[Part]] = {each.__name__: each for each in (*_INNER, *_KINDS)}
"""Each stands after those that it holds."""
