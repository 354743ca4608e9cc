"""What every stored JSON file starts with: `format`, which names its kind and version, and `digest`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.model.records import record
from verifier.model.versions import refuse_newer


@record(frozen=True, slots=True)
class FileFormat:
    noun: str
    again: str
    """The next step for a user whose file is damaged."""

    @property
    def mark(self) -> str:
        """How `format` begins, in any version."""
        return f"verifier.{self.noun}/"

    @property
    def name(self) -> str:
        """The `format` that this release writes."""
        return f"{self.mark}v1"

    def is_claimed_by(self, data: object) -> bool:
        """Whether the data says that it is of this kind, in any version."""
        stated = data.get("format") if isinstance(data, Mapping) else None
        return isinstance(stated, str) and stated.startswith(self.mark)

    def is_current(self, data: object, file: str, line: int | None = None) -> bool:
        """Whether the data is of the version that this release reads. Raises InputError if it is of a later one."""
        stated = data.get("format") if isinstance(data, Mapping) else None
        refuse_newer(stated, self.name, file, line)
        return stated == self.name

    def with_digest(self, content: Mapping[str, Any]) -> dict[str, Any]:
        """`content` already has its `format`, and is spelt as the reader will spell it (1, not 1.0)."""
        return {"format": self.name, "digest": content_digest(content), **content}

    def check(self, data: Mapping[str, Any], file: str) -> None:
        """Raises InputError unless the version is known and the content matches its digest."""
        if not self.is_current(data, file):
            raise self.damaged(f"its format is not {self.name}", file)
        if data.get("digest") != content_digest(data):
            raise self.damaged("its content does not match its digest", file)

    def damaged(self, cause: str, file: str) -> InputError:
        message = f"the {self.noun} was edited or is damaged: {cause}"
        return InputError(Problem(message, self.again, file, code=f"damaged-{self.noun}"))


def content_digest(data: Mapping[str, Any]) -> str:
    return digest({key: part for key, part in data.items() if key != "digest"})


SNAPSHOT = FileFormat("snapshot", "Observe again.")
BUNDLE = FileFormat("bundle", "Verify again with --bundle.")
EXPORT = FileFormat("export", "Export to a new folder.")
RENDER = FileFormat("render", "Save it again with `verifier config show -o`.")
