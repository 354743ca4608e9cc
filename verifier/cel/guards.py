"""A second form of an expression, for when its values hold tokens (see `handover.py`).

Each operand that could be a token passes through a check. A misuse is then an ordinary error value, at the place
where it happens: `||`, `&&` and `?:` treat it as they treat any other.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from typing import Any

from verifier.cel.api import CelError, Function
from verifier.cel.handover import Failure, Handover
from verifier.cel.syntax import Node, splice
from verifier.model.opaque import MASK, Opaque, Sealed, Unknowable
from verifier.secrets.masks import may_equal

current_handover: ContextVar[Handover] = ContextVar("current_handover")

# These only move values about, so a token may pass through them.
_CARRIERS = frozenset({"?:", "dyn", "of", "or", "orValue", "value"})
# These look at a value, but not at the items inside it.
_SHALLOW = frozenset({"+", "size", "type", "slice", "reverse", "first", "last"})
_NEVER_TOKENS = frozenset({"size", "type", "all", "exists", "exists_one", "existsOne"})
_LOGIC = frozenset({"&&", "||", "!"})
_COMPARISONS = {"==": "_equal", "!=": "_differ", "in": "_member"}

_TEXT_TESTS = {"contains": "_contains", "startsWith": "_starts"}

_IS_CLEAR = "type(_v) != type(b'')"
_CHECK_DEEP = "_plain(_v) ? _v : _v"
_CHECK_SHALLOW = f"{_IS_CLEAR} || _plain(_v) ? _v : _v"
_REVIVE = (
    f"{_IS_CLEAR} || _time(_v) == '' ? dyn(_v) "
    ": _time(_v).endsWith('s') ? dyn(duration(_time(_v))) : dyn(timestamp(_time(_v)))"
)


class GuardedSource:
    """With `revive`, a token that stands for a time or a failure becomes that time or that error when it is read."""

    def __init__(self, source: str, tree: Node, names: Collection[str], functions: Collection[str], revive: bool):
        self._source = source
        self._functions = functions
        self._revive = revive
        binders = (node for node in tree.walk() if node.is_macro or node.is_bind)
        self._names = {*names, *(variable.value for node in binders for variable in node.variables)}
        self.text = self._value(tree)

    def _may_hold_token(self, node: Node) -> bool:
        if node.kind == "name":
            return node.value in self._names
        if node.kind == "call" and node.value in self._functions:
            return True
        if node.kind in ("call", "method", "operator"):
            carries = node.is_macro or node.is_bind or node.value in _CARRIERS | _SHALLOW
            if not carries or node.value in _NEVER_TOKENS:
                return False
        return any(map(self._may_hold_token, node.children))

    def _value(self, node: Node) -> str:
        text = self._text(node)
        is_read = node.kind in ("name", "select", "index") or (
            node.kind in ("call", "method") and (node.value in self._functions or node.value in ("orValue", "value"))
        )
        return _bound(text, _REVIVE) if self._revive and is_read and self._may_hold_token(node) else text

    def _checked(self, node: Node, check: str) -> str:
        return _bound(self._value(node), check) if self._may_hold_token(node) else self._value(node)

    def _text(self, node: Node) -> str:
        children = node.children
        if node.is_has:
            path = self._text(children[0])
            # Only a plain path can end in a look-up that failed, and only a plain path is cheap to write twice.
            if self._revive and all(_is_path_part(part) for part in children[0].walk()):
                return f"(has({path}) && _present({path}))"
            return f"has({path})"
        if node.kind == "operator" and node.value in _COMPARISONS and any(map(self._may_hold_token, children)):
            return f"{_COMPARISONS[node.value]}({self._value(children[0])}, {self._value(children[1])})"
        if node.kind == "call" and node.value == READABLE.name and len(children) == 1:
            return f"_outline({self._value(children[0])})"
        if node.kind == "method" and node.value in _TEXT_TESTS and len(children) == 2:
            return f"{_TEXT_TESTS[node.value]}({self._value(children[0])}, {self._checked(children[1], _CHECK_DEEP)})"
        if node.kind == "method" and node.value == "hasValue" and len(children) == 1:
            return f"{self._text(children[0])}.optMap(_v, {_IS_CLEAR} || _present(_v)).hasValue()"
        return splice(self._source, node, lambda child: self._operand(node, child))

    def _operand(self, node: Node, child: Node) -> str:
        if node.kind in ("select", "index"):
            return self._text(child) if child is node.children[0] else self._checked(child, _CHECK_SHALLOW)
        if node.is_bind or node.is_macro:
            if child is node.children[0] or child in node.variables:
                return self._text(child)
            return self._checked(child, _CHECK_DEEP) if node.value == "sortBy" else self._value(child)
        if node.kind == "call" and node.value in self._functions:
            return self._checked(child, _CHECK_DEEP)
        if node.kind in ("list", "map") or node.value in _CARRIERS | _LOGIC:
            return self._value(child)
        return self._checked(child, _CHECK_SHALLOW if node.value in _SHALLOW else _CHECK_DEEP)


def _bound(text: str, body: str) -> str:
    return f"cel.bind(_v, {text}, {body})"


def _is_path_part(node: Node) -> bool:
    return node.kind in ("name", "select", "index", "literal") and not node.optional


def _refusal(value: Opaque | Failure) -> CelError:
    if isinstance(value, Failure):
        return CelError(value.message)
    current_handover.get().was_denied = True
    if isinstance(value, Sealed) and value.outline:
        return CelError("the answer depends on what looks like a credential; if it is none, call it `readable`")
    if isinstance(value, Unknowable):
        return CelError(f"a value is not known: {value.reason}")
    return CelError("a secret can only be tested for presence, or compared with another secret or with null")


def require_plain(value: Any) -> bool:
    """Raises CelError if the value is or holds a token."""
    if isinstance(value, list | dict):
        return all(map(require_plain, value.values() if isinstance(value, dict) else value))
    withheld = current_handover.get().behind(value)
    if isinstance(withheld, Opaque | Failure):
        raise _refusal(withheld)
    if withheld is not value:
        raise CelError("a time inside a list or map must be selected before it is used")
    return True


def _present(value: Any) -> bool:
    withheld = current_handover.get().behind(value)
    if isinstance(withheld, Failure) and withheld.may_be_absent:
        raise _refusal(withheld)
    return True


def _time(value: Any) -> str:
    withheld = current_handover.get().behind(value)
    if isinstance(withheld, Failure):
        raise _refusal(withheld)
    if isinstance(withheld, timedelta):
        return f"{withheld // timedelta(microseconds=1)}us"
    return withheld.astimezone(UTC).isoformat() if isinstance(withheld, datetime) else ""


def _equal(left: Any, right: Any) -> bool:
    handover = current_handover.get()
    left, right = handover.behind(left), handover.behind(right)
    if isinstance(left, Sealed) and isinstance(right, Sealed):
        if (same := left.same_as(right)) is None:
            raise CelError("the secrets cannot be compared, because they were not sealed with the same key")
        return same
    for kind in (Failure, Unknowable, Opaque):
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Sealed) and not isinstance(other, Opaque | Failure) and not may_equal(one, other):
                return False
            if isinstance(one, kind) and (other is not None or kind is Failure):
                raise _refusal(one)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and not _any_is(False, zip(left, right, strict=True))
    if isinstance(left, dict) and isinstance(right, dict):
        if left.keys() != right.keys():
            return False
        return not _any_is(False, ((left[key], right[key]) for key in sorted(left, key=repr)))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _any_is(equality: bool, pairs: Iterable[tuple[Any, Any]]) -> bool:
    """Whether any pair has this equality. A pair that cannot be compared is an error only if no other has."""
    doubt = None
    for left, right in pairs:
        try:
            if _equal(left, right) == equality:
                return True
        except CelError as error:
            doubt = doubt or error
    if doubt:
        raise doubt
    return False


def _member(item: Any, container: Any) -> bool:
    if isinstance(container, list):
        return _any_is(True, ((item, other) for other in container))
    if isinstance(container, dict):
        require_plain(item)
        if not isinstance(item, str | int | float):
            raise CelError("a map key must be a string, a number or a boolean")
        return item in container and _present(container[item])
    require_plain(container)
    raise CelError("'in' needs a list or a map on its right")


def _readable(value: Any, wanted: Any) -> tuple[list[str], Sealed | None]:
    """The readable parts of a text, and its sealed form if it holds credentials. A plain text is one part."""
    withheld = current_handover.get().behind(value)
    if isinstance(withheld, Sealed) and withheld.outline and isinstance(wanted, str):
        return withheld.outline.split(MASK), withheld
    require_plain(value)
    if not isinstance(value, str) or not isinstance(wanted, str):
        raise CelError("'contains' and 'startsWith' need two strings")
    return [value], None


def _contains(value: Any, wanted: Any) -> bool:
    parts, sealed = _readable(value, wanted)
    if not (found := any(wanted in part for part in parts)) and sealed:
        raise _refusal(sealed)
    return found


def _starts(value: Any, wanted: Any) -> bool:
    (start, *_), sealed = _readable(value, wanted)
    if sealed and len(wanted) > len(start) and wanted.startswith(start):
        raise _refusal(sealed)
    return start.startswith(wanted)


def _outline(value: Any) -> Any:
    withheld = current_handover.get().behind(value)
    return withheld.outline or MASK if isinstance(withheld, Sealed) else require_plain(value) and value


READABLE = Function("readable", (1,), lambda value: value)
"""A text with `MASK` for each secret in it. Where there is one, the guarded form calls `_outline` instead."""

GUARDS = (
    Function("_outline", (1,), _outline),
    Function("_contains", (2,), _contains),
    Function("_starts", (2,), _starts),
    Function("_plain", (1,), require_plain),
    Function("_present", (1,), _present),
    Function("_time", (1,), _time),
    Function("_equal", (2,), _equal),
    Function("_differ", (2,), lambda left, right: not _equal(left, right)),
    Function("_member", (2,), _member),
)
