"""One validated policy, and where it came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.model.near_misses import did_you_mean
from verifier.model.records import record
from verifier.policy.cel_layout import without_layout
from verifier.policy.formats import (
    POLICY_KINDS,
    Check,
    ComparisonRule,
    Gate,
    GateRule,
    IgnorePolicy,
    IgnoreRule,
    Level,
    NormalizationRule,
    PolicyBody,
    PolicySet,
    Precedence,
    Predicate,
)

if TYPE_CHECKING:
    from verifier.model.sides import DeclaredPolicy
    from verifier.reading import Document

TEST_KINDS = ("PolicyTest", "GateTest", "ComparisonTest", "PrecedenceTest")
OTHER_KINDS = (*TEST_KINDS, "Project", "Lock", "Trust", "Signs")
"""Our own documents that may stand among policies."""

PREDICATE_VARIABLES = ("desired", "observed", "resource", "target", "now", "params", "variables")
ENVIRONMENT_VARIABLES = ("target", "now", "params", "variables")
IGNORE_VARIABLES = (*PREDICATE_VARIABLES, "difference")
GATE_VARIABLES = ("report", "finding", "resource", "now", "params", "variables")
NORMALIZATION_VARIABLES = ("self", "declared", "value", "desired", "observed", "resource", "params", "variables")


class Written(NamedTuple):
    """A path or expression, and the keys that lead to it in its document."""

    text: str
    steps: tuple[str | int, ...]


@record(eq=False)
class Policy:
    body: PolicyBody
    digest: str
    """A digest of its meaning. Comments, layout (also inside CEL) and the description do not affect it."""
    written: Document | Callable[[], Document]
    """Its document, or a function that reads it."""
    shipped: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    switched_off: frozenset[str] = frozenset()
    """The names of its rules or checks that are disabled."""
    made_advisory: frozenset[str] = frozenset()
    """The names of the checks that the selection makes advisory. The empty name stands for the whole policy."""
    pack: str | None = None
    is_deviation: bool = False
    """A deviation excuses only the one difference that its params describe."""
    declared: DeclaredPolicy | None = None
    """Set if the desired state brought it. Like the rest of that state, it is not locked."""

    @property
    def document(self) -> Document:
        return self.written() if callable(self.written) else self.written

    @property
    def name(self) -> str:
        return self.body.metadata.name

    @property
    def version(self) -> str:
        return self.body.metadata.version

    @cached_property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def params(self) -> dict[str, Any]:
        return {**self.body.params, **self.overrides}

    @property
    def is_gate(self) -> bool:
        """A Gate policy affects decisions, and never verdicts."""
        return isinstance(self.body, Gate)

    @property
    def judges_environment(self) -> bool:
        return isinstance(self.body, Predicate) and self.body.scope == "environment"

    @cached_property
    def is_advisory(self) -> bool:
        """Whether this is a predicate of which nothing is enforced."""
        checks = self.body.checks if isinstance(self.body, Predicate) else ()
        advising = [self.only_advises(check) for check in checks if check.name not in self.switched_off]
        return "" in self.made_advisory or (bool(advising) and all(advising))

    def only_advises(self, check: Check) -> bool:
        return check.advisory or "" in self.made_advisory or check.name in self.made_advisory

    @property
    def members(self) -> Sequence[IgnoreRule | NormalizationRule | Check | GateRule | ComparisonRule | Level]:
        return self.body.checks if isinstance(self.body, Predicate) else self.body.rules

    @property
    def members_key(self) -> str:
        return "checks" if isinstance(self.body, Predicate) else "rules"

    @cached_property
    def variable_names(self) -> tuple[str, ...]:
        if isinstance(self.body, Predicate):
            return ENVIRONMENT_VARIABLES if self.judges_environment else PREDICATE_VARIABLES
        if self.is_gate:
            return GATE_VARIABLES
        return IGNORE_VARIABLES if isinstance(self.body, IgnorePolicy) else NORMALIZATION_VARIABLES

    def expressions(self) -> Iterator[Written]:
        return _expressions(self.body)

    def paths(self) -> Iterator[Written]:
        for index, member in enumerate(self.members):
            for position, text in enumerate(getattr(member, "paths", None) or ()):
                yield Written(text, ("rules", index, "paths", position))
            for position, text in enumerate(getattr(member, "excepted", ())):
                yield Written(text, ("rules", index, "except", position))
        for position, text in enumerate(self.body.literal if isinstance(self.body, Precedence) else ()):
            yield Written(text, ("literal", position))

    def place_of(self, member: str) -> dict[str, Any]:
        """The `file` and `line` of the desired state that a rule or check came from. Empty for any other policy."""
        if self.declared is None:
            return {}
        place = self.declared.rule_places.get(member, self.declared.place)
        return {"file": place.file, "line": place.line}

    def problem(self, steps: Sequence[str | int], message: str, next_step: str) -> Problem:
        return Problem(message, next_step, self.document.file, self.document.line_of(steps), "invalid-policy")


def read_policy(document: Document, *, shipped: bool = False) -> Policy | PolicySet | None:
    """Returns None for a document of ours that is not a policy, such as a test. Raises InputError."""
    from verifier.policy.validation import check_api_version  # The shipped policies need no pydantic.

    kind = document.value.get("kind") if isinstance(document.value, dict) else None
    if isinstance(document.value, dict):
        check_api_version(document)
    if kind in OTHER_KINDS:
        return None
    if not isinstance(kind, str) or kind not in POLICY_KINDS:
        message = "this is not a policy" + (did_you_mean(kind, POLICY_KINDS) if isinstance(kind, str) else "")
        next_step = f"A policy has apiVersion: verifier/v1 and one of the kinds {', '.join(POLICY_KINDS)}."
        raise InputError(Problem(message, next_step, document.file, document.line_of(["kind"]), "invalid-policy"))
    return validated_policy(document, "docs/policies.md", shipped=shipped)


def validated_policy(document: Document, reference: str, *, shipped: bool = False) -> Policy | PolicySet:
    """The document's `kind` must be one of `POLICY_KINDS`. `reference` is the page that describes the format."""
    from verifier.policy.models import validated_body

    body, meaning = validated_body(document, reference)
    if isinstance(body, PolicySet):
        return body
    meaning["metadata"].pop("description", None)
    for text, steps in _expressions(body):
        holder: Any = meaning
        for step in steps[:-1]:
            holder = holder[step]
        holder[steps[-1]] = without_layout(text)
    return Policy(body, digest(meaning), document, shipped)


def _expressions(body: PolicyBody) -> Iterator[Written]:
    for name, text in body.variables.items():
        yield Written(text, ("variables", name))
    if isinstance(body, Predicate) and body.when:
        yield Written(body.when, ("when",))
    members_key = "checks" if isinstance(body, Predicate) else "rules"
    for index, member in enumerate(getattr(body, members_key)):
        at = (members_key, index)
        for key in ("when", "expect", "detail", "differences", "require", "tolerate"):
            if text := getattr(member, key, ""):
                yield Written(text, (*at, key))
        if isinstance(member, NormalizationRule):
            for name, texts in member.computed.items():
                yield from (Written(text, (*at, "computed", name, n)) for n, text in enumerate(texts))
            for key, by_field in (("allocated", member.allocated), ("orderedWhen", member.ordered_when)):
                yield from (Written(text, (*at, key, name)) for name, text in by_field.items())
