"""Where a replayed report departs from the stored one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from verifier.model.digest import digest
from verifier.model.report import full_name
from verifier.model.sides import ResourceId

_PLACES = ("file", "line")
_NEWER = ("items",)  # Reports of 0.1 do not cite this.
_WORDING = ("message", "nextStep")
_ADVICE = ("unapplied", "suggested")
_EXPLANATIONS = ("cause", "creation")
_SHOWN = ("desired", "observed", "values")


def differences(stored: dict[str, Any], replayed: dict[str, Any]) -> Iterator[str]:
    """Both are valid reports. All must agree but the tool, cited lines and, from another version, the wording.

    Another version may also mask and shorten values in other ways, and give other causes.
    """
    # A bundle holds neither the files nor the unsealed render, and older reports do not list their images.
    desired = {key: value for key, value in stored["desired"].items() if key not in ("mark", "offline")}
    stored = stored | {"desired": desired}
    if "images" not in stored["observation"]:
        observation = {key: value for key, value in replayed["observation"].items() if key != "images"}
        replayed = replayed | {"observation": observation}
    worded = stored["tool"].get("version") == replayed["tool"].get("version")
    skipped = {"tool", "resources"} if worded else {"tool", "resources", "warnings"}
    yield from _unequal("", _comparable(stored, worded), _comparable(replayed, worded), skipped)
    before, after = _by_id(stored), _by_id(replayed)
    for id in dict.fromkeys([*before, *after]):
        said, found = before.get(id, []), after.get(id, [])
        if len(said) != len(found):
            yield f"{full_name(id)}: the report has {len(said)} of it, the replay {len(found)}"
        for one, other in zip(said, found, strict=False):
            yield from _unequal(f"{full_name(id)}: ", _comparable(one, worded), _comparable(other, worded), set())


def _unequal(prefix: str, stored: dict[str, Any], replayed: dict[str, Any], skipped: set[str]) -> Iterator[str]:
    for key in dict.fromkeys([*stored, *replayed]):
        said, found = stored.get(key), replayed.get(key)
        if key in skipped or digest(said) == digest(found):
            continue
        if key == "verdict":
            yield f"{prefix}the report says {said}, the replay {found}"
        elif isinstance(said, dict) and isinstance(found, dict) and said.get("digest") != found.get("digest"):
            yield f"{prefix}the digest of `{key}` is not that of the bundle's content"
        else:
            yield f"{prefix}the replay gives other `{key}`"


def _by_id(report: dict[str, Any]) -> dict[ResourceId, list[dict[str, Any]]]:
    found: dict[ResourceId, list[dict[str, Any]]] = {}
    for resource in report["resources"]:
        found.setdefault(ResourceId(*(resource[key] for key in ResourceId._fields)), []).append(resource)
    return found


def _comparable(part: dict[str, Any], worded: bool) -> dict[str, Any]:
    """A report, resource or finding without what a replay cannot reproduce, such as the lines that it cites."""
    kept = {key: value for key, value in part.items() if key not in _PLACES and (worded or key not in _WORDING)}
    if declared := kept.get("policies", {}).get("declared"):
        kept["policies"] = kept["policies"] | {"declared": [_comparable(each, worded) for each in declared]}
    if "policies" in kept and not worded:
        kept["policies"] = {key: value for key, value in kept["policies"].items() if key not in _ADVICE}
    for key in kept.keys() & {"findings", "excused", "advisories", "checks"}:
        kept[key] = [_comparable(each, worded) for each in kept[key]]
    if "finding" in kept:
        kept["finding"] = _comparable(kept["finding"], worded)
    if "evidence" in kept:
        left_out = _PLACES + _NEWER if worded else _PLACES + _NEWER + _SHOWN
        cited = (each for each in kept["evidence"] if worded or each["type"] not in _EXPLANATIONS)
        kept["evidence"] = [{key: each[key] for key in each if key not in left_out} for each in cited]
    shows_values = "code" in kept or "outcome" in kept
    return kept if worded or not shows_values else {key: kept[key] for key in kept if key not in _SHOWN}
