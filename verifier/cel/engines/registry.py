"""Registers the two CEL engines. Neither library is imported until its engine compiles something."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pluggy

from verifier import distributions
from verifier.model.errors import InputError, Problem

if TYPE_CHECKING:
    from verifier.cel import CelEngine, Function, Program


class LibraryEngine:
    """An engine named after its distribution, whose adapter module has a function `new_compiler`."""

    def __init__(self, name: str, adapter: str) -> None:
        self.name = name
        self._adapter = adapter

    @cached_property
    def version(self) -> str:
        try:
            return distributions.version(self.name)
        except ImportError as error:
            raise self._unavailable(error) from None

    def compile(self, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]) -> Program:
        program: Program = self._compiler.compile(source, variables, functions)
        return program

    @cached_property
    def _compiler(self) -> Any:
        try:
            return import_module(self._adapter).new_compiler()
        except ImportError as error:
            raise self._unavailable(error) from None

    def _unavailable(self, error: ImportError) -> InputError:
        return InputError(
            Problem(
                f"The CEL engine {self.name} cannot be loaded: {error}",
                f"Install it with `pip install {self.name}`, or choose another engine with --cel.",
            )
        )


@pluggy.HookimplMarker("verifier")
def verifier_cel_engines() -> list[CelEngine]:
    return [
        LibraryEngine("cel-expr-python", "verifier.cel.engines.native.adapter"),
        LibraryEngine("cel-python", "verifier.cel.engines.celpy.adapter"),
    ]
