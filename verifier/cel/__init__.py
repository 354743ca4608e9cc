"""CEL expressions over JSON documents. No CEL library is imported until an engine compiles something."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.cel.api import (
        CelEngine,
        CelError,
        CelLibrary,
        CelSyntaxError,
        Function,
        MissingKey,
        Program,
        WrongType,
    )
    from verifier.cel.expression import Compiler, Expression
    from verifier.cel.reads import PathRead

__all__ = [
    "CelEngine",
    "CelError",
    "CelLibrary",
    "CelSyntaxError",
    "Compiler",
    "Expression",
    "Function",
    "MissingKey",
    "PathRead",
    "Program",
    "WrongType",
]

_MODULES = {"Compiler": "expression", "Expression": "expression", "PathRead": "reads"}

if not TYPE_CHECKING:
    # The names are imported on use, because every command loads `engines.registry`, even `--help`.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'verifier.cel' has no attribute {name!r}")
        return getattr(import_module(f"verifier.cel.{_MODULES.get(name, 'api')}"), name)
