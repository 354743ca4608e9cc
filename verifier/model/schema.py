"""What a domain knows about the structure of its objects."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from enum import Enum
from typing import Any, Final

from verifier.model.records import record


class _Absent(Enum):
    ABSENT = "absent"


ABSENT: Final = _Absent.ABSENT
"""No value at all, as opposed to a null."""


@record(eq=False, slots=True)
class Schema:
    """One place in an object. `Schema()` knows nothing: every value there counts, and lists are ordered.

    Normalization policies add to this. Schemas may share children and form cycles, and compare by identity.
    """

    name: str | None = None
    """The type that a Normalization rule selects with `types`, such as `io.k8s.api.core.v1.Container`."""
    fields: Mapping[str, Schema] = field(default_factory=dict)
    values: Schema | None = None
    """The schema of every key that `fields` does not list."""
    closed: bool = False
    """`fields` was complete when the schema was made, so any other field is newer than our knowledge."""
    items: Schema | None = None
    keys: tuple[str, ...] = ()
    """The fields that identify an item of this list. A keyed list is unordered."""
    unordered: bool = False
    spelling: str | None = None
    """The name of the domain's function that gives this scalar's canonical form."""
    null_is_absent: bool = False
    empty_is_absent: bool = False
    """The target does not tell `false`, `0`, `""`, `[]` or `{}` here from no value."""
    zero: Any = ABSENT
    """What the target stores for a null that it cannot drop, such as `""` in a map of strings."""
    default: Any = ABSENT

    @property
    def types(self) -> tuple[type, ...]:
        """The JSON types that a value here may have, for lint. It is empty if they are not known."""
        return ()
