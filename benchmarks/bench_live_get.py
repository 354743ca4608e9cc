"""`verifier verify` on a real API server, against only listing the same kinds with `kubectl get`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from live_workload import live_workload
from measuring import Comparison, Setup
from workload import bars_apply

BAR = 1.0


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    live = live_workload(setup)
    listing = "get", ",".join(live.kinds), "--all-namespaces", "-o", "json", "--show-managed-fields"
    yield Comparison(
        about=f"verify {live.files.about} on an API server, against kubectl get",
        ours=live.verify,
        check=live.check,
        reference=[*live.kubectl, *listing],
        bar=BAR if bars_apply(setup) else None,
        clock="wall",
        empty_cache=True,
    )
