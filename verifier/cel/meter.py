"""Rewrites an expression so that it counts the size of each value before building it, and stops at the limit.

Neither library limits memory, and one cannot be interrupted. This slower form is used only where `Ceiling` cannot
show beforehand that the expression stays within the limit.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from verifier.cel.api import MAX_BUILT_SIZE, MAX_NESTING, TOO_LARGE, CelError, Function
from verifier.cel.sizes import BUILDERS, ITEM, builds, collects, is_sum, operands_of_builder, size_of
from verifier.cel.syntax import Node, parse, splice
from verifier.model.records import record

# Every step costs at least this much, so the number of steps is limited too.
_STEP = 8 * ITEM


@record(slots=True)
class Meter:
    given: int
    """The size of the variables, with the largest result of a function."""
    spent: float = 0

    @property
    def is_spent(self) -> bool:
        return self.spent > MAX_BUILT_SIZE


current_meter: ContextVar[Meter] = ContextVar("current_meter")


class MeteredSource:
    def __init__(self, source: str) -> None:
        self._source = source
        self.text = self._text(parse(source, 4 * MAX_NESTING))

    def _text(self, node: Node) -> str:
        if is_sum(node):
            return self._paid(node, 0)
        if operands := operands_of_builder(node):
            names = {operand: f"_b[{index}]" for index, operand in enumerate(operands)}
            call = splice(self._source, node, lambda child: names.get(child) or self._text(child))
            values = f"[{', '.join(f'dyn({self._text(each)})' for each in operands)}]"
            return _gated(values, f"_pay_for('{node.value}', _b)", f"dyn({call}) : dyn(0)")
        return splice(self._source, node, lambda child: self._operand(node, child))

    def _operand(self, node: Node, child: Node) -> str:
        if node.kind in ("list", "map") or (collects(node) and child is node.children[-1]):
            return self._paid(child, 1)
        if (node.is_loop or node.is_pair_loop) and child in node.bodies and builds(child):
            return f"_open() ? ({self._text(child)}) : false"
        return self._text(child)

    def _paid(self, node: Node, copies: int) -> str:
        """Each `+` above a value copies it once more."""
        if is_sum(node):
            return splice(self._source, node, lambda child: self._paid(child, copies + 1))
        if node.kind == "literal" and size_of(node.value) <= 2 * ITEM:
            return self._text(node)
        return _gated(self._text(node), f"_pay(_b, {copies})", "_b : _b")


def _gated(value: str, payment: str, branches: str) -> str:
    """`_b` is not evaluated once all is spent. If it is an error, then so is the test of its type."""
    paid = f"type(_b) != type(null) ? {payment} || _pay_unseen() : true"
    return f"cel.bind(_b, {value}, (_open() ? ({paid}) : false) ? {branches})"


def _spend(amount: float) -> bool:
    meter = current_meter.get()
    meter.spent += amount
    if meter.is_spent:
        raise CelError(TOO_LARGE)
    return True


def _pay_for(name: str, operands: list[Any]) -> bool:
    try:
        return _spend(BUILDERS[name].cost(*operands))
    except (TypeError, AttributeError):  # The engine refuses these operands, and says why.
        return True


def _pay_unseen() -> bool:
    """A value that cannot be measured, such as an optional, is charged as all the inputs and all built so far."""
    meter = current_meter.get()
    return _spend(meter.spent + meter.given)


METERS = (
    Function("_open", (0,), lambda: _spend(_STEP)),
    Function("_pay", (2,), lambda value, copies: _spend(copies * size_of(value))),
    Function("_pay_for", (2,), _pay_for),
    Function("_pay_unseen", (0,), _pay_unseen),
)
