"""The workload, applied to a real API server on loopback."""

from __future__ import annotations

import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from measuring import VERIFIER, BenchmarkError, Check, Command, Setup, has_counts
from workload import ROOT, Workload, workload

# No controller runs, so that nothing else takes the processors. These kinds therefore never get a status.
PENDING = ("deployment.apps", "statefulset.apps", "horizontalpodautoscaler.autoscaling")


@dataclass(frozen=True)
class LiveWorkload:
    files: Workload
    plane: Any
    kinds: list[str]
    kubectl: Command
    verify: Command
    check: Check


def support(name: str) -> Any:
    """A module of the tests' support."""
    sys.path.append(str(ROOT / "tests"))
    return import_module(f"support.{name}")


def control_plane(setup: Setup, name: str) -> Any:
    fixture = support("control_plane")
    if missing := [program for program in fixture.PROGRAMS if not shutil.which(program)]:
        raise BenchmarkError(f"put {', '.join(missing)} on the PATH; see .ci/conda-packages.txt")
    return fixture.ControlPlane(setup.folder / name, controllers=False)


@cache
def live_workload(setup: Setup) -> LiveWorkload:
    files = workload(setup)
    try:
        plane = setup.servers.enter_context(control_plane(setup, "cluster"))
        plane.kubectl("create", "-f", files.namespaces)
        names = plane.kubectl("apply", "--server-side", "--validate=false", "-f", files.desired, "-o", "name")
    except RuntimeError as error:
        raise BenchmarkError(str(error)) from error
    kinds = Counter(name.partition("/")[0] for name in names.split())
    pending = sum(kinds[kind] for kind in PENDING)
    target = "--kubeconfig", plane.kubeconfig, "--context", plane.context
    return LiveWorkload(
        files=files,
        plane=plane,
        kinds=sorted(kinds),
        kubectl=["kubectl", *target],
        verify=[*VERIFIER, "verify", "--desired", files.desired, *target, "--format", "json"],
        check=has_counts(+Counter(converged=setup.objects - pending, pending=pending)),
    )
