"""A place in an object: its schema together with what Normalization rules say about it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from verifier.model.records import record
from verifier.model.schema import ABSENT, Schema
from verifier.policy.formats import NormalizationRule
from verifier.policy.path import Item, Segment
from verifier.policy.pattern import Pattern
from verifier.policy.rulebook import Rule

Normalizer = Rule[NormalizationRule]
Spellings = Mapping[str, Callable[[Any], Any]]

_OPEN = Schema()
_SOME_ITEM = Item(None, None)


@record(frozen=True)
class Default:
    """One way to know the value of an undeclared field: a constant, expressions that compute it, or a test of it."""

    label: str
    value: Any = ABSENT
    rule: Normalizer | None = None
    computed: Sequence[str] = ()
    allocated: str | None = None

    @cached_property
    def is_fixed(self) -> bool:
        return self.value is not ABSENT and not (self.rule and self.rule.body.when)


class _Rules:
    """The rules that fit one resource, by what selects them."""

    def __init__(self, rules: Sequence[Normalizer], spellings: Spellings) -> None:
        self.order = {rule: position for position, rule in enumerate(rules)}
        self.spellings = spellings
        self.by_type: dict[str | None, list[Normalizer]] = {}
        for rule in rules:
            for name in rule.body.types or ():
                self.by_type.setdefault(name, []).append(rule)


class Shape:
    """How the value at one place is compared. The shapes below it are made on first use.

    `unordered`, `spelling`, `empty_is_absent` and `not_compared` hold the label of the rule that set them, which
    reports cite.
    """

    def __init__(self, schema: Schema, rules: _Rules, states: list[tuple[Normalizer, Pattern, int]]) -> None:
        self.schema = schema
        self._rules = rules
        self._states = [state for state in states if state[2] < len(state[1].steps)]
        selected = {rule for rule, pattern, position in states if position == len(pattern.steps)}
        self.selecting = sorted(selected.union(rules.by_type.get(schema.name, ())), key=rules.order.__getitem__)
        self._children: dict[str, Shape] = {}
        self.known = True
        """It is False for a field that is newer than the schema."""
        self.keys = schema.keys
        self.unordered = "schema#order" if schema.keys or schema.unordered else None
        self.ordered = False
        self.ordered_when: tuple[Normalizer, str] | None = None
        self.spell = rules.spellings.get(schema.spelling or "")
        self.spelling = "schema#spelling"
        self.empty_is_absent = "schema#empty" if schema.empty_is_absent else None
        self.null_is_absent = schema.null_is_absent or schema.empty_is_absent
        self.not_compared: str | None = None
        self.write_only: Normalizer | None = None
        self.embedded: tuple[str, str] | None = None
        """The format of the data in this text, and the label of the rule that says so."""
        self.cost: str | None = None
        self.defaults = [] if schema.default is ABSENT else [Default("schema#default", schema.default)]
        """The possible defaults, highest priority first."""

    @classmethod
    def root(cls, schema: Schema, rules: Sequence[Normalizer] = (), spellings: Spellings | None = None) -> Shape:
        states = [
            (rule, pattern, 0)
            for rule in rules
            for pattern in rule.patterns or ([] if rule.body.types else [Pattern(())])
        ]
        return cls(schema, _Rules(rules, spellings or {}), states)

    @cached_property
    def fixed_default(self) -> Any:
        """The default that holds whatever the other fields are, or ABSENT."""
        winner = next((default for default in self.defaults if not default.allocated), None)
        return winner.value if winner and winner.is_fixed else ABSENT

    @cached_property
    def usual_default(self) -> Default | None:
        """The default that is tried first, if it is a scalar and nothing else can apply to a field that has it."""
        first = self.defaults[0] if self.defaults and not (self.not_compared or self.write_only) else None
        is_plain = first and first.is_fixed and type(first.value) in (str, int, bool) and not self.is_blank(first.value)
        return first if is_plain else None

    @cached_property
    def items(self) -> Shape:
        return self._below(self.schema.items or _OPEN, _SOME_ITEM)

    @cached_property
    def inside(self) -> Shape:
        """The shape of the data in this text. Shipped rules are about the target's own fields, so they stay outside."""
        own = [state for state in self._states if not state[0].policy.shipped]
        inside = Shape(_OPEN, self._rules, own)
        inside.selecting, inside.cost = [rule for rule in self.selecting if not rule.policy.shipped], self.cost
        return inside

    def child(self, key: str) -> Shape:
        child = self._children.get(key)
        if child is None:
            schema = self.schema.fields.get(key) or self.schema.values
            child = self._children[key] = self._below(schema or _OPEN, key)
            child.known = schema is not None or not self.schema.closed
            for rule in self.selecting:
                child._apply(rule, "*")
                child._apply(rule, key)
        return child

    @cached_property
    def fixed_defaults(self) -> dict[str, Any]:
        """The fields of this map that have a `fixed_default`, with its value."""
        keys = [key for key, schema in self.schema.fields.items() if schema.default is not ABSENT]
        keys += [key for rule in self.selecting for key in rule.body.defaults if key != "*"]
        return {key: default for key in keys if (default := self.child(key).fixed_default) is not ABSENT}

    def is_blank(self, value: Any) -> bool:
        """Whether having this value means the same as leaving the field out."""
        if value is ABSENT:
            return True
        if value is None:
            return self.null_is_absent
        if not self.empty_is_absent:
            return False
        return not value or (self.spell is not None and type(value) is str and self.spell(value) == self.spell(0))

    def _below(self, schema: Schema, segment: Segment) -> Shape:
        states = {
            (rule, pattern, reached): None
            for rule, pattern, position in self._states
            for reached in pattern.advance(position, segment)
        }
        below = Shape(schema, self._rules, list(states))
        below.cost = self.cost
        if self.spelling != below.spelling:
            below.spell, below.spelling = self.spell, self.spelling
        return below

    def _apply(self, rule: Normalizer, key: str) -> None:
        body, label = rule.body, rule.label
        if key in body.defaults:
            self.defaults.insert(0, Default(label, body.defaults[key], rule))
        if key in body.computed:
            self.defaults.insert(0, Default(label, rule=rule, computed=body.computed[key]))
        if key in body.allocated:
            self.defaults.insert(0, Default(label, rule=rule, allocated=body.allocated[key]))
        if key in body.keyed or key in body.unordered:
            self.keys = tuple(body.keyed.get(key, self.keys))
            self.unordered, self.ordered, self.ordered_when = label, False, None
        if key in body.ordered:
            self.ordered = True
        if key in body.ordered_when:
            self.ordered_when = (rule, body.ordered_when[key])
        if key in body.spellings:
            self.spell, self.spelling = self._rules.spellings.get(body.spellings[key]), label
        if key in body.embedded:
            self.embedded = (body.embedded[key], label)
        if key in body.empty_is_absent:
            self.empty_is_absent, self.null_is_absent = label, True
        if key in body.not_compared:
            self.not_compared = label
        if key in body.write_only:
            self.write_only = rule
        self.cost = body.cost.get(key, self.cost)
