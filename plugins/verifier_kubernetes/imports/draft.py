"""The policies that one object of another tool becomes."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from verifier.plugin import Document, InputError, Problem, Translation
from verifier_kubernetes.nodes import child, text


class Untranslatable(Exception):
    """A rule has no faithful translation. The message says why."""


def cel(value: Any) -> str:
    """The value as a CEL literal."""
    return json.dumps(value, ensure_ascii=False)


def mapping(document: Document, keys: Collection[str]) -> dict[str, Any]:
    """The document as a map. An unknown key might narrow the rule, so it raises Untranslatable."""
    if not isinstance(document.value, dict):
        raise Untranslatable("this must be a map")
    if unknown := sorted(document.value.keys() - set(keys)):
        raise Untranslatable(f"the key `{unknown[0]}` is not known")
    return document.value


def string(holder: dict[str, Any], key: str) -> str:
    value = holder.get(key)
    if value is not None and not isinstance(value, str):
        raise Untranslatable(f"`{key}` must be a string")
    return value or ""


class PolicyDraft:
    def __init__(self, document: Document, result: Translation, names: set[str], *, declared: bool = False) -> None:
        """`declared` says that the object is a built one, whose policies are applied at once and not written out."""
        self.is_built = declared
        self.has_variables = not declared
        self.rule_places: dict[str, Document] = {}
        self.lost_checks: list[tuple[dict[str, Any], Document, str]] = []
        """For each health check without a translation: the heading of its Predicate, its place and the cause."""
        self._at = document
        self.document = document
        self._result = result
        self._names = names
        kind, metadata = text(document.value.get("kind")), child(document.value, "metadata")
        name = text(metadata.get("name") or metadata.get("generateName")) or "unnamed"
        self.origin = f"{kind} {name}"
        parts = ["declared", kind.lower(), text(metadata.get("namespace"))] if declared else ["imported", kind.lower()]
        self._name = re.sub(r"[^A-Za-z0-9._/-]", "-", "/".join([*parts, name]))[:120]
        self._rules: list[dict[str, Any]] = []
        self._policies: list[dict[str, Any]] = []

    @contextmanager
    def attempt(self, at: Document, what: str) -> Iterator[None]:
        outer, self._at = self._at, at
        try:
            yield
        except (Untranslatable, InputError) as cause:
            self.skip(at, f"{what}: {cause}")
        finally:
            self._at = outer

    @contextmanager
    def attempt_check(self, at: Document, what: str, match: dict[str, Any]) -> Iterator[None]:
        """Like `attempt`, for a health check of the objects that fit `match`. Without it, their health is unknown."""
        try:
            yield
        except (Untranslatable, InputError) as cause:
            if self.is_built:
                heading = self._heading("Predicate", "/health") | ({"match": match} if match else {})
                self.lost_checks.append((heading, at, f"{what}: {cause}"))
            else:
                self.skip(at, f"{what}: {cause}")

    def refuse_variables(self, value: Any) -> None:
        if self.has_variables and "${" in json.dumps(value):
            why = "the cluster may have given" if self.is_built else "is known only when it is built"
            raise Untranslatable(f"it holds a variable, which {why}")

    def skip(self, at: Document, message: str) -> None:
        next_step = "Write it by hand if you need it; docs/policies.md describes the format."
        self._result.untranslated.append(Problem(message, next_step, at.file, at.line))

    def note(self, at: Document, message: str, next_step: str) -> None:
        self._result.notes.append(Problem(message, next_step, at.file, at.line))

    def note_empty(self, at: Document, source: str) -> None:
        self.note(at, f"an entry of {source} names nothing to ignore, so it becomes no rule", "Complete or remove it.")

    def items(self, holder: Document, *keys: str, at: Document | None = None) -> list[Document]:
        """The items of the list at `keys`, if there is one."""
        value = holder.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None and not isinstance(value, list):
            self.skip(at or holder.child(keys), f"`{keys[-1]}` must be a list")
            return []
        return [holder.child([*keys, index]) for index in range(len(value or ()))]

    def rule(self, source: str, **keys: Any) -> None:
        rule = {"name": f"rule-{len(self._rules) + 1}"} | {key: value for key, value in keys.items() if value}
        how = "Declared in" if self.is_built else "Imported from"
        self._rules.append(deepcopy(rule) | {"reason": f"{how} {source} of {self.origin}"})
        self.rule_places[rule["name"]] = self._at

    def policy(self, at: Document, kind: str, suffix: str, **body: Any) -> None:
        policy = self._heading(kind, suffix) | {key: value for key, value in body.items() if value}
        self._policies.append(policy)
        self._result.policies.append((policy, at))

    def _heading(self, kind: str, suffix: str) -> dict[str, Any]:
        name = stem = self._name + re.sub(r"[^A-Za-z0-9._/-]", "-", suffix)[:70]
        number = 1
        while name in self._names:
            name = f"{stem}-{(number := number + 1)}"
        self._names.add(name)
        return {"apiVersion": "verifier/v1", "kind": kind, "metadata": {"name": name, "version": "1.0.0"}}

    def finish(self) -> None:
        if self._rules:
            self.policy(self.document, "IgnorePolicy", "", rules=self._rules)

    def confine(self, *, among_others: bool) -> None:
        """Note that these policies are for one application's objects.

        Only the user knows which environment has those.
        """
        for metadata in (policy["metadata"] for policy in self._policies):
            next_step = "Use it only in an environment that declares those objects."
            if among_others:
                metadata["optIn"] = True
                next_step = "It is opt-in: name it under `enable` in the environment that declares those objects."
            self.note(self.document, f"{metadata['name']} is meant for the objects of {self.origin}", next_step)
