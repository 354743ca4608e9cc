"""Times a command and its reference as subprocesses, and checks every answer."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

VERIFIER = (sys.executable, "-m", "verifier")
IMPORTS = (sys.executable, "-c", "from pydantic import BaseModel; import yaml, pluggy")
_RSS_UNITS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10

Clock = Literal["CPU", "wall"]
Command = Sequence[str | Path]
Check = Callable[[int, str], str | None]
"""Takes the exit code and the output, and says what is wrong with them."""


class BenchmarkError(Exception):
    """There is no figure: a command failed, or its answer was wrong."""


@dataclass(frozen=True)
class Setup:
    folder: Path
    """Scratch space, shared by the benchmarks of one invocation."""
    objects: int
    example: bool
    servers: ExitStack
    """Closed after the last benchmark, so that they can share a server."""


def succeeds(code: int, output: str) -> str | None:
    return f"exit code {code}" if code else None


def has_counts(expected: Mapping[str, int]) -> Check:
    def check(code: int, output: str) -> str | None:
        try:
            counts = {verdict: count for verdict, count in json.loads(output)["counts"].items() if count}
        except (ValueError, KeyError):
            return f"exit code {code}, and no report"
        return None if counts == expected else f"expected the verdicts {dict(expected)}, found {counts}"

    return check


@dataclass(frozen=True)
class Comparison:
    about: str
    ours: Command
    check: Check
    reference: Command
    check_reference: Check = succeeds
    bar: float | None = None
    """The highest ratio of times that passes."""
    clock: Clock = "CPU"
    """A command's CPU time leaves out the work that it gives to a server."""
    slow_reference: bool = False
    """Run the reference only once."""
    memory_bar: float | None = None
    """The highest ratio of peak memory that passes."""
    most_runs: int | None = None
    """Fewer runs are enough for work that takes so long that noise matters little."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float

    def seconds(self, clock: Clock) -> float:
        return self.cpu_seconds if clock == "CPU" else self.wall_seconds


@dataclass(frozen=True)
class Result:
    about: str
    ours: Cost
    reference: Cost
    bar: float | None
    clock: Clock
    memory_bar: float | None = None

    @property
    def met(self) -> bool:
        return self.time_met and self.memory_met

    @property
    def memory_met(self) -> bool:
        return self.memory_bar is None or self.ours.peak_mib <= self.memory_bar * self.reference.peak_mib

    @property
    def time_met(self) -> bool:
        return self.bar is None or self.ours.seconds(self.clock) <= self.bar * self.reference.seconds(self.clock)


def measure(comparison: Comparison, setup: Setup, runs: int) -> Result:
    """The sides take turns, so a busy machine slows both. The first turn only fills the caches."""
    ours, reference = [], []
    runs = min(runs, comparison.most_runs or runs)
    for turn in range(runs + 1):
        ours.append(_cost(comparison.ours, comparison.check, setup.folder))
        if turn == 1 or not comparison.slow_reference:
            reference.append(_cost(comparison.reference, comparison.check_reference, setup.folder))
    costs = _best(ours[1:]), _best(reference[-runs:])
    return Result(comparison.about, *costs, comparison.bar, comparison.clock, comparison.memory_bar)


def _best(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(min, zip(*map(astuple, costs), strict=True)))


def _cost(command: Command, check: Check, folder: Path) -> Cost:
    # An installed package has its bytecode. Give a checkout the same, whatever the caller's settings.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment |= {"XDG_CACHE_HOME": str(folder / "cache"), "KUBECACHEDIR": str(folder / "kubectl-cache")}
    environment |= {"XDG_STATE_HOME": str(folder / "state")}
    output, errors = folder / "stdout", folder / "stderr"
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment, cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if fault := check(process.returncode, output.read_text(encoding="utf-8")):
        raise BenchmarkError(f"{fault}\n{errors.read_text(errors='replace')}".strip())
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / _RSS_UNITS_PER_MIB)
