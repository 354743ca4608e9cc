"""Find misspelt kinds in a policy. A rule that names one would silently do nothing, or pass."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from verifier.cel import CelSyntaxError
from verifier.cel.syntax import Node, parse
from verifier.model.coverage import ANY
from verifier.policy.formats import Match, Predicate
from verifier.policy.matcher import fits
from verifier.policy.policy import Policy

Kind = tuple[str, str]
"""A group and a kind."""

_GLOB = re.compile(r"[*?\[]")
_SHORT = 4
"""Names and words up to this length are often one letter apart: Role and Rule, ecs and eks."""
_LONG = 10


class Mention(NamedTuple):
    """A kind as a policy names it. Both parts may be globs, except in a lookup."""

    groups: Sequence[str] | None
    kind: str
    steps: tuple[str | int, ...]
    in_lookup: bool = False


def mentions(policy: Policy, lookups: Collection[str] = ()) -> Iterator[Mention]:
    if isinstance(policy.body, Predicate):
        yield from _matched(policy.body.match, ())
    for index, member in enumerate(policy.members):
        yield from _matched(getattr(member, "match", None), (policy.members_key, index))
    for text, steps in policy.expressions():
        for call in _calls(text, (*lookups, "declaration") if lookups else ()):
            if isinstance(named := _constant(call.children[0], policy), str):
                kind, dot, group = named.partition(".")
                yield Mention([group] if dot else None, kind, steps, in_lookup=True)


def kinds_named_by(policies: Iterable[Policy]) -> set[Kind]:
    """The kinds that these policies name without a glob. Pass only policies whose spelling can be trusted."""
    named = (each for policy in policies for each in mentions(policy))
    found = {(group, each.kind) for each in named for group in each.groups or [""]}
    return {each for each in found if not _GLOB.search("".join(each))}


def kinds_defined_by(policies: Iterable[Policy]) -> set[Kind]:
    identities = (getattr(member, "identity", None) for policy in policies for member in policy.members)
    return {("", identity.kind) for identity in identities if identity}


class RealKinds:
    def __init__(self, kinds: Collection[Kind]) -> None:
        """A kind `*` says that its group has no kinds but those given."""
        self._whole_groups = {group for group, kind in kinds if kind == ANY}
        self._kinds = sorted(
            (each for each in kinds if each[1] != ANY), key=lambda each: (each[0] not in self._whole_groups, each)
        )

    def has(self, mention: Mention) -> bool:
        if mention.in_lookup and _GLOB.search(mention.kind + "".join(mention.groups or ())):
            return False
        return any(fits([mention.kind], kind) and fits(mention.groups, group) for group, kind in self._kinds)

    def fault(self, mention: Mention) -> str | None:
        """Say how the mention is misspelt. It is None if the kind is real, or resembles no real kind."""
        written, groups = mention.kind, mention.groups
        if self.has(mention):
            return None
        if mention.in_lookup and _GLOB.search(written + "".join(groups or ())):
            return "a lookup takes one kind by its name, and no pattern"
        for group, kind in self._kinds:
            if written == ANY:
                if slip := next((each for each in groups or () if self._is_slip_of(each, group)), None):
                    return f"no known group is called `{slip}`; did you mean `{group}`?"
            elif written == kind and any(self._is_mistaken(each, group) for each in groups or ()):
                where = f"the group `{group}`" if group else 'the group ""'
                return f"`{kind}` is in {where}, not in `{'`, `'.join(groups or ())}`"
        for group, kind in self._kinds:
            in_reach = fits(groups, group) or any(self._is_mistaken(each, group) for each in groups or ())
            if in_reach and written != kind and _is_near(written, kind, group in self._whole_groups):
                return f"no known kind is called `{written}`; did you mean `{kind}`?"
        return None

    def _is_mistaken(self, written: str, real: str) -> bool:
        """Whether the written group was meant as the real one. An unrelated group may have a kind of the same name."""
        is_bare = "." not in written and not _GLOB.search(written)
        return is_bare or written in self._whole_groups or self._is_slip_of(written, real)

    def _is_slip_of(self, written: str, real: str) -> bool:
        if not real:
            return written in ("core", "v1", "core/v1")
        if _GLOB.search(written):
            return False
        name = re.sub(r"/.*|^v\d\w*\.", "", written.lower())
        if name == real or (len(real) > _SHORT and _one_edit_apart(name, real)) or name + "s" == real:
            return True
        ours, theirs = name.split("."), real.split(".")
        shortened = ours[1:] in ([], theirs[-2:]) and theirs[0].startswith(ours[0]) and len(ours[0]) >= _SHORT
        return real in self._whole_groups and shortened


def _is_near(written: str, real: str, built_in: bool) -> bool:
    ours, theirs = written.lower(), real.lower()
    if _GLOB.search(ours):
        return fits([ours], theirs)
    if theirs in re.split(r"[./]", ours) or _letters(ours) == _letters(theirs):
        return True
    if ours in _plurals(theirs) or theirs in _plurals(ours):
        return True
    if built_in and len(written) > 2 and ours == re.sub("[^A-Z]", "", real).lower():
        return True
    if _differ_in_a_code(written, real):
        return False
    return _one_edit_apart(ours, theirs) or (built_in and len(real) >= _LONG and _two_edits_apart(ours, theirs))


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name)


def _plurals(name: str) -> tuple[str, ...]:
    return f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies"


def _differ_in_a_code(one: str, other: str) -> bool:
    """Whether two names differ as distinct real names do: by a number, an acronym or a letter of a short word.

    Swapped letters always count as a typo.
    """
    if sorted(one.lower()) == sorted(other.lower()) and len(one) > 2:
        return False
    words = (set(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)) for name in (one, other))
    differing = next(words) ^ next(words)
    if any(word.isdigit() or (word.isupper() and len(word) > 1) for word in differing):
        return True
    is_compound = "_" in other
    return all(len(word) <= _SHORT for word in differing) and (is_compound or len(one) == len(other) <= _SHORT)


def _edited(one: str, other: str) -> Iterator[tuple[str, str]]:
    """For each single edit that could explain the first difference, the parts of both texts that follow it."""
    same = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    at = min(len(one), len(other)) if same is None else same
    one, other = one[at:], other[at:]
    yield from ((one[1:], other[1:]), (one[1:], other), (one, other[1:]))
    if one[:2] == other[:2][::-1]:
        yield one[2:], other[2:]


def _one_edit_apart(one: str, other: str) -> bool:
    return any(left == right for left, right in _edited(one, other))


def _two_edits_apart(one: str, other: str) -> bool:
    return any(_one_edit_apart(*rest) for rest in _edited(one, other))


def _matched(matches: Sequence[Match] | None, steps: tuple[str | int, ...]) -> Iterator[Mention]:
    for position, match in enumerate(matches or ()):
        at = (*steps, "match", position)
        yield from (Mention(match.group, kind, (*at, "kind", index)) for index, kind in enumerate(match.kind or ()))
        for index, group in enumerate(match.group or ()) if match.kind in (None, [ANY]) else ():
            yield Mention([group], ANY, (*at, "group", index))


def _calls(source: str, functions: Collection[str]) -> list[Node]:
    try:
        nodes = parse(source).walk() if any(name in source for name in functions) else ()
        return [node for node in nodes if node.kind == "call" and node.value in functions and node.children]
    except CelSyntaxError:
        return []  # It is reported as invalid CEL.


def _constant(node: Node, policy: Policy) -> object:
    if node.kind == "select" and (node.children[0].kind, node.children[0].value) == ("name", "params"):
        return policy.params.get(node.value)
    return node.value if node.kind == "literal" else None
