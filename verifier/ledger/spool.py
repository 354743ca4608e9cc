"""Records that the ledger could not take wait here, one file for each failed write."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from verifier.ledger.chain import Draft, LedgerError, body_text
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.model.times import format_time
from verifier.system.files import write_atomically

FLUSHED = "spool-flushed"
"""The kind of record that follows a batch into the ledger. Its subject is the batch's name."""


class Batch(BaseModel):
    format: Literal["verifier.spool/v1"]
    time: datetime
    actor: str
    reason: str
    attempted: tuple[int, str] | None
    """The `seq` and hash that its last record was given. They show whether a failed commit went through after all."""
    drafts: list[Draft]


class Spool:
    def __init__(self, base: Path, identity: str) -> None:
        root = Path(os.environ.get("VERIFIER_SPOOL") or base / ".verifier-spool").absolute()
        # A folder that several projects share must keep their `ledger.db` apart.
        owner = os.path.realpath(base) if os.environ.get("VERIFIER_SPOOL") else ""
        self._of_project = root / digest([owner, identity])[-16:]
        # A full path or an address means one ledger from anywhere, so its records outlast a checkout that is replaced.
        is_absolute = os.path.isabs(identity) or "://" in identity
        self.folder = root / digest(["", identity])[-16:] if is_absolute else self._of_project

    def keep(
        self, drafts: Sequence[Draft], at: datetime, actor: str, reason: str, attempted: tuple[int, str] | None
    ) -> None:
        content = {"format": "verifier.spool/v1", "time": format_time(at), "actor": actor, "reason": reason}
        listed = [{name: getattr(draft, name) for name in Draft.__dataclass_fields__} for draft in drafts]
        file = self.folder / f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(file, body_text(content | {"attempted": attempted, "drafts": listed}), private=True)
        except (OSError, InputError):
            raise LedgerError(f"{reason}; nor could the records be kept in {self.folder}") from None
        for folder in (self.folder, *self.folder.parents[:2]):
            _sync(folder)

    def files(self) -> list[Path]:
        """The spooled files, oldest first. Version 0.1.0 kept them by project for every ledger."""
        found = [file for folder in {self.folder, self._of_project} for file in _files_in(folder)]
        return sorted(found, key=lambda file: file.name)


def _files_in(folder: Path) -> list[Path]:
    try:
        return [file for file in folder.iterdir() if file.suffix == ".json"]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise LedgerError(f"the spool {folder} cannot be read: {error.strerror}") from None


def read_batch(file: Path) -> Batch | None:
    """None if it is damaged, or from a newer version."""
    try:
        return Batch.model_validate(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Not every file system can sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
