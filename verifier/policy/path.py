"""The one path type: for differences, ignore rules, ownership and citations."""

from __future__ import annotations

import re
from typing import Any

from verifier.model.records import record
from verifier.model.schema import ABSENT
from verifier.secrets.masks import shown_value

_BARE_FIELD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\Z")
# The JSONPath parser takes these for keywords.
_RESERVED = re.compile(r"(where|wherenot|true|false|null)\Z", re.IGNORECASE)
_NEEDS_ESCAPE = re.compile(r"[\\'\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@record(frozen=True, slots=True)
class Item:
    """A step into a list. It carries the item from each side, because filters test them."""

    desired_index: int | None
    observed_index: int | None
    desired: Any = ABSENT
    observed: Any = ABSENT
    keys: tuple[str, ...] = ()
    """The fields that tell this item from the others, if any do."""
    by_value: bool = False
    """The list is a set, so a scalar item is named by its value."""
    flag: str = ""
    """The command-line flag before the item, if it says that the item is a credential."""

    @property
    def index(self) -> int:
        return self.observed_index if self.observed_index is not None else self.desired_index or 0

    @property
    def sides(self) -> list[Any]:
        return [side for side in (self.desired, self.observed) if side is not ABSENT]

    def is_like(self, item: Any) -> bool:
        """Whether that is the declared item. It may leave out a key that has a default."""
        if self.keys and isinstance(item, dict) and isinstance(self.desired, dict):
            said = [key for key in self.keys if key in item]
            return bool(said) and all(item[key] == self.desired.get(key) for key in said)
        return bool(item == self.desired)

    def position_in(self, items: Any) -> int | None:
        """Where a list has the declared item. The list may be a part of the declared one, or a source of it."""
        if not isinstance(items, list) or self.desired_index is None:
            return None
        found = [index for index, item in enumerate(items) if self.is_like(item)]
        if found:
            return self.desired_index if self.desired_index in found else found[0]
        return self.desired_index if not self.keys and self.desired_index < len(items) else None

    def __str__(self) -> str:
        sides = self.sides
        if self.keys:
            terms = [(f"@{_field(key)}", [side.get(key) for side in sides]) for key in self.keys]
        else:
            terms = [("@", sides)] if self.by_value else []
        if terms and all(_can_name_an_item(values) for _, values in terms):
            return f"[?({' && '.join(f'{subject}=={_literal(values[0])}' for subject, values in terms)})]"
        return f"[{self.index}]"


Segment = str | Item
Path = tuple[Segment, ...]


def format_path(path: Path) -> str:
    """JSONPath that an ignore rule accepts as it is."""
    return "$" + "".join(_field(step) if isinstance(step, str) else str(step) for step in path)


def declared_steps(path: Path) -> list[str | int]:
    """As much of the path as exists in the declaration, in plain keys and positions."""
    steps: list[str | int] = []
    for step in path:
        if isinstance(step, str):
            steps.append(step)
        elif step.desired_index is None:
            break
        else:
            steps.append(step.desired_index)
    return steps


def last_field(path: Path) -> str:
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def value_name(path: Path) -> str:
    """What people call the value there: for `{name: X, value: ...}` that is X."""
    if len(path) > 1 and path[-1] == "value" and isinstance(item := path[-2], Item):
        return " ".join(str(side.get("name", "")) for side in item.sides if isinstance(side, dict))
    return last_field(path)


def _can_name_an_item(values: list[Any]) -> bool:
    first = values[0]
    return type(first) in (str, int) and all(value == first for value in values) and shown_value(first) == first


def _field(name: str) -> str:
    return f".{name}" if _BARE_FIELD.match(name) and not _RESERVED.match(name) else f"[{_literal(name)}]"


def _literal(value: str | int) -> str:
    if isinstance(value, int):
        return str(value)
    return "'" + _NEEDS_ESCAPE.sub(lambda found: _escape(found[0]), value) + "'"


def _escape(character: str) -> str:
    return "\\" + character if character in "\\'" else f"\\u{ord(character):04x}"
