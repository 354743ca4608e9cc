"""Find and prove the edits of the user's files that make them say what runs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from verifier.domain.drafts import Drafts, Edit, SourceFile, edits_in_place
from verifier.domain.fixes import Left, Mismatch
from verifier.engine.embedded import is_inside_text
from verifier.fixes.choice import Choice
from verifier.fixes.hunks import Hunk, hunks_between
from verifier.fixes.proof import Prover, for_domain, in_order, unproven
from verifier.fixes.secret_lines import SecretLines
from verifier.model.errors import InputError, Problem
from verifier.model.opaque import holds_opaque
from verifier.model.schema import ABSENT
from verifier.policy.path import value_name
from verifier.reading.edits import edited
from verifier.run.context import Progress
from verifier.run.run import Run
from verifier.secrets.masks import shown_value
from verifier.system.files import write_atomically


@dataclass(frozen=True, slots=True, repr=False)
class FileChange:
    """The texts may hold secrets. The hunks do not."""

    source: SourceFile
    text: str
    hunks: list[Hunk]


@dataclass(slots=True)
class Adoption:
    changes: list[FileChange] = field(default_factory=list)
    adopted: list[Mismatch] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


Way = tuple[Mismatch, Edit]


def adoption_of(run: Run, choice: Choice, progress: Progress | None = None) -> Adoption:
    """Each chosen finding is either adopted or left. No file of the user's is changed."""
    return _Search(run, choice, progress or (lambda activity, done, total: None)).adoption()


def write_adoption(adoption: Adoption) -> None:
    """Write every file or none. Raises InputError."""
    for change in adoption.changes:
        if _content(change.source.path) != change.source.text.encode():
            message = "it has changed since it was read, so nothing was written"
            raise InputError(Problem(message, "Run the command again.", os.path.relpath(change.source.path)))
    written = []
    try:
        for change in adoption.changes:
            write_atomically(change.source.path, change.text)
            written.append(change.source)
    except BaseException:
        for source in written:
            write_atomically(source.path, source.text)
        raise


def _content(path: str) -> bytes | None:
    with suppress(OSError):
        return Path(path).read_bytes()
    return None


class _Search:
    """Every attempt holds all the edits that were accepted before it, so the last that succeeds proves the whole."""

    def __init__(self, run: Run, choice: Choice, progress: Progress) -> None:
        case = choice.run.case
        self._choice, self._domain, self._progress = choice, case.domain, progress
        self._adopter = case.domain.adopter(for_domain(case.question), case.declaration, run.tools) or edits_in_place
        self._prover, self._drafts = Prover(run, choice), Drafts()
        self._secret_lines = cache(SecretLines(case, run.tools.sealer).of)
        self._accepted: list[Way] = []
        self._result, self._texts = Adoption(), dict[str, str]()
        self._others: list[str] = []
        self._reasons: dict[int, str] = {}

    def adoption(self) -> Adoption:
        ways = {id(each): self._ways(each) for each in self._choice.mismatches}
        tried = [(each, edit) for each in self._choice.mismatches if (edit := next(ways[id(each)], None))]
        shared: list[Way] = []
        while tried:
            shared += self._try_together(tried)
            tried = [(each, edit) for each, _ in tried if self._is_open(each) and (edit := next(ways[id(each)], None))]
        # A file that other environments read too is the last resort.
        for way in shared:
            if self._is_open(way[0]):
                with suppress(InputError, LookupError):
                    self._attempt([way], may_share=True)
        result = self._result
        result.notes += list(dict.fromkeys(edit.note for _, edit in self._accepted if edit.note))
        if self._others:
            result.notes.append(f"these edits also change other environments: {', '.join(self._others)}")
        left = filter(self._is_open, self._choice.mismatches)
        result.left = [Left(each.pair.id, each.finding, self._reason(each)) for each in left] + self._choice.left
        return result

    def _ways(self, mismatch: Mismatch) -> Iterator[Edit]:
        self._progress("Finding edits", 0, len(self._choice.mismatches))
        try:
            self._refuse_unfit(mismatch)
            for edit in self._adopter(mismatch):
                try:
                    edit.make(self._drafts.fresh())
                except LookupError:
                    continue
                yield edit
        except InputError as error:
            self._reasons.setdefault(id(mismatch), _in_words(error))

    def _refuse_unfit(self, mismatch: Mismatch) -> None:
        if not mismatch.path:
            what = "Declare it" if mismatch.pair.desired is None else "Take it out of the sources"
            raise InputError(Problem("only fields are adopted, and not whole objects", f"{what} by hand."))
        if is_inside_text(mismatch.path, mismatch.pair):
            raise InputError(Problem("it is inside a text, whose layout an edit could not keep", "Edit it by hand."))
        value = None if mismatch.observed is ABSENT or mismatch.reordered else mismatch.observed
        is_secret = self._domain.may_hold_secrets(mismatch.pair.id, mismatch.path) or holds_opaque(value)
        if is_secret or shown_value(value, value_name(mismatch.path)) != value:
            raise InputError(Problem("the value is a secret, and no secret is written", "Set it by hand."))

    def _try_together(self, ways: Sequence[Way]) -> list[Way]:
        """Halve the ways until those that fail stand alone. Returns those that only other environments kept out."""
        if not (ways := [way for way in ways if self._is_open(way[0])]):
            return []
        try:
            if self._attempt(ways, may_share=False):
                return []
            if len(ways) == 1:
                return ways
        except InputError as error:
            if len(ways) == 1:
                self._reasons.setdefault(id(ways[0][0]), _in_words(error))
                return []
        except LookupError:
            if len(ways) == 1:
                return []
        middle = len(ways) // 2
        return self._try_together(ways[:middle]) + self._try_together(ways[middle:])

    def _attempt(self, ways: Sequence[Way], *, may_share: bool) -> bool:
        """Accept the ways if they are proven. False if they are, but change another environment."""
        self._progress("Proving edits", len(self._result.adopted), len(self._choice.mismatches))
        together, drafts = [*self._accepted, *ways], self._drafts.fresh()
        for _, edit in sorted(together, key=lambda way: in_order(way[0])):
            edit.make(drafts)
        changes = self._changes(drafts)
        by_path = {each.source.path: each.text for each in changes}
        texts = by_path | {name: by_path[each.path] for name, each in drafts.files.items() if each.path in by_path}
        if texts == self._texts:
            raise LookupError
        aims = [*self._result.adopted, *(mismatch for mismatch, _ in ways)]
        adopted, behind = self._prover.adopted_by(texts, aims, [each for _, edit in together for each in edit.carriers])
        others = self._prover.other_environments(texts)
        if others and not may_share:
            return False
        self._accepted, self._texts, self._others, self._result = together, texts, others, Adoption(changes, adopted)
        self._result.notes = [
            f"{each} holds the new value or its checksum, and is drift until the edit is deployed" for each in behind
        ]
        return True

    def _changes(self, drafts: Drafts) -> list[FileChange]:
        changes = []
        for source in {each.path: each for each in drafts.files.values() if each.path in drafts.values}.values():
            name = os.path.relpath(source.path)
            if (text := edited(source.text, name, drafts.values[source.path])) == source.text:
                continue
            if any(isinstance(each.value, dict) and "sops" in each.value for each in source.documents):
                raise unproven(f"{name} is encrypted with SOPS, and an edit would break its checksum")
            hunks = hunks_between(source.text, text, self._secret_lines(source.text), self._secret_lines(text))
            if hunks is None:
                raise unproven(f"the lines to change in {name} hold a secret, which the diff would show")
            changes.append(FileChange(source, text, hunks))
        return sorted(changes, key=lambda each: each.source.path)

    def _is_open(self, mismatch: Mismatch) -> bool:
        return all(each is not mismatch for each in self._result.adopted)

    def _reason(self, mismatch: Mismatch) -> str:
        return self._reasons.get(id(mismatch), "no place in the sources was found that sets it. Edit them by hand.")


def _in_words(error: InputError) -> str:
    return f"{error.problems[0]}. {error.problems[0].next_step}"
