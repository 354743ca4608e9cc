"""What a request needs before either side is read: its domain, its CEL engine, its policies and the domain's tools."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verifier.domain.question import Tools
from verifier.engine.evaluation import compiler_for, rulebook_for
from verifier.engine.normalize import stable_form
from verifier.engine.secret_fields import seal_secret_fields
from verifier.formats.inputs import as_sources, documents_of
from verifier.model.coverage import Coverage
from verifier.model.errors import InputError, Problem
from verifier.model.sides import Entry, Observation
from verifier.policy.faults import check_policy
from verifier.policy.formats import NormalizationRule
from verifier.policy.library import Library
from verifier.policy.policy import Policy
from verifier.policy.rulebook import Rulebook
from verifier.reading import Document, read_file
from verifier.run.request import Request
from verifier.secrets.key import local_key, read_key
from verifier.secrets.sealer import Sealer
from verifier.system import plugins
from verifier.system.shipped_policies import ShippedPolicies

if TYPE_CHECKING:
    from verifier.policy.lock import Lock

Progress = Callable[[str, int, int], None]
"""Called with the name of an activity, the number of steps done and the total."""

WATCHER = ContextVar[Progress]("progress", default=lambda activity, done, total: None)
"""Told of the progress of each run that is given no `Progress` of its own."""

_NOTHING = Observation([], Coverage())


def library_for(request: Request) -> Library:
    """The request's policies, validated and checked against the lock. Raises InputError."""
    return RunContext(request).library


class RunContext:
    """It never contacts the target. Each part is read on first use, and any of them may raise InputError."""

    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self.request = request
        self.domain = plugins.new_domain(request.domain)
        self.engine = plugins.cel_engine(request.cel)
        key = None if request.secret_key_file is None else read_key(request.secret_key_file)
        self._group_rulebooks: dict[str, Rulebook] = {}
        self.tools = Tools(
            Sealer(key, keeps_written=request.keep_written, local=None if key else local_key()),
            progress or WATCHER.get(),
            normalization=self._normalization,
            seal=self._seal,
            stable=self._stable,
            params=self._params,
            calls=self._calls,
        )

    @cached_property
    def lock(self) -> Lock | None:
        if self.request.lock is None:
            return None
        from verifier.policy.lock import read_lock

        return read_lock(read_file(self.request.lock), os.fspath(self.request.lock))

    @cached_property
    def library(self) -> Library:
        """The policies with the recorded deviations. One that changed its meaning since it was locked is refused."""
        library = self.read_library()
        if self.lock:
            from verifier.policy.lock import changed_meanings

            if problems := changed_meanings(library.own, self.lock.policies):
                raise InputError(problems)
        library.lock = self.lock
        library.add_deviations(documents_of(self.request.deviations, "ledger"))
        return library

    def read_library(self, *, strict: bool = True) -> Library:
        """The policies as their files are now, without consulting the lock or adding deviations."""
        compiler, spellings = (
            compiler_for(self.domain, self.engine, _NOTHING),
            self.domain.spellings(),
        )
        return Library(
            ShippedPolicies(self.domain.policy_folders()),
            documents_of(self.request.policies, "policies"),
            self.request.selection,
            lambda policy: check_policy(policy, compiler, spellings),
            self.request.written_selection,
            packs={name: _pack_documents(name) for name in self.request.packs},
            strict=strict,
        )

    def rulebook_of(self, policies: Sequence[Policy]) -> Rulebook:
        """These policies, compiled with no observation to look objects up in."""
        return rulebook_for(self.domain, self.engine, _NOTHING, policies)

    def rulebook_about(self, entries: Sequence[Entry], signs: Collection[str] = ()) -> Rulebook:
        """The policies in force for these objects, and for the platforms that left these signs."""
        return self.rulebook_of(self.library.in_force({entry.id.group for entry in entries}, signs))

    def _normalization(self, groups: Iterable[str] = ()) -> list[NormalizationRule]:
        return [rule.body for rule in self.rulebook_of(self.library.in_force({"", *groups})).normalization_rules]

    def _params(self, policy: str) -> Mapping[str, Any]:
        return next((each.params for each in self.library.in_force({""}) if each.name == policy), {})

    def _calls(self, function: str) -> bool:
        chosen = (each for each in self.library.in_force({""}) if not each.shipped or each.body.metadata.opt_in)
        return any(re.search(rf"\b{function}\s*\(", each.text) for policy in chosen for each in policy.expressions())

    def _stable(self, entry: Entry) -> dict[str, Any]:
        if (group := entry.id.group) not in self._group_rulebooks:
            self._group_rulebooks[group] = self.rulebook_about([entry])
        rules = self._group_rulebooks[group].normalizing.matching(entry.id, self.domain.labels(entry))
        return stable_form(entry, rules)

    def _seal(self, entries: Iterable[Entry]) -> None:
        entries = list(entries)
        seal_secret_fields(entries, self.rulebook_about(entries).normalization_rules, self.tools.sealer)


def _pack_documents(name: str) -> list[Document]:
    if documents := documents_of(as_sources(plugins.policy_pack(name)), name):
        return documents
    raise InputError(Problem(f"the policy pack `{name}` is empty", "Check that its package includes the YAML files."))
