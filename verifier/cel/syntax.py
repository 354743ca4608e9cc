"""An expression's tree, the same for every engine, with each node's place in the source.

The engines parse for themselves. This tree tells what an expression reads, and lets parts of its text be replaced.
Neither library's own tree can do that: one expands macros and keeps no positions, and the other lacks optional syntax.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from verifier.cel.api import MAX_NESTING, CelSyntaxError
from verifier.model.records import record

Kind = Literal["literal", "name", "select", "index", "call", "method", "operator", "list", "map"]

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r\n\f]+|//[^\n]*)
    |(?P<quoted>(?:[bB]?[rR]|[rR][bB])(?:"{3}.*?"{3}|'{3}.*?'{3}|"[^"\r\n]*"|'[^'\r\n]*')
        |[bB]?(?:"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^\\"\r\n])*"|'(?:\\.|[^\\'\r\n])*'))
    |(?P<number>0[xX][0-9a-fA-F]+[uU]?|\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+|\d+[uU]?)
    |(?P<word>[A-Za-z_]\w*)
    |(?P<field>`[\w./ -]+`)
    |(?P<sign>&&|\|\||[=!<>]=|[-+*/%!<>?:.,()\[\]{}])""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[xX][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip("abfnrtv\\?\"'`", "\a\b\f\n\r\t\v\\?\"'`", strict=True))
_LEVELS = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">=", "in"), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_CONSTANTS = {"true": True, "false": False, "null": None}
_LOOP_ARITIES = {"all": (2,), "exists": (2,), "exists_one": (2,), "existsOne": (2,), "filter": (2,), "map": (2, 3)}
TRANSFORMS = ("transformList", "transformMap", "transformMapEntry")
_PAIR_LOOP_ARITIES = dict.fromkeys(("all", "exists", "exists_one", "existsOne"), (3,)) | dict.fromkeys(
    TRANSFORMS, (3, 4)
)
_OTHER_MACROS = ("sortBy", "optMap", "optFlatMap")


@record(slots=True, eq=False)
class Node:
    kind: Kind
    value: Any
    """The literal, or the name of the variable, field, function or operator."""
    children: tuple[Node, ...]
    """In source order. A method's receiver is the first."""
    start: int
    end: int
    optional: bool = False
    depth: int = 1

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    @property
    def is_loop(self) -> bool:
        """Whether this is a standard macro: the children are range, variable and bodies."""
        return self.kind == "method" and len(self.children) - 1 in _LOOP_ARITIES.get(self.value, ())

    @property
    def is_pair_loop(self) -> bool:
        """Whether this is a two-variable macro: the children are range, index or key, value and bodies."""
        return self.kind == "method" and len(self.children) - 1 in _PAIR_LOOP_ARITIES.get(self.value, ())

    @property
    def is_macro(self) -> bool:
        """Whether the children are a receiver, `variables` and `bodies`."""
        if self.kind != "method":
            return False
        return self.is_loop or self.is_pair_loop or (self.value in _OTHER_MACROS and len(self.children) == 3)

    @property
    def variables(self) -> tuple[Node, ...]:
        """The names that a macro or `cel.bind` introduces."""
        return self.children[1 : 3 if self.is_pair_loop else 2]

    @property
    def bodies(self) -> tuple[Node, ...]:
        """The children of a macro that see its variables."""
        return self.children[3 if self.is_pair_loop else 2 :]

    @property
    def qualified_name(self) -> str | None:
        """For a method of a bare name, which may be a namespace, both names: `sets.contains`."""
        is_qualified = self.kind == "method" and self.children[0].kind == "name"
        return f"{self.children[0].value}.{self.value}" if is_qualified else None

    @property
    def is_bind(self) -> bool:
        """Whether the children are `cel`, variable, value and body."""
        is_method = self.kind == "method" and self.value == "bind" and len(self.children) == 4
        return is_method and self.children[0].kind == "name" and self.children[0].value == "cel"

    @property
    def is_has(self) -> bool:
        return self.kind == "call" and self.value == "has" and [child.kind for child in self.children] == ["select"]


def parse(source: str, max_nesting: int = MAX_NESTING) -> Node:
    try:
        return _Parser(source, max_nesting).whole()
    except RecursionError:
        raise CelSyntaxError("the expression is nested too deeply") from None


def splice(source: str, node: Node, text_of: Callable[[Node], str]) -> str:
    """The node's source, with each child replaced by `text_of(child)`."""
    parts = []
    position = node.start
    for child in node.children:
        parts += [source[position : child.start], text_of(child)]
        position = child.end
    return "".join(parts) + source[position : node.end]


class _Token(NamedTuple):
    kind: str | None
    text: str
    start: int
    end: int


def _tokens(source: str) -> Iterator[_Token]:
    position = 0
    while position < len(source):
        match = _TOKEN.match(source, position)
        if match is None:
            character = source[position]
            problem = "the string does not end" if character in "'\"" else f"unexpected {character!r}"
            raise CelSyntaxError.at(source, position, f"syntax error: {problem}")
        if match.lastgroup != "space":
            yield _Token(match.lastgroup, match[0], position, match.end())
        position = match.end()
    yield _Token(None, "", position, position)


class _Parser:
    def __init__(self, source: str, max_nesting: int) -> None:
        self._source = source
        self._max_nesting = max_nesting
        self._tokens = _tokens(source)
        self._next = next(self._tokens)
        self._end = 0
        self._nesting = 0

    def whole(self) -> Node:
        node = self._expression()
        if self._next.kind is not None:
            raise self._unexpected()
        return node

    def _take(self) -> _Token:
        token = self._next
        self._end = token.end
        self._next = next(self._tokens)
        return token

    def _accept(self, text: str) -> bool:
        return self._next.text == text and bool(self._take())

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected(f", expected '{text}'")

    def _unexpected(self, hint: str = "") -> CelSyntaxError:
        found = repr(self._next.text) if self._next.kind else "end of the expression"
        return CelSyntaxError.at(self._source, self._next.start, f"syntax error: unexpected {found}{hint}")

    def _limit(self, depth: int, offset: int) -> None:
        if depth > self._max_nesting:
            raise CelSyntaxError.at(self._source, offset, f"the expression nests more than {self._max_nesting} levels")

    def _node(self, kind: Kind, value: Any, start: int, *children: Node, optional: bool = False) -> Node:
        depth = 1 + max((child.depth for child in children), default=0)
        self._limit(depth, start)
        return Node(kind, value, children, start, self._end, optional, depth)

    def _expression(self) -> Node:
        self._nesting += 1
        self._limit(self._nesting, self._next.start)
        node = self._binary(0)
        if self._accept("?"):
            then = self._binary(0)
            self._expect(":")
            node = self._node("operator", "?:", node.start, node, then, self._expression())
        self._nesting -= 1
        return node

    def _binary(self, level: int) -> Node:
        node = self._unary()
        while _PRECEDENCE.get(self._next.text, -1) >= level:
            operator = self._take().text
            node = self._node("operator", operator, node.start, node, self._binary(_PRECEDENCE[operator] + 1))
        return node

    def _unary(self) -> Node:
        signs = []
        while self._next.text in ("!", "-"):
            signs.append(self._take())
        node = self._member()
        for sign in reversed(signs):
            node = self._node("operator", sign.text, sign.start, node)
        return node

    def _member(self) -> Node:
        node = self._primary()
        while True:
            if self._accept("["):
                optional = self._accept("?")
                index = self._expression()
                self._expect("]")
                node = self._node("index", None, node.start, node, index, optional=optional)
            elif self._accept("."):
                optional = self._accept("?")
                if self._next.kind not in ("word", "field"):
                    raise self._unexpected(", expected a field name")
                name = self._take().text.strip("`")
                if not optional and self._accept("("):
                    node = self._node("method", name, node.start, node, *self._items(")"))
                else:
                    node = self._node("select", name, node.start, node, optional=optional)
            else:
                return node

    def _primary(self) -> Node:
        start = self._next.start
        if self._accept("("):
            node = self._expression()
            self._expect(")")
            node.start, node.end = start, self._end
            return node
        if self._accept("["):
            return self._node("list", None, start, *self._items("]"))
        if self._accept("{"):
            return self._node("map", None, start, *self._items("}"))
        if self._next.kind in ("quoted", "number") or self._next.text in _CONSTANTS:
            return self._node("literal", self._literal(self._take()), start)
        if self._next.kind != "word" or self._next.text == "in":
            raise self._unexpected()
        name = self._take().text
        if self._accept("("):
            return self._node("call", name, start, *self._items(")"))
        return self._node("name", name, start)

    def _literal(self, token: _Token) -> Any:
        if token.kind == "word":
            return _CONSTANTS[token.text]
        try:
            return number_value(token.text) if token.kind == "number" else quoted_value(token.text)
        except ValueError:
            problem = "invalid number" if token.kind == "number" else "invalid escape; r'...' takes backslashes as is"
            raise CelSyntaxError.at(self._source, token.start, f"syntax error: {problem}") from None

    def _items(self, closer: str) -> list[Node]:
        items = []
        while not self._accept(closer):
            if closer != ")":
                self._accept("?")
            items.append(self._expression())
            if closer == "}":
                self._expect(":")
                items.append(self._expression())
            if not self._accept(","):
                self._expect(closer)
                break
        return items


def number_value(text: str) -> int | float:
    digits = text.lower().removesuffix("u")
    if "x" in digits:
        return int(digits, 16)
    return int(digits) if digits.lstrip("-").isdigit() else float(digits)


def quoted_value(text: str) -> str | bytes:
    """Decode a string or bytes literal. Raises ValueError for a bad escape."""
    quoted = text.lstrip("rRbB")
    prefix = text[: -len(quoted)].lower()
    width = 3 if quoted[:3] in ('"""', "'''") else 1
    body = quoted[width:-width].replace("\r\n", "\n").replace("\r", "\n")
    is_bytes = "b" in prefix
    if is_bytes:
        body = body.encode().decode("latin-1")  # one character for each byte, as an escape gives
    if "r" not in prefix:
        body = _ESCAPE.sub(lambda match: _unescape(match[1], is_bytes), body)
    return body.encode("latin-1") if is_bytes else body


def _unescape(escape: str, is_bytes: bool) -> str:
    if escape in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[escape]
    if len(escape) > 1 and not (is_bytes and escape[0] in "uU"):
        code = int(escape, 8) if escape[0].isdigit() else int(escape[1:], 16)
        if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
            return chr(code)
    raise ValueError("invalid escape sequence")
