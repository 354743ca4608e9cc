"""`verifier verify` on two files, against only loading them with PyYAML's C loader and `json`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from measuring import VERIFIER, Check, Comparison, Setup, has_counts
from workload import Workload, bars_apply, workload

BAR = 0.9

LOAD = """
import json, sys, yaml
desired = list(yaml.load_all(open(sys.argv[1], "rb"), yaml.CSafeLoader))
observed = json.load(open(sys.argv[2], "rb"))
"""


def against_load(files: Workload, check: Check) -> Comparison:
    sides = "--desired", files.desired, "--observed", files.observed
    return Comparison(
        about=f"verify {files.about}, against loading the two files",
        ours=[*VERIFIER, "verify", *sides, "--complete", "--format", "json"],
        check=check,
        reference=[sys.executable, "-c", LOAD, files.desired, files.observed],
        clock="wall",
        empty_cache=True,
    )


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    converged = against_load(workload(setup), has_counts({"converged": setup.objects}))
    yield replace(converged, bar=BAR if bars_apply(setup) else None)
