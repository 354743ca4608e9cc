"""What all sources share: running a tool, and reading what it rendered."""

from __future__ import annotations

import copy
import os
import pathlib
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

from verifier.plugin import Entry, InputError, Problem, Question, Tools, parse, run_program
from verifier_kubernetes.objects.declared import declared_entries
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.sources.complaints import complaint

if TYPE_CHECKING:
    from verifier_kubernetes.live.client import Client
    from verifier_kubernetes.records.completion import Completion

_T = TypeVar("_T")

Capabilities = Callable[[], tuple[str, Sequence[str]] | None]
Connect = Callable[[], "Client | None"]
"""Gives the client of a live run, once the target has proved its identity."""

RENDERS_AT_ONCE = min(8, 2 * (os.cpu_count() or 1))

_REDIRECTING = ("HELM_KUBE", "HELM_NAMESPACE", "HELMFILE_KUBE", "HELMFILE_NAMESPACE", "HELMFILE_ENVIRONMENT")
_VERSION = re.compile(r"v?\d+\.\d+\.\d+")
_SOURCE_OR_BARE_START = re.compile(rb"^(# Source: .*\n)|^---[ \t]*(?:#.*)?\r?\n(?!# Source: )", re.MULTILINE)
_VERSION_ARGUMENTS = {"helmfile": ["--version"], "kubectl": ["version", "--client"]}
# Linux takes no argument of more than 128 KiB.
_LONGEST_ARGUMENT = 100_000

_LONGEST_BLANK = 1024


@dataclass
class Render:
    entries: list[Entry]
    source: dict[str, Any]
    releases: list[dict[str, Any]] = field(default_factory=list)
    completions: list[Completion] = field(default_factory=list)
    elsewhere: list[dict[str, str]] = field(default_factory=list)
    """The `release` and the `context` of each release that is left out, since it is for another cluster."""


class Renderer:
    def __init__(
        self,
        question: Question,
        tools: Tools,
        capabilities: Capabilities,
        timeout: int,
        connect: Connect = lambda: None,
    ) -> None:
        lock = RLock()
        self.connect = _once(connect, lock)
        self.question = question
        self.tools = tools
        self.capabilities = _once(capabilities, lock)
        self.namespace: str | None = question.scope.get("namespace")
        self.warnings: list[str] = []
        self.timeout = timeout
        self._versions: dict[str, str] = {}
        self._asking_version = RLock()

    def apart(self) -> Renderer:
        """A renderer for one of several renders that run at once. It has its own warnings, and shares the rest."""
        other = copy.copy(self)
        other.warnings = []
        return other

    def path(self, written: str) -> pathlib.Path:
        return (self.question.base / os.path.expanduser(written)).absolute()

    def existing(self, written: str) -> pathlib.Path:
        if not os.path.exists(self.path(written)):
            raise InputError(Problem("does not exist", "Paths start from the folder of verifier.yaml.", written))
        return self.path(written)

    def refuse_blank(self, file: pathlib.Path) -> None:
        """The tools accept a blank file, but a failed download or render leaves one, and its content would be lost."""
        if file.is_file() and file.stat().st_size < _LONGEST_BLANK and not file.read_bytes().strip():
            next_step = "Check the command that wrote it. If it is meant to be empty, write a comment in it."
            raise InputError(Problem("there is nothing in it", next_step, os.path.relpath(file)))

    def run(
        self,
        argv: Sequence[str],
        hint: Sequence[str] = (),
        env: Mapping[str, str | None] | None = None,
        inputs: Callable[[], Iterable[Any]] = tuple,
        advice: str = "",
    ) -> bytes:
        """Run a tool and return its output. Unless `env` is given, the tool can reach no cluster.

        `hint` is a command without secrets that the user can run to repeat a failure. The secrets among `inputs` are
        masked in the error message.
        """
        env = without_cluster() if env is None else env
        done = run_program(argv, cwd=self.question.base, timeout=self.timeout, env=env)
        if not done.code:
            return done.out
        said = complaint(done.err, [list(argv), *inputs()])
        message = f"`{argv[0]}` failed with exit code {done.code}" + (f": {said}" if said else "")
        again = f"`{shlex.join(hint)}`" if hint else "it yourself"
        raise InputError(Problem(message, f"Correct that, or run {again} for the whole message. {advice}".strip()))

    def tool(self, program: str) -> str:
        """The program's name and version."""
        with self._asking_version:  # Otherwise each of the renders that start together would ask.
            if program not in self._versions:
                said = self.run([program, *_VERSION_ARGUMENTS.get(program, ["version"])]).decode(errors="replace")
                self._versions[program] = f"{program} {found[0]}" if (found := _VERSION.search(said)) else program
        return self._versions[program]

    def entries(self, output: bytes, label: str, namespace: str | None, *, written: bool = False) -> list[Entry]:
        remarks = Remarks()
        entries = declared_entries(parse(output, f"<{label}>"), namespace, self.tools.sealer, remarks, written=written)
        if remarks.problems:
            raise InputError(remarks.problems)
        self.warnings += remarks.warnings
        return entries

    def helm_entries(self, output: bytes, label: str, namespace: str) -> list[Entry]:
        """Read Helm's output.

        Helm names a template only above its first object, so the name is repeated for the rest.
        """
        source = b""

        def cited(line: re.Match[bytes]) -> bytes:
            nonlocal source
            source = line[1] or source
            return line[0] if line[1] else line[0] + source

        return self.entries(_SOURCE_OR_BARE_START.sub(cited, output), label, namespace, written=True)

    def served_apis(self) -> Sequence[str] | None:
        if known := self.capabilities():
            return known[1]
        self.warnings.append("the target's API versions are not known, so charts are rendered for Helm's built-in ones")
        return None

    def version_flags(self) -> list[str]:
        return [f"--kube-version={known[0]}"] if (known := self.capabilities()) else []

    def api_flags(self) -> list[str]:
        """The served APIs as a flag, cut to fit. It matters only outside a chart's copy, which has the whole list."""
        known = self.capabilities()
        listed = ",".join(sorted(known[1] if known else (), key=lambda api: api.count("/"))) + ","
        listed = listed[:_LONGEST_ARGUMENT].rpartition(",")[0]
        return [f"--api-versions={listed}"] if listed else []


def _once(ask: Callable[[], _T], lock: RLock) -> Callable[[], _T]:
    """Renders run in threads, and only the first may ask the cluster."""
    cached = cache(ask)

    def answer() -> _T:
        with lock:
            return cached()

    return answer


def without_cluster() -> dict[str, str | None]:
    """Unsets the variables that would point a tool at a cluster or a namespace."""
    return {name: None for name in os.environ if name.startswith(_REDIRECTING)} | {"KUBECONFIG": os.devnull}


def values_in(files: Iterable[pathlib.Path]) -> Iterator[Any]:
    """The content of those files that can be read."""
    for file in files:
        with suppress(OSError, InputError):
            yield from (document.value for document in parse(file.read_bytes(), str(file)))
