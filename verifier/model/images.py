"""Container images: one spelling of their names, and the part of a report that says which of them run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from verifier.model.records import record
from verifier.model.report import full_name
from verifier.model.sides import ResourceId

_HUB = "docker.io"
_HUB_ALIASES = (_HUB, "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com")


@record(frozen=True, slots=True)
class ImageUse:
    """One container, and the image that it runs."""

    resource: ResourceId
    container: str
    state: Literal["ready", "not-ready", "unknown"]
    """`unknown` stands for containers that could not be read."""
    names: tuple[str, ...] = ()
    """Each reference by which the image was asked for or is reported, in any spelling."""
    digests: tuple[str, ...] = ()
    """What the runtime says that it runs, and never what was asked of it."""


def repository(reference: str) -> str:
    """The name with its registry, and without tag or digest: `nginx:1` is `docker.io/library/nginx`."""
    before, slash, last = reference.partition("@")[0].rpartition("/")
    name = before + slash + last.partition(":")[0]
    host, slash, path = name.partition("/")
    if not slash or not ("." in host or ":" in host or host == "localhost"):
        host, path = _HUB, name
    if host.lower() in _HUB_ALIASES:
        return f"{_HUB}/{path}" if "/" in path else f"{_HUB}/library/{path}"
    return f"{host.lower()}/{path}"


def describe_images(uses: Iterable[ImageUse]) -> dict[str, Any]:
    """Containers that are alike are listed once. The `total` shows if one is dropped from the list."""
    counts = Counter(
        (full_name(each.resource), each.container, each.state, _each_once(map(repository, each.names)), each.digests)
        for each in uses
    )
    containers = [
        {"resource": resource, "container": container, "state": state, "count": count}
        | {"names": list(names), "digests": list(digests)}
        for (resource, container, state, names, digests), count in sorted(counts.items())
    ]
    return {"total": counts.total(), "containers": containers}


def ready_digests(images: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    """For each name in what `describe_images` gave, the digests of each image that ready containers run."""
    found: dict[str, set[tuple[str, ...]]] = {}
    for each in images.get("containers", ()):
        for name in each["names"] if each["state"] == "ready" else ():
            found.setdefault(name, set()).add(tuple(each["digests"]))
    return {name: sorted(map(list, digests)) for name, digests in sorted(found.items())}


def _each_once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
