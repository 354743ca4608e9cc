"""Turns a file's bytes into text with plain line endings."""

from __future__ import annotations

import codecs

from verifier.model.errors import InputError, Problem


def decode(data: bytes | str, file: str) -> str:
    """The text is UTF-8, unless its byte order mark says UTF-16."""
    if isinstance(data, str):
        data = data.encode(errors="surrogatepass")
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(file, data[: error.start].decode(encoding, "replace")) from None
    if "\0" in text:
        raise _not_text(file, text.partition("\0")[0])
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # A file that was joined from several has a byte order mark at the start of each part.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")


def _not_text(file: str, readable_start: str) -> InputError:
    message = (
        "the file is not UTF-8 text, nor UTF-16 with a byte order mark: "
        "it may be compressed, binary, damaged or in another encoding, such as UTF-32"
    )
    next_step = "Check that it is the right file, unpack it if it is compressed, and save it as UTF-8."
    return InputError(Problem(message, next_step, file, readable_start.count("\n") + 1, "invalid-encoding"))
