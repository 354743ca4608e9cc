"""What a service's containers should be: the description, laid over what the image and the engine supply."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.plugin import Entry
from verifier_compose.engine_settings import with_doubts
from verifier_compose.shared_parts import Neighbours
from verifier_compose.vocabulary import Map, not_known

_MERGED = ("environment", "labels", "expose", "volumes", "healthcheck")
_REPLACED = ("command", "entrypoint", "user", "working_dir", "stop_signal")
_ADD_IMAGE = "Add the image's `docker inspect` to the dump, or pull it and read the engine."
_NO_IMAGE = not_known("the container's image was not observed, and may have supplied this", _ADD_IMAGE)
_NO_TAG = not_known("no observed image has the declared name", _ADD_IMAGE)
_NO_CLIENT = not_known(
    "Docker's client sets this from `proxies` in its config.json, and the one here has none",
    "Point DOCKER_CONFIG at the settings that deployed the project, or declare the variable.",
)
_NO_HOST = not_known(
    "Docker records unlimited swap where the host cannot limit it, and a dump does not describe the host",
    "Read the engine, or declare `memswap_limit: -1`.",
)


def expected(declared: Map, copies: Sequence[Entry], images: dict[str, Entry], neighbours: Neighbours) -> Map:
    name = declared["image"]["name"]
    named = next((key for key, image in images.items() if name == key or name in image.notes["names"]), None)
    used = [copy.value["image"]["id"] for copy in copies]
    image = images.get(named if named and named in used else next(iter(used), ""))
    supplied = dict(image.value) if image else _perhaps_supplied(copies)
    docker = not any(copy.value["status"]["podman"] for copy in copies)
    if docker and declared.get("command") == []:
        # Docker treats an empty command as unset. Only a non-empty entry point drops the image's command.
        declared = {key: inner for key, inner in declared.items() if key != "command"}
    if declared.get("entrypoint") or ("entrypoint" in declared and not docker):
        supplied.pop("command", None)
    if docker and declared.get("entrypoint") == [""]:
        declared = declared | {"entrypoint": []}  # To Docker, `[""]` means no entry point.
    if declared.get("healthcheck") == {"test": ["NONE"]}:
        supplied.pop("healthcheck", None)
    if "network_mode" in declared and all(copy.value["status"]["podman"] for copy in copies):
        # Without a network of its own, Podman may leave out the image's ports.
        kept = {port for copy in copies for port in copy.value.get("expose", ())}
        supplied["expose"] = {port: mark for port, mark in supplied.get("expose", {}).items() if port in kept}
    if copies and declared.get("volumes_from"):
        supplied["volumes"] = supplied.get("volumes", {}) | neighbours.inherited_mounts(copies[0])
    if copies and "mem_limit" in declared and all(_may_lack_swap_limits(copy.value) for copy in copies):
        supplied["memswap_limit"] = _NO_HOST
    # The client's proxy variables win over the image's.
    supplied["environment"] = (
        dict.fromkeys(_in_every_status(copies, "perhaps_client_environment"), _NO_CLIENT)
        | supplied.get("environment", {})
        | dict.fromkeys(_in_every_status(copies, "client_environment"))
    )
    value = supplied | declared | {"image": {"name": name, "id": named or _NO_TAG}}
    for key in _MERGED:
        # A variable that is declared without a value is unset.
        merged = supplied.get(key, {}) | declared.get(key, {})
        value[key] = {field: inner for field, inner in merged.items() if inner is not None}
    value = with_doubts(value, [copy.value for copy in copies])
    return {key: inner for key, inner in value.items() if inner not in ({}, [])}


def _perhaps_supplied(copies: Sequence[Entry]) -> Map:
    """Mark as unknown what all copies have, since the image, which was not observed, may have supplied it."""
    found: Map = {key: _NO_IMAGE for key in _REPLACED if copies and all(key in copy.value for copy in copies)}
    for key in _MERGED if copies else ():
        first, *others = (copy.value.get(key, {}) for copy in copies)
        found[key] = {
            name: _NO_IMAGE
            for name, inner in first.items()
            if all(name in other for other in others) and (key != "volumes" or inner == {"type": "volume"})
        }
    return found


def _in_every_status(copies: Sequence[Entry], key: str) -> list[str]:
    first, *others = [copy.value["status"].get(key, []) for copy in copies] or [[]]
    return [name for name in first if all(name in other for other in others)]


def _may_lack_swap_limits(container: Map) -> bool:
    return container.get("memswap_limit") == -1 and "limits_swap" not in container["status"]
