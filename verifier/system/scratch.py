"""Temporary folders for files that may hold secrets."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

# The shell's input is a pipe that nothing writes to, so `read` returns when this process has gone.
_WATCHER = 'read -r _; command -p rm -rf -- "$1"'


@contextmanager
def private_folder() -> Iterator[str]:
    """A folder for this user alone. It is removed afterwards, and also if the process is killed outright."""
    import tempfile

    with ExitStack() as watching, tempfile.TemporaryDirectory(prefix="verifier-") as folder:
        with suppress(OSError):  # Without a shell, the folder is still removed at every other ending.
            watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHER, "sh", folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={},
                start_new_session=True,  # A time-out may kill the whole group of this process.
            )
            watching.enter_context(watcher)
            watching.callback(watcher.kill)
        yield folder
