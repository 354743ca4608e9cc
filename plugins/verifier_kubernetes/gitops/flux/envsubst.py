"""`${variable}` and its string functions, as Flux's envsubst evaluates them.

They look like a shell's, but are not the same: `${a:+b}` and `${a:?b}` give a default too, and `${a/b/c}` takes no
wildcards.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.flux.wildcards import fits

_START = re.compile(r"\$[${]")
_NAME = re.compile(r"\w+")
_OPERATOR = re.compile(r":[-=?+]|=|:|[,^]{1,2}|/[/#%]?|#{1,2}|%{1,2}|")
_TEXT = re.compile(r"(?:(?!\$\{)[^}])+")
_OFFSET = re.compile(r"(?:(?!\$\{)[^:}])+")
_SOUGHT = re.compile(r"(?:\$\$|\\[/\\]|(?!\$\{)[^/])+")
_REPLACEMENT = re.compile(r"(?:\$\$|\\[/\\]|(?!\$\{)[^}])+")
_ESCAPE = re.compile(r"\$(\$)|\\([/\\])")
_COLONS, _SLASHES, _CLOSE = re.compile(":+"), re.compile("/+"), re.compile("}")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_DEEPEST = 50
_LONGEST_VALUE = 1024 * 1024
_CASES: dict[str, Callable[[str], str]] = {
    ",": lambda value: value[:1].lower() + value[1:],
    ",,": str.lower,
    "^": lambda value: value[:1].upper() + value[1:],
    "^^": str.upper,
}


def substituted(text: str, variables: Mapping[str, str]) -> str:
    """A variable that is not set is empty, `$name` stays as it is, and `$$` is one `$`. Raises InputError."""
    return _Substitution(text, variables).result()


def has_expressions(text: str) -> bool:
    return bool(_START.search(text))


class _Substitution:
    def __init__(self, text: str, variables: Mapping[str, str]) -> None:
        self._text = text
        self._variables = variables
        self._at = 0

    def result(self) -> str:
        parts = []
        while start := _START.search(self._text, self._at):
            parts.append(self._text[self._at : start.start()])
            self._at = start.end()
            parts.append("$" if start[0] == "$$" else self._expression(0))
        return "".join(parts) + self._text[self._at :]

    def _expression(self, depth: int) -> str:
        """The value of what follows a `${`."""
        if self._skips("#"):
            value = str(len(_as_bytes(self._variables.get(self._take(_NAME), ""))))
        else:
            value = self._variables.get(self._take(_NAME), "")
            value = self._applied(self._take(_OPERATOR), value, depth)
        self._take(_CLOSE)
        if len(value) > _LONGEST_VALUE:
            raise InputError(Problem("a `${...}` expression gives more than 1 MiB", "Shorten it."))
        return value

    def _applied(self, operator: str, value: str, depth: int) -> str:
        if not operator or operator[0] in ",^":
            return _CASES.get(operator, str)(value)
        if operator[0] in "#%":
            return _trimmed(value, operator, self._argument(_TEXT, depth))
        if operator[0] == "/":
            sought = self._argument(_SOUGHT, depth)
            self._take(_SLASHES)
            return _replaced(value, operator, sought, None if self._ends() else self._argument(_REPLACEMENT, depth))
        if operator == ":":
            offset = self._argument(_OFFSET, depth)
            if self._ends():
                return _part(value, offset, str(_LONGEST_VALUE))
            self._take(_COLONS)
            return _part(value, offset, self._argument(_TEXT, depth))
        default = []
        while not self._ends():
            default.append(self._argument(_TEXT, depth))
        return value or "".join(default)

    def _argument(self, form: re.Pattern[str], depth: int) -> str:
        if depth < _DEEPEST and self._skips("${"):
            return self._expression(depth + 1)
        written = self._take(form)
        return _ESCAPE.sub(r"\1\2", written) if form in (_SOUGHT, _REPLACEMENT) else written

    def _ends(self) -> bool:
        return self._text.startswith("}", self._at)

    def _skips(self, expected: str) -> bool:
        found = self._text.startswith(expected, self._at)
        self._at += len(expected) if found else 0
        return found

    def _take(self, form: re.Pattern[str]) -> str:
        found = form.match(self._text, self._at)
        if found is None:
            raise _malformed()
        self._at = found.end()
        return found[0]


def _malformed() -> InputError:
    """The expression is not quoted, since it may be a part of a password."""
    next_step = (
        "Correct it, write `$${` for a plain `${`, or annotate the object with"
        " `kustomize.toolkit.fluxcd.io/substitute: disabled`."
    )
    return InputError(Problem("a `${...}` expression is malformed", next_step))


def _as_bytes(value: str) -> bytes:
    """Go counts in bytes."""
    return value.encode(errors="replace")


def _part(value: str, offset: str, length: str) -> str:
    if not (_INTEGER.fullmatch(offset) and _INTEGER.fullmatch(length)):
        return value
    raw = _as_bytes(value)
    start = max(len(raw) + int(offset), 0) if int(offset) < 0 else int(offset)
    if int(length) < 0 and start + int(length) < len(raw):
        raise _malformed()
    return raw[start : start + int(length)].decode(errors="replace")


def _replaced(value: str, operator: str, sought: str, replacement: str | None) -> str:
    if operator in ("/", "//"):
        if operator == "//" and value.count(sought) * len(replacement or "") > _LONGEST_VALUE:
            raise _malformed()
        return value.replace(sought, replacement or "", 1 if operator == "/" else -1)
    if replacement is None:
        return value
    if operator == "/#":
        return replacement + value.removeprefix(sought) if value.startswith(sought) else value
    return value.removesuffix(sought) + replacement if value.endswith(sought) else value


def _trimmed(value: str, operator: str, pattern: str) -> str:
    if operator[0] == "%":
        # Flux reverses the pattern along with the value.
        return _trimmed(value[::-1], "#" * len(operator), pattern[::-1])[::-1]
    lengths: Iterable[int] = range(1, len(value) + 1) if operator == "#" else range(len(value), 0, -1)
    return next((value[length:] for length in lengths if fits(pattern, value[:length])), value)
