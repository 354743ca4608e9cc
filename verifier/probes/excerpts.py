"""The part of an HTTP reply that is kept: what the probe's checks read, without credentials."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from verifier.cel import CelEngine, CelSyntaxError, Compiler
from verifier.model.coverage import Coverage
from verifier.model.errors import InputError, usage_error
from verifier.model.near_misses import did_you_mean
from verifier.model.opaque import MASK
from verifier.model.probes import probe_id
from verifier.model.sides import Entry, Observation
from verifier.probes.web import Reply
from verifier.project.probes import Probe
from verifier.reading import parse
from verifier.secrets.credentials import Credentials
from verifier.secrets.sealer import Sealer

Paths = Sequence[tuple[str, ...]]
_PARTS = ("status", "headers", "body", "json")
_CHARSET = re.compile(r'; *charset *= *"?([\w.:-]+)', re.ASCII | re.IGNORECASE)


def paths_read(probe: Probe, engine: CelEngine) -> Paths:
    """The parts of a reply that `expect` can see. Raises InputError."""
    if probe.expect is None:
        return []
    next_step = "Read `observed.status`, `observed.headers`, `observed.body` or `observed.json`."
    try:
        reads = Compiler(engine).compile(probe.expect, ("observed", "now")).reads
    except CelSyntaxError as error:
        raise usage_error(f"`expect` is invalid CEL: {error}", next_step) from None
    paths = [read.path for read in reads if read.variable == "observed"]
    if not paths:
        raise usage_error("`expect` reads nothing of the reply, so any reply would meet it", next_step)
    for part, *inner in filter(None, paths):
        if part not in _PARTS:
            raise usage_error(f"a reply has no `{part}`{did_you_mean(part, _PARTS)}", next_step)
        if part == "headers" and inner and inner[0] != inner[0].lower():
            raise usage_error("`expect` sees the names of headers in lower case", f"Write {inner[0].lower()}.")
    return [(part,) for part in _PARTS] if () in paths else paths


def needs_body(probe: Probe, paths: Paths) -> bool:
    return bool(probe.body_contains) or any(path[0] in ("body", "json") for path in paths)


def excerpt_of(reply: Reply, probe: Probe, paths: Paths, secrets: Collection[str], sealer: Sealer) -> dict[str, Any]:
    text, expected = _text(reply), probe.headers or {}
    facts: dict[str, Any] = {"status": reply.status}
    content: dict[str, Any] = {"headers": reply.headers}
    if probe.body_contains:
        facts["found"] = [each for each in probe.body_contains if each in text]
    if expected:
        facts["matched"] = [name for name, value in expected.items() if reply.headers.get(name) == value]
    if reply.cut_short:
        facts["cutShort"] = reply.cut_short
    else:
        content["body"] = text
        if any(path[0] == "json" for path in paths):
            try:
                content["json"] = _json(text)
            except json.JSONDecodeError:
                facts["notJson"] = True
            except (ValueError, RecursionError, InputError):
                facts["cutShort"] = "its JSON is nested too deeply, or holds a number that is out of range"
    kept = _pruned(content, [*paths, *(("headers", name) for name in expected)])
    entry = Entry(probe_id(probe.name), _without(secrets, kept))
    Credentials(sealer).seal_observed(Observation([entry], Coverage()), [])
    return entry.value | facts


def _text(reply: Reply) -> str:
    charset = _CHARSET.search(reply.headers.get("content-type", ""))
    try:
        text = reply.body.decode(charset[1] if charset else "utf-8", "replace").removeprefix("\ufeff")
        # Some character sets can spell half of a surrogate pair, which no output could print.
        return text.encode(errors="replace").decode()
    except (LookupError, ValueError):
        return reply.body.decode(errors="replace")


def _json(text: str) -> Any:
    """The value as a snapshot would give it back, within the limits of the files that are read."""
    return parse(json.dumps({"json": json.loads(text)}, allow_nan=False), "<reply>")[0].value["json"]


def _pruned(value: Any, paths: Paths) -> Any:
    if () in paths or not isinstance(value, dict):
        return value
    keys = dict.fromkeys(path[0] for path in paths if path[0] in value)
    return {key: _pruned(value[key], [path[1:] for path in paths if path[0] == key]) for key in keys}


def _without(secrets: Collection[str], content: dict[str, Any]) -> Any:
    echo = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))), re.IGNORECASE)

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {masked(key): masked(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [masked(item) for item in value]
        if isinstance(value, str):
            return echo.sub(MASK, value)
        return MASK if type(value) in (int, float) and echo.search(str(value)) else value

    return {part: masked(value) for part, value in content.items()} if secrets else content
