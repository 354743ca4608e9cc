"""The project as a plan records it, and as a deploy command takes it."""

from __future__ import annotations

from typing import Any

from verifier.plugin import Declaration, Entry, ResourceId, Sealed, Sealer, holds_opaque
from verifier_compose.vocabulary import Map

_MAY_BE_SECRET = ("environment", "args", "content", "driver_opts")


def deployable(project: Map) -> Map:
    """What `compose config` printed, less extensions, which it has merged in, and profiles, which it has chosen by."""

    def kept(section: Map) -> Map:
        return {key: inner for key, inner in section.items() if key != "profiles" and not key.startswith("x-")}

    return kept(project) | {"services": {name: kept(service) for name, service in project["services"].items()}}


def project_entry(declaration: Declaration, sealer: Sealer) -> list[Entry]:
    """A compared service lacks what no container records, such as `depends_on`, so the whole project is kept."""
    project = next((each.written for each in declaration.entries if each.written), None)
    if project is None:
        return []
    compared = {"services": {each.id.name: each.value for each in declaration.entries}}
    id = ResourceId("", "Project", "", project["name"])
    return [Entry(id, _sealed(project, compared, sealer, 0), written=project)]


def _sealed(value: Any, compared: Any, sealer: Sealer, depth: int) -> Any:
    """Seals what is sealed in the compared form, and the settings that often hold secrets but are not compared."""
    if isinstance(value, dict):

        def beside(key: str) -> Any:
            # Above that depth, a key is the name of a section or of a service.
            if depth > 1 and key in _MAY_BE_SECRET:
                return Sealed()
            return compared.get(key) if isinstance(compared, dict) else compared

        return {key: _sealed(inner, beside(key), sealer, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        # The compared form may order the items otherwise, so one secret among them seals all.
        return [_sealed(item, Sealed() if holds_opaque(compared) else None, sealer, depth + 1) for item in value]
    return sealer.seal_scalar(value) if value is not None and holds_opaque(compared) else value
