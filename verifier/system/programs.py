"""Run other people's programs: without a shell, within a time limit, and without repeating what they print."""

from __future__ import annotations

import os
import pathlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from verifier.model.errors import InputError, Problem
from verifier.system.own_outputs import is_own_output

_GIT_SECONDS = 20
_RELAY_SECONDS = 2
_URL_OR_LONG_WORD = re.compile(r"(https?://\S+)|[\w+=-]{20,}")


@dataclass(frozen=True, slots=True)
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


def git_revision(path: pathlib.Path, *others: pathlib.Path, count_ignored: bool = False) -> str | None:
    """The commit that `path` is checked out at, with `-dirty` if it or one of `others` in that work tree differs.

    None outside a repository, or without git.
    """
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    if not any((each / ".git").exists() for each in (folder, *folder.parents)):
        return None

    top, _, commit = (_git(folder, "rev-parse", "--show-toplevel", "HEAD") or "").rpartition("\n")
    if not top:
        return None
    inside = [str(each) for each in (path, *map(pathlib.Path.resolve, others)) if each.is_relative_to(top)]
    ignored = "--ignored=traditional" if count_ignored else "--ignored=no"
    changes = _git(
        folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ignored, "--", *inside
    )

    def counts(change: str) -> bool:
        """A file that verifier wrote beside the sources is no change to them, unless it was named as a source."""
        state, _, name = change.partition(" ")
        file = pathlib.Path(top, name)
        return state not in ("??", "!!") or str(file) in inside or not is_own_output(file)

    return f"{commit}-dirty" if changes is None or any(map(counts, changes.split("\0")[:-1])) else commit


def differs_from_commit(path: pathlib.Path, commit: str) -> bool | None:
    """Whether the file or folder is not as it was in that commit. None if git cannot tell."""
    path = path.resolve()
    if not commit.isalnum() or (revision := git_revision(path, count_ignored=True)) is None:
        return None
    names = _git(path if path.is_dir() else path.parent, "diff-tree", "-r", commit, "HEAD", "--", str(path))
    return revision.endswith("-dirty") or (None if names is None else bool(names))


def _git(folder: pathlib.Path, *arguments: str) -> str | None:
    # A hook's variables would point git at another repository.
    env = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))
    argv = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
    with suppress(InputError):
        done = run_program(argv, cwd=folder, timeout=_GIT_SECONDS, env=env)
        return None if done.code else os.fsdecode(done.out).strip()
    return None


def _stop_group(leader: int) -> None:
    import signal

    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
