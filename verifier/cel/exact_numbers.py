"""Arithmetic and comparisons on the results of exact functions. No type of CEL can hold every fraction.

So each such formula becomes one call, which computes in fractions.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from verifier.cel.api import INT_RANGE, CelError
from verifier.cel.syntax import Node, parse, splice

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {**_ARITHMETIC, **_COMPARISONS}
_OPERAND = "."
# From here on, a double cannot tell a whole number from the next.
_WHOLE_ONLY = 2**53

ExactFunctions = Mapping[str, Callable[[Any], Fraction]]


def with_formulas(source: str, functions: ExactFunctions, name: str) -> str:
    """`name` is the function that hands its arguments to `computed`."""

    def is_call(node: Node) -> bool:
        return node.kind == "call" and node.value in functions

    def is_binary(node: Node, signs: Mapping[str, Any]) -> bool:
        return node.kind == "operator" and node.value in signs and len(node.children) == 2

    def is_exact(node: Node) -> bool:
        return is_call(node) or (is_binary(node, _ARITHMETIC) and any(map(is_exact, node.children)))

    def text(node: Node) -> str:
        if not (is_call(node) or (is_binary(node, _OPERATORS) and any(map(is_exact, node.children)))):
            return splice(source, node, text)
        steps: list[str] = []
        operands: list[str] = []

        def add(part: Node) -> None:
            if is_call(part):
                operands.append(text(part.children[0]))
            elif part is node or is_exact(part):
                for child in part.children:
                    add(child)
            else:
                operands.append(text(part))
                steps.append(_OPERAND)
                return
            steps.append(part.value)

        add(node)
        return f"{name}('{' '.join(steps)}', [{', '.join(operands)}])"

    return text(parse(source))


def computed(functions: ExactFunctions, steps: str, operands: list[Any]) -> Any:
    """`steps` are in postfix order."""
    stack: list[Any] = []
    given = iter(operands)
    for step in steps.split():
        if step in _OPERATORS:
            right, left = stack.pop(), stack.pop()
            stack.append(_applied(step, left, right))
        elif step == _OPERAND:
            stack.append(_fraction(next(given)))
        else:
            try:
                stack.append(functions[step](next(given)))
            except ValueError:  # its text may quote an argument
                raise CelError(f"{step}() cannot use the value that it was given") from None
    [result] = stack
    if not isinstance(result, Fraction):
        return result
    if abs(result) >= _WHOLE_ONLY and result.denominator == 1 and int(result) in INT_RANGE:
        return int(result)
    try:
        number = float(result)
    except OverflowError:
        raise CelError("a number or time is out of range") from None
    if steps in functions and _fraction(number) != result:
        raise CelError(f"the result of {steps}() has too many digits to be kept: compare it where it is called")
    return number


def _applied(sign: str, left: Any, right: Any) -> Any:
    if sign not in ("==", "!=") and not {type(left), type(right)} <= {Fraction, float}:
        raise CelError(f"no matching overload: _{sign}_")
    if isinstance(left, bool) or isinstance(right, bool):
        return sign == "!="
    try:
        if sign == "/" and right == 0:  # as doubles do
            return float(left) * math.inf
        return _OPERATORS[sign](left, right)
    except OverflowError:
        raise CelError("a number or time is out of range") from None


def _fraction(value: Any) -> Any:
    """A double means the decimal that it is written as, so 0.1 is a tenth. Other values are returned as is."""
    if type(value) is float and math.isfinite(value):
        return Fraction(value if value.is_integer() and int(value) in INT_RANGE else repr(value))
    return Fraction(value) if type(value) is int else value
