"""The kinds of test that verify no object: those of Gate, Comparison and Precedence policies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from verifier.authoring.policy_tests import scenarios_of
from verifier.engine.normalize import identical
from verifier.formats.inputs import Source
from verifier.reading import Document

SKETCH_KINDS = {"GateTest": "gate_tests", "ComparisonTest": "comparison_tests", "PrecedenceTest": "precedence_tests"}
"""The module of each kind has the model `FILE` and the function `run`. It is loaded only for a test of that kind."""


class SketchOutcome(NamedTuple):
    """`fired` and `held_back` hold labels such as `policy@version#rule`."""

    mismatches: list[str]
    fired: frozenset[str] = frozenset()
    held_back: frozenset[str] = frozenset()


class Sketch(NamedTuple):
    scenario: Any
    document: Document
    runner: Callable[[Any, Document, Sequence[Source], str, str], SketchOutcome]

    def run(self, policies: Sequence[Source], domain: str, cel: str) -> SketchOutcome:
        """Raises InputError. A test that fails shows nothing to be covered."""
        outcome = self.runner(self.scenario, self.document, policies, domain, cel)
        return SketchOutcome(outcome.mismatches) if outcome.mismatches else outcome


def read_sketches(file: Path, kind: str) -> list[Sketch]:
    """Raises InputError with all of the file's faults."""
    module = import_module(f"verifier.authoring.{SKETCH_KINDS[kind]}")
    return [Sketch(scenario, document, module.run) for scenario, document in scenarios_of(file, module.FILE)]


def unmatched(noun: str, wanted: Sequence[dict[str, Any]], found: Sequence[dict[str, Any]]) -> list[str]:
    """Each item that is wanted takes one that was found and has its keys. The most detailed choose first."""
    left, mismatches = list(found), []
    for each in sorted(wanted, key=len, reverse=True):
        if fitting := next((one for one in left if _fits(each, one)), None):
            left.remove(fitting)
        else:
            mismatches.append(f"expected the {noun} {_described(each)}")
    return mismatches + [f"did not expect the {noun} {_described(each)}" for each in left]


def _fits(wanted: dict[str, Any], found: dict[str, Any]) -> bool:
    return all(key in found and identical(value, found[key]) for key, value in wanted.items())


def _described(item: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in item.items() if value is not None)
