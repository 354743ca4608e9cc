"""A project of 1,000 environments, each with its own snapshot. As a script: `fleet_workload.py SOURCE DIR`."""

from __future__ import annotations

import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from measuring import VERIFIER, BenchmarkError, Command, Setup
from workload import workload

ENVIRONMENTS, OBJECTS = 1000, 40


@cache
def _folder(setup: Setup) -> Path:
    source, folder = workload(replace(setup, objects=OBJECTS)).desired.parent, setup.folder / "fleet"
    if subprocess.run([sys.executable, __file__, source, folder]).returncode:
        raise BenchmarkError("the fleet could not be written")
    return folder


def fleet(setup: Setup, environments: int, jobs: int) -> Command:
    project = _folder(setup) / f"{environments}.yaml"
    return [*VERIFIER, "fleet", "--project", project, "--jobs", str(jobs), "--format", "json"]


def _write(source: Path, folder: Path) -> None:
    import yaml

    from verifier.formats.snapshot import Snapshot, snapshot_text, snapshot_to_json
    from verifier.model.digest import digest
    from verifier.run.request import Request
    from verifier.run.run import Run

    # With a key, the snapshots' Secrets can be compared.
    folder.mkdir()
    (folder / "key").write_text("0123456789abcdef" * 4)
    (folder / "key").chmod(0o600)
    sides = {"desired": [source / "desired.yaml"], "observed": [source / "observed.json"]}
    run = Run(Request(**sides, complete=True, secret_key_file=folder / "key"))
    case = run.case()
    snapshot = snapshot_to_json(Snapshot(case.domain.name, case.observation, run.key_id))
    del snapshot["digest"]
    entries = {}
    for name in (f"env-{number:04}" for number in range(ENVIRONMENTS)):
        own = snapshot | {"environment": name}
        (folder / f"{name}.json").write_text(snapshot_text({"format": own["format"], "digest": digest(own), **own}))
        shutil.copy(source / "desired.yaml", folder / f"{name}.yaml")
        entries[name] = {"desired": {"paths": [f"{name}.yaml"]}, "observed": {"file": f"{name}.json"}}
        entries[name]["secretKeyFile"] = "key"
    for count in (ENVIRONMENTS, ENVIRONMENTS // 10):
        project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": dict(list(entries.items())[:count])}
        (folder / f"{count}.yaml").write_text(yaml.safe_dump(project))


if __name__ == "__main__":
    _write(Path(sys.argv[1]), Path(sys.argv[2]))
