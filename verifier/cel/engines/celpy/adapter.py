"""The adapter for cel-python, on its InterpretedRunner.

The library's interpreter drives the evaluation, but every step at which it answers wrongly, swallows an error or
prints a variable is replaced here. Its CompiledRunner is never used: that runs generated Python in shared globals.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any

import celpy
from celpy.evaluation import Activation, Evaluator

from verifier.cel.api import (
    INT_RANGE,
    MAX_ITERATIONS,
    MAX_NESTING,
    TOO_MANY_ITERATIONS,
    CelError,
    CelSyntaxError,
    Function,
    Program,
    WrongType,
)
from verifier.cel.engines.celpy import operators
from verifier.cel.engines.celpy.functions import GLOBALS, METHODS, TYPES, Overloads, dispatch
from verifier.cel.syntax import Node, number_value, parse, splice

_MACROS = frozenset({"all", "exists", "exists_one", "filter", "map"})
_OPTIONAL_METHODS = frozenset({"hasValue", "value", "or", "orValue", "optMap", "optFlatMap", "first", "last"})
_MISSING_METHODS = frozenset({"distinct", "flatten", "slice", "sortBy"})
_MISSING_NAMESPACES = frozenset({"base64", "lists", "math", "optional", "sets"})
_WRAPPERS = frozenset(
    {"expr", "conditionalor", "conditionaland", "relation", "addition", "multiplication", "unary", "member"}
    | {"primary", "paren_expr"}
)


class CelpyCompiler:
    """Compiles programs. The library has no declarations, so one environment serves all."""

    def __init__(self) -> None:
        self._environment = celpy.Environment(runner_class=celpy.InterpretedRunner)

    def compile(self, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]) -> Program:
        prepared = _Prepared(source, variables, functions)
        try:
            tree = self._environment.compile(prepared.text)
        except celpy.CELParseError:  # type: ignore[attr-defined]
            raise CelSyntaxError("cel-python cannot parse the expression") from None
        return _Runner(self._environment, tree, functions, prepared.constants).evaluate


class _Prepared:
    """Checks names, which the library leaves to run time, and writes the source so that its lexer cannot misread it.

    That lexer mistakes some escapes, and names that start with a keyword. So strings become constants, selections
    become look-ups of constants, and names get a prefix.
    """

    def __init__(self, source: str, variables: tuple[str, ...], functions: tuple[Function, ...]) -> None:
        self._source = source
        self._arities = {function.name: function.arities for function in functions}
        self.constants: dict[str, Any] = {f"v{name}": value for name, value in TYPES.items() if name not in variables}
        self.text = self._text(parse(source, 4 * MAX_NESTING), {*variables, *TYPES})

    def _fault(self, node: Node, message: str) -> CelSyntaxError:
        return CelSyntaxError.at(self._source, node.start, message)

    def _constant(self, value: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants[name] = value
        return name

    def _text(self, node: Node, scope: set[str]) -> str:
        children = node.children
        if node.optional or (node.kind == "method" and children[0].optional):
            raise self._fault(node, "cel-python has no optional syntax: use has() or 'key' in map")
        if missing := _missing_feature(node, scope):
            raise self._fault(node, f"cel-python has no {missing}: use the default engine, cel-expr-python")
        if node.kind == "literal" and isinstance(node.value, str | bytes):
            return self._constant(node.value)
        if node.kind == "name":
            if node.value not in scope:
                raise self._fault(node, f"undeclared reference to '{node.value}'")
            return f"v{node.value}"
        if node.kind == "select":
            return f"{self._text(children[0], scope)}[{self._constant(node.value)}]"
        if node.is_has and not children[0].optional:
            return f"has({self._text(children[0].children[0], scope)}, {self._constant(children[0].value)})"
        if node.is_bind or node.is_loop:
            return self._macro(node, scope)
        if node.kind == "method" and node.value == "quote" and children[0].value == "strings":
            node = Node("call", "_quote", children[1:], node.start, node.end)
        if node.kind in ("call", "method"):
            return self._call(node, scope)
        if node.kind in ("list", "map"):
            return self._collection(node, scope)
        return splice(self._source, node, lambda child: self._text(child, scope))

    def _macro(self, node: Node, scope: set[str]) -> str:
        target, variable, *bodies = node.children
        if variable.kind != "name":
            raise self._fault(variable, f"the first argument of {node.value}() must be a name")
        receiver = self._text(bodies.pop(0) if node.is_bind else target, scope)
        inner = scope | {variable.value}
        name = "exists_one" if node.value == "existsOne" else node.value
        return f"({receiver}).{name}({', '.join(self._text(part, inner) for part in (variable, *bodies))})"

    def _call(self, node: Node, scope: set[str]) -> str:
        overloads = (GLOBALS if node.kind == "call" else METHODS).get(node.value, {})
        arities: Collection[int] = [len(signature) for signature in overloads]
        if node.kind == "call":
            arities = self._arities.get(node.value, arities)
        if len(node.children) not in arities:
            raise self._fault(node, f"undeclared reference to '{node.value}'")
        prefix = "g" if node.kind == "call" else "m"
        return f"{prefix}{node.value}({', '.join(self._text(child, scope) for child in node.children)})"

    def _collection(self, node: Node, scope: set[str]) -> str:
        if any(line.split("//")[0].count("?") for line in splice(self._source, node, lambda _: "").splitlines()):
            raise self._fault(node, "cel-python has no optional syntax")
        items = [self._text(child, scope) for child in node.children]
        if node.kind == "list":
            return f"[{', '.join(items)}]"
        return "{" + ", ".join(f"{key}: {value}" for key, value in zip(items[::2], items[1::2], strict=True)) + "}"


def _missing_feature(node: Node, scope: set[str]) -> str | None:
    if node.kind != "method":
        return None
    if node.is_pair_loop:
        return "two-variable macros"
    if node.value in _OPTIONAL_METHODS:
        return "optional values"
    in_namespace = node.qualified_name and node.children[0].value in _MISSING_NAMESPACES - scope
    if in_namespace or node.value in _MISSING_METHODS:
        return f"{node.qualified_name if in_namespace else node.value}()"
    return None


class _OverBudget(Exception):
    """Ends the evaluation. Unlike an error value, `||` cannot absorb it."""


class _Runner(celpy.InterpretedRunner):
    def __init__(self, environment: Any, tree: Any, functions: tuple[Function, ...], constants: dict[str, Any]):
        super().__init__(environment, tree)
        self._constants = constants
        table: dict[str, Any] = {**operators.OPERATORS, "has": operators.has}
        table |= _dispatchers("g", GLOBALS) | _dispatchers("m", METHODS)
        table |= {f"g{function.name}": partial(_call_custom, function.call) for function in functions}
        self._activation = Activation(functions=table)

    def evaluate(self, context: Any) -> Any:
        scope = self._constants | {f"v{name}": value for name, value in context.items()}
        try:
            return operators.plain(_Evaluator(self.ast, self._activation, scope).visit(self.ast))
        except _OverBudget:
            raise CelError(TOO_MANY_ITERATIONS) from None
        except RecursionError:
            raise CelError("the expression is nested too deeply") from None


def _dispatchers(prefix: str, functions: dict[str, Overloads]) -> dict[str, Any]:
    return {prefix + name: partial(dispatch, name, overloads) for name, overloads in functions.items()}


def _call_custom(call: Callable[..., Any], *arguments: Any) -> Any:
    return call(*map(operators.plain, arguments))


class _Evaluator(Evaluator):
    """Errors are raised as CelError, because the methods inherited from the library do not catch that type."""

    def __init__(self, tree: Any, activation: Activation, scope: dict[str, Any]) -> None:
        super().__init__(tree, activation)
        self._scope = scope
        self._iterations = 0

    def visit(self, tree: Any) -> Any:
        tree = _unwrapped(tree)
        return getattr(self, tree.data)(tree)

    def visit_children(self, tree: Any) -> list[Any]:
        return [self.visit(child) for child in tree.children]

    def expr(self, tree: Any) -> Any:
        condition, then, otherwise = tree.children
        return self.visit(then if self._test(condition) else otherwise)

    def conditionalor(self, tree: Any) -> Any:
        return _absorbing(True, (partial(self._test, child) for child in tree.children))

    def conditionaland(self, tree: Any) -> Any:
        return _absorbing(False, (partial(self._test, child) for child in tree.children))

    def ident(self, tree: Any) -> Any:
        name = tree.children[0]
        if name not in self._scope:
            raise CelError(f"{name[1:]} has no value here")
        if isinstance(value := self._scope[name], CelError):
            raise value
        return value

    def ident_arg(self, tree: Any) -> Any:
        name, *arguments = tree.children
        return self.activation.resolve_function(name)(*(self.visit_children(arguments[0]) if arguments else ()))

    def literal(self, tree: Any) -> Any:
        token = tree.children[0]
        if token.type in ("BOOL_LIT", "NULL_LIT"):
            return None if token == "null" else token == "true"
        value = number_value(token.value)
        if token.type == "UINT_LIT":
            return operators.apply(celpy.celtypes.UintType, value)
        if isinstance(value, int) and value not in INT_RANGE:
            raise CelError("a number or time is out of range")
        return value

    def list_lit(self, tree: Any) -> Any:
        return self.visit_children(tree.children[0]) if tree.children else []

    def map_lit(self, tree: Any) -> Any:
        return operators.build_map(self.list_lit(tree))

    def member_dot_arg(self, tree: Any) -> Any:
        """After `_Prepared` has rewritten the source, only macros are still written as method calls."""
        target, macro, arguments = tree.children
        variable, *bodies = arguments.children
        name = _unwrapped(variable).children[0].value
        if macro not in _MACROS:
            try:
                value = self.visit(target)
            except CelError as error:
                value = error  # cel.bind fails only if its variable is used
            return self._with(name, value, self.visit, bodies[0])
        items = self._counted(operators.items_of(self.visit(target)))
        if macro == "map" and len(bodies) == 1:
            return [self._with(name, item, self.visit, bodies[0]) for item in items]
        if macro in ("all", "exists"):
            tests = (partial(self._with, name, item, self._test, bodies[0]) for item in items)
            return _absorbing(macro == "exists", tests)
        chosen = [item for item in items if self._with(name, item, self._test, bodies[0])]
        if macro == "map":
            return [self._with(name, item, self.visit, bodies[1]) for item in chosen]
        return chosen if macro == "filter" else len(chosen) == 1

    def _test(self, tree: Any) -> bool:
        value = self.visit(tree)
        if not isinstance(value, bool):
            raise WrongType(f"expected a boolean, found {operators.type_name(value)}")
        return value

    def _with(self, name: str, value: Any, evaluate: Callable[[Any], Any], tree: Any) -> Any:
        outer = self._scope
        self._scope = {**outer, name: value}
        try:
            return evaluate(tree)
        finally:
            self._scope = outer

    def _counted(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._iterations += 1
            if self._iterations >= MAX_ITERATIONS:
                raise _OverBudget
            yield item


def _unwrapped(tree: Any) -> Any:
    while len(tree.children) == 1 and tree.data in _WRAPPERS:
        tree = tree.children[0]
    return tree


def _absorbing(decisive: bool, tests: Iterable[Callable[[], bool]]) -> bool:
    """As in `true || error`, one operand that decides the result makes errors in the others irrelevant."""
    failure = None
    for test in tests:
        try:
            if test() == decisive:
                return decisive
        except CelError as error:
            failure = failure or error
    if failure:
        raise failure
    return not decisive


def new_compiler() -> CelpyCompiler:
    return CelpyCompiler()
