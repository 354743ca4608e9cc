"""The package that an environment of a project is bound to, and the upgrade that waits for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.engine.shape import Normalizer
from verifier.project.file import Project
from verifier.run.context import RunContext
from verifier.run.environments import environment_request
from verifier.run.request import Request
from verifier.secrets.key import read_key
from verifier.secrets.sealer import Sealer
from verifier.upgrade.assessment import Assessment
from verifier.upgrade.binding import bound_upgrade, continued, version_of
from verifier.upgrade.folders import read_folder
from verifier.upgrade.records import read_binding, read_decisions


def normalization_for(request: Request) -> Sequence[Normalizer]:
    context = RunContext(request)
    return context.rulebook_of(context.library.in_force()).normalization_rules


def package_of(project: Project, environment: str) -> dict[str, Any] | None:
    """An environment's package as JSON, or None if it has none. Raises InputError.

    `upgrade` is the version that `next` names, until it is bound. Conflicts come without their values, which the
    environment's policies may call secret.
    """
    settings = project.environment(environment)
    if not (package := settings.desired.get("package")):
        return None
    file, key = project.path(package["binding"]), settings.secret_key_file
    binding = read_binding(file)
    bound = bound_upgrade(binding, file, Sealer(read_key(project.path(key)) if key else None))
    bound = replace(bound, rules=normalization_for(environment_request(project, environment)))
    pending = None
    if package.get("next"):
        upgrade = continued(
            replace(bound, old=bound.new, new=read_folder(project.path(package["next"]))), binding, file
        )
        if (version := version_of(upgrade.new)) != binding.standard.version:
            decisions = read_decisions(project.path(package["decisions"]) if package.get("decisions") else None)
            pending = {"version": version, **_summary(upgrade.assess(decisions))}
    stored = binding.model_dump(by_alias=True, include={"standard", "previous", "overlay", "lineage", "digest"})
    return {"binding": file, **stored, **_summary(bound.assess(binding.decisions)), "upgrade": pending}


def _summary(assessment: Assessment) -> dict[str, Any]:
    return {
        "counts": assessment.counts,
        "conflicts": [{k: v for k, v in each.to_json().items() if k != "values"} for each in assessment.conflicts],
        "unknown": [{"object": each.name, "detail": each.detail} for each in assessment.unknown],
    }


def unmet_prerequisites(project: Project, environment: str) -> Iterator[tuple[str, str]]:
    """The name and detail of each thing that must be settled before the `next` version can be deployed."""
    package = package_of(project, environment)
    if not package or not (upgrade := package["upgrade"]):
        return
    for each in upgrade["conflicts"]:
        if each["decision"] is None:
            yield f"conflict {each['id']}", f"{each['object']} {each['path']}: {each['why']}"
    for each in upgrade["unknown"]:
        yield f"assessment of {each['object']}", each["detail"]
    yield f"binding of {upgrade['version']}", f"{package['binding']} still binds {package['standard']['version']}"
