"""The offline table of built-in kinds and types, which scripts/generate_schema_table.py writes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from verifier.plugin import ABSENT, Schema

OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"
# In a CRD one field has several forms: `additionalProperties` is a map or a boolean.
_SCHEMA_UNION = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps"


class Form(NamedTuple):
    types: tuple[type, ...]
    noun: str


MAP, LIST = Form((dict,), "a map"), Form((list,), "a list")
SCALARS = {
    "string": Form((str,), "text"),
    "boolean": Form((bool,), "a boolean"),
    "integer": Form((int,), "a whole number"),
    "number": Form((int, float), "a number"),
    "integer-or-string": Form((int, str), "a whole number or text"),
    "number-or-string": Form((int, float, str), "a number or text"),
}
FORMS = SCALARS | {"object": MAP, "array": LIST}


@dataclass(eq=False, slots=True)
class FormedSchema(Schema):
    form: Form | None = None
    """The JSON types that the API server accepts here. It is None if any type is accepted, or if that is not known."""

    @property
    def types(self) -> tuple[type, ...]:
        return self.form.types if self.form else ()


class BuiltinTable:
    """Builds each type's schema on first use. All fields of the same type share one `fields` mapping."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.kinds: dict[tuple[str, str], dict[str, Any]] = {(row["group"], row["kind"]): row for row in table["kinds"]}
        self._types: dict[str, dict[str, Any]] = table["types"]
        self._fields: dict[str, dict[str, Schema]] = {}
        self._building = Lock()

    def has_type(self, name: str) -> bool:
        return name in self._types

    def fields(self, name: str) -> dict[str, Schema]:
        with self._building:
            return self._fields_of(name)

    def object_meta(self) -> Schema:
        fields = self.fields(OBJECT_META)
        return Schema(name=OBJECT_META, fields=fields, closed=True, null_is_absent=True, empty_is_absent=True)

    def _fields_of(self, name: str) -> dict[str, Schema]:
        if name not in self._fields:
            fields = self._fields[name] = {}  # It is registered before it is filled, because a type may contain itself.
            for field, entry in self._types[name].items():
                fields[field] = self._schema(entry, is_field=True)
        return self._fields[name]

    def _schema(self, entry: dict[str, Any], *, is_field: bool = False) -> Schema:
        name = entry.get("type")
        is_struct = name in self._types
        is_map = (is_struct and name != _SCHEMA_UNION) or "values" in entry
        return FormedSchema(
            form=MAP if is_map else LIST if "items" in entry else SCALARS.get(entry.get("scalar", "")),
            name=name,
            fields=self._fields_of(entry["type"]) if is_struct else {},
            closed=is_struct,
            values=self._schema(entry["values"]) if "values" in entry else None,
            items=self._schema(entry["items"]) if "items" in entry else None,
            keys=tuple(entry.get("keys", ())),
            unordered=entry.get("set", False),
            spelling=entry.get("spelling"),
            null_is_absent=is_field,
            empty_is_absent=is_field and not entry.get("keepsEmpty", False),
            zero=entry.get("zero", ABSENT),
            default=entry.get("default", ABSENT),
        )


@cache
def builtin_table() -> BuiltinTable:
    return BuiltinTable(json.loads(Path(__file__).with_name("builtin-schemas.json").read_bytes()))
