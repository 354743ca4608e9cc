"""One verification: read both sides and the policies, then hand them to the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verifier import __version__
from verifier.domain.base import Tools
from verifier.engine.evaluation import Case, compiler_for, evaluate, rulebook_for
from verifier.engine.secret_fields import digests_renewed, readable_fields_spared, seal_secret_fields
from verifier.engine.stable import stable_form
from verifier.model.coverage import Coverage
from verifier.model.errors import InputError, Problem
from verifier.model.finding import Finding
from verifier.model.lookup import Lookup
from verifier.model.opaque import Sealer
from verifier.model.report import Report
from verifier.model.sides import Declaration, Entry, Observation, ResourceId
from verifier.model.times import as_utc, format_time
from verifier.policy.faults import check_policy
from verifier.policy.formats import NormalizationRule
from verifier.policy.library import Library
from verifier.policy.rulebook import Rulebook
from verifier.reading import Document, read_file
from verifier.reading.collector import collector_paused
from verifier.run.desired import declared as declared
from verifier.run.inputs import (
    as_sources,
    cite_revisions,
    documents_of,
    is_snapshot,
    may_be_snapshot,
    only_paths,
    paths_among,
)
from verifier.run.request import Request as Request
from verifier.run.request import refuse_one_source_for_both
from verifier.secrets.credentials import Credentials
from verifier.secrets.key import local_key, read_key
from verifier.system import plugins
from verifier.system.shipped_policies import ShippedPolicies

if TYPE_CHECKING:
    from verifier.policy.lock import Lock

Explain = Callable[[ResourceId], bool]
Progress = Callable[[str, int, int], None]
Keep = Callable[[Case], None]
"""Is handed each case before it is judged. The last one is the report's."""

_NOTHING = Observation([], Coverage())


class Run:
    """Each part is read once, on first use. Any of them may raise InputError."""

    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self.request = request
        self.domain = plugins.new_domain(request.domain)
        self.engine = plugins.cel_engine(request.cel)
        key = None if request.secret_key_file is None else read_key(request.secret_key_file)
        sealer = Sealer(key, keeps_written=request.keep_written, local=None if key else local_key())
        self.key_id = sealer.key_id if sealer.durable else None
        """Of the user's key, as long as it binds the secrets of both sides."""
        self._rulebooks: dict[str, Rulebook] = {}
        self.tools = Tools(
            sealer,
            progress or (lambda activity, done, total: None),
            request.observed is None,
            self._recorded,
            self._normalization,
            self._seal,
            self._stable,
            self._params,
        )

    def reconnect(self) -> None:
        """Forget what the domain learnt of the target, such as its kinds, or that it was down."""
        self.domain = plugins.new_domain(self.request.domain)

    @cached_property
    def lock(self) -> Lock | None:
        if self.request.lock is None:
            return None
        from verifier.policy.lock import read_lock

        return read_lock(read_file(self.request.lock), os.fspath(self.request.lock))

    @cached_property
    def library(self) -> Library:
        library = self.read_library()
        if self.lock:
            from verifier.policy.lock import changed_meanings

            if problems := changed_meanings(library.own, self.lock.policies):
                raise InputError(problems)
        library.lock = self.lock
        library.add_deviations(documents_of(self.request.deviations, "ledger"))
        return library

    def read_library(self, *, strict: bool = True) -> Library:
        """Whatever the lock says."""
        compiler, spellings = compiler_for(self.domain, self.engine, _NOTHING), self.domain.spellings()
        return Library(
            ShippedPolicies(self.domain.policy_folders()),
            documents_of(self.request.policies, "policies"),
            self.request.selection,
            lambda policy: check_policy(policy, compiler, spellings),
            self.request.written_selection,
            packs={name: _pack_documents(name) for name in self.request.packs},
            strict=strict,
        )

    @cached_property
    def declaration(self) -> Declaration:
        request, domain, tools = self.request, self.domain, self.tools
        declaration = request.declare(domain, tools) if request.declare else declared(domain, request, tools)
        declaration.sources[:0] = [{"type": "path", "path": path} for path in paths_among(self.request.desired)]
        with digests_renewed(declaration):
            self._seal(declaration.entries)
            self._credentials = Credentials(tools.sealer, self._defaults(declaration.entries))
            with self._readable_spared(declaration.entries):
                self._credentials.seal_declared(declaration.entries)
        return declaration

    def observe(self) -> Observation:
        observed = self.request.observed
        observation = self._read_target() if observed is None else self._saved
        self._seal([*observation.entries, *observation.deployed])
        return observation

    def _read_target(self) -> Observation:
        question = self.request.question
        observation = self._read_with(self._looked_up())
        # A snapshot states whole seconds, and must give the same verdict.
        started, ended = (time and time.replace(microsecond=0) for time in (observation.started, observation.ended))
        return replace(observation, environment=question.environment, started=started, ended=ended)

    def _read_with(self, related: set[tuple[str, str]]) -> Observation:
        """What is read can bring more policies into force, so it adds what those look up to `related`."""
        while True:
            observation = self.domain.observe(self.request.question, self.declaration, set(related), self.tools)
            more = (self._looked_up(observation.entries) | self._unread_for_orphans(observation)) - related
            related |= more
            lookup = Lookup(observation)
            if all(lookup.coverage(*each) == "listed" for each in more):
                return observation

    def _unread_for_orphans(self, observation: Observation) -> set[tuple[str, str]]:
        """Which rules for orphans apply, and so what they look up, is known only after a read."""
        declared = {entry.id for entry in self.declaration.entries}
        others = [entry for entry in observation.entries if entry.id not in declared]
        if not others:
            return set()
        signs = self.domain.signs([*self.declaration.entries, *observation.entries])
        rulebook, lookup = self._rulebook([*self.declaration.entries, *others], signs), Lookup(observation)

        def unread(resources: Iterable[tuple[ResourceId, Mapping[str, Any]]]) -> set[tuple[str, str]]:
            wanted = {each for resource in resources for each in rulebook.related_to_orphan(*resource)}
            return {each for each in wanted if lookup.coverage(*each) != "listed"}

        # Pairing is dear, so it is done only if it can matter.
        if not unread((entry.id, self.domain.labels(entry)) for entry in others):
            return set()
        pairs = self.domain.pair(self.declaration, observation, self.request.question).pairs
        return unread((pair.id, pair.labels) for pair in pairs if pair.desired is None)

    def _recorded(self) -> Mapping[str, Any]:
        return {} if self.request.observed is None else self._saved.details

    @cached_property
    def _saved(self) -> Observation:
        sources = self.request.observed or ()
        if (files := only_paths(sources)) and not any(map(may_be_snapshot, files)):
            observation = self.domain.read_paths(files, self.request.complete, self.request.question, self.tools)
            if observation is not None:
                return observation
        documents = documents_of(sources, "observed")
        snapshot = next(filter(is_snapshot, documents), None)
        if snapshot is None:
            return self.domain.read_dump(documents, self.request.complete, self.tools)
        if len(documents) > 1:
            message = "a snapshot cannot be combined with other evidence"
            raise InputError(Problem(message, "Pass it alone as --observed.", snapshot.file, code="bad-usage"))
        return self._read_snapshot(snapshot)

    def _read_snapshot(self, document: Document) -> Observation:
        from verifier.formats.snapshot import read_snapshot

        domain, observation, key_id = read_snapshot(document)
        if domain != self.domain.name:
            message = f"the snapshot is of the domain {domain}, not {self.domain.name}"
            raise InputError(Problem(message, "Check --domain and the file.", document.file, code="bad-usage"))
        if self.request.complete:
            observation.warnings.append("`complete` has no effect on a snapshot, which knows what was read")
        if key_id != self.tools.sealer.key_id:
            self.key_id = None
            how = "It was taken without a key"
            if key_id:
                how = "Verify it with the --secret-key-file that it was taken with, or else where it was taken"
            observation.warnings.append(f"the snapshot's secrets cannot be compared. {how}.")
        return observation

    def case(self) -> Case:
        """One InputError carries the problems of the policies and of both sides."""
        refuse_one_source_for_both(self.request)
        problems: list[Problem] = []
        with gathered(problems):
            library = self.library
        with gathered(problems):
            declaration = self.declaration
        if not problems or self.request.observed is not None:
            with gathered(problems):
                observation = self.observe()
        if problems:
            raise InputError(dict.fromkeys(problems))
        if library.own:
            from verifier.run.misspelt_kinds import refuse_misspelt_kinds

            refuse_misspelt_kinds(self.domain, library, declaration, observation)
        declaration, observation = self.domain.conceal(declaration, observation, self.tools)
        entries = [*declaration.entries, *observation.entries, *observation.deployed]
        with digests_renewed(declaration), self._readable_spared(entries):
            self._credentials.seal_observed(observation, declaration.entries)
        if observation.source == "live":  # Only such evidence can pass a gate, and asking git takes time.
            cite_revisions(declaration.sources)
        return Case(self.domain, self.request.question, declaration, observation, library, self.engine, self.key_id)

    def _rulebook(self, entries: Sequence[Entry], signs: Collection[str] = ()) -> Rulebook:
        policies = self.library.in_force({entry.id.group for entry in entries}, signs)
        return rulebook_for(self.domain, self.engine, _NOTHING, policies)

    def _normalization(self, groups: Iterable[str] = ()) -> list[NormalizationRule]:
        rulebook = rulebook_for(self.domain, self.engine, _NOTHING, self.library.in_force({"", *groups}))
        return [rule.body for rule in rulebook.normalization_rules]

    def _readable_spared(self, entries: Sequence[Entry]) -> AbstractContextManager[None]:
        return readable_fields_spared(entries, self._rulebook(entries).normalization_rules)

    def _defaults(self, entries: Sequence[Entry]) -> list[str]:
        rules = self._normalization({entry.id.group for entry in entries})
        return [value for rule in rules for value in rule.defaults.values() if isinstance(value, str)]

    def _params(self, policy: str) -> Mapping[str, Any]:
        return next((each.params for each in self.library.in_force({""}) if each.name == policy), {})

    def _stable(self, entry: Entry) -> dict[str, Any]:
        if (group := entry.id.group) not in self._rulebooks:
            self._rulebooks[group] = self._rulebook([entry])
        return stable_form(entry, self._rulebooks[group].normalizing.matching(entry.id, self.domain.labels(entry)))

    def _seal(self, entries: Iterable[Entry]) -> None:
        entries = list(entries)
        seal_secret_fields(entries, self._rulebook(entries).normalization_rules, self.tools.sealer)

    def related_kinds(self) -> set[tuple[str, str]]:
        """What a live run would look up. Only a read shows which platforms are at work, so one is tried."""
        related = self._looked_up()
        with suppress(InputError):
            self._read_with(related)
        return related

    def _looked_up(self, observed: Sequence[Entry] = ()) -> set[tuple[str, str]]:
        entries = self.declaration.entries
        rulebook = self._rulebook(entries, self.domain.signs([*entries, *observed]))
        return rulebook.related_kinds((entry.id, self.domain.labels(entry)) for entry in entries)


def answer(
    request: Request,
    at: datetime | None = None,
    explain: Explain | None = None,
    progress: Progress | None = None,
    keep: Keep | None = None,
) -> Report:
    """Bad input gives a refused report."""
    try:
        with collector_paused():
            return judged(Run(request, progress).case(), at, explain, keep)
    except InputError as error:
        return refusal(error, at, request.question.environment)


def judged(case: Case, at: datetime | None = None, explain: Explain | None = None, keep: Keep | None = None) -> Report:
    if keep:
        keep(case)
    report = evaluate(case, _evaluation_time(at), explain)
    report.tool = {"version": __version__, **report.tool}
    if report.policies:
        report.policies["shipped"] = case.library.shipped.digest
        if lock := case.library.lock:
            from verifier.policy.lock import departures

            found = departures(lock, report.environment, report.domain, report.policies)
            report.policies["lock"] = {"departures": found}
            report.warnings += [f"{each}; see `verifier policy lock`" for each in found]
    return report


def refusal(error: InputError, at: datetime | None = None, environment: str | None = None) -> Report:
    findings = [Finding.refusal(problem) for problem in error.problems]
    return Report(format_time(_evaluation_time(at)), findings, environment=environment, tool={"version": __version__})


def _evaluation_time(at: datetime | None) -> datetime:
    # Reports state whole seconds, and a replay must see the same time.
    return (as_utc(at) if at else datetime.now(UTC)).replace(microsecond=0)


@contextmanager
def gathered(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems


def _pack_documents(name: str) -> list[Document]:
    if documents := documents_of(as_sources(plugins.policy_pack(name)), name):
        return documents
    raise InputError(Problem(f"the policy pack `{name}` is empty", "Check that its package includes the YAML files."))
