"""Where a channel's accounts are kept, and which process may act on each."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from verifier.ledger.chain import LedgerError
from verifier.ledger.told_table import ToldTable
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.notices.account import Account
from verifier.project.file import Project
from verifier.secrets.key import state_folder
from verifier.system.files import write_atomically

_YIELD_SECONDS = 10.0


class AccountStore:
    """Each account is written to the state folder, and to the ledger if there is one. The later revision counts.

    So the process that holds an account can go on while the ledger is down. Raises LedgerError or InputError.
    """

    def __init__(self, project: Project, channel: str) -> None:
        self._channel = channel
        self._folder = Path(state_folder(), "told", digest(_lasting_path(project.file))[-16:])
        self._table = ToldTable(project.ledger, project.folder, channel) if project.ledger else None
        self._shared = self._table if self._table and self._table.has_locks else None
        self._held: dict[str, BinaryIO | None] = {}
        self._are_locks_lost = False
        self._claims_from = 0.0
        if not self._shared:
            self._make_folder()

    @property
    def is_yielding(self) -> bool:
        """Whoever held an account before an outage knows what was sent during it, and so may take it back first."""
        return time.monotonic() < self._claims_from

    def claim(self, environment: str) -> Account | None:
        """None if another process holds it."""
        if environment not in self._held and not self._lock(environment):
            return None
        return self._read(environment)

    def confirm(self) -> list[str]:
        """Takes the locks again that an outage ended. Returns the environments that another process took meanwhile."""
        if not self._shared:
            return []
        try:
            self._shared.confirm_locks()
            taken = [name for name in self._held if self._are_locks_lost and not self._shared.lock(name)]
        except LedgerError:
            self._shared.close()
            self._claims_from = time.monotonic() + _YIELD_SECONDS
            self._are_locks_lost = True
            raise
        self._are_locks_lost = False
        self._held = {name: None for name in self._held if name not in taken}
        return taken

    def is_outdated(self, environment: str, account: Account) -> bool:
        """Whether another process has written it since."""
        return self._read(environment).revision > account.revision

    def write(self, environment: str, account: Account) -> None:
        text = account.model_dump_json()
        try:
            self._make_folder()
            write_atomically(self._file(environment), text, private=True)
        except InputError:
            if not self._table:
                raise
        if self._table:
            if self._are_locks_lost:
                raise LedgerError("the ledger cannot be reached")
            self._table.write(environment, text)

    def release(self, environment: str) -> None:
        if file := self._held.pop(environment, None):
            file.close()
        elif self._shared and not self._are_locks_lost:
            self._shared.unlock(environment)

    def close(self) -> None:
        for file in filter(None, self._held.values()):
            file.close()
        if self._table:
            self._table.close()

    def _lock(self, environment: str) -> bool:
        if self._shared:
            if self._shared.lock(environment):
                self._held[environment] = None
            return environment in self._held
        self._make_folder()
        try:
            file = self._file(environment).with_suffix(".lock").open("ab")
        except OSError as error:
            raise self._unusable(error) from None
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return False
        self._held[environment] = file
        return True

    def _read(self, environment: str) -> Account:
        texts: list[str | bytes | None] = [self._table.read(environment)] if self._table else []
        try:
            with suppress(FileNotFoundError):
                texts.append(self._file(environment).read_bytes())
        except OSError as error:
            if not self._shared:
                raise self._unusable(error) from None
        accounts = [parse_account(text) for text in texts if text]
        return max(accounts, key=lambda each: each.revision, default=Account())

    def _file(self, environment: str) -> Path:
        return self._folder / f"{digest([self._channel, environment])[-32:]}.json"

    def _make_folder(self) -> None:
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable(error) from None

    def _unusable(self, error: OSError) -> InputError:
        message = f"what the channels were told cannot be kept here: {str(error.strerror).lower()}"
        next_step = "Set XDG_STATE_HOME to a folder that can be written."
        return InputError(Problem(message, next_step, str(self._folder), code="unwritable-file"))


def parse_account(text: str | bytes) -> Account:
    """A damaged account starts afresh, since to tell again is better than to fall silent."""
    try:
        return Account.model_validate_json(text)
    except ValidationError as error:
        if any(each["loc"] == ("format",) for each in error.errors()):
            message = "what this channel was told was stored by a later version of verifier"
            raise InputError(Problem(message, "Upgrade verifier.", code="newer-format")) from None
        return Account()


def _lasting_path(file: str) -> str:
    """Links are not resolved, since one may be moved to each new checkout."""
    here = os.getcwd()
    with suppress(OSError):
        if os.path.samefile(shown := os.environ.get("PWD", ""), here):
            here = shown
    return os.path.normpath(os.path.join(here, file))
