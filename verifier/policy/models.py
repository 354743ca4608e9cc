"""The pydantic models that validate policy files. Each is derived from its class in `formats.py`."""

from __future__ import annotations

from dataclasses import MISSING, fields
from typing import TYPE_CHECKING, Any, Self, get_type_hints

from pydantic import Field, create_model, field_validator, model_validator

from verifier.policy import field_types
from verifier.policy.formats import PARTS, POLICY_KINDS, Part, Scoped
from verifier.policy.validation import Strict, listed, validated

if TYPE_CHECKING:
    from verifier.reading import Document

_NARROWING_KEYS = (
    "match",
    "paths",
    "types",
    "codes",
    "checks_waived",
    "when",
    "expires",
    "group",
    "kind",
    "namespace",
    "name",
    "labels",
    "environments",
    "values",
)
_FACTORIES: dict[Any, Any] = {list: field_types.new_list, dict: field_types.new_map}


class _Checked(Strict):
    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _plain(self).check(self.model_fields_set)
        return self


class _Narrowed(_Checked):
    @field_validator(*_NARROWING_KEYS, mode="before", check_fields=False)
    @classmethod
    def _has_a_value(cls, value: Any) -> Any:
        if value is None or {} in listed(value):
            raise ValueError("is empty; give it a value or remove the key")
        return value


def validated_body(document: Document, reference: str) -> tuple[Any, dict[str, Any]]:
    """The document as the class of its `kind`, and as JSON without its defaults. Raises InputError."""
    model = validated(KIND_MODELS[document.value["kind"]], document, code="invalid-policy", reference=reference)
    return _plain(model), model.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def _plain(value: Any) -> Any:
    if isinstance(value, _Checked):
        return PARTS[type(value).__name__](**{name: _plain(each) for name, each in vars(value).items()})
    return [_plain(each) for each in value] if isinstance(value, list) else value


def _derived(part: type[Part], earlier: dict[str, type[Strict]]) -> type[Strict]:
    """In the annotations, the name of another part stands for its model."""
    types = get_type_hints(part, localns=vars(field_types) | earlier, include_extras=True)
    described: dict[str, Any] = {}
    for each in fields(part):
        default = {} if each.default is MISSING else {"default": each.default}
        factory = {} if each.default_factory is MISSING else {"default_factory": _FACTORIES[each.default_factory]}
        described[each.name] = types[each.name], Field(**default, **factory, **each.metadata)
    base = _Narrowed if issubclass(part, Scoped) else _Checked
    about = None if part.__doc__ == part.__name__ else part.__doc__
    return create_model(part.__name__, __base__=base, __doc__=about, **described)


def _models() -> dict[str, type[Strict]]:
    models: dict[str, type[Strict]] = {}
    for name, part in PARTS.items():
        models[name] = _derived(part, models)
    return models


KIND_MODELS = {name: model for name, model in _models().items() if name in POLICY_KINDS}
