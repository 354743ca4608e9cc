"""The one rule for whether a file is of a version that this verifier knows."""

from __future__ import annotations

import re

from verifier.model.errors import InputError, Problem


def refuse_newer(stated: object, known: str, file: str | None, line: int | None = None) -> None:
    """Raises InputError if `stated` is a later version of the format `known`, such as `verifier.plan/v1`."""
    name, _, latest = known.rpartition("/v")
    version = re.fullmatch(re.escape(name) + r"/v(\d{1,9})\w*", stated) if isinstance(stated, str) else None
    if version and int(version[1]) > int(latest):
        message = f"{stated} is newer than this verifier, which reads {known}"
        raise InputError(Problem(message, "Upgrade verifier.", file, line, "newer-format"))
