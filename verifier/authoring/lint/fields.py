"""Follow fields through the schemas of the kinds that a rule matches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.authoring.lint.diagnostics import LintFault, Steps
from verifier.model.coverage import ANY
from verifier.model.near_misses import did_you_mean
from verifier.model.schema import Schema
from verifier.policy.formats import Match
from verifier.policy.matcher import fits
from verifier.policy.pattern import parse_pattern

Schemas = Mapping[tuple[str, str], Sequence[Schema]]


@dataclass(frozen=True, slots=True)
class Spot:
    """The schemas that a value may have. If there are none, it may be anything."""

    schemas: tuple[Schema, ...] = ()
    name: str = ""
    in_map: bool = False
    """Whether `name` is a key that the user chose, rather than a field of the schema."""

    def field(self, name: str) -> Spot | LintFault:
        found = []
        for schema in self.schemas:
            if inner := schema.fields.get(name) or schema.values:
                found.append(inner)
            elif name.isdigit() or not (_is_scalar(schema) or schema.closed or schema.items):
                return Spot()
        if found or not self.schemas:
            return Spot(tuple(dict.fromkeys(found)), name, all(schema.values for schema in self.schemas))
        if self.in_map and all(map(_is_scalar, self.schemas)):
            message = f"`{self.name}.{name}` reads as a field inside the key `{self.name}`, which holds a scalar"
            return LintFault("error", "dotted-key", message, "Quote the whole key, as in ['app.kubernetes.io/name'].")
        if all(schema.items for schema in self.schemas):
            next_step = "Select its items first: [*] in a path; [0], exists() or all() in CEL."
            return LintFault(
                "error", "no-such-field", f"`{self.name}` is a list, so it has no field `{name}`", next_step
            )
        known = {field for schema in self.schemas for field in schema.fields}
        message = f"`{self.name}` has no field `{name}`{did_you_mean(name, known)}"
        next_step = "Correct it. If it is newer than the schema, add the comment `# lint: allow no-such-field`."
        return LintFault("error", "no-such-field", message, next_step)

    def item(self) -> Spot:
        items = [schema.items for schema in self.schemas if schema.items]
        return Spot(tuple(items), f"{self.name}[*]") if len(items) == len(self.schemas) else Spot()


def _is_scalar(schema: Schema) -> bool:
    is_leaf = not (schema.fields or schema.values or schema.items)
    return is_leaf and (schema.closed or bool(schema.spelling) or isinstance(schema.zero, str | int))


def record(name: str, fields: Sequence[str]) -> Spot:
    return Spot((Schema(fields={field: Schema() for field in fields}, closed=True),), name)


def root_of(matches: Sequence[Match] | None, schemas: Schemas) -> Spot:
    """The schemas of the matched kinds. If an unknown kind may match too, only what all kinds share is known."""
    shared = Spot(tuple(schemas.get((ANY, ANY), ())), "the object")
    found: dict[tuple[str, str], Sequence[Schema]] = {}
    for match in matches or [Match()]:
        for kind in match.kind or [ANY]:
            fitting = {key: each for key, each in schemas.items() if key[1] == kind and fits(match.group, key[0])}
            if kind == ANY or not fitting or not set(match.group or ()) <= {group for group, _ in schemas} - {ANY}:
                return shared
            found |= fitting
    name = " or ".join(dict.fromkeys(kind for _, kind in found))
    return Spot(tuple(schema for versions in found.values() for schema in versions), name)


def follow_path(text: str, steps: Steps, root: Spot) -> Spot | LintFault:
    """Raises ValueError for a path that is not valid."""
    spot, offset = root, 0
    for step in parse_pattern(text).steps:
        if step.after_descent:
            return Spot()
        if step.names is None:
            spot = spot.item()
            for test in step.tests or ():
                for name in _tested_fields(test):
                    if isinstance(fault := spot.field(name), LintFault):
                        return fault._replace(steps=steps, offset=max(text.find(name, offset), 0))
            continue
        for name in step.names:
            start = max(text.find(name, offset), 0)
            offset, found = start + len(name), spot.field(name)
            if isinstance(found, LintFault):
                return found._replace(steps=steps, offset=start)
        spot = found if len(step.names) == 1 and isinstance(found, Spot) else Spot()
    return spot


def _tested_fields(test: object) -> Iterator[str]:
    """The item's own fields that a filter reads."""
    for inner in (*getattr(test, "operands", ()), getattr(test, "target", None)):
        if inner is not None:
            yield from _tested_fields(inner)
    if type(test).__name__ == "Child":
        left = getattr(test, "left", None)
        yield from _tested_fields(getattr(test, "right", None) if type(left).__name__ == "This" else left)
    yield from getattr(test, "fields", ())
