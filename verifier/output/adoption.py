"""An adoption as a unified diff, and as the words that go with it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from verifier.fixes.adoption import Adoption
from verifier.fixes.hunks import Hunk
from verifier.model.finding import Finding
from verifier.model.report import full_name
from verifier.model.sides import ResourceId
from verifier.output.text import counted

_SPECIAL = re.compile(rb'[^ -~]|["\\]')


def render_diff(adoption: Adoption) -> str:
    """The lines of the files are as they were saved, since the diff must apply to them."""
    start, parts = _start_folder(adoption), []
    for change in adoption.changes:
        name = os.path.relpath(change.source.path, start)
        # With no `diff --git` line, git takes the paths from the working directory, as `patch` does.
        parts += [f"--- {_file_name(f'a/{name}')}\n+++ {_file_name(f'b/{name}')}\n", *map(_hunk, change.hunks)]
    return "".join(parts)


def adoption_notes(adoption: Adoption, *, written: bool) -> list[str]:
    lines = [f"adopted: {_named(each.pair.id, each.finding)}" for each in adoption.adopted]
    lines += [f"left: {_named(each.id, each.finding)}: {each.reason}" for each in adoption.left]
    lines += [f"warning: {each}" for each in adoption.notes]
    total, files = counted(len(adoption.adopted) + len(adoption.left), "finding"), len(adoption.changes)
    if not files:
        return [*lines, f"Nothing is adopted, of {total}." if adoption.left else "There is nothing to adopt."]
    if written:
        return [*lines, f"Adopted {len(adoption.adopted):,} of {total}, and wrote {counted(files, 'file')}."]
    return [
        *lines,
        *_how_to_apply(adoption),
        f"The diff adopts {len(adoption.adopted):,} of {total}. --write applies it.",
    ]


def _how_to_apply(adoption: Adoption) -> Iterator[str]:
    if (start := _start_folder(adoption)) != os.getcwd():
        yield f"The paths of the diff start from {os.path.relpath(start)}."
    if not all(hunk.is_anchored for change in adoption.changes for hunk in change.hunks):
        yield "The diff leaves out context that holds a secret, so `git apply` needs --unidiff-zero."


def _start_folder(adoption: Adoption) -> str:
    """Neither git nor `patch` takes a path with `..` in it."""
    return os.path.commonpath([os.getcwd(), *(each.source.path for each in adoption.changes)])


def _named(id: ResourceId | None, finding: Finding) -> str:
    return " ".join(filter(None, [finding.fingerprint, id and full_name(id, group=False), finding.code, finding.path]))


def _file_name(name: str) -> str:
    if _SPECIAL.search(data := os.fsencode(name)):
        return '"' + _SPECIAL.sub(lambda found: b"\\%03o" % found[0][0], data).decode() + '"'
    return f"{name}\t" if " " in name else name


def _hunk(hunk: Hunk) -> str:
    old, new = (sum(line[0] != sign for line in hunk.lines) for sign in "+-")
    lines = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in hunk.lines)
    return f"@@ -{hunk.old_start + bool(old)},{old} +{hunk.new_start + bool(new)},{new} @@\n" + "".join(lines)
