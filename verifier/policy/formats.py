"""The policy file formats."""

from __future__ import annotations

import re
from copy import deepcopy
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator, model_validator

from verifier.model.finding import FIELD_CODES
from verifier.policy.validation import Strict, listed

API_VERSION = "verifier/v1"
_NARROWING_KEYS = (
    "match",
    "paths",
    "types",
    "codes",
    "checks_waived",
    "when",
    "expires",
    "group",
    "kind",
    "namespace",
    "name",
    "labels",
    "environments",
    "values",
)


# pydantic inspects each default factory, and for the built-in `list` and `dict` that slows the start of every run.
def _new_list() -> list[Any]:
    return []


def _new_map() -> dict[Any, Any]:
    return {}


def _as_date(value: Any) -> Any:
    try:
        return date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("expected a date such as 2031-03-01") from None


Text = Annotated[str, StringConstraints(pattern=r"\S")]
Cel = Text
Globs = Annotated[list[str], BeforeValidator(listed), Field(min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._/-]*$", max_length=200)]
Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Version = Annotated[str, StringConstraints(pattern=r"^\d{1,9}\.\d{1,9}\.\d{1,9}([-+][0-9A-Za-z.+-]+)?$")]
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


class Metadata(Strict):
    name: Name
    version: Version
    description: str | None = None
    opt_in: bool = False


class _Scoped(Strict):
    """Refuses an empty value for the keys that narrow a rule, so that commenting out their items cannot widen it."""

    @field_validator(*_NARROWING_KEYS, mode="before", check_fields=False)
    @classmethod
    def _has_a_value(cls, value: Any) -> Any:
        if value is None or {} in listed(value):
            raise ValueError("is empty; give it a value or remove the key")
        return value


class Match(_Scoped):
    group: Globs | None = None
    kind: Globs | None = None
    namespace: Globs | None = None
    name: Globs | None = None
    labels: dict[str, Globs] | None = None

    @field_validator("kind")
    @classmethod
    def _names_a_kind(cls, kinds: list[str]) -> list[str]:
        if not all(map(str.strip, kinds)):
            raise ValueError("is empty, and would match nothing")
        return kinds


Matches = Annotated[list[Match], BeforeValidator(listed), Field(min_length=1)]
Paths = Annotated[list[str], BeforeValidator(listed), Field(min_length=1)]


class Header(_Scoped):
    api_version: Literal["verifier/v1"]
    metadata: Metadata
    params: dict[str, Any] = Field(default_factory=_new_map)
    variables: dict[Identifier, Cel] = Field(default_factory=_new_map)


class Pin(Strict):
    """The only values at which an ignore rule accepts a difference. A side that is left out must be absent."""

    desired: Any = None
    observed: Any = None
    digest: Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")] | None = None

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if (self.digest is None) == (self.desired is None and self.observed is None):
            raise ValueError("give either `desired` and `observed`, or `digest`")
        return self


class IgnoreRule(_Scoped):
    name: Name
    reason: Text
    match: Matches | None = None
    paths: Paths | None = None
    codes: Annotated[list[ExcusableCode], BeforeValidator(listed), Field(min_length=1)] | None = None
    values: Pin | None = None
    checks_waived: Annotated[list[Text], BeforeValidator(listed), Field(min_length=1)] | None = Field(
        None, alias="checks"
    )
    when: Cel | None = None
    owner: str | None = None
    expires: Annotated[date, BeforeValidator(_as_date)] | None = None

    @property
    def excuses(self) -> tuple[str, ...]:
        """The codes of the differences that it excuses. A waiver excuses none."""
        return () if self.checks_waived else tuple(self.codes or FIELD_CODES)

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if self.checks_waived and (self.paths or self.codes or self.values):
            raise ValueError(
                "a rule with `checks` excuses no difference; move `paths`, `codes` and `values` to another"
            )
        return self


class IgnorePolicy(Header):
    kind: Literal["IgnorePolicy"]
    environments: Globs | None = None
    rules: list[IgnoreRule]


class Check(_Scoped):
    name: Name
    expect: Cel
    otherwise: Literal["pending", "drift", "unknown", "refused", "unchecked"]
    message: Text
    when: Cel | None = None
    code: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*$")] | None = None
    detail: Cel | None = None
    differences: Cel | None = None
    next: Text | None = None
    advisory: bool = False
    requires_fields: bool = False


class Predicate(Header):
    kind: Literal["Predicate"]
    checks: list[Check]
    match: Matches | None = None
    when: Cel | None = None
    readiness: bool = False
    fallback: bool = False
    scope: Literal["resource", "environment"] = "resource"
    undeclared: bool = False

    @model_validator(mode="after")
    def _means_something(self) -> Self:
        if not self.readiness and (self.fallback or not self.checks):
            raise ValueError("`fallback` and an empty `checks` need `readiness: true`")
        if self.scope == "environment" and (self.match or self.readiness or self.undeclared):
            raise ValueError(
                "`scope: environment` has no resource, so it takes no `match`, `readiness` or `undeclared`"
            )
        return self


class Identity(Strict):
    """How to find and name objects of one kind, for a domain whose objects need not say what they are."""

    kind: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
    name: Paths
    namespace: Text | None = None
    listed_in: Text | None = None
    beside: list[str] = Field(default_factory=_new_list)
    where: dict[str, Any] = Field(default_factory=_new_map)


class NormalizationRule(_Scoped):
    name: Name
    reason: str | None = None
    match: Matches | None = None
    types: Paths | None = None
    paths: Paths | None = None
    when: Cel | None = None
    identity: Identity | None = None
    defaults: dict[str, Any] = Field(default_factory=_new_map)
    computed: dict[str, Annotated[list[Cel], BeforeValidator(listed)]] = Field(default_factory=_new_map)
    allocated: dict[str, Cel] = Field(default_factory=_new_map)
    keyed: dict[str, Paths] = Field(default_factory=_new_map)
    unordered: list[str] = Field(default_factory=_new_list)
    ordered: list[str] = Field(default_factory=_new_list)
    ordered_when: dict[str, Cel] = Field(default_factory=_new_map)
    spellings: dict[str, str] = Field(default_factory=_new_map)
    embedded: dict[str, Literal["json", "yaml", "toml", "properties"]] = Field(default_factory=_new_map)
    empty_is_absent: list[str] = Field(default_factory=_new_list)
    not_compared: list[str] = Field(default_factory=_new_list)
    secret: list[str] = Field(default_factory=_new_list)
    readable: list[str] = Field(default_factory=_new_list)
    write_only: list[str] = Field(default_factory=_new_list)
    merged: list[str] = Field(default_factory=_new_list)
    cost: dict[str, Literal["in-place", "restart", "replace"]] = Field(default_factory=_new_map)

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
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
        return self


class Normalization(Header):
    kind: Literal["Normalization"]
    rules: list[NormalizationRule]


class GateRule(_Scoped):
    name: Name
    reason: Text
    require: Cel | None = None
    tolerate: Cel | None = None
    when: Cel | None = None
    otherwise: Literal["deny", "wait", "refuse"] = "deny"
    next: Text | None = None
    owner: str | None = None
    expires: Annotated[date, BeforeValidator(_as_date)] | None = None

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if (self.require is None) == (self.tolerate is None):
            raise ValueError("give either `require` or `tolerate`")
        if self.require and self.expires:
            raise ValueError("`expires` belongs to `tolerate`; limit a requirement with `when`")
        if self.tolerate and {"otherwise", "next"} & self.model_fields_set:
            raise ValueError("`otherwise` and `next` belong to `require`")
        return self


class Gate(Header):
    kind: Literal["Gate"]
    rules: Annotated[list[GateRule], Field(min_length=1)]


class ComparisonRule(_Scoped):
    name: Name
    reason: Text
    declares: Literal["intended", "scope", "placeholder"]
    match: Matches | None = None
    paths: Paths | None = None
    environments: Globs | None = None
    values: Globs | None = None

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        if (self.declares == "placeholder") != bool(self.values):
            raise ValueError("`values` is required for `declares: placeholder`, and belongs to nothing else")
        if self.declares == "scope" and not self.paths:
            raise ValueError("`declares: scope` needs the `paths` that may differ")
        return self


class Comparison(Header):
    """For `config compare`. It has no say in a verdict on live state."""

    kind: Literal["Comparison"]
    rules: list[ComparisonRule]


def _compiles(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError):
        raise ValueError("is not a valid regular expression") from None
    return text


class Level(_Scoped):
    name: Name
    reason: str | None = None
    paths: Paths | None = None
    excepted: list[str] = Field(default_factory=_new_list, alias="except")


class Precedence(Header):
    """Its rules are the levels of layered configuration, lowest first."""

    kind: Literal["Precedence"]
    rules: Annotated[list[Level], Field(min_length=1)]
    unresolved: list[Annotated[Text, AfterValidator(_compiles)]] | None = None
    references: list[Annotated[Text, AfterValidator(_compiles)]] | None = None
    literal: list[str] = Field(default_factory=_new_list)


class Selection(Strict):
    """Which policies are in force. An environment in `verifier.yaml` takes the same keys."""

    enable: list[str] = Field(default_factory=_new_list)
    disable: list[str] = Field(default_factory=_new_list)
    advisory: list[str] = Field(default_factory=_new_list)
    versions: dict[str, Version] = Field(default_factory=_new_map)
    params: dict[str, dict[str, Any]] = Field(default_factory=_new_map)

    def choices(self) -> dict[str, Any]:
        """The keys that hold something. `model_dump` would first build a serializer, which slows every run."""
        return {key: deepcopy(value) for key in Selection.model_fields if (value := getattr(self, key))}


class PolicySet(Selection):
    api_version: Literal["verifier/v1"]
    kind: Literal["PolicySet"]
    metadata: Metadata


PolicyBody = IgnorePolicy | Predicate | Normalization | Gate | Precedence | Comparison
POLICY_KINDS: dict[str, type[PolicyBody | PolicySet]] = {
    "IgnorePolicy": IgnorePolicy,
    "Predicate": Predicate,
    "Normalization": Normalization,
    "Gate": Gate,
    "Precedence": Precedence,
    "Comparison": Comparison,
    "PolicySet": PolicySet,
}
