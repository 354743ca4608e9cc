"""What a container takes from another: its namespaces and its mounts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from verifier.plugin import Entry, Opaque, Unknowable
from verifier_compose.vocabulary import Map

NAMESPACES = ("network_mode", "pid", "ipc")
_ADD_IT = "Add that container's `docker inspect` to the dump, or read the engine."
_UNSEEN = Unknowable("the container that it shares with was not observed", _ADD_IT, may_be_secret=False)
_SEALED = Unknowable("it names a container, but repeats a secret's value", "Check it another way.")


def named_containers(declared: Map) -> list[str]:
    """The containers that a service refers to by name. They may be outside the project."""
    named = [*(declared.get(key, "") for key in NAMESPACES), *declared.get("volumes_from", ())]
    return [_key(each) for each in named if str(each).startswith("container:")]


def _key(reference: object) -> str:
    return str(reference).removeprefix("container:")


class Neighbours:
    """Translates references to other containers: the engine uses ids, and Compose uses names."""

    def __init__(self, containers: Iterable[Entry], project: str, partial: bool) -> None:
        self._by_key = {key: each for each in containers for key in (each.id.name, each.value["status"]["id"])}
        self._project, self._partial = project, partial

    def as_declared(self, container: Map, desired: Map) -> Map:
        """The fields that name other containers, in the declaration's words."""
        found: Map = {
            key: self._named(container[key], [desired.get(key, "")])
            for key in NAMESPACES
            if str(container.get(key)).startswith("container:")
        }
        if owner := self._by_key.get(str(container.get("network_mode")).partition("container:")[2]):
            names = [owner.value.get(key, "") for key in ("hostname", "domainname")]
            found["status"] = container["status"] | {"shared_names": names}
        if sources := container.get("volumes_from"):
            names = [self._named(each, desired.get("volumes_from", ())) for each in sources]
            found["volumes_from"] = next((each for each in names if isinstance(each, Opaque)), None) or sorted(names)
        return found

    def inherited_mounts(self, copy: Entry) -> Map:
        own, found = copy.value.get("volumes", {}), {}
        for reference in copy.value.get("volumes_from", ()):
            source = self._by_key.get(_key(reference))
            if source is None:
                return dict.fromkeys(own, _UNSEEN)
            for target, mount in source.value.get("volumes", {}).items():
                if own.get(target) in (mount, mount | {"read_only": True}):
                    found[target] = own[target]
        return found

    def _named(self, reference: Any, wanted: Sequence[Any]) -> Any:
        if any(isinstance(each, Opaque) for each in (reference, *wanted)):
            return _SEALED
        key = _key(reference)
        if (other := self._by_key.get(key)) is None:
            may_be_wanted = any(each.startswith("container:") or (each and self._partial) for each in wanted)
            return _UNSEEN if may_be_wanted and f"container:{key}" not in wanted else f"container:{key}"
        names = [f"container:{name}" for name in (other.id.name, key, key[:12])]
        if other.id.namespace == self._project:
            names.insert(0, f"service:{other.notes['service']}")
        return next((name for name in names if name in wanted), names[0])
