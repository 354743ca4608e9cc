"""Read the OpenAPI v3 schemas of custom and aggregated kinds. A malformed part is treated as if it were missing."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from verifier.plugin import ABSENT, Schema
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.schemas.builtin_table import FORMS, Form, FormedSchema, builtin_table
from verifier_kubernetes.schemas.spellings import is_duration

MAX_DEPTH = 100
GVK = "x-kubernetes-group-version-kind"
TYPE_SPELLINGS = {
    "io.k8s.apimachinery.pkg.api.resource.Quantity": "quantity",
    "io.k8s.apimachinery.pkg.apis.meta.v1.Time": "time",
    "io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime": "instant",
}
_FORMAT_SPELLINGS = {"byte": "base64", "date-time": "instant"}
_QUANTITY_PATTERN_MARK = "([KMGTPE]i)|[numkMGTPE]"
_RESOURCE_PATH = re.compile(
    r"/(?:api|apis/[^/]+)/[^/]+/(?P<namespace>namespaces/\{namespace\}/)?"
    r"(?P<plural>[^/{]+)(?:/\{name\}(?P<status>/status)?)?"
)
_KEYWORDS_READ = (
    "default",
    "format",
    "nullable",
    "type",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-patch-merge-key",
    GVK,
)


@dataclass(slots=True)
class Resource:
    """One version of a kind, as a CRD or an OpenAPI document describes it."""

    group: str
    version: str
    kind: str
    plural: str
    namespaced: bool = False
    has_status: bool = False
    type_name: str | None = None


def referenced_type(node: Node) -> str | None:
    wrapped = sequence(node.get("allOf"))
    reference = node.get("$ref") or (child(wrapped[0]).get("$ref") if len(wrapped) == 1 else None)
    return text(reference).rpartition("/")[2] or None


def list_keys(node: Node) -> tuple[str, ...]:
    keys = sequence(node.get("x-kubernetes-list-map-keys")) or [node.get("x-kubernetes-patch-merge-key")]
    return tuple(keys) if all(map(text, keys)) else ()


def resources(document: Node) -> list[Resource]:
    """The kinds that a document serves. Their scope and status subresource show only in its paths."""
    found: dict[tuple[str, str, str], Resource] = {}
    for path, operations in child(document, "paths").items():
        match, identity = _RESOURCE_PATH.fullmatch(path), _served_kind(operations)
        if match and identity:
            resource = found.setdefault(identity, Resource(*identity, plural=match["plural"]))
            resource.namespaced |= bool(match["namespace"])
            resource.has_status |= bool(match["status"])
    for name, node in child(document, "components", "schemas").items():
        for identity in map(_identity, sequence(child(node).get(GVK))):
            if identity in found:
                found[identity].type_name = name
    return list(found.values())


def trim_openapi(document: Node, kinds: Collection[str]) -> Node:
    """The part of a document that `Catalog.add_openapi` reads for the kinds with these names.

    What the built-in table already knows is left out, so `paths` is empty if the document adds nothing.
    """
    table, types = builtin_table(), child(document, "components", "schemas")
    wanted = {
        (resource.group, resource.version, resource.kind): resource
        for resource in resources(document)
        if resource.kind in kinds and (resource.group, resource.kind) not in table.kinds
    }
    paths = {
        path: {"get": {GVK: dict(zip(("group", "version", "kind"), identity, strict=True))}}
        for path, operations in child(document, "paths").items()
        if _RESOURCE_PATH.fullmatch(path) and (identity := _served_kind(operations)) in wanted and identity
    }
    kept: Node = {}
    waiting = [resource.type_name for resource in wanted.values() if resource.type_name]
    while waiting:
        name = waiting.pop()
        if name not in kept and not table.has_type(name):
            kept[name] = _trimmed(child(types, name), waiting, 0)
    return {"paths": paths, "components": {"schemas": dict(sorted(kept.items()))}}


def _trimmed(node: Node, references: list[str], depth: int) -> Node:
    if depth > MAX_DEPTH:
        return {}
    kept = {keyword: node[keyword] for keyword in _KEYWORDS_READ if keyword in node}
    if _is_quantity(node):
        kept["pattern"] = node["pattern"]
    if is_duration(node):
        kept["format"] = "duration"
    if name := referenced_type(node):
        kept["$ref"] = f"#/components/schemas/{name}"
        references.append(name)
    if properties := child(node, "properties"):
        kept["properties"] = {key: _trimmed(child(properties, key), references, depth + 1) for key in properties}
    for keyword in ("items", "additionalProperties"):
        if isinstance(node.get(keyword), dict):
            kept[keyword] = _trimmed(node[keyword], references, depth + 1)
    return kept


def _served_kind(operations: Any) -> tuple[str, str, str] | None:
    return _identity(child(operations, "get", GVK) or child(operations, "post", GVK))


def _identity(gvk: Any) -> tuple[str, str, str] | None:
    group, version, kind = (text(child(gvk).get(part)) for part in ("group", "version", "kind"))
    return (group, version, kind) if version and kind else None


def _spelling(node: Node) -> str | None:
    if _is_quantity(node):
        return "quantity"
    return "duration" if is_duration(node) else _FORMAT_SPELLINGS.get(text(node.get("format")))


def _is_quantity(node: Node) -> bool:
    return node.get("x-kubernetes-int-or-string") is True and _QUANTITY_PATTERN_MARK in text(node.get("pattern"))


def _form(node: Node) -> Form | None:
    return FORMS.get("integer-or-string" if node.get("x-kubernetes-int-or-string") is True else text(node.get("type")))


def _is_complete(node: Node) -> bool:
    """Whether the node allows no fields other than its listed properties."""
    opening = ("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource", "additionalProperties")
    is_scalar = node.get("type") in ("string", "integer", "number", "boolean")
    return is_scalar or (bool(node.get("properties")) and not any(map(node.get, opening)))


class SchemaReader:
    """Turns schema nodes into Schemas. `types` are the named nodes that a `$ref` may point to."""

    def __init__(self, types: Node, *, closes: bool = False) -> None:
        self._types = types
        self._closes = closes
        self._types_are_hints = False
        self._fields: dict[int, dict[str, Schema]] = {}

    def root(self, node: Node, name: str | None) -> Schema:
        # An aggregated server refers to Go types, which may accept more JSON types than they publish, so its types are
        # not enforced. A CRD's schema has no such references.
        self._types_are_hints = any(
            referenced_type(child(node, "properties", key)) for key in child(node, "properties") if key != "metadata"
        )
        schema = self._schema(node, 0)
        envelope = {"apiVersion": Schema(), "kind": Schema()} if schema.closed else {}
        return Schema(name, envelope | _with_object_meta(schema), schema.values, schema.closed)

    def _schema(self, node: Node, depth: int) -> Schema:
        if depth > MAX_DEPTH:
            return Schema()
        name = referenced_type(node)
        if name and builtin_table().has_type(name):
            return Schema(name=name, fields=builtin_table().fields(name), closed=True)
        if name in TYPE_SPELLINGS:
            return Schema(name=name, spelling=TYPE_SPELLINGS[name])
        if name:
            node = child(self._types, name) | node
        schema = FormedSchema(
            form=None if self._types_are_hints else _form(node),
            name=name,
            fields=self._properties(node, depth),
            closed=self._closes and _is_complete(node),
            keys=list_keys(node),
            unordered=node.get("x-kubernetes-list-type") == "set",
            spelling=_spelling(node),
        )
        if isinstance(node.get("items"), dict):
            schema.items = self._element(node["items"], depth + 1, drops_null=False)
        if isinstance(node.get("additionalProperties"), dict):
            schema.values = self._element(node["additionalProperties"], depth + 1, drops_null=True)
        if node.get("x-kubernetes-embedded-resource") is True:
            schema.fields = _with_object_meta(schema)
        return schema

    def _properties(self, node: Node, depth: int) -> dict[str, Schema]:
        properties = child(node, "properties")
        if not properties:
            return {}
        if id(properties) not in self._fields:
            # It is registered before it is filled, because a type may contain itself.
            fields = self._fields[id(properties)] = {}
            for key in properties:
                fields[key] = self._field(child(properties, key), depth + 1)
        return self._fields[id(properties)]

    def _field(self, node: Node, depth: int) -> Schema:
        schema = self._schema(node, depth)
        schema.null_is_absent = node.get("nullable") is not True
        if node.get("default") is not None:
            schema.default = _with_inner_defaults(node["default"], schema, depth)
        return schema

    def _element(self, node: Node, depth: int, *, drops_null: bool) -> Schema:
        """The schema of a list item or a map value. The server uses its default only to replace a null."""
        schema = self._field(node, depth)
        if schema.null_is_absent:
            schema.zero = schema.default
            schema.null_is_absent = drops_null and schema.zero is ABSENT
        schema.default = ABSENT
        return schema


def _with_object_meta(schema: Schema) -> dict[str, Schema]:
    return {**schema.fields, "metadata": builtin_table().object_meta()}


def _with_inner_defaults(value: Any, schema: Schema | None, depth: int) -> Any:
    """A default as it is stored: the server goes on to fill in the defaults inside it."""
    if schema is None or depth > MAX_DEPTH:
        return value
    if isinstance(value, list):
        return [_with_inner_defaults(item, schema.items, depth + 1) for item in value]
    if isinstance(value, dict):
        defaults = {key: field.default for key, field in schema.fields.items() if field.default is not ABSENT}
        return defaults | {
            key: _with_inner_defaults(inner, schema.fields.get(key, schema.values), depth + 1)
            for key, inner in value.items()
        }
    return value
