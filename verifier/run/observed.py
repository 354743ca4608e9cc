"""The observed side: a read of the target, or the files that stand for one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verifier.formats.envelope import SNAPSHOT
from verifier.formats.inputs import documents_of, may_hold, only_paths
from verifier.model.errors import InputError, Problem
from verifier.model.lookup import Lookup
from verifier.model.sides import Declaration, Entry, Observation, ResourceId
from verifier.reading import Document
from verifier.run.context import RunContext

Kinds = set[tuple[str, str]]
"""Pairs of a group and a kind."""


def read_saved(context: RunContext) -> tuple[Observation, bool]:
    """The observation in the request's files, and whether its secrets are sealed under the key of this run."""
    request, domain = context.request, context.domain
    sources = request.observed or ()
    if (files := only_paths(sources)) and not any(may_hold(file, SNAPSHOT) for file in files):
        observation = domain.read_paths(files, request.complete, request.question, context.tools)
        if observation is not None:
            return observation, True
    documents = documents_of(sources, "observed")
    snapshot = next((each for each in documents if SNAPSHOT.is_claimed_by(each.value)), None)
    if snapshot is None:
        return domain.read_dump(documents, request.complete, context.tools), True
    if len(documents) > 1:
        message = "a snapshot cannot be combined with other evidence"
        raise InputError(Problem(message, "Pass it alone as --observed.", snapshot.file, code="bad-usage"))
    return _read_snapshot(context, snapshot)


def _read_snapshot(context: RunContext, document: Document) -> tuple[Observation, bool]:
    from verifier.formats.snapshot import read_snapshot

    domain, observation, key_id = read_snapshot(document)
    if domain != context.domain.name:
        message = f"the snapshot is of the domain {domain}, not {context.domain.name}"
        raise InputError(Problem(message, "Check --domain and the file.", document.file, code="bad-usage"))
    if context.request.complete:
        observation.warnings.append("`complete` has no effect on a snapshot, which knows what was read")
    same_key = key_id == context.tools.sealer.key_id
    if not same_key:
        how = "It was taken without a key"
        if key_id:
            how = "Verify it with the --secret-key-file that it was taken with, or else where it was taken"
        observation.warnings.append(f"the snapshot's secrets cannot be compared. {how}.")
    return observation, same_key


class TargetReader:
    """Reads the declared objects from the target, along with the kinds that the policies look up."""

    def __init__(self, context: RunContext, declaration: Declaration) -> None:
        self._context, self._declaration = context, declaration
        self._domain, self._question = context.domain, context.request.question

    def read(self) -> Observation:
        observation = self._read_with(self._looked_up())
        # A snapshot stores whole seconds, and a live run must give the same verdict as its snapshot.
        started, ended = (time and time.replace(microsecond=0) for time in (observation.started, observation.ended))
        return replace(observation, environment=self._question.environment, started=started, ended=ended)

    def related_kinds(self) -> Kinds:
        """The kinds that a live run would look up. A read is tried, since only that shows the target's platforms."""
        related = self._looked_up()
        with suppress(InputError):
            self._read_with(related)
        return related

    def _read_with(self, related: Kinds) -> Observation:
        """A read can bring more policies into force. The kinds that they look up are added to `related` and read."""
        while True:
            observation = self._domain.observe(self._question, self._declaration, set(related), self._context.tools)
            more = (self._looked_up(observation.entries) | self._unread_for_orphans(observation)) - related
            related |= more
            lookup = Lookup(observation)
            if all(lookup.coverage(*each) == "listed" for each in more):
                return observation

    def _looked_up(self, observed: Sequence[Entry] = ()) -> Kinds:
        entries = self._declaration.entries
        rulebook = self._context.rulebook_about(entries, self._domain.signs([*entries, *observed]))
        kinds = rulebook.related_kinds((entry.id, self._domain.labels(entry)) for entry in entries)
        more_kinds = self._context.request.more_kinds
        return kinds | more_kinds(rulebook, entries, observed) if more_kinds else kinds

    def _unread_for_orphans(self, observation: Observation) -> Kinds:
        """The kinds that rules about undeclared objects look up, and that this read did not list."""
        entries = self._declaration.entries
        declared = {entry.id for entry in entries}
        others = [entry for entry in observation.entries if entry.id not in declared]
        if not others:
            return set()
        signs = self._domain.signs([*entries, *observation.entries])
        rulebook, lookup = self._context.rulebook_about([*entries, *others], signs), Lookup(observation)

        def unread(resources: Iterable[tuple[ResourceId, Mapping[str, Any]]]) -> Kinds:
            wanted = {each for resource in resources for each in rulebook.related_to_orphan(*resource)}
            return {each for each in wanted if lookup.coverage(*each) != "listed"}

        # Pairing is slow, so it is skipped when it cannot change the result.
        if not unread((entry.id, self._domain.labels(entry)) for entry in others):
            return set()
        pairs = self._domain.pair(self._declaration, observation, self._question).pairs
        return unread((pair.id, pair.labels) for pair in pairs if pair.desired is None)
