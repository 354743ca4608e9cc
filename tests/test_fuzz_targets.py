"""The fuzz targets keep up with the code. They run here on their seeds, without atheris."""

import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "fuzz"

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(FOLDER)
    TARGETS = runpy.run_path(str(FOLDER / "targets.py"))["TARGETS"]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_a_target_takes_its_seeds_whole_and_cut(target):
    seeds = [seed.encode() for seed in TARGETS[target]()]
    assert seeds
    for seed in seeds:
        target(seed)
        target(seed[: len(seed) // 2])
