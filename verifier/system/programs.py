"""Run other people's programs: without a shell, within a time limit, and without repeating what they print."""

from __future__ import annotations

import os
import pathlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import field

from verifier.model.errors import InputError, Problem
from verifier.model.records import record

_RELAY_SECONDS = 2
_URL_OR_LONG_WORD = re.compile(r"(https?://\S+)|[\w+=-]{20,}")


@record(frozen=True, slots=True)
class Finished:
    """Both streams may hold secrets, so neither may be shown."""

    code: int
    out: bytes = field(repr=False)
    err: bytes = field(repr=False)


def run_program(
    argv: Sequence[str],
    *,
    cwd: pathlib.Path,
    timeout: float | None,
    env: Mapping[str, str | None] | None = None,
    prompts: bool = False,
    reads_input: bool = False,
) -> Finished:
    """`env` changes the inherited variables; None unsets one. Raises InputError if it cannot start or end in time.

    A program that `prompts` may use the terminal, and its standard error goes to the user instead of into the result.
    """
    import subprocess

    variables = {name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    with _way_to_the_user() if prompts else nullcontext(subprocess.PIPE) as errors:
        try:
            # In a session of its own it cannot prompt on the terminal, and its children can be stopped with it.
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=variables,
                stdin=None if reads_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=not prompts,
            )
        except (OSError, ValueError) as error:
            cause = "it was not found" if isinstance(error, FileNotFoundError) else getattr(error, "strerror", error)
            next_step = "Install it, and check that it is on PATH and executable."
            raise InputError(Problem(f"`{argv[0]}` cannot be run: {cause}", next_step)) from None
        with process:
            try:
                out, err = process.communicate(timeout=timeout)
            except BaseException as error:
                _stop_group(process.pid)
                process.kill()
                if not isinstance(error, subprocess.TimeoutExpired):
                    raise
                message = f"`{argv[0]}` did not finish in {timeout:g} seconds"
                raise InputError(Problem(message, "Run it yourself to see what it waits for.")) from None
    return Finished(process.returncode, out, err or b"")


@contextmanager
def _way_to_the_user() -> Iterator[int | None]:
    """A terminal is given to the program directly. Anything else may be a log, so credentials are masked first."""
    if os.isatty(2):
        yield None
        return
    import threading

    source, sink = os.pipe()
    relay = threading.Thread(target=_relay, args=(source,), daemon=True)
    relay.start()
    try:
        yield sink
    finally:
        os.close(sink)
        relay.join(_RELAY_SECONDS)  # A browser that the program started may hold the pipe open.


def _relay(source: int) -> None:
    from verifier.secrets.masks import MASK, shown_value

    def masked(line: str) -> str:
        """A login's URL has to stay whole. Any other long word that is more than letters may be a token."""
        return _URL_OR_LONG_WORD.sub(lambda word: word[0] if word[1] or word[0].isalpha() else MASK, shown_value(line))

    in_key = False
    with open(source, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            # The body of a PEM key is dropped, since no single line of it can be recognised as a secret.
            shown = "" if in_key else f"{masked(line.rstrip())}\n"
            in_key = (in_key or "-----BEGIN" in line) and "-----END" not in line
            with suppress(OSError):
                os.write(2, shown.encode())


def _stop_group(leader: int) -> None:
    import signal

    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
