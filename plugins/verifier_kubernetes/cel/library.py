"""The names of the libraries' functions. Their code is imported when an expression first calls one.

Optionals, sets, two-variable macros and the extensions for strings and lists come from the engine.
"""

from __future__ import annotations

from typing import Any

from verifier.plugin import CelLibrary

_NAME = "_kubernetes"
_FORMATS = """dns1123Label dns1123Subdomain dns1035Label dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix
    qualifiedName labelValue uri uuid byte date datetime"""
_ONE_OPERAND = """.isSorted .sum .min .max url isURL .getScheme .getHost .getHostname .getPort .getEscapedPath .getQuery
    ip isIP ip.isCanonical .family .isUnspecified .isLoopback .isLinkLocalMulticast .isLinkLocalUnicast .isGlobalUnicast
    cidr isCIDR .ip .masked .prefixLength string quantity isQuantity sign .isInteger .asInteger
    .asApproximateFloat .major .minor .patch format.named optional.unwrap .unwrapOpt"""
_TWO_OPERANDS = """.indexOf .lastIndexOf .find .containsIP .containsCIDR .add .sub .isGreaterThan .isLessThan .compareTo
    .validate"""
_ON_QUANTITIES = """quantity sign .isInteger .asInteger .asApproximateFloat .add .sub .isGreaterThan .isLessThan
    .compareTo"""

_OPTIONAL = "cel.bind(_o, $call, _o == null ? optional.none() : optional.of(_o))"
_UNWRAPPED = "($a).filter(_o, _o.hasValue()).map(_o, _o.value())"


def _search(method: str) -> str:
    """The engine has a method of the same name for strings. `$b` sees the first name, so it is one that nobody uses."""
    held = "_searched_by_library"
    choice = f"type({held}) == type([]) ? {_NAME}('.{method}', {held}, _x) : dyn({held}.{method}(_x))"
    return f"cel.bind({held}, dyn($a), cel.bind(_x, dyn($b), {choice}))"


def _call(name: str, *operands: Any) -> Any:
    from verifier_kubernetes.cel.calls import call

    return call(name, *operands)


LIBRARY = CelLibrary(
    _NAME,
    (1, 2, 3, 4),
    _call,
    members={
        **{f"format.{name}": (0,) for name in _FORMATS.split()},
        **dict.fromkeys(_ONE_OPERAND.split(), (1,)),
        **dict.fromkeys(_TWO_OPERANDS.split(), (2,)),
        ".findAll": (2, 3),
        "semver": (1, 2),
        "isSemver": (1, 2),
    },
    templates={
        ".indexOf": _search("indexOf"),
        ".lastIndexOf": _search("lastIndexOf"),
        "string": f"cel.bind(_s, dyn($a), type(_s) == type({{}}) ? string({_NAME}('string', _s)) : string(_s))",
        "quantity": "quantity($a)",
        ".add": "quantity($call)",
        ".sub": "quantity($call)",
        ".validate": _OPTIONAL,
        "format.named": _OPTIONAL,
        "optional.unwrap": _UNWRAPPED,
        ".unwrapOpt": _UNWRAPPED,
    },
    secondary=frozenset({"string", "quantity"}),
    lossless=frozenset(_ON_QUANTITIES.split()),
)
