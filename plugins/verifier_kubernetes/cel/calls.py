"""Finds the code of a library function by its name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.plugin import EvidenceError
from verifier_kubernetes.cel import addresses, formats, lists, patterns, quantities, urls, versions
from verifier_kubernetes.cel.values import NoOverload, holds, typed


def _compare(left: Any, right: Any) -> int:
    return versions.compare(left, right) if holds(left, versions.SEMVER) else quantities.compare(left, right)


def _accepts(parse: Callable[..., Any]) -> Callable[..., bool]:
    def accepts(text: Any, *options: Any) -> bool:
        try:
            parse(typed(text, str), *options)
        except NoOverload:
            raise
        except ValueError:
            return False
        return True

    return accepts


_CALLS: dict[str, Callable[..., Any]] = {
    **addresses.CALLS,
    **formats.CALLS,
    **lists.CALLS,
    **patterns.CALLS,
    **quantities.CALLS,
    **urls.CALLS,
    **versions.CALLS,
    ".compareTo": _compare,
    ".isGreaterThan": lambda left, right: _compare(left, right) > 0,
    ".isLessThan": lambda left, right: _compare(left, right) < 0,
    "isCIDR": _accepts(addresses.cidr),
    "isIP": _accepts(addresses.ip),
    "isSemver": _accepts(versions.semver),
    "isURL": _accepts(urls.request_uri),
}


def call(name: str, *operands: Any) -> Any:
    """An error names the function alone, because the text of the cause may quote an operand."""
    try:
        return _CALLS[name](*operands)
    except NoOverload:
        raise EvidenceError(f"no matching overload: {name.lstrip('.')}()") from None
    except (ValueError, OverflowError):
        raise EvidenceError(f"{name.lstrip('.')}() cannot use the value that it was given") from None
