"""Compiling and evaluating, the same way on every engine."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextvars import ContextVar
from copy import copy
from functools import cache, lru_cache, partial
from typing import Any

from verifier.cel.api import (
    MAX_SHARED_PROGRAMS,
    MAX_SOURCE_LENGTH,
    TOO_LARGE,
    AbsentField,
    CelEngine,
    CelError,
    CelLibrary,
    CelSyntaxError,
    Function,
    MissingKey,
    Program,
    WrongType,
)
from verifier.cel.guards import GUARDS, GuardedSource, current_handover, require_plain
from verifier.cel.handover import Failure, Handover, is_safe_text
from verifier.cel.memo import Memo
from verifier.cel.meter import METERS, Meter, MeteredSource, current_meter
from verifier.cel.reads import Analysis, Need, cite
from verifier.cel.sizes import Ceiling, builds, size_of
from verifier.cel.syntax import Node, parse
from verifier.model.errors import EvidenceError
from verifier.model.opaque import Opaque
from verifier.model.records import record

_FORMULA = "_exact"
_CALLED = re.compile(r"\b(\w+)\s*\(")
_TYPE_NAMES = {type(None): "null", str: "a string", list: "a list", dict: "a map", int: "a number", float: "a number"}


class Compiler:
    """Compiles each source once, for one engine and one set of functions."""

    def __init__(self, engine: CelEngine, functions: Sequence[Function] = (), steady: Collection[str] = ()) -> None:
        """`steady` names the functions that always give the same result for the same arguments."""
        self.engine = engine
        self._functions = tuple(each for each in functions if not isinstance(each, CelLibrary))
        self._libraries = [each for each in functions if isinstance(each, CelLibrary)]
        self._exact = {each.name: each.call for each in functions if each.exact}
        self._steady = {*steady, *([_FORMULA] if self._exact.keys() <= set(steady) else [])}
        self._steady |= {library.name for library in self._libraries}
        self._compiled: dict[tuple[str, tuple[str, ...]], Expression] = {}

    def compile(self, source: str, variables: tuple[str, ...]) -> Expression:
        """Raises CelSyntaxError."""
        key = (source, variables)
        expression = self._compiled.get(key)
        if expression is None:
            expression = self._with_libraries(source, variables)
            expression.source = source
            self._compiled[key] = expression
            expression.is_steady = all(name in self._steady for name, _ in expression.calls)
        return expression

    def _with_libraries(self, source: str, variables: tuple[str, ...]) -> Expression:
        """A library is declared only to the expressions that use it, so the others pay nothing for it."""
        _check_text(source)
        text, functions = source, self._functions
        for library in self._libraries:
            if not _words_of(library).isdisjoint(_CALLED.findall(source)):
                from verifier.cel.libraries import with_library

                text, functions = with_library(text, library), (*functions, library)
        try:
            return self._with_formulas(text, variables, functions)
        except CelSyntaxError as error:
            if text == source:
                raise
            from verifier.cel.libraries import placed_in

            raise placed_in(source, text, error) from None

    def _with_formulas(self, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]) -> Expression:
        expression = Expression(self.engine, source, variables, functions)
        if not any(name in self._exact for name, _ in expression.calls):
            return expression
        from verifier.cel.exact_numbers import computed, with_formulas

        functions = (*functions, Function(_FORMULA, (2,), partial(computed, self._exact)))
        return Expression(self.engine, with_formulas(source, self._exact, _FORMULA), variables, functions)


def _check_arities(source: str, tree: Node, functions: tuple[Function, ...]) -> None:
    """An engine would call the function undeclared, as if its name were wrong."""
    arities = {each.name: each.arities for each in functions if not isinstance(each, CelLibrary)}
    for node in tree.walk():
        if node.kind == "call" and node.value in arities and len(node.children) not in arities[node.value]:
            takes = " or ".join(map(str, arities[node.value]))
            message = f"{node.value}() takes {takes} argument{'s' * (takes != '1')}, not {len(node.children)}"
            raise CelSyntaxError.at(source, node.start, message)


def _check_text(source: str) -> None:
    if len(source) > MAX_SOURCE_LENGTH:
        raise CelSyntaxError(f"the expression is longer than {MAX_SOURCE_LENGTH:,} characters")
    if not is_safe_text(source):
        raise CelSyntaxError("the expression holds a NUL or a lone surrogate")


@cache
def _words_of(library: CelLibrary) -> frozenset[str]:
    return frozenset(name.rpartition(".")[2] for name in library.members if name not in library.secondary)


class Expression:
    """A compiled expression. Get one from a Compiler."""

    def __init__(self, engine: CelEngine, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]):
        self.source = self._text = source
        self._engine = engine
        self._variables = variables
        self._implementations = {function.name: function.call for function in functions}
        self._functions = tuple(_stand_in(each.name, each.arities, isinstance(each, CelLibrary)) for each in functions)
        self._tree, analysis, self._ceiling, self.calls = _analysed(source, variables, frozenset(self._implementations))
        """`calls` lists each call of one of the Compiler's functions. An argument that is not a literal is None."""
        if self.calls:
            _check_arities(source, self._tree, functions)
        self._program = _shared_program(engine.compile, source, variables, self._functions)
        self._forms: dict[tuple[bool | None, bool], Program] = {(None, False): self._program}
        self._memo = Memo(self._program)
        self._need = analysis.variables
        self._constants: dict[str, Any] = {}
        self._size_of_constants = 0
        self._result_needs = analysis.results
        self.reads = analysis.reads
        self.is_steady = not self.calls
        """Equal values give an equal result, which can therefore be remembered."""

    def given(self, name: str, value: Any) -> Expression:
        """The same expression for a variable that always has this value, which is then prepared only once."""
        others = dict(self._need.fields)
        if name not in others:
            return self
        handover = Handover()
        constants = self._constants | handover.variables({name: value}, Need(fields={name: others.pop(name)}))
        if handover.withheld:
            return self
        fixed, program = copy(self), self._program
        fixed._need, fixed._constants = Need(fields=others), constants
        fixed._size_of_constants = size_of(constants)
        fixed._memo = Memo(lambda values: program(values | constants))
        return fixed

    def evaluate(self, bindings: Mapping[str, Any]) -> Any:
        """The result as a plain value. An Opaque that the expression only passes on comes back as it is."""
        handover = Handover()
        values = handover.variables(bindings, self._need)
        try:
            if handover.withheld or not self.is_steady:
                return self._run_watched(values, handover)
            if self._result_needs or self._ceiling:
                return self._memo.run(values, lambda values: self._run_watched(values, handover))
            return self._memo.run(values)
        except MissingKey as error:
            kind = AbsentField if _saw_everything(handover) else CelError
            raise kind(self._describe_missing(error.key)) from None
        except CelError as error:
            # A variable's failure comes back from the engine as its text alone.
            lacking = Failure(str(error), may_be_absent=True, lacks_field=True)
            if lacking in handover.withheld.values() and _saw_everything(handover):
                raise AbsentField(lacking.message) from None
            raise

    def holds(self, bindings: Mapping[str, Any]) -> bool:
        result = self.evaluate(bindings)
        if result is True or result is False:
            return result
        found = str(result) if isinstance(result, Opaque) else _TYPE_NAMES.get(type(result), "another type")
        raise CelError(f"the expression must give true or false, but gave {found}")

    def cite(self, bindings: Mapping[str, Any]) -> dict[str, Any]:
        """The value at each path that the expression names, or ABSENT."""
        return cite(self.reads, bindings)

    def _run_watched(self, values: dict[str, Any], handover: Handover) -> Any:
        """Runs the expression in the cheapest form that is safe: plain, guarded, metered, or both.

        If a function returns a withheld or large value that the chosen form cannot handle, it starts again in another.
        """
        ceiling = self._ceiling
        size = given = size_of(values) + self._size_of_constants if ceiling else 0
        values = values | self._constants
        if ceiling and not (handover.withheld or self._result_needs) and ceiling.fits(size):
            return self._program(values)
        while True:
            form, is_metered = _form_for(handover), ceiling is not None and not ceiling.fits(size)
            run = _Run(self._implementations, self._result_needs, given, Meter(size), ceiling, is_metered)
            outer_meter = current_meter.set(run.meter)
            outer_run, outer_handover = _current_run.set(run), current_handover.set(handover)
            try:
                result = self._program_for(form, is_metered)(values)
            except CelError as error:
                result = error
            finally:
                _current_run.reset(outer_run)
                current_handover.reset(outer_handover)
                current_meter.reset(outer_meter)
            size = run.meter.given
            if form == _form_for(handover) and (is_metered or ceiling is None or ceiling.fits(size)):
                break
        if run.crash is not None:
            raise run.crash
        if run.meter.is_spent:  # `||` may have hidden the error.
            raise CelError(TOO_LARGE)
        if isinstance(result, CelError):
            raise _with_cause(result, handover)
        return handover.restore(result)

    def _program_for(self, revive: bool | None, is_metered: bool) -> Program:
        if (revive, is_metered) not in self._forms:
            text, functions = self._text, self._functions
            try:
                if revive is not None:
                    text = GuardedSource(text, self._tree, self._variables, self._result_needs, revive).text
                    functions += GUARDS
                if is_metered:
                    text, functions = MeteredSource(text).text, functions + METERS
                program = _shared_program(self._engine.compile, text, self._variables, functions)
            except CelSyntaxError:
                cause = "within the limit on what it builds" if is_metered else "on secret or unreadable values"
                raise CelError(f"the expression is too complex to run {cause}") from None
            self._forms[revive, is_metered] = program
        return self._forms[revive, is_metered]

    def _describe_missing(self, key: object) -> str:
        written = (node.value for node in self._tree.walk() if node.kind in ("select", "literal"))
        return f"no such key: {key}" if isinstance(key, str) and key in written else "no such key"


@lru_cache(maxsize=MAX_SHARED_PROGRAMS)
def _analysed(
    source: str, variables: tuple[str, ...], functions: frozenset[str]
) -> tuple[Node, Analysis, Ceiling | None, tuple[tuple[str, tuple[Any, ...]], ...]]:
    tree = parse(source)
    analysis = Analysis(tree, variables, functions)
    calls = tuple(
        (node.value, tuple(child.value if child.kind == "literal" else None for child in node.children))
        for node in tree.walk()
        if node.kind == "call" and node.value in analysis.results
    )
    return tree, analysis, Ceiling(tree, functions) if builds(tree) else None, calls


@lru_cache(maxsize=MAX_SHARED_PROGRAMS)
def _shared_program(
    compile: Callable[..., Program], source: str, variables: tuple[str, ...], functions: tuple[Function, ...]
) -> Program:
    return compile(source, variables, functions)


@cache
def _stand_in(name: str, arities: tuple[int, ...], is_charged: bool) -> Function:
    """Looks up the real function only when called, so that a compiled program can be shared by all runs."""
    return Function(name, arities, partial(_call_charged if is_charged else _call, name))


@record(slots=True)
class _Run:
    implementations: Mapping[str, Callable[..., Any]]
    result_needs: Mapping[str, Need]
    size_of_variables: int
    meter: Meter
    ceiling: Ceiling | None
    is_metered: bool
    crash: Exception | None = None
    """A bug in a function. An engine would turn it into an error value, which `||` could hide."""

    def admitted(self, result: Any) -> Any:
        if self.ceiling:
            self.meter.given = max(self.meter.given, self.size_of_variables + size_of(result))
            if not (self.is_metered or self.ceiling.fits(self.meter.given)):
                raise CelError(TOO_LARGE)
        return result


_current_run: ContextVar[_Run] = ContextVar("current_run")


def _call(name: str, *arguments: Any) -> Any:
    run, handover = _current_run.get(), current_handover.get()
    try:
        if handover.withheld:  # another function may have brought a token into an unguarded run
            require_plain(list(arguments))
        return run.admitted(handover.prune(run.implementations[name](*arguments), run.result_needs[name]))
    except (CelError, EvidenceError) as error:
        handover.was_denied = True
        raise CelError(str(error)) from None
    except ValueError:  # its text may quote an argument
        raise CelError(f"{name}() cannot use the value that it was given") from None
    except Exception as error:
        run.crash = error
        raise CelError(f"{name}() failed") from None


def _call_charged(name: str, *arguments: Any) -> Any:
    """A library builds its results, whereas other functions look theirs up."""
    meter = _current_run.get().meter
    if not meter.is_spent:
        result = _call(name, *arguments)
        meter.spent += size_of(result)
    if meter.is_spent:
        raise CelError(TOO_LARGE)
    return result


def _saw_everything(handover: Handover) -> bool:
    failures = (each for each in handover.withheld.values() if isinstance(each, Failure))
    return not handover.was_denied and all(each.lacks_field for each in failures)


def _form_for(handover: Handover) -> bool | None:
    """None if no guards are needed. Otherwise, whether some token must be turned back into a time or an error."""
    if not handover.withheld:
        return None
    return not all(isinstance(value, Opaque) for value in handover.withheld.values())


def _with_cause(error: CelError, handover: Handover) -> CelError:
    """To an engine, a failed value in the middle of a path is only a value of the wrong type."""
    if isinstance(error, WrongType):
        for value in handover.withheld.values():
            if isinstance(value, Failure):
                return CelError(value.message)
    return error
