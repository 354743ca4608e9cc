"""`verifier verify` on two files, against Conftest with a policy that looks for drift between the same files."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bench_files
from measuring import BenchmarkError, Comparison, Setup
from workload import workload

# The least that finds drift: each declared value is in the live object. It knows no defaults, spellings or readiness.
POLICY = """
package main

id(each) := [each.kind, object.get(each.metadata, "namespace", ""), each.metadata.name]

live[id(each)] := each if {
    some file in input
    some each in file.contents.items
}

deny contains sprintf("%v differs at %v", [id(declared), path]) if {
    some file in input
    endswith(file.path, ".yaml")
    declared := file.contents
    found := object.get(live, [id(declared)], {})
    walk(declared, [path, value])
    type_name(value) in {"string", "number", "boolean"}
    object.get(found, path, null) != value
}
"""


def evaluated(code: int, output: str) -> str | None:
    """Conftest exits 1 for a failed rule and for an error. Only the first comes with results."""
    try:
        return None if json.loads(output) else "no results"
    except ValueError:
        return f"exit code {code}, and no results"


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    if not shutil.which("conftest"):
        raise BenchmarkError("put conftest on the PATH; conda-forge has it")
    files, policy = workload(setup), setup.folder / "drift.rego"
    policy.write_text(POLICY)
    conftest = "conftest", "test", "--combine", "--output", "json", "--policy", policy, files.desired, files.observed
    with bench_files.comparison(setup) as plain:
        about = f"verify {files.about}, against Conftest"
        yield replace(plain, about=about, reference=conftest, check_reference=evaluated, bar=None)
