"""`files` when every object has drifted, so that each needs its rules tried, its line found and a finding written."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bench_files
from measuring import Comparison, Setup, has_counts
from workload import workload

# It runs in a process of its own: a child's peak memory starts at its parent's.
DECLARE_LABEL = """
import sys, yaml
objects = list(yaml.load_all(open(sys.argv[1], "rb"), yaml.CSafeLoader))
for each in objects:
    each["metadata"]["labels"] = (each["metadata"].get("labels") or {}) | {"cost-centre": "north"}
yaml.dump_all(objects, open(sys.argv[2], "w"), yaml.CSafeDumper, sort_keys=False)
"""


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    files = workload(setup)
    drifted = replace(files, desired=files.desired.with_name("drifted.yaml"), about=f"{files.about}, all drifted")
    subprocess.run([sys.executable, "-c", DECLARE_LABEL, files.desired, drifted.desired], check=True)
    yield bench_files.against_load(drifted, has_counts({"drift": setup.objects}))
