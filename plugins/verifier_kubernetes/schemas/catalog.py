"""What is known about each kind: its scope and its schema.

The built-in table is the authority for its kinds. For any other kind a CRD comes first, then a server's OpenAPI.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from verifier.plugin import (
    ANY,
    Declaration,
    Entry,
    Observation,
    Schema,
)
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.schemas.openapi import Resource, SchemaReader, resources

_VERSION = re.compile(r"v([0-9]{1,9})(?:(alpha|beta)([0-9]{1,9}))?")

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")


class Kind(NamedTuple):
    group: str
    kind: str
    plural: str
    namespaced: bool
    has_status: bool
    """Whether it has a status subresource."""
    builtin: bool


class _CustomVersion(NamedTuple):
    resource: Resource
    node: Node
    types: Node


class Catalog:
    def __init__(self) -> None:
        self._from_crds: dict[tuple[str, str], dict[str, _CustomVersion]] = {}
        self._from_openapi: dict[tuple[str, str], dict[str, _CustomVersion]] = {}
        self._schemas: dict[tuple[str, str], dict[str, Schema]] = {}

    def add_crd(self, crd: dict[str, Any]) -> None:
        """Learn a kind from its CRD, in place of an earlier one. A CRD that names no kind and scope is skipped."""
        spec = child(crd, "spec")
        (group, kind), plural = kind_defined_by(crd), text(child(spec, "names").get("plural"))
        if not (group and kind and plural and spec.get("scope") in ("Namespaced", "Cluster")):
            return
        versions = {}
        for entry in map(child, sequence(spec.get("versions"))):
            if version := text(entry.get("name")):
                resource = Resource(
                    group,
                    version,
                    kind,
                    plural,
                    namespaced=spec["scope"] == "Namespaced",
                    has_status=child(entry, "subresources").get("status") is not None,
                    type_name=".".join([*reversed(group.split(".")), version, kind]),
                )
                versions[version] = _CustomVersion(resource, child(entry, "schema", "openAPIV3Schema"), {})
        if versions:
            self._from_crds[group, kind] = versions
            self._schemas.pop((group, kind), None)

    def add_openapi(self, document: dict[str, Any]) -> None:
        """Learn the kinds in one group-version's OpenAPI v3 document, whole or from `trim_openapi`."""
        types = child(document, "components", "schemas")
        for resource in resources(document):
            key = resource.group, resource.kind
            if key not in builtin_table().kinds:
                node = child(types, resource.type_name or "")
                self._from_openapi.setdefault(key, {})[resource.version] = _CustomVersion(resource, node, types)
                self._schemas.pop(key, None)

    def kind(self, group: str, kind: str, version: str | None = None) -> Kind | None:
        """Without a known version, a custom kind has a status subresource if any of its versions has one."""
        if (group, kind) in builtin_table().kinds:
            return _builtin_kind(group, kind)
        versions = self._custom_versions(group, kind)
        if not versions:
            return None
        candidates = [versions[version]] if version in versions else list(versions.values())
        resource = candidates[-1].resource
        has_status = any(candidate.resource.has_status for candidate in candidates)
        return Kind(group, kind, resource.plural, resource.namespaced, has_status, builtin=False)

    def kinds(self) -> Iterable[Kind]:
        keys = sorted({*builtin_table().kinds, *self._from_crds, *self._from_openapi})
        return [kind for key in keys if (kind := self.kind(*key))]

    def schema(self, group: str, version: str, kind: str) -> Schema:
        """For an unknown kind, or an unknown version of a custom kind, the schema describes only the metadata."""
        known = self._schemas.setdefault((group, kind), {})
        if version not in known:
            known[version] = self._build_schema(group, version, kind)
        return known[version]

    def closed_schemas(self) -> dict[tuple[str, str], list[Schema]]:
        """The schemas of all versions of all kinds.

        A CRD's map is marked closed where the server prunes other fields.
        """
        found = {
            key: [SchemaReader(each.types, closes=True).root(each.node, None) for each in versions.values()]
            for key, versions in self._from_crds.items()
        }
        for key, row in builtin_table().kinds.items():
            found[key] = [*map(_builtin_schema, row["versions"].values())]
        return found | {("*", "*"): [unknown_schema()]}

    def _build_schema(self, group: str, version: str, kind: str) -> Schema:
        if row := builtin_table().kinds.get((group, kind)):
            return _builtin_schema(row["versions"][_closest_version(version, row["versions"])])
        if custom := self._custom_versions(group, kind).get(version):
            return SchemaReader(custom.types).root(custom.node, custom.resource.type_name)
        return unknown_schema()

    def _custom_versions(self, group: str, kind: str) -> dict[str, _CustomVersion]:
        return self._from_openapi.get((group, kind), {}) | self._from_crds.get((group, kind), {})


@cache
def _builtin_kind(group: str, kind: str) -> Kind:
    row = builtin_table().kinds[group, kind]
    return Kind(group, kind, row["plural"], row["namespaced"], row["hasStatus"], builtin=True)


@cache
def _builtin_schema(type_name: str) -> Schema:
    return Schema(name=type_name, fields=builtin_table().fields(type_name), closed=True)


@cache
def unknown_schema() -> Schema:
    """The schema of a kind of which only the metadata is known."""
    return Schema(fields={"metadata": builtin_table().object_meta()})


def _closest_version(wanted: str, known: Iterable[str]) -> str:
    """The version itself, or else the most mature one of the nearest major version."""
    wanted_major = _version_parts(wanted)[0]

    def distance(version: str) -> tuple[int, ...]:
        major, maturity, minor = _version_parts(version)
        return version != wanted, abs(major - wanted_major), -maturity, -minor

    return min(known, key=distance)


def _version_parts(version: str) -> tuple[int, int, int]:
    match = _VERSION.fullmatch(version)
    return (int(match[1]), ("alpha", "beta", None).index(match[2]), int(match[3] or 0)) if match else (1, 0, 0)


def kind_defined_by(crd: Node) -> tuple[str, str]:
    return text(child(crd, "spec").get("group")), text(child(crd, "spec", "names").get("kind"))


def catalog_of(*sides: Iterable[Entry]) -> Catalog:
    """A catalog with the CRDs among these entries. If two sides define the same kind, the later one wins."""
    catalog = Catalog()
    for entry in (entry for side in sides for entry in side if entry.id[:2] == CRD):
        catalog.add_crd(entry.value)
    return catalog


def real_kinds(declaration: Declaration, observation: Observation) -> set[tuple[str, str]]:
    """The kinds known to exist: those built in, those that the server listed, and those that a CRD defines."""
    builtin = builtin_table().kinds
    served = (sequence(row) for row in sequence(child(observation.details, "search").get("kinds")))
    crds = (each.value for each in (*declaration.entries, *observation.entries) if each.id[:2] == CRD)
    return {
        *builtin,
        *((group, ANY) for group, _ in builtin),
        *((text(row[0]), text(row[1])) for row in served if len(row) > 1),
        *map(kind_defined_by, crds),
    }
