"""Times a command and its reference as subprocesses, and checks every answer."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal

import psutil

VERIFIER = (sys.executable, "-m", "verifier")
IMPORTS = (sys.executable, "-c", "from pydantic import BaseModel; import yaml, pluggy")
_RSS_UNITS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10
_CACHE, _KUBECTL_CACHE = "cache", "kubectl-cache"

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
    empty_cache: bool = False
    """Start each run without the cache of either side. Bytecode is kept."""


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
    """The sides take turns, so a busy machine slows both.

    The first turn is not timed. It fills the caches, and measures the memory of all of our processes, which is slow.
    """

    def cost(command: Command, check: Check, *, together: bool = False) -> Cost:
        for cache in (_CACHE, _KUBECTL_CACHE) if comparison.empty_cache else ():
            shutil.rmtree(setup.folder / cache, ignore_errors=True)
        return _cost(command, check, setup.folder, together)

    ours, reference = [], []
    runs = min(runs, comparison.most_runs or runs)
    for turn in range(runs + 1):
        ours.append(cost(comparison.ours, comparison.check, together=turn == 0))
        if turn == 1 or not comparison.slow_reference:
            reference.append(cost(comparison.reference, comparison.check_reference))
    best = _best(ours[1:])
    costs = replace(best, peak_mib=max(best.peak_mib, ours[0].peak_mib)), _best(reference[-runs:])
    return Result(comparison.about, *costs, comparison.bar, comparison.clock, comparison.memory_bar)


def _best(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(min, zip(*map(astuple, costs), strict=True)))


def _cost(command: Command, check: Check, folder: Path, together: bool) -> Cost:
    # An installed package has its bytecode. Give a checkout the same, whatever the caller's settings.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment |= {"XDG_CACHE_HOME": str(folder / _CACHE), "KUBECACHEDIR": str(folder / _KUBECTL_CACHE)}
    environment |= {"XDG_STATE_HOME": str(folder / "state")}
    output, errors = folder / "stdout", folder / "stderr"
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment, cwd=folder
        )
        sampled = _peak_together(process.pid) if together and sys.platform == "linux" else 0
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if fault := check(process.returncode, output.read_text(encoding="utf-8")):
        raise BenchmarkError(f"{fault}\n{errors.read_text(errors='replace')}".strip())
    return Cost(usage.ru_utime + usage.ru_stime, wall, sampled or usage.ru_maxrss / _RSS_UNITS_PER_MIB)


def _peak_together(id: int) -> float:
    """The most MiB that a process and its descendants hold at once. A page that they share counts once."""
    process, peak = psutil.Process(id), 0
    while process.status() != psutil.STATUS_ZOMBIE:
        held = 0
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                held += each.memory_full_info().pss
        peak = max(peak, held)
        time.sleep(0.005)
    return peak / 2**20
