"""Join objects by label selector, in both directions. An index is built once for each kind and namespace."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from verifier.plugin import Entry, EvidenceError, Function, Lookup
from verifier_kubernetes.nodes import child, labels_of, text, version_of
from verifier_kubernetes.scope.selectors import Requirement

Requirements = list[Requirement]

_OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "exists", "DoesNotExist": "!"}
_PLAIN = {("", "Service"), ("", "ReplicationController")}
_BUDGET, _NETWORK_POLICY = ("policy", "PodDisruptionBudget"), ("networking.k8s.io", "NetworkPolicy")
_WORKLOADS = [("batch", "Job"), *(("apps", kind) for kind in ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"))]
_FIELDS = dict.fromkeys([*_PLAIN, _BUDGET, *_WORKLOADS], "spec.selector") | {_NETWORK_POLICY: "spec.podSelector"}
_UNREADABLE_LABEL = "a label that the selector tests is secret, or is not a string"


def join_functions(lookup: Lookup) -> list[Function]:
    joins = _Joins(lookup)
    return [Function("selected", (3,), joins.selected), Function("selecting", (3, 4), joins.selecting)]


class _Joins:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._labelled: dict[tuple[str, str], _LabelIndex] = {}
        self._selectors: dict[tuple[str, str, str], _SelectorIndex] = {}

    def selected(self, kind: str, namespace: str, selector: Any) -> list[dict[str, Any]]:
        """The objects whose labels the selector fits."""
        requirements = requirements_of(selector)
        if requirements is None:
            return []
        entries = self._lookup.entries(kind, namespace)
        if (kind, namespace) not in self._labelled:
            self._labelled[kind, namespace] = _LabelIndex(entries)
        return [entries[at].value for at in self._labelled[kind, namespace].fitting(requirements)]

    def selecting(self, kind: str, namespace: str, labels: Any, field: Any = "") -> list[dict[str, Any]]:
        """The objects whose selector fits the labels."""
        labels = {} if labels is None else labels
        if not (_is_text_map(labels) and isinstance(field, str)):
            raise EvidenceError("selecting() takes a map of labels, and then optionally the path of a field")
        entries = self._lookup.entries(kind, namespace)
        if (kind, namespace, field) not in self._selectors:
            self._selectors[kind, namespace, field] = _SelectorIndex([_selector_of(each, field) for each in entries])
        return [entries[at].value for at in self._selectors[kind, namespace, field].fitting(labels)]


class _LabelIndex:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._labels = [labels_of(entry.value) for entry in entries]
        self._having: dict[tuple[str, str | None], set[int]] = {}
        self._unreadable: set[str] = set()
        for at, labels in enumerate(self._labels):
            for key, value in labels.items():
                self._having.setdefault((key, None), set()).add(at)
                if isinstance(value, str):
                    self._having.setdefault((key, value), set()).add(at)
                else:
                    self._unreadable.add(key)

    def fitting(self, requirements: Requirements) -> list[int]:
        if any(each.values and each.key in self._unreadable for each in requirements):
            raise EvidenceError(_UNREADABLE_LABEL)
        choices = [[self._having.get(mark, set()) for mark in marks] for marks in map(_marks, requirements) if marks]
        fewest = min(choices, key=lambda sets: sum(map(len, sets)), default=None)
        candidates = range(len(self._labels)) if fewest is None else sorted(set[int]().union(*fewest))
        return [at for at in candidates if all(each.matches(self._labels[at]) for each in requirements)]


class _SelectorIndex:
    """Files each selector under its rarest requirement, since many may share one such as `part-of: shop`."""

    def __init__(self, selectors: Sequence[Requirements | None]) -> None:
        self._selectors = {at: each for at, each in enumerate(selectors) if each is not None}
        uses = Counter(mark for selector in self._selectors.values() for each in selector for mark in _marks(each))
        self._filed: dict[tuple[str, str | None], list[int]] = {}
        self._unfiled: list[int] = []
        for at, selector in self._selectors.items():
            choices = filter(None, map(_marks, selector))
            rarest = min(choices, key=lambda marks: sum(uses[mark] for mark in marks), default=[])
            for mark in rarest:
                self._filed.setdefault(mark, []).append(at)
            if not rarest:
                self._unfiled.append(at)

    def fitting(self, labels: dict[str, str]) -> list[int]:
        marks: list[tuple[str, str | None]] = [*labels.items(), *((key, None) for key in labels)]
        candidates = {*self._unfiled, *(at for mark in marks for at in self._filed.get(mark, ()))}
        return [at for at in sorted(candidates) if all(each.matches(labels) for each in self._selectors[at])]


def _marks(requirement: Requirement) -> list[tuple[str, str | None]]:
    """Whatever meets the requirement has one of these labels, where None is any value. Empty for a negative one."""
    if requirement.operator == "exists":
        return [(requirement.key, None)]
    return [(requirement.key, value) for value in requirement.values] if requirement.operator == "in" else []


def _selector_of(entry: Entry, field: str) -> Requirements | None:
    kind = entry.id[:2]
    if not (field := field.removeprefix("$.") or _FIELDS.get(kind, "")):
        raise EvidenceError(
            f"selecting() needs the field with the selector of a {entry.id.kind}, such as 'spec.selector'"
        )
    *above, last = field.split(".")
    selector = child(entry.value, *above).get(last)
    if selector is None and kind == _NETWORK_POLICY and field == _FIELDS[kind]:
        return []
    requirements = requirements_of(selector)
    empty_is_none = kind in _PLAIN or (kind == _BUDGET and version_of(entry.value) == "v1beta1")
    return None if empty_is_none and not requirements else requirements


def requirements_of(selector: Any) -> Requirements | None:
    """Read a LabelSelector or a plain map of labels. None selects nothing, and no requirements select everything."""
    if selector is None:
        return None
    if _is_text_map(selector):
        selector = {"matchLabels": selector}
    if not isinstance(selector, dict) or selector.keys() - {"matchLabels", "matchExpressions"}:
        raise _invalid()
    labels, expressions = selector.get("matchLabels"), selector.get("matchExpressions")
    if not (labels is None or _is_text_map(labels)) or not isinstance(expressions, list | None):
        raise _invalid()
    equal = [Requirement(key, "in", (value,)) for key, value in (labels or {}).items()]
    return [*equal, *_expressions(expressions or [])]


def _expressions(expressions: list[Any]) -> Iterator[Requirement]:
    for each in map(child, expressions):
        key, operator, values = each.get("key"), _OPERATORS.get(text(each.get("operator"))), each.get("values") or []
        is_valid = isinstance(values, list) and all(isinstance(value, str) for value in values)
        if not (is_valid and isinstance(key, str) and operator and bool(values) == (operator in ("in", "notin"))):
            raise _invalid()
        yield Requirement(key, operator, tuple(values))


def _is_text_map(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())


def _invalid() -> EvidenceError:
    return EvidenceError("a selector is neither a map of labels nor valid `matchLabels` and `matchExpressions`")
