"""Put a difference between two declarations in exactly one class, as Comparison policies say."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from verifier.engine.differ import Difference
from verifier.layers.fields import leaves
from verifier.model.opaque import Sealed
from verifier.model.sides import Pair
from verifier.policy.formats import Comparison, ComparisonRule
from verifier.policy.matcher import RuleIndex, fits
from verifier.policy.path import Path
from verifier.policy.pattern import Reach, parse_pattern
from verifier.policy.policy import Policy
from verifier.secrets.sealer import Sealer

CLASSES = ("intended", "placeholder", "missing", "outside-scope", "unexplained")


class Statement(NamedTuple):
    label: str
    body: ComparisonRule

    def reaches(self, path: Path) -> set[Reach]:
        return {parse_pattern(text).reach(path) for text in self.body.paths or ()} or {Reach.COVERS}


class Classifier:
    def __init__(self, policies: Sequence[Policy], environments: Sequence[str | None], sealer: Sealer) -> None:
        self._sealer = sealer
        self._index = RuleIndex(
            (rule.match, Statement(f"{policy.label}#{rule.name}", rule))
            for policy in policies
            if isinstance(policy.body, Comparison)
            for rule in policy.body.rules
            if rule.name not in policy.switched_off
            and (not rule.environments or all(name and fits(rule.environments, name) for name in environments))
        )

    def about(self, pairs: Sequence[Pair]) -> list[Statement]:
        """The rules that apply to an object.

        An `intended` rule must match it on both sides. Otherwise a label that only one side has could explain itself.
        """
        matched = [self._index.matching(pair.id, pair.labels) for pair in pairs]
        found = {each.label: each for side in matched for each in side}.values()
        return [each for each in found if each.body.declares != "intended" or all(each in side for side in matched)]

    def classify(self, difference: Difference, statements: Sequence[Statement]) -> tuple[str, Statement | None]:
        path = difference.path
        placeholders, intentions, scopes = (
            [each for each in statements if each.body.declares == sort] for sort in ("placeholder", "intended", "scope")
        )
        for each in placeholders:
            found = (leaf for side in (difference.desired, difference.observed) for leaf in leaves(side, path))
            if any(Reach.COVERS in each.reaches(at) and self._is_placeholder(leaf, each.body) for at, leaf in found):
                return "placeholder", each
        for each in intentions:
            if Reach.COVERS in each.reaches(path):
                return "intended", each
        outside = scopes and not any(Reach.COVERS in each.reaches(path) for each in scopes)
        if outside and difference.code != "removed":
            return "outside-scope", scopes[0]
        return "missing" if difference.code in ("added", "removed") else "unexplained", None

    def _is_placeholder(self, value: Any, rule: ComparisonRule) -> bool:
        if isinstance(value, Sealed):
            # Domains seal either the text itself or its JSON.
            forms = (form for text in rule.values or () for form in (text, json.dumps(text)))
            return any(value.same_as(self._sealer.seal(form.encode())) for form in forms)
        return isinstance(value, str) and fits(rule.values, value)
