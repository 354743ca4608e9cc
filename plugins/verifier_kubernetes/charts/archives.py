"""Unpack a packaged chart in memory, within limits on its size."""

from __future__ import annotations

import gzip
import io
import pathlib
import tarfile
import zlib
from collections.abc import Iterator

from verifier.plugin import InputError, Problem

MAX_BYTES = 256 * 1024 * 1024
MAX_ENTRIES = 50_000
MAX_ARCHIVES = 200

_BLOCK_BYTES = 1024 * 1024


class Unpacker:
    """Unpacks one chart and the charts inside it, which share the limits.

    Exceeding a limit raises InputError, and a damaged archive raises OSError.
    """

    def __init__(self, label: str) -> None:
        self._label = label
        self._bytes = self._entries = self._archives = 0

    def files(self, packed: pathlib.Path | bytes) -> list[tuple[str, bytes]]:
        """Each regular file, named from the chart's folder."""
        self._archives += 1
        if self._archives > MAX_ARCHIVES:
            raise self._beyond(f"{MAX_ARCHIVES} packaged charts")
        try:
            return list(self._members(self._expanded(packed)))
        except (EOFError, ValueError, RecursionError, tarfile.TarError, zlib.error):
            raise OSError("the archive is damaged") from None

    def _expanded(self, packed: pathlib.Path | bytes) -> io.BytesIO:
        # The size is checked before tarfile sees the data, because tarfile reads a header of any stated size into
        # memory.
        plain = io.BytesIO()
        with gzip.open(io.BytesIO(packed) if isinstance(packed, bytes) else packed) as stream:
            while block := stream.read(_BLOCK_BYTES):
                self._spend(len(block))
                plain.write(block)
        plain.seek(0)
        return plain

    def _members(self, plain: io.BytesIO) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(fileobj=plain, mode="r:") as archive:
            for member in archive:
                self._entries += 1
                if self._entries > MAX_ENTRIES:
                    raise self._beyond(f"{MAX_ENTRIES:,} files")
                if member.issparse():
                    self._spend(abs(member.size))
                parts = [part for part in member.name.replace("\\", "/").split("/") if part not in ("", ".")]
                if member.isfile() and len(parts) > 1 and ".." not in parts and (file := archive.extractfile(member)):
                    yield "/".join(parts[1:]), file.read()

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise self._beyond(f"{MAX_BYTES >> 20} MiB")

    def _beyond(self, limit: str) -> InputError:
        message = f"the chart unpacks to more than the limit of {limit}"
        next_step = "List what the chart does not need in .helmignore, and package it again."
        return InputError(Problem(message, next_step, self._label, code="limit-exceeded"))
