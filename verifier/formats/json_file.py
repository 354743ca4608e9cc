"""Evidence as one JSON object, within the reader's limits on size and depth."""

from __future__ import annotations

import json
from collections.abc import Sequence

from verifier.model.errors import InputError, Problem
from verifier.reading import Document, parse

_NEXT_STEP = "Use a report, a bundle or an envelope as verifier wrote it."


def one_object(documents: Sequence[Document], file: str) -> Document:
    """A repeated key is refused, since two readers may each take another of its values."""
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("evidence must be one JSON object", _NEXT_STEP, file))
    if repeated := documents[0].duplicate_keys:
        raise InputError(Problem(f"the key `{key}` is given twice", _NEXT_STEP, file, line) for key, line in repeated)
    return documents[0]


def as_document(data: object, file: str) -> Document:
    """A copy, as it would be read from a file."""
    try:
        text = json.dumps(data, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise InputError(Problem("the evidence holds something that is not JSON", _NEXT_STEP, file)) from None
    return one_object(parse(text, file), file)
