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
)
from verifier_documents.command import documents_in, output_of
from verifier_documents.identities import Found, Identities, field_of, sign_in_lists, without_repeats
from verifier_documents.pairs import details_of, partial_reads
from verifier_documents.settings import DocumentsTarget
from verifier_documents.target import check_target, proof

if TYPE_CHECKING:
    from verifier_documents.client import OriginClient

_NEXT_STEP = "Check the target's settings and credentials, and observe again."


class DocumentsObserver:
    """Serves one read."""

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
        from verifier_documents.client import OriginClient

        with closing(OriginClient(self._target, self._question.base)) as client:
            return self._observe(client)

    def _observe(self, client: OriginClient | None) -> Observation:
        target, started = self._target, datetime.now(UTC)
        seen = {"url": client.url} if client else {}
        try:
            seen |= proof(self._question.target, self._stated_id(client))
        except EvidenceError as error:
            seen |= {"pinned": "no", "problem": f"reading the identity failed: {error}"}
            self._warnings += [seen["problem"]] if target.id is None else []
        if objections := check_target(self._question.target, seen):
            # What another target holds is evidence neither for nor against.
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

    def _get_all(self, client: OriginClient) -> None:
        from verifier_documents.pages import label_of, pages_of

        for done, get in enumerate(self._target.get):
            self._tools.progress("Reading", done, len(self._target.get))
            self._read(
                label_of(get.path), get.kind, partial(pages_of, client, get, self._identities, self._warnings.append)
            )

    def _run(self, argv: list[str]) -> bytes:
        return output_of(argv, self._question.base, self._target.timeout)

    def _printed(self, argv: list[str]) -> tuple[list[Document], str | None]:
        documents = documents_in(self._run(argv), "<command>")
        return documents, sign_in_lists(documents, self._identities)

    def _stated_id(self, client: OriginClient | None) -> str | None:
        source = self._target.identity
        if source is None:
            return None
        answer = client.get(client.url + source.path)[0] if client and source.path else self._run(source.command or [])
        if source.field:
            stated = field_of(documents_in(answer, "<identity>")[0].value, source.field)
        else:
            stated = answer.decode(errors="replace").strip()
        if type(stated) not in (str, int) or not 0 < len(str(stated)) <= 200 or not str(stated).isprintable():
            raise EvidenceError(f"{f'`{source.field}`' if source.field else 'the output'} is not one short line")
        return str(stated)

    def _read(self, label: str, kind: str | None, fetch: Callable[[], tuple[list[Document], str | None]]) -> None:
        """Half a list would make the other half look missing, so it never shows that an object is absent."""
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
