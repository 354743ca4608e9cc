"""`files` on ten times the objects, with a bar on memory too."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bench_files
from measuring import Comparison, Setup
from workload import bars_apply


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    with bench_files.comparison(replace(setup, objects=10 * setup.objects)) as large:
        bar, memory_bar = (0.6, 0.7) if bars_apply(setup) else (None, None)
        yield replace(large, bar=bar, memory_bar=memory_bar, slow_reference=True, most_runs=1)
