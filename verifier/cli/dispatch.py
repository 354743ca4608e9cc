"""Find the command, run it, and turn every way of ending into an exit code.

`verifier --help` loads this module, so what only some commands need is imported on use.
"""

from __future__ import annotations

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

from verifier import __version__
from verifier.cli import console
from verifier.cli.commands import COMMANDS, DELIVERING, TASKS
from verifier.hookspecs import Command
from verifier.model.errors import InputError, Problem

INTERNAL_ERROR = 70
INTERRUPTED = 130

_ABOUT = "Is what runs what we declared, in the right environment, and can we prove it?"
_EXIT_CODES = "exit codes: 0 converged, 1 drift, 2 refused, 3 unknown, 4 pending, 70 internal error"


class _Once(argparse.Action):
    """A flag that takes one value. argparse would keep the last of several, and drop the others in silence."""

    _given: tuple[object, ...] = ()

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if flag and self._given not in ((), (value,)):
            parser.error(f"{flag} is given twice, and takes one value")
        self._given = (value,)
        setattr(namespace, self.dest, value)


class _CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(Problem(message, f"See `{self.prog} --help`.", code="bad-usage"))

    def print_help(self, file: object = None) -> None:
        console.write(self.format_help())  # argparse would hide a failed write.


def program() -> int:
    """Runs `main` as a whole process, which may collect garbage rarely and skip the collection at exit."""
    gc.set_threshold(100_000)
    if "_ARGCOMPLETE" in os.environ:  # A shell asks what may follow the words so far.
        from verifier.cli.completion import complete

        complete(os.environ.get("COMP_LINE", ""), COMMANDS + _plugin_commands())
    is_single = sys.argv[1:2] in (["verify"], ["scan"]) and not any(word.startswith("--wait") for word in sys.argv)
    if is_single:
        gc.disable()  # A single verification keeps all that it reads, so there is nothing to collect.
    for name in ("SIGTERM", "SIGHUP"):  # They unwind as Ctrl-C does, which ends child processes and removes drafts.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    if is_single:
        from verifier.cli.cores import several_cores

        with several_cores(sys.argv):
            code = main()
    else:
        code = main()
    gc.freeze()
    return code


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    delivers = bool(words) and words[0] in DELIVERING
    try:
        try:
            return _dispatch(words)
        except InputError as error:
            if delivers:
                from verifier.cli import delivery

                return delivery.refuse(error, words)
            return console.refuse(error, _asked_format(words))
    except KeyboardInterrupt:
        console.note("Interrupted; there is no verdict.")
        code = INTERRUPTED
    except console.OutputError as error:
        console.note(f"The result could not be written: {error}")
        return INTERNAL_ERROR
    except MemoryError:
        console.note("There is not enough memory, and so no verdict. Allow more, or verify less at once.")
        code = INTERNAL_ERROR
    except BaseException as error:  # Otherwise a library's exit(0) would mean converged, and a crash drift.
        _report_internal_error(error)
        code = INTERNAL_ERROR
    if delivers:
        with suppress(BaseException):  # The fault has been reported, and may happen again here.
            from verifier.cli import delivery

            delivery.abandon(words)
    return code


def _dispatch(words: list[str]) -> int:
    if words == ["--version"]:
        console.write(f"verifier {__version__}\n")
        return 0
    command = _named(words, COMMANDS) or _named(words, _plugin_commands())
    if command is None:
        return _overview(words, TASKS | {"from plugins": _plugin_commands()})
    module = import_module(command.module)
    description = f"{command.summary[:1].upper()}{command.summary[1:]}."
    parser = _CommandParser(
        prog=f"verifier {command.name}", description=description, epilog=_EXIT_CODES, allow_abbrev=False
    )
    for action in (None, "store"):
        parser.register("action", action, _Once)
    module.configure(parser)
    given = argparse.Namespace()
    if parser.get_default("foreign") is not None:  # The command passes the words after `--` to another program.
        own = _own(words)
        words, given.foreign = own, words[len(own) + 1 :]
    try:
        parsed = parser.parse_intermixed_args(words[len(command.name.split()) :], given)
    except SystemExit:  # argparse exits after --help.
        return 0
    except InputError as error:
        if not hasattr(module, "refuse"):
            raise
        # A command that does not print a report, such as `gate`, prints its refusal in its own format.
        return int(module.refuse(error, _asked_format(words)))
    return int(module.run(parsed))


def _own(words: list[str]) -> list[str]:
    return words[: words.index("--")] if "--" in words else words


def _named(words: list[str], commands: list[Command]) -> Command | None:
    return next((each for each in commands if each.name.split() in (words[:1], words[:2])), None)


def _plugin_commands() -> list[Command]:
    from verifier.system.plugins import commands

    return commands()


def _overview(words: list[str], tasks: dict[str, list[Command]]) -> int:
    commands = [each for listed in tasks.values() for each in listed]
    group = [each for each in commands if words and each.name.startswith(f"{words[0]} ")]
    rest = words[1:] if group else words
    if rest and rest[0] not in ("-h", "--help"):
        asked = " ".join(words[: 2 if group else 1])
        meant = " or ".join(f"`{name}`" for name in _meant(asked, [each.name for each in commands]))
        message = f"there is no command `{asked}`" + (f"; did you mean {meant}?" if meant else "")
        raise InputError(Problem(message, "See `verifier --help`.", code="bad-usage"))
    width = max(len(each.name) for each in commands)
    lines = ["usage: verifier COMMAND [--help]", "", _ABOUT, ""]
    for task, listed in ({"commands": group} if group else tasks).items():
        if listed:
            lines += [f"{task}:", *(f"  {each.name:{width}}  {each.summary}" for each in listed), ""]
    lines.append(_EXIT_CODES)
    if not rest:
        # A script that lost its arguments must not look converged.
        console.note(*lines)
        return 2
    console.write("\n".join(lines) + "\n")
    return 0


def _meant(asked: str, names: list[str]) -> list[str]:
    """The commands that lack only their group, or else the one that is spelt most alike."""
    from difflib import get_close_matches

    ungrouped = [name for name in names if name.endswith(f" {asked}")]
    return ungrouped or get_close_matches(asked, [*names, "--help", "--version"], n=1)


def _asked_format(words: list[str]) -> str:
    """The format is read from the raw words, because a usage error must be printed in it too."""
    words = _own(words)
    return "json" if "--format=json" in words or ("--format", "json") in pairwise(words) else "text"


def _report_internal_error(error: BaseException) -> None:
    from traceback import extract_tb

    # The exception's own text may quote a secret, so only its type and place are shown.
    frames = extract_tb(error.__traceback__)
    places = [f"  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    console.note(
        f"Internal error ({type(error).__name__}); there is no verdict. Please report it, with this place:",
        *(places if os.environ.get("VERIFIER_DEBUG") else places[-1:]),
    )
