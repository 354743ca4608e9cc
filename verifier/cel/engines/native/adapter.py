"""The adapter for cel-expr-python, which wraps the C++ implementation."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from cel_expr_python import cel  # type: ignore[import-untyped]
from cel_expr_python.ext import (  # type: ignore[import-untyped]
    ext_bindings,
    ext_encoders,
    ext_lists,
    ext_math,
    ext_optional,
    ext_strings,
)

from verifier.cel.api import (
    MAX_NESTING,
    TOO_MANY_ITERATIONS,
    CelError,
    CelSyntaxError,
    Function,
    MissingKey,
    Program,
    WrongType,
)
from verifier.cel.engines.native.substitutes import (
    MERGED,
    rewritten,
    with_cleared_loops,
    with_known_macros,
    with_plain_defaults,
    with_untyped_order,
)
from verifier.cel.syntax import Node, parse, quoted_value, splice

_DYN = cel.Type.DYN
_ERROR = cel.Type.ERROR
_CONFIG = "extensions: [{name: two-var-comprehensions}, {name: sets}]"
_BINDING_MACROS = ("bind", "optMap", "optFlatMap", "sortBy")
_MIXED_ORDER = re.compile(r"overload for '_[<>]=?_' applied to '\((int|uint|double), (int|uint|double)\)'")
_OWN_ERROR = f"<{os.urandom(8).hex()}>"  # random, so that no value quoted by the library can pose as our text
_COMPILE_ERROR = re.compile(r"ERROR: <input>:(-?\d+):(-?\d+): (.*)")
_MISSING_KEY = re.compile(r'\w+: Key not found in map : (?:(["\'].*)|.*)', re.DOTALL)
_NO_OVERLOAD = re.compile(r"\w+: No matching overloads found(?: : ([\w@<>=!+*/%|&?:.\[\]-]+(?:\([\w., ]*\))?))?")
_NO_VARIABLE = re.compile(r'\w+: No value with name "([\w.]+)" found in Activation')
# The library reports an error only as a text, which can quote a secret. So each is replaced by a message of ours.
_CAUSES = (
    ("Iteration budget exceeded", TOO_MANY_ITERATIONS),
    ("invalid regular expression", "invalid regular expression"),
    ("Unimplemented type", "an optional value cannot be used here: add .orValue(...) or .hasValue()"),
    ("Index error", "list index out of range"),
    ("index out of", "index out of range"),
    ("by zero", "division by zero"),
    ("overflow", "a number or time is out of range"),
    ("out of range", "a value is out of range"),
    ("Timestamp conversion", "a string is not a timestamp"),
    ("Duration conversion", "a string is not a duration"),
    ("cannot convert", "a value cannot be converted to that type"),
    ("optional.none()", "an optional value is empty"),
)


class NativeCompiler:
    """Compiles programs, setting up one environment for each set of declarations."""

    def __init__(self) -> None:
        self._made: dict[tuple[Any, ...], cel.Env] = {}

    def compile(self, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]) -> Program:
        written = source
        if "transformMap" in source:
            functions += (MERGED,)
        if any(word in source for word in ("existsOne", "exists_one", "transformMap")):
            source = rewritten(source, with_known_macros)
        environment = self._environment(variables, functions, ())
        try:
            compiled = _compile(environment, source)
        except CelSyntaxError as error:
            if not _MIXED_ORDER.search(str(error)):
                from verifier.cel.libraries import placed_in

                raise error if source == written else placed_in(written, source, error) from None
            source = rewritten(source, with_untyped_order)
            compiled = _compile(environment, source)
        names = {function.name for function in functions}
        adapted = source
        if any(word in source for word in (*names, "map", "filter", "format", "transformList")):
            adapted = _Adapted(source, names).text
        if "orValue" in adapted:
            adapted = rewritten(adapted, with_plain_defaults)
        if any(word in adapted for word in _BINDING_MACROS):
            adapted = rewritten(adapted, with_cleared_loops)
        compiled = compiled if adapted == source else _compile(environment, adapted)
        by_times = {(): compiled}

        def run(values: dict[str, Any]) -> Any:
            # The library takes a time only for a variable that is declared as one.
            times: Any = ()
            for name, value in values.items():
                if isinstance(value, (datetime, timedelta)):
                    times += ((name, isinstance(value, datetime)),)
            if times not in by_times:
                by_times[times] = self._environment(variables, functions, times).deserialize(compiled.serialize())
            return _evaluate(by_times[times], values)

        return run

    def _environment(
        self, variables: tuple[str, ...], functions: tuple[Function, ...], times: tuple[tuple[str, bool], ...]
    ) -> cel.Env:
        key = (variables, functions, times)
        if key not in self._made:
            types = {name: cel.Type.TIMESTAMP if is_instant else cel.Type.DURATION for name, is_instant in times}
            self._made[key] = cel.NewEnv(
                config=cel.NewEnvConfigFromYaml(_CONFIG),
                variables=dict.fromkeys(variables, _DYN) | types,
                functions=[declaration for function in functions for declaration in _declare(function)],
                extensions=[
                    ext_bindings.ExtBindings(),
                    ext_encoders.ExtEncoders(),
                    ext_lists.ExtLists(),
                    ext_math.ExtMath(),
                    ext_optional.ExtOptional(),
                    ext_strings.ExtStrings(),
                ],
            )
        return self._made[key]


def _declare(function: Function) -> list[cel.FunctionDecl]:
    """A `dyn` parameter passes the checker but matches nothing at run time, so real calls pack their arguments."""
    name = function.name
    checked = [cel.Overload(f"{name}_{arity}", _DYN, [_DYN] * arity) for arity in function.arities]
    packed = cel.Overload(f"_packed_{name}", _DYN, [cel.Type.LIST], impl=partial(_call, function.call))
    return [cel.FunctionDecl(name, checked), cel.FunctionDecl(f"_packed_{name}", [packed])]


def _call(call: Callable[..., Any], arguments: list[Any]) -> Any:
    try:
        return call(*_plain(arguments))
    except CelError as error:
        raise ValueError(_OWN_ERROR + str(error).encode(errors="replace").hex()) from None


class _Adapted:
    """The source, rewritten to avoid the library's crashes and its unstable order of keys."""

    def __init__(self, source: str, functions: set[str]) -> None:
        self._source = source
        self._functions = functions
        tree = parse(source, 4 * MAX_NESTING)
        self._has_optionals = any(
            node.optional or (node.kind in ("name", "method") and node.value in ("optional", "first", "last"))
            for node in tree.walk()
        )
        self.text = self._text(tree)

    def _text(self, node: Node) -> str:
        if node.kind == "call" and node.value in self._functions:
            arguments = f"[{', '.join(map(self._text, node.children))}]"
            if not self._has_optionals:
                return f"_packed_{node.value}({arguments})"
            # An optional anywhere in an argument crashes the process. format() makes it an error first.
            return f"cel.bind(_a, {arguments}, '%s'.format([_a]) != '' ? _packed_{node.value}(_a) : dyn(_a))"
        if node.is_pair_loop and node.value == "transformList":
            return self._in_order_of_keys(node)
        text = splice(self._source, node, partial(self._operand, node))
        # format() can make a string that is not UTF-8, which crashes in the same way. string() refuses one.
        return f"string(bytes({text}))" if node.kind == "method" and node.value == "format" else text

    def _in_order_of_keys(self, node: Node) -> str:
        key, value = (variable.value for variable in node.variables)
        held = "_range_of_transform"  # The bodies see this name, so it is one that nobody uses.
        keys = f"(type({held}) == type([]) ? dyn(lists.range(size({held}))) : dyn({held}.map(_k, _k).sort()))"
        bodies = ", ".join(f"cel.bind({value}, {held}[{key}], {self._text(body)})" for body in node.bodies)
        return f"cel.bind({held}, dyn({self._text(node.children[0])}), {keys}.map({key}, {bodies}))"

    def _operand(self, node: Node, child: Node) -> str:
        """The order of a map's keys differs between runs, so sort them where it would show in a result."""
        text = self._text(child)
        shows_order = node.is_loop and node.value in ("map", "filter") and child is node.children[0]
        if shows_order and child.kind != "list" and not child.is_loop:
            return f"cel.bind(_m, dyn({text}), type(_m) == type({{}}) ? dyn(_m.map(_k, _k).sort()) : _m)"
        return text


def _compile(environment: cel.Env, source: str) -> cel.Expression:
    try:
        return environment.compile(source)
    except RuntimeError as error:
        found = _COMPILE_ERROR.search(str(error))
        if found is None:
            raise CelSyntaxError(str(error).partition("\n")[0]) from None
        message = found[3].replace(" (in container '')", "").removesuffix(" [INVALID_ARGUMENT]")
        line, column = int(found[1]), int(found[2])
        raise (CelSyntaxError(message, line, column) if line > 0 else CelSyntaxError(message)) from None


def _evaluate(compiled: cel.Expression, values: dict[str, Any]) -> Any:
    try:
        result = compiled.eval(data=values)
        value = result.value()  # plain_value() crashes on an optional inside a map
        if value is True or value is False:
            return value
        if result.type() != _ERROR:
            return _plain(value)
        text = str(value)
    except (RuntimeError, ValueError, OverflowError) as error:
        text = str(error)
    raise _redacted(text)


def _plain(value: Any) -> Any:
    if isinstance(value, cel.Value):
        value = value.value()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, cel.Type):
        raise CelError("a type is no result: compare it, as in type(x) == string")
    return bytes(value) if isinstance(value, bytearray) else value


def _unquoted(key: str) -> object:
    try:
        return quoted_value(key)
    except ValueError:
        return None


def _redacted(text: str) -> CelError:
    if own := re.search(f"{_OWN_ERROR}([0-9a-f]*)", text):
        return CelError(bytes.fromhex(own[1]).decode())
    if missing := _MISSING_KEY.fullmatch(text):
        return MissingKey(_unquoted(missing[1]) if missing[1] else None)
    if overload := _NO_OVERLOAD.match(text):
        return WrongType(f"no matching overload: {overload[1]}" if overload[1] else "no matching overload")
    if variable := _NO_VARIABLE.match(text):
        return CelError(f"{variable[1]} has no value here")
    if "SELECT to non-message" in text:
        return WrongType("a field was selected from a value that is not a map")
    for sign, cause in _CAUSES:
        if sign in text:
            return CelError(cause)
    return WrongType("an operation cannot use the value that it was given")


def new_compiler() -> NativeCompiler:
    return NativeCompiler()
