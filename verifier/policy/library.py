"""Decide which policies are in force."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from verifier.model.errors import InputError, Problem
from verifier.model.near_misses import did_you_mean
from verifier.policy.formats import IgnorePolicy, PolicySet, Predicate, Selection
from verifier.policy.policy import Policy, read_policy

if TYPE_CHECKING:
    from verifier.model.sides import Pairing
    from verifier.policy.lock import Lock
    from verifier.reading import Document

DECLARED_EXCUSES = "declared/ignore-rules"
"""Under `disable`, this name stands for all that the desired state itself would excuse."""


class Shipped(Protocol):
    @property
    def digest(self) -> str: ...

    def for_groups(self, groups: Iterable[str]) -> list[Policy]: ...

    def for_signs(self, signs: Collection[str]) -> list[Policy]: ...

    def optional(self) -> list[Policy]: ...

    def everything(self) -> list[Policy]: ...


class Library:
    """The user's policies and the shipped ones. Raises InputError with every fault in the user's."""

    def __init__(
        self,
        shipped: Shipped,
        documents: Iterable[Document],
        selection: Selection | None,
        check: Callable[[Policy], list[Problem]],
        written_selection: tuple[Selection, Document] | None = None,
        *,
        packs: Mapping[str, Sequence[Document]] | None = None,
        strict: bool = True,
    ) -> None:
        """Unless `strict` is set, faults in the selection are kept in `faulty_choices` instead of being raised."""
        self.lock: Lock | None = None
        self.deviations: list[Policy] = []
        """Deviations that were accepted in the ledger. Neither the selection nor the lock applies to them."""
        self._check = check
        self.shipped = shipped
        self.own: list[Policy] = []
        self._selections: list[tuple[Selection, Document | None]] = []
        problems: list[Problem] = []
        packed = [(pack, document) for pack, held in (packs or {}).items() for document in held]
        for pack, document in [*packed, *((None, document) for document in documents)]:
            try:
                found = read_policy(document)
            except InputError as error:
                problems += error.problems
                continue
            if isinstance(found, PolicySet):
                self._selections.append((found, document))
            elif found:
                found.pack = pack
                self.own.append(found)
                problems += check(found)
        if written_selection:
            self._selections.append(written_selection)
        if selection:
            self._selections.append((selection, None))
        self.selection = _merged([each for each, _ in self._selections])
        self.faulty_choices = [] if problems else [*self._version_problems(), *self._unknown_names()]
        if problems or (strict and self.faulty_choices):
            raise InputError(problems or self.faulty_choices)

    def in_force(self, groups: Iterable[str] | None = None, signs: Collection[str] = ()) -> list[Policy]:
        """The policies in force for these groups (None for all) and these signs of platforms, shipped ones first."""
        shipped = self.shipped.everything() if groups is None else self.shipped.for_groups(groups)
        if signs and groups is not None:
            shipped = shipped + self.shipped.for_signs(signs)
        names = {policy.name for policy in shipped + self.own}
        if set(self.selection.enable) - names:
            wanted = set(self.selection.enable) - names
            shipped = shipped + [policy for policy in self.shipped.everything() if policy.name in wanted]
        replaced = {policy.name for policy in self.own if policy.body.kind != "Comparison" and not policy.is_gate}
        own = sorted(self.own, key=lambda policy: policy.name)
        return [
            self.configured(policy)
            for policy in [policy for policy in shipped if policy.name not in replaced] + own
            if self.is_on(policy)
        ]

    def not_opted_into(self) -> list[Policy]:
        """The opt-in IgnorePolicies that were neither enabled nor disabled."""
        chosen, own = {*self.selection.enable, *self.selection.disable}, {policy.name for policy in self.own}
        policies = [policy for policy in self.shipped.optional() if policy.name not in own] + self.own
        return [
            self.configured(policy)
            for policy in sorted(policies, key=lambda policy: policy.label)
            if policy.body.metadata.opt_in and isinstance(policy.body, IgnorePolicy) and policy.name not in chosen
        ]

    def add_deviations(self, documents: Iterable[Document]) -> None:
        """Raises InputError."""
        for document in documents:
            policy = read_policy(document)
            if not isinstance(policy, Policy) or not isinstance(policy.body, IgnorePolicy):
                raise InputError(Problem("a deviation is no IgnorePolicy", "Run `verifier audit`.", document.file))
            if problems := self._check(policy):
                raise InputError(problems)
            self.deviations.append(replace(policy, is_deviation=True))

    def declared(self, pairing: Pairing, in_force: Sequence[Policy]) -> tuple[list[Policy], list[str]]:
        """The policies that the desired state brings, and warnings about those that cannot be used."""
        if not pairing.policies:
            return [], []
        from verifier.policy.declared import declared_policies

        excusing = DECLARED_EXCUSES not in self.selection.disable
        return declared_policies(pairing, in_force, self._check, excusing=excusing)

    def is_on(self, policy: Policy) -> bool:
        selection = self.selection
        return (
            policy.name not in selection.disable
            and (not policy.body.metadata.opt_in or policy.name in selection.enable)
            and selection.versions.get(policy.name, policy.version) == policy.version
        )

    def configured(self, policy: Policy) -> Policy:
        switched_off = _members_named(self.selection.disable, policy)
        advisory = _members_named(self.selection.advisory, policy)
        overrides = self.selection.params.get(policy.name, {})
        if overrides or switched_off or advisory:
            return replace(policy, overrides=overrides, switched_off=switched_off, made_advisory=advisory)
        return policy

    def _version_problems(self) -> Iterator[Problem]:
        seen: dict[str, dict[str, Policy]] = {}
        for policy in self.own:
            versions = seen.setdefault(policy.name, {})
            if first := versions.get(policy.version):
                message = f"{policy.label} is also defined in {first.document.file}:{first.document.line}"
                yield policy.problem(["metadata"], message, "Rename one, or give it a new version.")
            elif versions and policy.name not in self.selection.versions and policy.name not in self.selection.disable:
                message = f"{policy.name} has several versions ({', '.join([*versions, policy.version])})"
                yield policy.problem(
                    ["metadata"], message, "Pin one under `versions`, in the environment or a PolicySet."
                )
            versions[policy.version] = policy

    def _unknown_names(self) -> Iterator[Problem]:
        for selection, document in self._selections:
            for key, index, message in self._faults_in(selection):
                file, line = (document.file, document.line_of([key, index])) if document else (None, None)
                yield Problem(
                    f"{key}: {message}", "`verifier policy list --all` shows the names.", file, line, "invalid-policy"
                )

    def _faults_in(self, selection: Selection) -> Iterator[tuple[str, str | int, str]]:
        mentions: list[tuple[str, str | int, str]] = [
            *(("enable", index, name) for index, name in enumerate(selection.enable)),
            *(("disable", index, name) for index, name in enumerate(selection.disable)),
            *(("advisory", index, name) for index, name in enumerate(selection.advisory)),
            *(("versions", name, name) for name in selection.versions),
            *(("params", name, name) for name in selection.params),
        ]
        for key, index, mention in mentions:
            if mention == DECLARED_EXCUSES and key in ("enable", "disable"):
                continue
            name, mark, member = mention.partition("#") if key in ("disable", "advisory") else (mention, "", "")
            found = self.called(name)
            if not found:
                known = [policy.name for policy in self.shipped.everything() + self.own]
                yield key, index, f"there is no policy `{name}`{did_you_mean(name, known)}"
                continue
            members = {each.name for policy in found for each in policy.members}
            if key == "advisory" and not all(isinstance(policy.body, Predicate) for policy in found):
                yield key, index, f"{name} is no Predicate, and only checks can be advisory"
            elif (member or (mark and key == "advisory")) and member not in members:
                yield key, index, f"{name} has no rule or check `{member}`{did_you_mean(member, members)}"
            if key == "versions" and selection.versions[name] not in (have := [policy.version for policy in found]):
                yield key, index, f"{name} has no version {selection.versions[name]}, only {', '.join(have)}"
            pinned = [policy for policy in found if self.selection.versions.get(name, policy.version) == policy.version]
            params = {param for policy in pinned or found for param in policy.body.params}
            for param in sorted(selection.params[name].keys() - params) if key == "params" else ():
                yield key, index, f"{name} has no parameter `{param}`{did_you_mean(param, params)}"

    def called(self, name: str) -> list[Policy]:
        """Each version of the policy with this name, whether or not it is in force."""
        cheapest_first: list[Callable[[], list[Policy]]] = [
            lambda: self.own,
            lambda: self.shipped.for_groups(()),
            self.shipped.everything,
        ]
        for policies in cheapest_first:
            if found := [policy for policy in policies() if policy.name == name]:
                return found
        return []


def _members_named(names: Iterable[str], policy: Policy) -> frozenset[str]:
    parts = (name.partition("#") for name in names)
    return frozenset(member for owner, _, member in parts if owner == policy.name)


def _merged(selections: Sequence[Selection]) -> Selection:
    """Combine selections. Later ones win, so an environment can enable what a shared PolicySet disables."""
    enable: dict[str, None] = {}
    disable: dict[str, None] = {}
    versions: dict[str, str] = {}
    params: dict[str, dict[str, object]] = {}
    for selection in selections:
        for name in selection.enable:
            enable[name] = None
            disable.pop(name, None)
        for name in selection.disable:
            disable[name] = None
            enable.pop(name, None)
        versions.update(selection.versions)
        for name, values in selection.params.items():
            params.setdefault(name, {}).update(values)
    advisory = sorted({name for selection in selections for name in selection.advisory})
    return Selection(
        enable=sorted(enable), disable=sorted(disable), advisory=advisory, versions=versions, params=params
    )
