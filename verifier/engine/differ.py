"""Walk a declared and an observed value together, and account for every difference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from verifier.cel import CelError
from verifier.engine import alignment
from verifier.engine.embedded import Texts
from verifier.engine.normalize import frozen, identical, normalize, truly_equal
from verifier.engine.shape import Default, Normalizer, Shape
from verifier.model.opaque import Opaque, Sealed, Unknowable, Withheld
from verifier.model.records import record
from verifier.model.schema import ABSENT
from verifier.policy.path import Item, Path
from verifier.reading.embedded_values import NotData
from verifier.secrets.names import item_name

Map = dict[str, Any]
Evaluate = Callable[[Normalizer, str, Map], Any]
"""Runs a rule's expression with `self`, `declared` and `value`. Raises CelError."""


@record(slots=True)
class Difference:
    code: str
    path: Path
    desired: Any
    observed: Any
    shape: Shape
    default: Any = ABSENT
    """The value that an undeclared field would have if nobody had changed it."""
    reordered: bool = False
    error: str | None = None
    rule: Normalizer | None = None
    partners: Sequence[tuple[int | None, int | None]] = ()
    """For a reordered list, or an item that one side lacks: how the items of that list were paired."""
    inside: Sequence[Difference] = ()
    """For two texts that hold data: how their data differs."""
    why_as_text: str | None = None
    """For two texts that should hold data: why they were compared as text."""


class Equivalence(NamedTuple):
    """A difference in the raw values that means nothing, and the label of the rule that says so."""

    label: str
    path: Path
    desired: Any
    observed: Any


class _Field(NamedTuple):
    """The two maps that hold a field. The expressions of Normalization rules read them as `declared` and `self`."""

    declared: Map
    observed: Map


_NO_FIELD = _Field({}, {})


def _no_expressions(rule: Normalizer, source: str, names: Map) -> Any:
    raise CelError("expressions are not available in this comparison")


class Differ:
    """Collects the differences and equivalences between two values.

    In its methods, `implied` means that the declared side is a default and was not written by the user. What differs
    from such a value is reported as added, not as changed.
    """

    def __init__(self, evaluate: Evaluate = _no_expressions, texts: Texts | None = None) -> None:
        self._texts = texts
        self._evaluate = evaluate
        self.differences: list[Difference] = []
        self.equivalences: list[Equivalence] = []

    def compare(self, desired: Any, observed: Any, shape: Shape) -> list[Difference]:
        self._value(desired, observed, shape, (), False, _NO_FIELD)
        return self.differences

    def _equivalent(self, desired: Any, observed: Any, shape: Shape, field: _Field) -> bool:
        if identical(desired, observed):
            return True
        trial = Differ(self._evaluate, self._texts)
        trial._value(desired, observed, shape, (), False, field)
        return not trial.differences

    def _same(self, label: str, path: Path, desired: Any, observed: Any) -> None:
        self.equivalences.append(Equivalence(label, path, desired, observed))

    def _value(self, desired: Any, observed: Any, shape: Shape, path: Path, implied: bool, field: _Field) -> None:
        kind = type(desired)
        if kind is dict and type(observed) is dict:
            self._map(desired, observed, shape, path, implied)
        elif kind is list and type(observed) is list:
            self._list(desired, observed, shape, path, implied, field)
        elif identical(desired, observed):
            return
        elif isinstance(observed, Withheld) and not isinstance(desired, Unknowable):
            self.differences.append(Difference("write-only", path, desired, ABSENT, shape))
        elif shape.embedded and not implied and _is_text(desired) and _is_text(observed):
            self._embedded(desired, observed, shape, path, *shape.embedded)
        elif _cannot_be_compared(desired, observed):
            self.differences.append(Difference("not-comparable", path, desired, observed, shape))
        elif identical(normalize(desired, shape), normalize(observed, shape)):
            self._same(shape.spelling, path, desired, observed)
        elif implied:
            self.differences.append(Difference("added", path, ABSENT, observed, shape, default=desired))
        else:
            self.differences.append(Difference("changed", path, desired, observed, shape))

    def _embedded(self, desired: Any, observed: Any, shape: Shape, path: Path, format: str, label: str) -> None:
        code = "not-comparable" if _cannot_be_compared(desired, observed) else "changed"
        whole, inner = Difference(code, path, desired, observed, shape), Differ(self._evaluate, self._texts)
        try:
            data = (self._texts or Texts({})).data_of(desired, observed, format)
        except NotData as error:
            whole.why_as_text = str(error)
        else:
            inner._value(*data, shape.inside, path, False, _NO_FIELD)
            if not inner.differences:
                return self._same(label, path, desired, observed)
            if all(len(each.path) > len(path) for each in inner.differences):
                whole.inside = inner.differences
        return self.differences.append(whole)

    def _map(self, desired: Map, observed: Map, shape: Shape, path: Path, implied: bool) -> None:
        field = _Field({} if implied else desired, observed)
        for key, value in desired.items():
            other = observed.get(key, ABSENT)
            if value != other or (type(value) is not str and not truly_equal(value, other)):
                self._field(value, other, shape.child(key), (*path, key), implied, field)
        for key, other in observed.items():
            if key not in desired:
                child = shape.child(key)
                usual = child.usual_default
                if usual and type(other) is type(usual.value) and other == usual.value:  # By far the commonest case.
                    self._same(usual.label, (*path, key), ABSENT, other)
                else:
                    self._field(ABSENT, other, child, (*path, key), implied, field)

    def _field(self, desired: Any, observed: Any, shape: Shape, path: Path, implied: bool, field: _Field) -> None:
        if shape.not_compared:
            return self._same(shape.not_compared, path, desired, observed)
        is_null = desired is None or (type(desired) is Sealed and desired.was_null)
        if is_null and observed is ABSENT and shape.schema.zero is not ABSENT:
            return self._same("schema#empty", path, desired, observed)
        if desired is None and shape.schema.zero is not ABSENT:
            return self._value(desired, observed, shape, path, implied, field)
        no_desired, no_observed = shape.is_blank(desired), shape.is_blank(observed)
        if shape.write_only:
            if no_desired:
                return self._same(shape.write_only.label, path, desired, observed)
            self.differences.append(Difference("write-only", path, desired, ABSENT, shape, rule=shape.write_only))
        elif no_desired and no_observed:
            self._same(shape.empty_is_absent or "schema#empty", path, desired, observed)
        elif no_desired:
            self._undeclared(desired, observed, shape, path, implied, field)
        elif no_observed:
            self._missing(desired, observed, shape, path, implied, field)
        else:
            self._value(desired, observed, shape, path, implied, field)
        return None

    def _undeclared(self, blank: Any, observed: Any, shape: Shape, path: Path, implied: bool, field: _Field) -> None:
        candidates = self._defaults_unless_met(observed, shape, path, field, (blank, observed))
        if candidates is None:
            return
        default = candidates[0] if candidates else ABSENT
        if type(default) is dict and type(observed) is dict:
            self._against_default(default, observed, shape, path)
        elif default is ABSENT and shape.empty_is_absent and type(observed) in (dict, list):
            self._value(type(observed)(), observed, shape, path, implied, field)
        elif blank is ABSENT or blank is None:
            self.differences.append(Difference("added", path, ABSENT, observed, shape, default=default))
        else:
            self.differences.append(Difference("changed", path, blank, observed, shape, default=default))

    def _against_default(self, default: Map, observed: Map, shape: Shape, path: Path) -> None:
        """Compare an undeclared map with its default.

        Nothing in it was declared, so nothing counts as removed. If it lacks a part of the default, the whole map is
        reported as added.
        """
        start = len(self.differences)
        self._map(default, observed, shape, path, True)
        kept = [each for each in self.differences[start:] if each.code != "removed"]
        if start + len(kept) < len(self.differences):
            self.differences[start:] = [Difference("added", path, ABSENT, observed, shape, default=default), *kept]

    def _missing(self, desired: Any, blank: Any, shape: Shape, path: Path, implied: bool, field: _Field) -> None:
        candidates = self._defaults_unless_met(desired, shape, path, field, (desired, blank))
        if candidates is None:
            return
        if not candidates and shape.empty_is_absent and type(desired) in (dict, list):
            self._value(desired, type(desired)(), shape, path, implied, field)
        else:
            code = "removed" if blank is ABSENT or blank is None else "changed"
            self.differences.append(Difference(code, path, desired, blank, shape))

    def _defaults_unless_met(
        self, value: Any, shape: Shape, path: Path, field: _Field, sides: tuple[Any, Any]
    ) -> list[Any] | None:
        """The field's possible default values, or None if `value` has been recorded as a default or as a failure."""
        candidates: list[Any] = []
        for default in shape.defaults:
            if (default.allocated and value is not sides[1]) or (candidates and not default.allocated):
                continue
            if type(value) is type(default.value) and default.is_fixed and identical(default.value, value):
                self._same(default.label, path, *sides)
                return None
            try:
                found = self._candidates(default, value, field)
            except CelError as error:
                failed = Difference("expression-failed", path, *sides, shape, error=str(error), rule=default.rule)
                self.differences.append(failed)
                return None
            if len(found) == 1 and type(found[0]) is dict and type(value) is dict and value is sides[1]:
                # The caller compares a map with its default key by key, which also covers the defaults inside it.
                if identical(found[0], value):
                    self._same(default.label, path, *sides)
                    return None
            elif (default.allocated and found) or any(self._equivalent(each, value, shape, field) for each in found):
                self._same(default.label, path, *sides)
                return None
            candidates = candidates or found
        return candidates

    def _candidates(self, default: Default, value: Any, field: _Field) -> list[Any]:
        rule = default.rule
        if rule is None or default.is_fixed:
            return [default.value]
        names = {"self": field.observed, "declared": field.declared, "value": value}
        if rule.body.when and not self._holds(rule, rule.body.when, names):
            return []
        if default.allocated:
            return [value] if self._holds(rule, default.allocated, names) else []
        if default.value is not ABSENT:
            return [default.value]
        return [found for source in default.computed if (found := self._evaluate(rule, source, names)) is not None]

    def _holds(self, rule: Normalizer, source: str, names: Map) -> bool:
        result = self._evaluate(rule, source, names)
        if not isinstance(result, bool):
            raise CelError("the result is not a boolean")
        return result

    def _list(
        self, desired: list[Any], observed: list[Any], shape: Shape, path: Path, implied: bool, field: _Field
    ) -> None:
        items, keys = shape.items, shape.keys
        unique: set[Hashable] = set()
        if keys and all(type(item) is dict for side in (desired, observed) for item in side):
            left, right = ([alignment.key_of(item, shape) for item in side] for side in (desired, observed))
            pairs, unique = alignment.by_identity(left, right), set(left)
            if left != right or len(unique) < len(left):
                unique = {key for key, count in (Counter(left) | Counter(right)).items() if count == 1}
        elif shape.unordered:
            pairs = alignment.as_multiset(desired, observed, shape, lambda a, b: self._equivalent(a, b, items, field))
        else:
            forms, others = ([frozen(normalize(item, items)) for item in side] for side in (desired, observed))
            if forms != others and Counter(forms) == Counter(others):
                pairs = alignment.by_identity(forms, others)
                moved = Difference("changed", path, desired, observed, shape, reordered=True, partners=pairs)
                self.differences.append(moved)
                return
            pairs = alignment.as_sequence(forms, others)
        if alignment.is_reordered(pairs):
            self._reordered(
                Difference("changed", path, desired, observed, shape, reordered=True, partners=pairs), field
            )
        for one, other in pairs:
            declared, live = ABSENT if one is None else desired[one], ABSENT if other is None else observed[other]
            if identical(declared, live):
                continue
            if unique and (right[other] if other is not None else left[one or 0]) in unique:
                step = Item(one, other, _with_keys(declared, shape), _with_keys(live, shape), keys)
            else:
                flag = _flag(desired, one) or _flag(observed, other)
                step = Item(one, other, declared, live, by_value=bool(shape.unordered), flag=flag)
            if one is None or other is None:
                code = "added" if one is None else "removed"
                self.differences.append(Difference(code, (*path, step), declared, live, items, partners=pairs))
            else:
                self._value(declared, live, items, (*path, step), implied, field)

    def _reordered(self, moved: Difference, field: _Field) -> None:
        desired, observed, shape, path = moved.desired, moved.observed, moved.shape, moved.path
        matters = shape.ordered
        if shape.ordered_when and not matters:
            rule, source = shape.ordered_when
            try:
                matters = self._holds(
                    rule, source, {"self": field.observed, "declared": field.declared, "value": observed}
                )
            except CelError as error:
                failed = Difference("expression-failed", path, desired, observed, shape, error=str(error), rule=rule)
                self.differences.append(failed)
                return
        if matters:
            self.differences.append(moved)
        else:
            self._same(shape.unordered or "schema#order", path, desired, observed)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, Sealed) and bool(value.outline))


def _cannot_be_compared(one: Any, other: Any) -> bool:
    if isinstance(one, Sealed) and isinstance(other, Sealed):
        return one.same_as(other) is None
    if isinstance(one, Opaque) and isinstance(other, Opaque):
        return True
    # A plain value can be compared with a sealed credential: had the two been equal, both would be sealed.
    return any(isinstance(each, Opaque) and not getattr(each, "outline", None) for each in (one, other))


def _flag(items: list[Any], index: int | None) -> str:
    return "" if index is None else item_name(items, index, "")


def _with_keys(item: Any, shape: Shape) -> Any:
    """The item with its default keys filled in, so that a path's filter also matches a side that leaves one out."""
    return item if item is ABSENT else item | {key: alignment.key_value(item, key, shape) for key in shape.keys}
