"""The parameter objects that a binding refers to. They are copied from the same files, or else looked up."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from verifier.plugin import shown_value
from verifier_kubernetes.imports.admission.matching import requirements
from verifier_kubernetes.imports.admission.terms import choice, known_keys
from verifier_kubernetes.imports.draft import Untranslatable, cel, string
from verifier_kubernetes.nodes import Node, child, group_of, labels_of, text
from verifier_kubernetes.schemas.catalog import CRD, Kind, kind_defined_by

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_REFERENCE_KEYS = ("name", "namespace", "selector", "parameterNotFoundAction")


class Parameters:
    def __init__(self, param_kind: Any, reference: Any, kinds: Sequence[Kind], objects: Sequence[Node]) -> None:
        named = known_keys(param_kind, "paramKind", ("apiVersion", "kind"))
        written = known_keys(reference, "paramRef", _REFERENCE_KEYS)
        self.kind, self._group = string(named, "kind"), group_of(named)
        self.name, self.namespace = string(written, "name"), string(written, "namespace")
        self._selector = written.get("selector")
        self.are_required = choice(written, "parameterNotFoundAction", "Deny", "Allow") == "Deny"
        if not (self.kind and string(named, "apiVersion")):
            raise Untranslatable("`paramKind` needs `apiVersion` and `kind`")
        if bool(self.name) == (self._selector is not None):
            raise Untranslatable("`paramRef` needs either `name` or `selector`")
        self._requirements = requirements(self._selector, "selector")
        self._is_namespaced = next((each.namespaced for each in kinds if each[:2] == (self._group, self.kind)), None)
        if self.namespace and self._is_namespaced is False:
            raise Untranslatable(f"`paramRef` names a namespace, but a {self.kind} has none")
        given = [_trimmed(each) for each in objects if self._is_meant(each)]
        self.given = given if self._can_copy(given, objects) else []

    @property
    def need_a_namespace(self) -> bool:
        """Whether they are those in the namespace of each object."""
        return bool(self._is_namespaced) and not self.namespace

    @property
    def are_fixed(self) -> bool:
        """Whether the copies serve every object."""
        return bool(self.given) and bool(self.namespace or not any(map(_namespace_of, self.given)))

    def found(self, namespace: str) -> str:
        """An expression for the list of parameter objects. `namespace` is one for the namespace of the request."""
        if self.are_fixed:
            return "params.given"
        if self.namespace or self._is_namespaced is False:
            return self._lookup(cel(self.namespace))
        looked_up = self._lookup(namespace)
        if self._is_namespaced:
            looked_up = f'(({namespace}) == "" ? [] : {looked_up})'
        elif not self.given:
            looked_up = f'{self._lookup(cel(""))} + (resource.namespace == "" ? [] : {looked_up})'
        if not self.given:
            return looked_up
        here = f"params.given.filter(each, each.metadata.namespace == ({namespace}))"
        return f"size({here}) > 0 ? {here} : {looked_up}"

    def _lookup(self, namespace: str) -> str:
        kind = cel(f"{self.kind}.{self._group}".rstrip("."))
        if self.name:
            return f"related({kind}, {namespace}, {cel(self.name)})"
        return f"selected({kind}, {namespace}, {cel(self._selector)})"

    def _is_meant(self, value: Node) -> bool:
        if (group_of(value), value.get("kind")) != (self._group, self.kind):
            return False
        if self.namespace and _namespace_of(value) not in ("", self.namespace):
            return False
        if self.name:
            return child(value, "metadata").get("name") == self.name
        return all(each.matches(labels_of(value)) for each in self._requirements)

    def _can_copy(self, given: list[Node], objects: Sequence[Node]) -> bool:
        """A copy must hold no secret, must be what the server would store, and must be the only one of its name."""
        if (self._group, self.kind) == ("", "Secret") or shown_value(given) != given or "${" in json.dumps(given):
            return False
        definitions = (each for each in objects if (group_of(each), each.get("kind")) == CRD)
        if any(kind_defined_by(each) == (self._group, self.kind) and _has_defaults(each) for each in definitions):
            return False
        places = [(self.namespace or _namespace_of(each), text(each["metadata"].get("name"))) for each in given]
        return len(set(places)) == len(places) and len({bool(namespace) for namespace, _ in places}) <= 1


def _namespace_of(value: Node) -> str:
    return text(child(value, "metadata").get("namespace"))


def _has_defaults(schema: Any) -> bool:
    if isinstance(schema, dict):
        return "default" in schema or any(map(_has_defaults, schema.values()))
    return isinstance(schema, list) and any(map(_has_defaults, schema))


def _trimmed(value: Node) -> Node:
    metadata = {key: each for key, each in child(value, "metadata").items() if key in ("name", "namespace", "labels")}
    annotations = {key: each for key, each in child(value, "metadata", "annotations").items() if key != _LAST_APPLIED}
    return value | {"metadata": metadata | ({"annotations": annotations} if annotations else {})}
