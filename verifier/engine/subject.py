"""One declared object and one observed copy of it, with all that judging them needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import field
from datetime import datetime
from typing import Any

from verifier.cel.api import AbsentField
from verifier.domain.base import Domain
from verifier.engine.bindings import Bindings
from verifier.engine.embedded import outside_text
from verifier.engine.normalize import Filled
from verifier.engine.shape import Normalizer, Shape
from verifier.model.records import record
from verifier.model.report import Advisory
from verifier.model.sides import Entry, Manager, Observation, Pair, ResourceId, place_in
from verifier.model.times import format_time
from verifier.policy.formats import Check, IgnoreRule
from verifier.policy.path import Path, declared_steps
from verifier.policy.policy import Policy
from verifier.policy.rulebook import Rule, Rulebook


@record(slots=True)
class Setting:
    """What is the same for every resource of a run."""

    domain: Domain
    rulebook: Rulebook
    observation: Observation
    at: datetime
    strict: Callable[[], Rulebook] | None = None
    """Set for a partial dump. It gives the same rules, with lookups that fail if the dump may lack objects."""
    used_rules: set[str] = field(default_factory=set)
    applied: set[Policy] = field(default_factory=set)
    """The predicates and normalizations that had something to act on."""
    unchecked: dict[Rule[Check], dict[ResourceId | None, None]] = field(default_factory=dict)
    advisories: list[Advisory] = field(default_factory=list)
    observation_cited: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        observation = self.observation
        self.observation_cited = {"type": "observation", "source": observation.source}
        if observation.target:
            self.observation_cited["target"] = self.domain.cite_target(observation.target)
        if observation.ended:
            self.observation_cited["time"] = format_time(observation.ended)


class Standpoint:
    """What expressions are evaluated on. By itself it is the whole environment, and has no resource."""

    __slots__ = ("_names", "setting")

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._names: Mapping[str, Any] = {"target": setting.observation.target, "now": setting.at}

    @property
    def id(self) -> ResourceId | None:
        return None

    def waivers(self) -> Sequence[Rule[IgnoreRule]]:
        return self.setting.rulebook.environment_waivers

    def bindings(self, policy: Policy, names: Mapping[str, Any] | None = None) -> Bindings:
        return Bindings(self.setting.rulebook, policy, self._names, names or {})

    def holds(self, policy: Policy, source: str, bindings: Bindings, names: Mapping[str, Any] | None = None) -> bool:
        """Whether the expression is true. `bindings` must be made for this policy and these names. Raises CelError."""
        try:
            result = bindings.holds(source)
        except AbsentField:
            # An object that a partial dump lacks might have settled the answer.
            if (strict := self._doubt(policy, source, False, names)) is not None:
                strict.holds(source)
            raise
        return strict.holds(source) if (strict := self._doubt(policy, source, result, names)) is not None else result

    def evaluate(self, policy: Policy, source: str, names: Mapping[str, Any]) -> Any:
        result = self.bindings(policy, names).evaluate(source)
        strict = self._doubt(policy, source, result, names)
        return result if strict is None else strict.evaluate(source)

    def _doubt(self, policy: Policy, source: str, result: Any, names: Mapping[str, Any] | None) -> Bindings | None:
        """Strict bindings to evaluate with again, if objects that a partial dump lacks could change the result."""
        strict, rulebook = self.setting.strict, self.setting.rulebook
        if not strict or rulebook.trusts_what_it_finds(policy) or rulebook.trend(policy, source).keeps(result):
            return None
        return Bindings(strict(), policy, self._names, names or {})

    def cite(self, path: Path = ()) -> list[dict[str, Any]]:
        return [dict(self.setting.observation_cited)]


class Subject(Standpoint):
    __slots__ = ("observed", "pair", "shape")

    def __init__(self, setting: Setting, pair: Pair, observed: Entry | None, shape: Shape) -> None:
        self.setting = setting
        self.pair = pair
        self.observed = observed
        self.shape = shape
        desired = pair.desired
        self._names = {
            "desired": Filled(desired.value, shape) if desired else None,
            "observed": observed.value if observed else None,
            "resource": {**pair.facts, **pair.id._asdict(), "labels": pair.labels},
            "target": setting.observation.target,
            "now": setting.at,
        }

    @property
    def id(self) -> ResourceId:
        return self.pair.id

    def waivers(self) -> Sequence[Rule[IgnoreRule]]:
        return self.setting.rulebook.waiving.matching(self.pair.id, self.pair.labels)

    def under(self, setting: Setting) -> Subject:
        other = copy(self)
        other.setting = setting
        return other

    def evaluate_setting(self, rule: Normalizer, source: str, names: Mapping[str, Any]) -> Any:
        return self.evaluate(rule.policy, source, names)

    def managers(self, path: Path) -> list[Manager] | None:
        observed = self.observed
        return self.setting.domain.managers(observed, outside_text(path, observed.value)) if observed else None

    def cite(self, path: Path = ()) -> list[dict[str, Any]]:
        """Where this was declared and how it was observed."""
        evidence = []
        if desired := self.pair.desired:
            cited: dict[str, Any] = {"type": "declaration"}
            if origin := desired.origin:
                cited["file"], cited["line"] = place_in(origin, declared_steps(path))
            evidence.append(cited | desired.cited)
        return [*evidence, self.setting.observation_cited | (self.observed.cited if self.observed else {})]
