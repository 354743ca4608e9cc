"""The policies in force, indexed for evaluation. Paths and expressions are compiled once, on first use."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from verifier.cel import Compiler, Expression
from verifier.model.coverage import ANY
from verifier.model.records import record
from verifier.model.sides import ResourceId
from verifier.policy.formats import Check, IgnorePolicy, IgnoreRule, Normalization, NormalizationRule, Predicate
from verifier.policy.matcher import RuleIndex, applies_in
from verifier.policy.path import Path
from verifier.policy.pattern import Pattern, Reach, first_key, parse_pattern
from verifier.policy.policy import Policy, Written
from verifier.policy.trends import Trend, Trends

Body = TypeVar("Body", IgnoreRule, NormalizationRule, Check)

_WORD = re.compile(r"\w+")


@record(eq=False)
class Rule(Generic[Body]):
    """A rule or check within its policy."""

    policy: Policy
    body: Body

    @cached_property
    def label(self) -> str:
        return f"{self.policy.label}#{self.body.name}"

    @cached_property
    def patterns(self) -> list[Pattern]:
        return [parse_pattern(text) for text in getattr(self.body, "paths", None) or ()]

    def reaches(self, path: Path) -> set[Reach]:
        """How each of its patterns reaches this path. A rule without patterns covers every path."""
        return {pattern.reach(path) for pattern in self.patterns} or {Reach.COVERS}

    def may_reach(self, path: Path) -> bool:
        """A quick test by the top-level key alone. If it is False, the patterns need not be parsed or matched."""
        return not path or None in self._first_keys or (isinstance(path[0], str) and path[0] in self._first_keys)

    @cached_property
    def _first_keys(self) -> set[str | None]:
        return set(map(first_key, getattr(self.body, "paths", None) or ())) or {None}

    def citation(self) -> dict[str, Any]:
        return {
            "type": "check" if isinstance(self.body, Check) else "rule",
            "policy": self.policy.label,
            "name": self.body.name,
            "digest": self.policy.digest,
            **self.policy.place_of(self.body.name),
        }


@record(eq=False)
class Judge:
    policy: Policy
    body: Predicate
    checks: list[Rule[Check]]


def _confined_to(rule: Rule[Any] | Judge) -> frozenset[ResourceId] | None:
    return rule.policy.declared.resources if rule.policy.declared else None


class Rulebook:
    def __init__(
        self,
        policies: Sequence[Policy],
        compiler: Compiler,
        lookup_functions: Collection[str] = (),
        environment: str | None = None,
        joins: Collection[str] = (),
        summaries: Mapping[str, tuple[str, int]] | None = None,
        for_shipped: Compiler | None = None,
    ) -> None:
        """`lookup_functions` are those whose first two arguments are a kind and a namespace.

        `joins` are those among them that give a part of what `related` gives. `summaries` are the domain's
        `summary_functions`. `for_shipped` compiles the shipped policies, whose lookups need no test for mistakes.
        """
        self._summaries = summaries or {}
        self._for_shipped = for_shipped or compiler
        self._joins = joins
        self.policies = policies
        self._lookup_functions = lookup_functions
        self._compiler = compiler
        self._expressions: dict[tuple[Policy, str], Expression] = {}
        self._trends: dict[Policy, Trends] = {}
        self._leading: dict[Policy, list[Written]] = {}
        self._trusting: dict[Policy, bool] = {}
        self._orphan_calls: dict[object, list[tuple[str, str | None]]] = {}
        self.asked_for: set[tuple[Policy, Expression]] | None = None
        """If set, it collects each expression that is used."""
        self.ignore_rules: list[Rule[IgnoreRule]] = []
        self.normalization_rules: list[Rule[NormalizationRule]] = []
        judges = []
        for policy in policies:
            body, off = policy.body, policy.switched_off
            if isinstance(body, IgnorePolicy):
                if applies_in(body, environment):
                    self.ignore_rules += [Rule(policy, rule) for rule in body.rules if rule.name not in off]
            elif isinstance(body, Normalization):
                self.normalization_rules += [Rule(policy, rule) for rule in body.rules if rule.name not in off]
            elif isinstance(body, Predicate):
                judges.append(Judge(policy, body, [Rule(policy, each) for each in body.checks if each.name not in off]))
        self.checks = [check for judge in judges for check in judge.checks]
        self.environment_judges = [judge for judge in judges if judge.policy.judges_environment]
        self.undeclared_judges = [judge for judge in judges if judge.body.undeclared]
        judges = [judge for judge in judges if not judge.policy.judges_environment]
        matched = [(rule.body.match, rule) for rule in self.ignore_rules]
        self.ignoring = RuleIndex((each for each in matched if not each[1].body.checks_waived), _confined_to)
        self.waiving = RuleIndex((each for each in matched if each[1].body.checks_waived), _confined_to)
        self.environment_waivers = [rule for match, rule in matched if rule.body.checks_waived and not match]
        self.normalizing = RuleIndex(((rule.body.match, rule) for rule in self.normalization_rules), _confined_to)
        self.judging = RuleIndex(((judge.body.match, judge) for judge in judges), _confined_to)

    def expression(self, policy: Policy, source: str) -> Expression:
        expression = self._expressions.get((policy, source))
        if expression is None:
            compiler = self._for_shipped if policy.shipped else self._compiler
            compiled = compiler.compile(source, policy.variable_names)
            expression = self._expressions[policy, source] = compiled.given("params", policy.params)
        if self.asked_for is not None:
            self.asked_for.add((policy, expression))
        return expression

    def related_kinds(self, resources: Iterable[tuple[ResourceId, Mapping[str, Any]]]) -> set[tuple[str, str]]:
        """Each (kind, namespace) that a policy may look up for these resources, as far as its literals tell."""
        calls: dict[object, list[tuple[str, str | None]]] = {}
        of_the_whole: list[Judge | Rule[IgnoreRule]] = [*self.environment_judges, *self.environment_waivers]
        wanted = {
            (kind, ANY if where is None else where) for each in of_the_whole for kind, where in self.lookups(each)
        }
        indexes = (self.ignoring, self.waiving, self.normalizing, self.judging)
        for id, labels in resources:
            for rules in (each.matching(id, labels) for each in indexes):
                if rules not in calls:
                    calls[rules] = [call for rule in rules for call in self.lookups(rule)]
                wanted |= {(kind, id.namespace or ANY if where is None else where) for kind, where in calls[rules]}
        return wanted

    def related_to_orphan(self, id: ResourceId, labels: Mapping[str, Any]) -> set[tuple[str, str]]:
        """Like `related_kinds`, for an undeclared resource. Only the rules that ask for such resources apply to it."""
        rules = ignoring, judges, waivers = (
            self.ignoring.matching(id, labels),
            self.judging.matching(id, labels) if self.undeclared_judges else (),
            self.waiving.matching(id, labels) if self.undeclared_judges else (),
        )
        if rules not in self._orphan_calls:
            excusing = [rule for rule in ignoring if "orphan-live" in rule.body.excuses]
            judging = [judge for judge in judges if judge.body.undeclared]
            applying = [*excusing, *judging, *(waivers if judging else ())]
            self._orphan_calls[rules] = [call for rule in applying for call in self.lookups(rule)]
        return {(kind, id.namespace or ANY if where is None else where) for kind, where in self._orphan_calls[rules]}

    def trend(self, policy: Policy, source: str) -> Trend:
        if policy not in self._trends:
            opaque = {*self._lookup_functions, *self._summaries} - {"coverage"}
            self._trends[policy] = Trends(policy.body.variables, opaque, ("related", *self._joins))
        return self._trends[policy].of(source)

    def trusts_what_it_finds(self, policy: Policy) -> bool:
        """Whether a policy goes by the objects that a partial dump holds.

        Shipped policies are written to, except those about the whole environment or a join: they ask what is absent.
        """
        if policy not in self._trusting:
            joins = any(f"{name}(" in each.text for each in policy.expressions() for name in self._joins)
            self._trusting[policy] = policy.shipped and not (joins or policy.judges_environment)
        return self._trusting[policy]

    def lookups(self, rule: Any) -> Iterator[tuple[str, str | None]]:
        """The kind that each of a rule's lookups asks for, with the namespace if that is a literal."""
        policy: Policy = rule.policy
        if not (written := self._leading_to_lookups(policy)):
            return
        own = None if isinstance(rule, Judge) else policy.members.index(rule.body)
        pending = [each for each in written if each.steps[0] != "variables" and (own is None or each.steps[1] == own)]
        variables = {each.steps[1]: each for each in written if each.steps[0] == "variables"}
        while pending:
            expression = self.expression(policy, pending.pop().text)
            names = {read.path[0] for read in expression.reads if read.variable == "variables" and read.path}
            pending += [variables.pop(name) for name in names if name in variables]
            for function, arguments in expression.calls:
                if function in self._lookup_functions and isinstance(arguments[0], str):
                    yield arguments[0], arguments[1] if isinstance(arguments[1], str) else None
                elif function in self._summaries and not policy.shipped:
                    kind, position = self._summaries[function]
                    yield kind, arguments[position] if isinstance(arguments[position], str) else None

    def _leading_to_lookups(self, policy: Policy) -> list[Written]:
        """The expressions that name a lookup, or a variable that leads to one. The others need not be compiled."""
        if policy not in self._leading:
            written = [(each, set(_WORD.findall(each.text))) for each in policy.expressions()]
            wanted = {*self._lookup_functions, *(() if policy.shipped else self._summaries)}
            while True:
                leading = [each for each, words in written if not wanted.isdisjoint(words)]
                names = {str(each.steps[1]) for each in leading if each.steps[0] == "variables"}
                if names <= wanted:
                    break
                wanted |= names
            self._leading[policy] = leading
        return self._leading[policy]
