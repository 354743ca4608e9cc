"""How to tell a file that verifier wrote from a source, whatever it is called."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

_BYTES_READ = 64 * 1024
# A saved render is left out: it can be given as the desired side.
_JSON = re.compile(
    rb'\{\s*(?:"format": ?"verifier\.(?!render/)|"payload": ?"[\w+/=]*(?:\Z|",\s*"payloadType")'
    rb'|"\$schema": ?"[^"]*sarif[^"]*".{0,200}"name": ?"verifier")',
    re.DOTALL,
)
_OTHERS = re.compile(
    rb"(?:### )?(?:CONVERGED|PENDING|UNKNOWN|DRIFT|REFUSED)[: ]|# HELP verifier_"
    rb'|<\?xml[^>]*>\s*<testsuites name="verifier"|<!doctype html>.{0,1000}<title>[^<]*verifier'
    rb"|SQLite format 3\0.*verifier_ledger",
    re.DOTALL,
)
# Verifier writes no output with these endings, and a YAML comment could look like the first line of one.
_SOURCE_SUFFIXES = (".yaml", ".yml")


def is_own_output(file: Path) -> bool:
    """A report in any format, a snapshot, a bundle, a signed statement, a ledger or its spool."""
    if file.suffix in _SOURCE_SUFFIXES or file.is_symlink():
        return False
    if file.name.startswith(".verifier-") or ".verifier-spool" in file.parts or _is_our_stream(file):
        return True
    # SQLite's journal exists only during a write, and is ours if its database is.
    with suppress(OSError), open(str(file).removesuffix("-journal"), "rb") as stream:
        start = stream.read(_BYTES_READ)
        return bool(_JSON.match(start) or _OTHERS.match(start))
    return False


def _is_our_stream(file: Path) -> bool:
    """After `> report.json` the file is there already, and still empty."""
    with suppress(OSError):
        return any(os.path.samestat(file.stat(), os.fstat(stream)) for stream in (1, 2))
    return False
