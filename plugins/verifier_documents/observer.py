"""Read a target over HTTP or through a command. What cannot be read is a gap in the coverage."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from verifier.plugin import (
    ANY,
    Coverage,
    Document,
    Entry,
    EvidenceError,
    Observation,
    Place,
    Problem,
    Question,
    Read,
    ResourceId,
    Tools,
    Verdict,
    command_output,
    field_of,
)
from verifier_documents.identities import Found, Identities, without_repeats
from verifier_documents.pairs import details_of, partial_reads
from verifier_documents.settings import DocumentsTarget
from verifier_documents.target import check_target

if TYPE_CHECKING:
    from verifier.plugin import HttpClient

_NEXT_STEP = "Check the target's settings and credentials, and observe again."


class DocumentsObserver:
    """Reads the target once."""

    def __init__(self, question: Question, target: DocumentsTarget, tools: Tools) -> None:
        self._question, self._target, self._tools = question, target, tools
        self._identities = Identities(tools.normalization())
        self._entries: dict[ResourceId, Entry] = {}
        self._reads: list[Read] = []
        self._finds: list[Found] = []
        self._warnings: list[str] = []

    def observe(self) -> Observation:
        if self._target.command:
            return self._observe(None)
        from verifier.plugin import HttpClient  # It loads urllib3, which a command does not need.

        with closing(HttpClient(self._target, self._question.base, self._target.timeout)) as client:
            return self._observe(client)

    def _observe(self, client: HttpClient | None) -> Observation:
        target, started = self._target, datetime.now(UTC)
        seen = {"url": client.url} if client else {}
        try:
            seen |= self._proof(client)
        except EvidenceError as error:
            seen |= {"pinned": "no", "problem": f"reading the identity failed: {error}"}
            self._warnings += [seen["problem"]] if target.id is None else []
        if objections := check_target(self._question.target, seen):
            # The objects of another target would say nothing about the declared one.
            why = "is not the declared one" if objections[0].verdict is Verdict.REFUSED else "was not identified"
            self._reads.append(Read("", ANY, failure=f"the target {why}, so it was not read", next_step=_NEXT_STEP))
        elif client:
            self._get_all(client)
        elif argv := target.command:
            self._read("the command", None, partial(self._printed, argv))
        coverage = Coverage(self._reads, "complete" if target.complete else "unread")
        entries, ended = list(self._entries.values()), datetime.now(UTC)
        observation = Observation(entries, coverage, "live", seen, started=started, ended=ended)
        observation.details, observation.warnings = details_of(self._finds), self._warnings
        return observation

    def _get_all(self, client: HttpClient) -> None:
        for done, get in enumerate(self._target.get):
            self._tools.progress("Reading", done, len(self._target.get))
            self._read(
                get.label, get.kind, partial(client.pages, get, self._identities.list_lengths, self._warnings.append)
            )

    def _printed(self, argv: list[str]) -> tuple[list[Document], str | None]:
        documents = command_output(argv, self._question.base, self._target.timeout).documents("<command>")
        return documents, self._identities.sign_of_more(documents)

    def _proof(self, client: HttpClient | None) -> dict[str, str]:
        """What the observation records of the identity that the target states."""
        source = self._target.identity
        if source is None:
            return {"pinned": "no"}
        if client and source.path:
            answer = client.get(client.url + source.path)
        else:
            answer = command_output(source.command or [], self._question.base, self._target.timeout)
        stated = field_of(answer.documents("<identity>")[0].value, source.field) if source.field else answer.text()
        if type(stated) not in (str, int) or not 0 < len(str(stated)) <= 200 or not str(stated).isprintable():
            raise EvidenceError(f"{f'`{source.field}`' if source.field else 'the output'} is not one short line")
        return {"id": str(stated), "proof": "id", "pinned": "yes" if self._target.id == str(stated) else "no"}

    def _read(self, label: str, kind: str | None, fetch: Callable[[], tuple[list[Document], str | None]]) -> None:
        """Record one read. A partial list is recorded as failed, or the objects that it lacks would look missing."""
        try:
            documents, sign = fetch()
            found = self._identities.find(documents, kind)
            if found.problems:
                raise EvidenceError(found.problems[0].message)
            repeats: list[Problem] = []
            # Within a read, even an equal copy means that the pages shifted, and may have skipped another object.
            without_repeats(found.entries, repeats, allow_equal=False)
            if repeats:
                raise EvidenceError(f"the list changed while it was read, or names repeat: {repeats[0].message}")
            if clash := next((each for each in found.entries if self._differs(each)), None):
                raise EvidenceError(f"another read gave a different {clash.id}")
        except EvidenceError as error:
            self._reads.append(Read("", kind or ANY, failure=f"{label}: {error}", next_step=_NEXT_STEP))
            return
        self._finds.append(found)
        for entry in found.entries:
            entry.origin = Place(label)
            self._entries[entry.id] = entry
        # A single object says nothing about the others of its kind.
        whole = {kind} if kind and all(isinstance(each.value, list) for each in documents) else found.listed
        self._reads += [Read("", each) for each in sorted(whole)]
        self._reads += partial_reads(found, sign, label, kind)
        self._reads += [Read(*entry.id) for entry in found.entries if entry.id.kind not in whole]
        self._warnings += dict.fromkeys(f"{label}: {problem.message}" for problem in found.unclaimed)

    def _differs(self, entry: Entry) -> bool:
        return self._entries.get(entry.id, entry).value != entry.value
