"""What an engine implements, the errors it raises and the limits it keeps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Final, Protocol

from verifier.model.records import record

MAX_SOURCE_LENGTH: Final = 10_000
MAX_NESTING: Final = 100
"""The depth of an expression's tree. Each bracket, selection and chained operator adds a level."""
MAX_ITERATIONS: Final = 10_000
"""The total number of steps of the macros in one evaluation. cel-expr-python has this figure built in."""
MAX_VALUE_DEPTH: Final = 200
"""The depth of a value. A cycle or a very deep value would crash cel-expr-python."""
MAX_BUILT_SIZE: Final = 32 * 2**20
"""The total size of the values that one evaluation builds, as `sizes.py` counts it."""
MAX_KEPT_SIZE: Final = 3 * MAX_BUILT_SIZE
"""The total size of the variables of one policy, for one resource."""
MAX_MEMO_ENTRIES: Final = 512
MAX_MEMO_KEY_LENGTH: Final = 4_000
MAX_SHARED_PROGRAMS: Final = 4_096

INT_RANGE: Final = range(-(2**63), 2**63)
TOO_MANY_ITERATIONS: Final = f"the expression reached the limit of {MAX_ITERATIONS:,} iterations"
TOO_LARGE: Final = f"the expression reached the limit of {MAX_BUILT_SIZE // 2**20} MiB on the values that it builds"


class CelError(Exception):
    """An expression has no answer. The text is safe to show: it never quotes a bound value."""


class CelSyntaxError(CelError):
    """The source is not a valid expression. Line and column count from 1."""

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column

    @classmethod
    def at(cls, source: str, offset: int, message: str) -> CelSyntaxError:
        return cls(message, source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset))


class MissingKey(CelError):
    """A map lacks a key. The key may be a bound value, so it stays out of the text until it is known to be safe."""

    def __init__(self, key: object) -> None:
        super().__init__("no such key")
        self.key = key


class AbsentField(CelError):
    """An expression read a field that is not there, and no secret or missing evidence had a part in that."""


class WrongType(CelError):
    """An operation met a value of a type that it does not take."""


@record(frozen=True)
class Function:
    """A global function over plain values. An EvidenceError or ValueError from it is an error value in CEL."""

    name: str
    arities: tuple[int, ...]
    call: Callable[..., Any]
    exact: bool = False
    """It takes one value and gives a Fraction, on which arithmetic and comparisons do not round."""


@record(frozen=True, eq=False)
class CelLibrary(Function):
    """Many pure functions and methods behind one call, which gets the name first. `libraries.py` writes the calls.

    A method's name starts with a dot, and its receiver is the first operand. A name may have a namespace, as in `a.b`.
    """

    members: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """The numbers of operands that each name takes."""
    templates: Mapping[str, str] = field(default_factory=dict)
    """CEL that stands for a member, in which `$call` is the plain call and `$a` and `$b` are the operands."""
    secondary: frozenset[str] = frozenset()
    """Members that the engine has too. They are replaced only in an expression that uses some other member."""
    lossless: frozenset[str] = frozenset()
    """Members that hand each other values of their own. Where one is an operand of another, no template applies."""


Program = Callable[[dict[str, Any]], Any]


class CelEngine(Protocol):
    """A CEL implementation. Pruning, secrets, citations and caching are done for it."""

    @property
    def name(self) -> str:
        """What `--cel` selects."""

    @property
    def version(self) -> str:
        """The version that reports cite."""

    def compile(self, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]) -> Program:
        """Compile standard CEL with `cel.bind`, every variable being `dyn`, or raise CelSyntaxError.

        The program gets exact, acyclic JSON values or bytes; a variable itself may also be a datetime or a
        timedelta, or be left out. It returns a plain value or raises a CelError that quotes no value.
        A CelError from one of the functions is an error value, and keeps its text if it is the result.
        """
