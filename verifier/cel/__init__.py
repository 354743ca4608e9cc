"""CEL expressions over JSON documents. No CEL library is imported until an engine compiles something."""

from verifier.cel.api import CelEngine, CelError, CelSyntaxError, Function, MissingKey, Program, WrongType
from verifier.cel.expression import Compiler, Expression
from verifier.cel.reads import PathRead

__all__ = [
    "CelEngine",
    "CelError",
    "CelSyntaxError",
    "Compiler",
    "Expression",
    "Function",
    "MissingKey",
    "PathRead",
    "Program",
    "WrongType",
]
