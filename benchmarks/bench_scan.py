"""`verifier scan` on a real API server, against only listing the same kinds with `kubectl get`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from live_workload import live_workload
from measuring import VERIFIER, Comparison, Setup
from workload import bars_apply

BAR = 1.5
_NOT_SCANNED = ("events", "events.events.k8s.io")


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    live = live_workload(setup)
    asking = [*map(str, live.kubectl), "api-resources", "--verbs=list,create", "-o", "name"]
    served = subprocess.run(asking, capture_output=True, text=True, check=True).stdout.split()
    kinds = ",".join(kind for kind in served if kind not in _NOT_SCANNED)

    def check(code: int, output: str) -> str | None:
        try:
            report = json.loads(output)
        except ValueError:
            return f"exit code {code}, and no report"
        codes = {finding["code"] for resource in report["resources"] for finding in resource["findings"]}
        if edits := codes & {"added", "changed", "removed", "missing-live"}:
            return f"nothing was edited, but it found {sorted(edits)}"
        # The server records no manager for an object that has only a name, so a few are not known to be applied.
        expected = report["coverage"]["expected"]
        return None if expected >= 0.9 * setup.objects else f"it compared only {expected} objects"

    yield Comparison(
        about=f"scan {live.files.about} on an API server, against kubectl get",
        ours=[*VERIFIER, "scan", *live.kubectl[1:], "--format", "json"],
        check=check,
        reference=[*live.kubectl, "get", kinds, "--all-namespaces", "-o", "json", "--show-managed-fields"],
        bar=BAR if bars_apply(setup) else None,
        clock="wall",
    )
