"""`verifier verify` on as many objects as a small chart has, against importing the libraries."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bench_files
from measuring import IMPORTS, Comparison, Setup

OBJECTS = 12


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    with bench_files.comparison(replace(setup, objects=OBJECTS)) as small:
        about = f"verify {OBJECTS} objects, against importing pydantic, yaml and pluggy"
        yield replace(small, about=about, reference=IMPORTS, bar=2, clock="wall")
