"""The unquoted scalars that Kustomize reads otherwise than Helm and kubectl do.

Flux passes every chart's output through Kustomize's library, if only to label it. There `yes` and `on` are texts, and
a date becomes a time in full.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

_WORD = "[yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF"
_DATE = r"(\d{4})-(\d\d?)-(\d\d?)"
_CLOCK = r"(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?"
_TIME = re.compile(rf"{_DATE}(?:([Tt]| +){_CLOCK}(Z|[-+]\d\d:\d\d)?)?", re.ASCII)
_MAY_HAVE_ONE = re.compile(rf"(?<![^\s,\[{{])(?:(?:{_WORD})[ \t\r]*(?:[\n:,\]}}#]|\Z)|{_DATE})")
_NANOSECONDS = 9


def as_kustomize_reads(document: str) -> str:
    """The YAML text with each such scalar quoted. A text that is no YAML is left for the reader to explain."""
    if not _MAY_HAVE_ONE.search(document):
        return document
    import yaml  # Imported here because it is slow to load, and few documents need it.

    parts, at, flows = [], 0, [False]
    try:
        for event in yaml.parse(document, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                flows.append(bool(event.flow_style))
            elif isinstance(event, yaml.CollectionEndEvent):
                flows.pop()
            elif isinstance(event, yaml.ScalarEvent) and not (event.style or event.tag) and event.end_mark:
                end = event.end_mark.index
                if (read := _text_for(event.value, flows[-1])) and document.endswith(event.value, at, end):
                    parts += [document[at : end - len(event.value)], f'"{read}"']
                    at = end
    except (yaml.YAMLError, UnicodeError):
        return document
    return "".join(parts) + document[at:]


def _text_for(written: str, is_in_flow: bool) -> str | None:
    if re.fullmatch(_WORD, written):
        return written
    # Kustomize writes the object out before it reads the values, and between brackets that quotes whatever has a colon.
    if not (found := _TIME.fullmatch(written)) or (is_in_flow and ":" in written):
        return None
    year, month, day, separator, hour, minute, second, fraction, zone = found.groups("")
    if bool(zone) != bool(separator.strip()):
        return None
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}")
        fraction = f".{fraction[:_NANOSECONDS]}".rstrip("0").rstrip(".")
        return f"{moment.isoformat()}{fraction}{'Z' if zone[1:] in ('', '00:00') else zone}"
    return None
