"""Rewrite Go templates so that what a render cannot reproduce takes a value of our choosing.

Rendering twice is not enough: a short random value may repeat, the date stays, the revision is always 1, and
`lookup` always finds nothing. A stand-in depends on the arguments of the call that it replaces, so two renders with
stand-ins are equal only if they would generate the same things.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from verifier.plugin import Unknowable
from verifier_kubernetes.charts.variation import LOOKUP, RANDOM, REVISION, TIME, UNSTABLE

_STRING = r'"(?:[^"\\\n]|\\.)*"|`[^`]*`'
_ACTION = re.compile(rf"(\{{\{{-?)(\s*/\*.*?\*/\s*|(?>{_STRING}|.)*?)(-?\}}\}})", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|[\w$.]+|\s+|:=|.", re.DOTALL)
_FIELD = re.compile(r"(?![\w$]*\.Values\.)[\w$.]*(\.Has|\.APIVersions)|(?:[\w$.]*\.Release|\$\w+)?(\.Revision)")
_COMPARING = {"eq", "ne", "lt", "le", "gt", "ge", "contains", "has", "hasPrefix", "hasSuffix", "semverCompare"}
# The values that the stand-in for `lookup` finds. They are encoded twice, since charts may decode them twice.
_FOUND = ("ZG1WeWFXWnBaWEl4", "ZG1WeWFXWnBaWEl5")
_HELPERS = {
    "certificate": "{{ dict `Cert` . `Key` (sha256sum .) | toJson }}",
    "given": "{{ dict `Cert` (first . | b64dec) `Key` (last . | b64dec) | toJson }}",
    "login": "{{ first . }}:{{ toJson . | sha256sum }}",
    "values": "{{ $all := list }}{{ range first . }}{{ $all = append $all . }}{{ end }}{{ toJson $all }}",
}

Call = tuple[str, str]
"""A stand-in for a function: the text that replaces its name, and the text that is added after its arguments."""

_APIS = "include `verifier.apis` 0 | fromJson"
SERVED: Mapping[str, Call] = {".Has": (f"hasKey ({_APIS})", ""), ".APIVersions": (f"({_APIS} | keys | sortAlpha)", "")}
"""Stand-ins for `.Capabilities.APIVersions`, because `helm template` adds its built-in list to the one it is given."""
_LENIENT: Mapping[str, Call] = {"fail": ("and ``", ""), "required": ("default", "")}


@dataclass(frozen=True, eq=False)
class Rewrite:
    cause: Unknowable
    calls: Mapping[str, Call] = field(default_factory=dict)
    varies: frozenset[str] = frozenset()
    """The calls that this rewrite varies. It is tried only on a chart that uses one of them."""
    negates: bool = False
    """Turns each comparison with what `lookup` found into its opposite."""
    found: str = _FOUND[0]
    unserved: frozenset[str] = frozenset()
    """API groups that the target is said to lack."""

    @property
    def is_real(self) -> bool:
        return self.calls.keys() <= _LOOKUP.keys()

    @property
    def is_loose(self) -> bool:
        """Whether the real values may have another length than the stand-ins."""
        return self.cause in (TIME, LOOKUP) and self.found == _FOUND[0]

    def names_after_found(self, names: Iterable[str]) -> bool:
        return any(self.found.lower() in name.lower() for name in names)

    def finding_something(self) -> Rewrite:
        return replace(self, calls={**self.calls, **_LOOKUP})

    def applied(self, text: str, more: Mapping[str, Call]) -> str:
        calls = {**self.calls, **more}
        if "{{" not in text or not any(name in text for name in calls):
            return text
        negates = self.negates and "lookup" in names_in(text)
        tainted = {"lookup"}

        def rewritten(action: re.Match[str]) -> str:
            tokens = _tokens(action[2])
            if not tokens:
                return action[0]
            body = _replaced(tokens, calls)
            if negates and any(token.partition(".")[0] in tainted for token in tokens):
                if assigned := re.match(r"[^:=(\"]*(?=:?=)", action[2]):
                    tainted.update(re.findall(r"\$\w+", assigned[0]))
                elif _COMPARING & set(tokens):
                    body = re.sub(r"\A(\s*(?:else\s+)?if)\s(.*)", r"\1 not (\2) ", body, flags=re.DOTALL)
            return action[1] + body + action[3]

        return _ACTION.sub(rewritten, text)

    def helpers(self, words: Iterable[str], apis: Iterable[str]) -> str:
        """The helper templates that the stand-ins include. The result of `lookup` has each of `words` as a key."""
        anything = dict.fromkeys(words if "lookup" in self.calls else (), self.found)
        metadata = anything | {"labels": anything, "annotations": anything}
        found = anything | {"metadata": metadata, "data": anything, "spec": anything, "status": anything}
        served = {api: True for api in apis if api.partition("/")[0] not in self.unserved}
        data = {"found": found | {"items": [found]}, "apis": served}
        bodies = _HELPERS | {name: json.dumps(value) for name, value in data.items()}
        return "".join(f'{{{{ define "verifier.{name}" }}}}{body}{{{{ end }}}}' for name, body in bodies.items())


@lru_cache(maxsize=2048)
def names_in(text: str) -> frozenset[str]:
    """The functions that a template calls and the fields that it reads, by the names that `calls` has for them."""
    tokens = {token for action in _ACTION.finditer(text) for token in _tokens(action[2])}
    return frozenset(map(_name, tokens))


def words_in(text: str) -> set[str]:
    return {word for action in _ACTION.finditer(text) for word in _words(action[2])}


def _words(body: str) -> list[str]:
    return re.findall(r"\.(\w+)", body) + re.findall(r"[\"`]([\w./-]+)[\"`]", body)


def _tokens(body: str) -> list[str]:
    return [] if body.lstrip().startswith("/*") else _TOKEN.findall(body)


def _name(token: str) -> str:
    return found[1] or found[2] if "." in token and (found := _FIELD.fullmatch(token)) else token


def _replaced(tokens: list[str], calls: Mapping[str, Call]) -> str:
    parts: list[str] = []
    endings, openings, last_opening = [""], [], 0
    for token in tokens:
        if token == "(":
            endings.append("")
            openings.append(len(parts))
        elif token in ("|", ")"):
            parts.append(endings.pop())
            if token == "|" or not endings:
                endings.append("")
            if token == ")" and openings:
                last_opening = openings.pop()
        elif call := calls.get(_name(token)):
            if token.startswith(".") and parts and parts[-1].endswith(")"):
                del parts[last_opening:]  # It is a field of what stands in the brackets.
            token = call[0]
            endings[-1] += call[1]
        parts.append(token)
    return "".join(parts) + "".join(endings)


def _random(letters: str, digit: str, integer: Call, order: str) -> dict[str, Call]:
    def text(characters: str) -> Call:
        return f"printf `%.[2]*[1]s` (repeat 8192 `{characters}`)", ""

    salted, hashed = f"list `{digit}`", " | toJson | sha256sum "
    certificates = (f"gen{what}{key}" for what in ("CA", "SelfSignedCert", "SignedCert") for key in ("", "WithKey"))
    return {
        **dict.fromkeys(("randAlpha", "randAlphaNum"), text(letters)),
        # A real value may grow when it is escaped, so this stand-in varies in length.
        "randAscii": (text(letters)[0], f" | print `{letters}` "),
        **dict.fromkeys(("randBytes", "genPrivateKey", "bcrypt", "encryptAES", "shuffle"), (salted, hashed)),
        **dict.fromkeys(certificates, (salted, f"{hashed}| include `verifier.certificate` | fromJson ")),
        "htpasswd": ("list", f" | include `verifier.login` | replace `:` `:{digit}` "),
        "randNumeric": text(digit),
        "randInt": integer,
        "uuidv4": ("`xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx`".replace("x", digit), ""),
        "keys": ("keys", f" | sortAlpha {order}"),
        "values": ("list", f" | include `verifier.values` | fromJsonArray {order}"),
    }


def _time(moment: str) -> dict[str, Call]:
    return {"now": (f"(toDate `2006-01-02T15:04:05` `{moment}`)", "")}


def _varied(cause: Unknowable, calls: Mapping[str, Call], *, negates: bool = False) -> Rewrite:
    return Rewrite(cause, {**PINNED.calls, **calls}, frozenset(calls), negates)


_LOOKUP = {"lookup": ("list", " | include `verifier.found` | fromJson ")}
AS_WRITTEN = Rewrite(RANDOM)
FOUND_SOMETHING = Rewrite(LOOKUP, _LOOKUP, frozenset(_LOOKUP), found=_FOUND[1])
PINNED = Rewrite(
    RANDOM,
    {
        **_random("Xgenerated", "1", ("min", " | int "), ""),
        **_time("2001-02-03T04:05:06"),
        ".Revision": ("(int 2)", ""),
        "buildCustomCert": ("list", " | include `verifier.given` | fromJson "),
        **_LENIENT,
    },
)
"""Gives the same render each time. `fail` and `required` are switched off, so that stand-ins cannot trip them."""
_OTHER_RANDOM = _random("Z", "8", ("max", " | add -1 | int "), "| reverse ")
_OTHER_TIME = _time("2092-11-25T19:48:57")
_OTHER_REVISION = {".Revision": ("(int 7919)", "")}
VARIATIONS = (
    _varied(RANDOM, _OTHER_RANDOM),
    _varied(TIME, _OTHER_TIME),
    _varied(REVISION, {".Revision": ("(int 1)", "")}),
    _varied(REVISION, _OTHER_REVISION),
    _varied(LOOKUP, _LOOKUP),
    _varied(LOOKUP, _LOOKUP, negates=True),
    # What is rendered only if `lookup` finds something may vary too.
    Rewrite(
        LOOKUP,
        {**PINNED.calls, **_OTHER_RANDOM, **_OTHER_TIME, **_OTHER_REVISION, **_LOOKUP},
        frozenset(_LOOKUP),
        found=_FOUND[1],
    ),
)


def _unrecorded(calls: Mapping[str, Call]) -> Rewrite:
    pinned = {name: call for name, call in PINNED.calls.items() if name != ".Revision"}
    return Rewrite(UNSTABLE, {**pinned, **calls}, frozenset(calls))


UNRECORDED = (_unrecorded({}), _unrecorded(_OTHER_RANDOM), _unrecorded(_OTHER_TIME))
"""The pinned rewrite and its variations for a chart that is deployed from the output of `helm template`.

There the revision is always 1, and `lookup` finds nothing.
"""
