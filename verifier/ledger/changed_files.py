"""Whether the desired files are still those that a run read. It needs no target and no render."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from verifier.formats.inputs import paths_among
from verifier.ledger.inputs import desired_mark
from verifier.run.request import Request
from verifier.system.revisions import differs_from_commit

NOT_RENDERED = "whether it renders as it did; only the files and subfolders that `desired` names were compared"


def files_changed(mark: Mapping[str, str] | None, sources: Sequence[Any], request: Request) -> bool | None:
    """By the run's `desired_mark` if this account has its key, and else by git. None if neither can tell."""
    now = desired_mark(request) if mark else None
    if mark and now and mark["key"] == now["key"]:
        return mark != now
    commit = common_commit(sources)
    answers = [
        True if not path.exists() else differs_from_commit(path, commit) if commit else None
        for path in map(Path, paths_among(request.desired))
    ]
    return any(answers) or (False if answers and None not in answers else None)


def common_commit(sources: Sequence[Any]) -> str | None:
    """The commit that every source was at, with no uncommitted change."""
    revisions = {str(each.get("revision") or "") if isinstance(each, dict) else "" for each in sources}
    return next((each for each in revisions if len(revisions) == 1 and each.isalnum()), None)
