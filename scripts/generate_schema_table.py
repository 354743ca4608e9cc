"""Write plugins/verifier_kubernetes/schemas/builtin-schemas.json, the offline table of built-in kinds.

Kinds, fields, list keys and defaults come from the OpenAPI v3 of a real API server, which this script starts on
loopback with every API version switched on. OpenAPI does not say whether the server keeps a zero value: that follows
from the Go type, a pointer or not, so the script also reads the Go sources.

Put etcd, kube-apiserver and openssl on PATH. Check out the github.com/kubernetes repositories below at the release
branch of that kube-apiserver, in folders of these names, and run:

    python scripts/generate_schema_table.py api apimachinery apiextensions-apiserver kube-aggregator

An entry in the table describes one field, map value or list item:

    type        the name of its type; `types` has the fields of those that are structs
    scalar      the JSON types that the server takes for a scalar, as a key of SCALARS in schemas/builtin_table.py
    values      the entry of a map's values
    items       the entry of a list's items, with `keys` if the list is keyed, or `set`
    spelling    a key of SPELLINGS in schemas/spellings.py
    keepsEmpty  the server tells this field's zero value from no value
    zero        what the server stores for a null map value or list item
    default     what the server stores for an absent field
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from verifier_kubernetes.nodes import Node
from verifier_kubernetes.schemas.builtin_table import SCALARS
from verifier_kubernetes.schemas.openapi import TYPE_SPELLINGS, list_keys, referenced_type, resources

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "plugins" / "verifier_kubernetes" / "schemas" / "builtin-schemas.json"
EVERY_API = ("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")

QUANTITY = "io.k8s.apimachinery.pkg.api.resource.Quantity"
CRD_TYPES = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
# OpenAPI leaves these unions untyped, yet their object form is decoded as a JSONSchemaProps.
SCHEMA_UNIONS = {CRD_TYPES + "JSONSchemaPropsOr" + other for other in ("Array", "Bool", "StringArray")}
# These keep the JSON that they were given, empty or not.
RAW_TYPES = {
    CRD_TYPES + "JSON",
    "io.k8s.apimachinery.pkg.runtime.RawExtension",
    "io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1",
}
ZEROS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}

GO_IMPORT = re.compile(r'^(?:import)?\s+(\w+ )?"(k8s\.io/[^"]+)"', re.MULTILINE)
GO_STRUCT = re.compile(r"^type (\w+) struct \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
GO_ALIAS = re.compile(r"^type (\w+) (?:= )?(\w+\.\w+)$", re.MULTILINE)
GO_FIELD = re.compile(r'^\t(?:\w+\s+)?([\w.*\[\]]+)\s+`[^`]*?json:"([^",]*)', re.MULTILINE)


class GoSources:
    """The Go type of each JSON field, by OpenAPI type name. It relies on the layout that gofmt gives."""

    def __init__(self, folders: list[Path]) -> None:
        self._modules = {folder.resolve().name: folder for folder in folders}
        self._structs = cache(self._read_package)

    def fields(self, type_name: str) -> dict[str, str]:
        package, _, name = type_name.rpartition(".")
        fields = {}
        for json_name, go_type in self._structs(package)[name]:
            fields |= {json_name: go_type} if json_name else self.fields(go_type)
        return fields

    def _read_package(self, package: str) -> dict[str, list[tuple[str, str]]]:
        """Each struct's members. One that is inlined has no JSON name, and its type is given by OpenAPI name."""
        module, *path = package.removeprefix("io.k8s.").split(".")
        structs = {}
        for file in sorted(self._modules[module].joinpath(*path).glob("*.go")):
            if file.name.endswith(("_test.go", ".pb.go")):
                continue
            source = file.read_text(encoding="utf-8")
            packages = {"": package} | {
                alias.strip() or target.rpartition("/")[2]: "io.k8s" + target.removeprefix("k8s.io").replace("/", ".")
                for alias, target in GO_IMPORT.findall(source)
            }
            for name, target in GO_ALIAS.findall(source):
                structs[name] = [("", qualified(target, packages))]
            for name, body in GO_STRUCT.findall(source):
                structs[name] = [
                    (json_name, go_type if json_name else qualified(go_type, packages))
                    for go_type, json_name in GO_FIELD.findall(body)
                ]
        return structs


def qualified(go_type: str, packages: dict[str, str]) -> str:
    alias, _, name = go_type.lstrip("*").rpartition(".")
    return f"{packages.get(alias, alias)}.{name}"


def scalar(node: Node) -> Node:
    name = "-or-".join(sorted(each.get("type", "") for each in node.get("oneOf", [node])))
    return {"scalar": name} if name in SCALARS else {}


class TypeTable:
    def __init__(self, definitions: Node, go: GoSources) -> None:
        self.types: dict[str, Node] = {}
        self._definitions = definitions
        self._go = go

    def add(self, name: str) -> None:
        if name not in self.types:
            fields = self.types[name] = {}
            for field, node in self._definitions[name].get("properties", {}).items():
                fields[field] = self._field(node, self._go.fields(name)[field], owner=name)

    def _field(self, node: Node, go_type: str, owner: str) -> Node:
        entry = self._entry(node)
        is_pointer = go_type.startswith("*")
        if is_pointer or entry.get("type") in RAW_TYPES:
            entry["keepsEmpty"] = True
        # OpenAPI gives the zero value as the default of what is not a pointer.
        if "default" in node and (is_pointer or node["default"]):
            entry["default"] = node["default"]
        if entry.get("type") == QUANTITY and not is_pointer:
            entry["default"] = "0"  # a struct in Go, so never left out
        # Only the core group's defaulting rounds a ResourceList.
        if go_type.lstrip("*") == "ResourceList" and owner.startswith("io.k8s.api.core."):
            entry["values"]["spelling"] = "milliquantity"
        return entry

    def _entry(self, node: Node) -> Node:
        if name := referenced_type(node):
            return self._named(CRD_TYPES + "JSONSchemaProps" if name in SCHEMA_UNIONS else name)
        entry: Node = {}
        if "additionalProperties" in node:
            entry["values"] = self._element(node["additionalProperties"])
        if "items" in node:
            entry["items"] = self._element(node["items"])
        if keys := list_keys(node):
            entry["keys"] = keys
        elif node.get("x-kubernetes-list-type") == "set":
            entry["set"] = True
        if node.get("format") == "byte":
            entry["spelling"] = "base64"
        return entry | scalar(node)

    def _named(self, name: str) -> Node:
        form = scalar(self._definitions[name])
        if name in TYPE_SPELLINGS:
            return {"type": name, "spelling": TYPE_SPELLINGS[name]} | form
        if self._definitions[name].get("type") == "object" and name not in RAW_TYPES:
            self.add(name)
        return {"type": name} | form

    def _element(self, node: Node) -> Node:
        entry = self._entry(node)
        if entry.get("type") == QUANTITY:
            entry["zero"] = "0"
        elif entry.get("type") in self.types:
            entry["zero"] = {}
        elif "type" in node:
            entry["zero"] = ZEROS[node["type"]]
        return entry


def read_server() -> tuple[str, list[Node]]:
    sys.path.insert(0, str(ROOT / "tests"))
    from support.control_plane import ControlPlane

    with tempfile.TemporaryDirectory() as folder, ControlPlane(folder, controllers=False, extra_flags=EVERY_API) as api:
        paths = [path for path in api.request("/openapi/v3")["paths"] if re.fullmatch(r"(api|apis/[^/]+)/v\w+", path)]
        return api.request("/version")["gitVersion"], [api.request(f"/openapi/v3/{path}") for path in sorted(paths)]


def build_table(documents: list[Node], go: GoSources) -> tuple[list[Node], dict[str, Node]]:
    definitions = {name: node for document in documents for name, node in document["components"]["schemas"].items()}
    table = TypeTable(definitions, go)
    kinds: dict[tuple[str, str], Node] = {}
    for resource in (resource for document in documents for resource in resources(document)):
        assert resource.type_name, f"{resource.kind} has no schema"
        table.add(resource.type_name)
        row = kinds.setdefault(
            (resource.group, resource.kind),
            {
                "group": resource.group,
                "kind": resource.kind,
                "plural": resource.plural,
                "namespaced": resource.namespaced,
                "hasStatus": resource.has_status,
                "versions": {},
            },
        )
        row["versions"][resource.version] = resource.type_name
    return [kinds[key] for key in sorted(kinds)], table.types


def render(version: str, kinds: list[Node], types: dict[str, Node]) -> str:
    """JSON with one kind or type on each line, so that a new release gives a readable diff."""

    def compact(value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    kind_lines = ",\n".join(map(compact, kinds))
    type_lines = ",\n".join(f"{compact(name)}:{compact(types[name])}" for name in sorted(types))
    return f'{{"kubernetes":{compact(version)},\n"kinds":[\n{kind_lines}\n],\n"types":{{\n{type_lines}\n}}}}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs=4, type=Path, metavar="FOLDER", help="a checkout of a Go module")
    go = GoSources(parser.parse_args().sources)
    version, documents = read_server()
    kinds, types = build_table(documents, go)
    draft = TABLE.with_suffix(".tmp")
    draft.write_text(render(version, kinds, types), encoding="utf-8")
    draft.replace(TABLE)
    print(f"{TABLE.name}: {len(kinds)} kinds and {len(types)} types of Kubernetes {version}")


if __name__ == "__main__":
    main()
