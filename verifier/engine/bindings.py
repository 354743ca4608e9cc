"""The names that CEL expressions can read. Each value is computed only when an expression reads it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from verifier.cel.allowance import Allowance
from verifier.model.schema import ABSENT
from verifier.policy.policy import Policy
from verifier.policy.rulebook import Rulebook
from verifier.secrets.masks import shown_value


class Lazy(Mapping[str, Any]):
    """A map in which the values of `later` are computed on first use."""

    __slots__ = ("_known", "_later")

    def __init__(self, known: dict[str, Any], later: Mapping[str, Callable[[], Any]]) -> None:
        self._known = known
        self._later = later

    def __getitem__(self, key: str) -> Any:
        try:
            return self._known[key]
        except KeyError:
            value = self._known[key] = self._later[key]()
            return value

    def __contains__(self, key: object) -> bool:
        return key in self._known or key in self._later

    def __iter__(self) -> Iterator[str]:
        return iter({**self._later, **self._known})

    def __len__(self) -> int:
        return len({**self._later, **self._known})


class _Variables(Mapping[str, Any]):
    """A policy's `variables`, each evaluated on first use. Unlike a `Lazy`, it needs no function for each key."""

    __slots__ = ("_evaluate", "_known", "_sources")

    def __init__(self, known: dict[str, Any], sources: Mapping[str, str], evaluate: Callable[[str], Any]) -> None:
        self._known = known
        self._sources = sources
        self._evaluate = evaluate

    def __getitem__(self, key: str) -> Any:
        if key not in self._known:
            self._known[key] = self._evaluate(self._sources[key])
        return self._known[key]

    def __contains__(self, key: object) -> bool:
        return key in self._sources

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)


class Bindings(Mapping[str, Any]):
    """What one policy's expressions can read: the resource, any extra `names`, and its `params` and `variables`."""

    __slots__ = ("_allowance", "_names", "_policy", "_resource", "_rulebook", "_variables")

    def __init__(
        self, rulebook: Rulebook, policy: Policy, resource: Mapping[str, Any], names: Mapping[str, Any]
    ) -> None:
        self._rulebook = rulebook
        self._policy = policy
        self._resource = resource
        self._names = {**names, "params": policy.params}
        self._variables: dict[str, Any] = {}
        self._allowance = Allowance()

    def __getitem__(self, key: str) -> Any:
        if key in self._names:
            return self._names[key]
        if key != "variables":
            return self._resource[key]
        # Storing this map on `self` would make a reference cycle, which keeps the resource alive until a collection.
        return _Variables(self._variables, self._policy.body.variables, self._value_of)

    def __contains__(self, key: object) -> bool:
        return key in self._policy.variable_names

    def __iter__(self) -> Iterator[str]:
        return iter(self._policy.variable_names)

    def __len__(self) -> int:
        return len(self._policy.variable_names)

    def evaluate(self, source: str) -> Any:
        return self._rulebook.expression(self._policy, source).evaluate(self)

    def holds(self, source: str) -> bool:
        return self._rulebook.expression(self._policy, source).holds(self)

    def cite(self, source: str) -> dict[str, Any]:
        """The values that the expression reads, in a form that is safe to show."""
        cited = self._rulebook.expression(self._policy, source).cite(self)
        return {
            path: "(absent)" if value is ABSENT else shown_value(_plain(value), path.rpartition(".")[2].strip("]'\""))
            for path, value in sorted(cited.items())
        }

    def _value_of(self, source: str) -> Any:
        return self._allowance.value_of(source, self.evaluate)


def _plain(value: Any) -> Any:
    return "(not shown)" if isinstance(value, Lazy | _Variables) else value
