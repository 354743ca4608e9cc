"""Find what is sensitive in a plan, marked or not, and seal it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from verifier.plugin import Sealer, SecretCopies, Unknowable
from verifier_opentofu.format import TofuChange, TofuPlan, block_address

NOT_YET_KNOWN = Unknowable(
    "it is known only after apply", "Apply the plan and verify again, or excuse it with `codes: [not-comparable]`."
)
_QUOTED_KEY = re.compile(r'\[("(?:[^"\\]|\\.)*")\]')
_SHORTEST_DERIVED = 16
"""A shorter computed value, such as a region, is too common to be looked for elsewhere."""


def below(container: Any, step: str | int) -> Any:
    if isinstance(container, dict):
        return container.get(step)
    return container[step] if isinstance(container, list) and isinstance(step, int) and step < len(container) else None


def _steps(value: Any) -> Sequence[str | int]:
    return list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()


def _marked(value: Any, marks: Any) -> list[Any]:
    if marks is True:
        return [] if value is None else [value]
    return [each for step in _steps(marks) for each in _marked(below(value, step), below(marks, step))]


def _references(expression: Any) -> Iterator[str]:
    for step in _steps(expression):
        if step == "references":
            yield from map(block_address, SecretCopies.texts_in(expression[step]))
        if step != "constant_value":
            yield from _references(expression[step])


def planned(value: Any, unknown: Any) -> Any:
    """The planned value, with a placeholder wherever it is not known yet."""
    if unknown is True:
        return NOT_YET_KNOWN
    if isinstance(value, dict) and isinstance(unknown, dict):
        keys = [*value, *(key for key, mark in unknown.items() if mark is True)]
        return {key: planned(value.get(key), unknown.get(key)) for key in keys}
    if isinstance(value, list) and isinstance(unknown, list):
        size = max(len(value), len(unknown))
        return [planned(below(value, index), below(unknown, index)) for index in range(size)]
    return value


def marks_of(change: TofuChange | None) -> list[Any]:
    return [change.before_sensitive, change.after_sensitive] if change else []


class Secrets:
    def __init__(self, plan: TofuPlan, sealer: Sealer) -> None:
        self._copies = SecretCopies()
        self._hidden_keys: dict[str, int] = {}
        self._sealer = sealer
        self._expressions: dict[str, tuple[str, dict[str, Any]]] = {}
        self._sensitive: set[str] = set()
        """What an expression can refer to that is, or holds, a secret."""
        self._read_configuration(plan)
        objects = list(_objects(plan))
        for _, value, marks in objects:
            self._copies.add(_marked(value, marks))
        for address, value, marks in objects:
            if _marked(value, marks) or self._copies.found_in(value) or self._fed_by_secrets(address):
                self._sensitive.add(block_address(address))
        for address, value, _ in objects:
            derived = [below(value, key) for key in self._computed_from_secrets(address, value)]
            self._copies.add([text for text in SecretCopies.texts_in(derived) if len(text) >= _SHORTEST_DERIVED])

    def _read_configuration(self, plan: TofuPlan) -> None:
        root = plan.configuration.root_module
        for name, variable in plan.variables.items():
            # Without its declaration, nothing says that a variable is harmless.
            if name not in root.variables or root.variables[name].sensitive:
                self._copies.add(variable.value)
        for name, output in root.outputs.items():
            self._expressions[f"output.{name}"] = "", {"value": output.expression}
        for prefix, module, _ in root.walk():
            self._expressions |= {prefix + each.address: (prefix, each.expressions) for each in module.resources}
            for name, variable in module.variables.items():
                if variable.sensitive:
                    self._sensitive.add(f"{prefix}var.{name}")
                    self._copies.add(variable.default)
            for call_name, call in module.module_calls.items():
                for name, expression in call.expressions.items():
                    if name in call.module.variables and call.module.variables[name].sensitive:
                        self._copies.add(below(expression, "constant_value"))
                        passed = [each[4:] for each in _references(expression) if each.startswith("var.")]
                        self._copies.add([plan.variables[each].value for each in passed if each in plan.variables])
                    elif self._refers_to_a_secret(prefix, expression):
                        self._sensitive.add(f"{prefix}module.{call_name}.var.{name}")

    def _refers_to_a_secret(self, prefix: str, expression: Any) -> bool:
        return any(prefix + reference in self._sensitive for reference in _references(expression))

    def _fed_by_secrets(self, address: str) -> list[str]:
        prefix, expressions = self._expressions.get(block_address(address), ("", {}))
        return [key for key, expression in expressions.items() if self._refers_to_a_secret(prefix, expression)]

    def _computed_from_secrets(self, address: str, value: Any) -> list[str]:
        """What a provider computes for an object that holds a secret may be a hash of it."""
        block = block_address(address)
        if block not in self._sensitive or block.startswith("output.") or not isinstance(value, dict):
            return []
        _, written = self._expressions.get(block, ("", {}))
        return [
            key
            for key in value
            if key not in written and any(len(text) >= SecretCopies.PART for text in SecretCopies.texts_in(value[key]))
        ]

    def shown_address(self, address: str) -> str:
        """Replace each `for_each` key that gives a secret away with a number, which keeps the instances apart."""

        def shown(found: re.Match[str]) -> str:
            if not self._copies.found_in(found[1][1:-1]):
                return found[0]
            return f"[(secret {self._hidden_keys.setdefault(found[1], len(self._hidden_keys) + 1)})]"

        return _QUOTED_KEY.sub(shown, address)

    def seal(self, address: str, versions: Sequence[Any], marks: Sequence[Any]) -> list[Any]:
        """Seal the versions of one object. What is secret in one is sealed in all, so they stay comparable."""
        hidden = self._fed_by_secrets(address)
        hidden += [key for version in versions for key in self._computed_from_secrets(address, version)]
        return self._sealed(versions, [*marks, dict.fromkeys(hidden, True)], top=True)

    def _sealed(self, versions: Sequence[Any], marks: Sequence[Any], top: bool = False) -> list[Any]:
        if all(version is None for version in versions):
            return list(versions)
        whole = any(mark is True for mark in marks)
        if not top and (whole or any(map(self._gives_away, versions))):
            return [self._seal_whole(version) for version in versions]
        parts = {
            step: self._sealed([below(each, step) for each in versions], [whole or below(each, step) for each in marks])
            for step in dict.fromkeys(step for version in versions for step in _steps(version))
        }
        if not top and len({type(each) for each in versions if each not in (None, NOT_YET_KNOWN)}) > 1:
            # The type changes, so a mark on one shape says nothing of the other.
            holds_secret = any(_marked(version, mark) for version in versions for mark in marks)
            if holds_secret:
                return [self._seal_whole(version) for version in versions]
        return [_rebuilt(version, {step: parts[step][at] for step in parts}) for at, version in enumerate(versions)]

    def _gives_away(self, value: Any) -> bool:
        if isinstance(value, list | Unknowable):
            return False
        return self._copies.found_in(list(value) if isinstance(value, dict) else value)

    def _seal_whole(self, value: Any) -> Any:
        try:
            return self._sealer.seal(json.dumps(value, sort_keys=True).encode())
        except TypeError:  # A part of it is not known yet.
            return NOT_YET_KNOWN


def _rebuilt(value: Any, parts: dict[str | int, Any]) -> Any:
    if isinstance(value, dict):
        return {key: parts[key] for key in value}
    return [parts[index] for index in range(len(value))] if isinstance(value, list) else value


def _objects(plan: TofuPlan) -> Iterator[tuple[str, Any, Any]]:
    """Every version of every object: its address, its value and its marks."""
    for each in (*plan.resource_changes, *plan.resource_drift):
        for marks in marks_of(each.change):
            yield from ((each.address, side, marks) for side in (each.change.before, each.change.after))
    for name, change in plan.output_changes.items():
        for marks in marks_of(change):
            yield from ((f"output.{name}", {"value": side}, {"value": marks}) for side in (change.before, change.after))
    for values in (plan.prior_state.values, plan.planned_values):
        yield from ((each.address, each.values, each.sensitive_values) for each in values.root_module.walk())
        for name, output in values.outputs.items():
            yield f"output.{name}", {"value": output.value}, {"value": output.sensitive}
