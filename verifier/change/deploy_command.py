"""Run the user's deploy command, hand it the approved render, and mask its arguments for the ledger."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from verifier.domain.base import Domain
from verifier.domain.capabilities import SupportsPlans, implements
from verifier.domain.question import Question
from verifier.model.errors import InputError, Problem
from verifier.secrets.masks import MASK, masked_text
from verifier.system.scratch import private_folder

CANNOT_START = 127
_STANDARD_ERROR = 2
_PLACEHOLDER = re.compile(r"(-[\w-]+=)?\{(\w+)\}")
_LONG_FLAG = re.compile(r"--[a-z]+(?:-[a-z]+)*(?==|\Z)")


@dataclass(frozen=True, slots=True)
class DeployCommand:
    argv: Sequence[str]
    domain: Domain
    question: Question
    plan_id: str

    def check(self) -> None:
        """Refuses a mistyped command before it starts, because an approved plan can be run only once."""
        if not self.argv:
            raise InputError(Problem("no command is given", "Put your deploy command after `--`.", code="bad-usage"))
        problems, values = [], self.values("a path")
        if not shutil.which(self.argv[0]):
            problems.append((f"`{self.shown()[0]}` cannot be run", "Check that it is on PATH and executable."))
        for found in filter(None, map(self._placeholder, self.argv)):
            flag, name = found.groups()
            if flag:
                problems.append((f"{{{name}}} must be a whole argument", f"Write `{flag[:-1]} {{{name}}}`."))
            elif name == "render" and not values[name]:
                message = f"the domain {self.domain.name} has no single file to hand to a deploy command"
                problems.append((message, "Drop {render}, and let the command read your sources."))
            elif not values[name]:
                problems.append((f"the environment has no {name}", f"State it in verifier.yaml, or drop {{{name}}}."))
        if problems:
            raise InputError(Problem(*each, code="bad-usage") for each in problems)

    def shown(self) -> list[str]:
        """The program, placeholders and the names of long flags. Any other argument may be a secret."""
        program, *arguments = self.argv
        name, equals, _ = program.partition("=")
        shown = (each if self._placeholder(each) else _masked(each) for each in arguments)
        return [name + equals + MASK if equals else masked_text(program), *shown]

    def run(self, render_path: str) -> int:
        """Returns the exit code, or the negated signal. The output may hold secrets, so it is never recorded."""
        values = self.values(render_path)
        placeholders = {f"{{{name}}}": value for name, value in values.items() if value}
        own = {f"VERIFIER_{name.upper()}": value or None for name, value in values.items()}
        tools = self.domain.deploy_target(self.question).variables
        wanted = {**os.environ, **own, **tools, "VERIFIER_KEY_PASSPHRASE": None}
        variables = {name: value for name, value in wanted.items() if value is not None}
        argv = [placeholders.get(each, each) for each in self.argv]
        try:
            process = subprocess.Popen(argv, env=variables, stdout=_STANDARD_ERROR)
        except (OSError, ValueError):
            return CANNOT_START
        with _termination_passed_to(process):
            try:
                return process.wait()
            except KeyboardInterrupt:
                process.wait()  # The command got the signal too. Killing it would leave its locks behind.
                raise

    def values(self, render_path: str) -> dict[str, str | None]:
        """The value of each placeholder, or None where the environment has none."""
        return {
            **self.domain.deploy_target(self.question).placeholders,
            "render": render_path if implements(self.domain, SupportsPlans.export) else None,
            "environment": self.question.environment,
            "plan": self.plan_id,
        }

    def _placeholder(self, argument: str) -> re.Match[str] | None:
        found = _PLACEHOLDER.fullmatch(argument)
        return found if found and found[2] in self.values("") else None


def _masked(argument: str) -> str:
    if flag := _LONG_FLAG.match(argument):
        return argument if flag[0] == argument else f"{flag[0]}={MASK}"
    return MASK


@contextmanager
def handed_over(render: bytes) -> Iterator[str]:
    """A path from which the command and its children can read the render, for as long as the block lasts."""
    with ExitStack() as stack:
        try:
            path = _in_memory(render, stack) or _in_private_file(render, stack)
        except OSError as error:
            message = f"the render cannot be handed over: {error.strerror}"
            raise InputError(Problem(message, "Check the folder for temporary files.")) from None
        yield path


def _in_memory(render: bytes, stack: ExitStack) -> str | None:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        with suppress(OSError):
            file = stack.enter_context(os.fdopen(os.memfd_create("render"), "wb"))
            os.fchmod(file.fileno(), 0o400)
            file.write(render)
            file.flush()
            # A path in /dev/fd would not work for a script's children, which may not inherit the descriptor.
            path = f"/proc/{os.getpid()}/fd/{file.fileno()}"
            if os.path.samestat(os.stat(path), os.fstat(file.fileno())):
                return path
    return None


def _in_private_file(render: bytes, stack: ExitStack) -> str:
    path = os.path.join(stack.enter_context(private_folder()), "render.yaml")
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(render)
    return path


@contextmanager
def _termination_passed_to(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """A cancelled CI job must not leave the deployer running, or the render on the disk."""

    def stop(*_: object) -> None:
        process.terminate()
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, stop) or signal.SIG_DFL)
        yield
