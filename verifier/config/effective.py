"""An environment's effective configuration, with the origin of each field. No target is read."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from verifier import __version__
from verifier.config import NOT_LIVE
from verifier.config.values import explained, secrets_in, without, without_secret_keys
from verifier.formats.envelope import RENDER, content_digest
from verifier.layers.declaration import saved_form, without_layers
from verifier.layers.fields import Claim, Field, LayerSetting, Wording
from verifier.layers.stack import VALUES, Object, Stacker
from verifier.model.digest import digest
from verifier.model.errors import Problem
from verifier.model.sides import Entry, Place
from verifier.model.verdict import Verdict
from verifier.policy.path import format_path
from verifier.run.request import Request, refuse_package_with_layers
from verifier.run.run import Run, offline_run


@dataclass(slots=True)
class Effective:
    run: Run
    stacker: Stacker
    objects: list[Object] = field(default_factory=list)
    """The documents. `merged.shown` has secrets masked; `merged.value` may hold them in the clear."""
    values: list[Object] = field(default_factory=list)
    """The values that each release's templates are given."""
    inputs: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    deleted: list[Object] = field(default_factory=list)
    """Whole objects that a layer deletes."""

    @property
    def conflicts(self) -> list[Problem]:
        return [problem for each in (*self.objects, *self.deleted) for problem in each.merge.conflicts]

    @property
    def unresolved(self) -> list[Problem]:
        return [problem for each in (*self.objects, *self.values) for problem in each.merge.unresolved]

    @property
    def exit_code(self) -> int:
        if self.conflicts:
            return Verdict.DRIFT.exit_code
        return Verdict.UNKNOWN.exit_code if self.unresolved or not (self.objects or self.values) else 0


def effective(request: Request) -> Effective:
    """Raises InputError. Conflicts and unresolved expressions are part of the result."""
    question = without_layers(request.question)
    layered = offline_run(request)
    stacker = Stacker(layered.domain, layered.engine, layered.library, request.question, layered.tools)
    refuse_package_with_layers(request)
    stack = stacker.stack(request.question.desired.get("layers") or (), for_show=True)
    run = offline_run(replace(request, question=question))
    result = Effective(run, stacker, stack.objects, [], stack.inputs, stack.warnings, stack.deleted)
    wording = Wording(stacker.body)
    secrets: set[str] = set()
    rendered = {key: value for key, value in question.desired.items() if key != "package"}
    for computed in run.domain.values(replace(question, desired=rendered), run.tools):
        values = without_secret_keys(computed, run.tools)
        release, inputs = explained(values, stacker, run.tools)
        result.values.append(release)
        result.inputs += inputs
        secrets |= secrets_in(values, release)
    if request.desired or question.desired:
        shown: dict[str, list[Any]] = {}
        for entry in run.declaration.entries:
            claim = _claim(entry, secrets)
            result.objects.append(stacker.object(entry.id, [claim]))
            shown.setdefault(claim.origin.file, []).append(wording.shown(claim, ()))
        result.inputs += [{"level": "declared", "path": file, "digest": digest(each)} for file, each in shown.items()]
        result.warnings += run.declaration.warnings
    return result


def render_of(found: Effective) -> dict[str, Any]:
    """The JSON that `config show` prints and saves."""
    policy = found.stacker.policy
    render = {
        "format": RENDER.name,
        "note": NOT_LIVE,
        "tool": {"version": __version__},
        "environment": found.run.request.question.environment,
        "precedence": {
            "policy": policy.label,
            "digest": policy.digest,
            "levels": [level.name for level in found.stacker.body.rules],
        },
        "inputs": found.inputs,
        "conflicts": list(map(_problem, found.conflicts)),
        "unresolved": list(map(_problem, found.unresolved)),
        "fields": [
            _field(each, one) for each in (*found.values, *found.objects, *found.deleted) for one in each.merge.fields
        ],
        "values": {each.merge.name: each.merged.shown for each in found.values}
        | {each.merge.name: each.merged.shown for each in found.objects if each.id == VALUES},
        "documents": [saved_form(each.merged) for each in found.objects],
    }
    return render | {"digest": content_digest(render)}


def _claim(entry: Entry, secrets: set[str]) -> Claim:
    """A declared object as a literal claim. It is not a layer, so `verify` expands nothing in it."""
    origin = entry.origin or Place(str(entry.id))
    return Claim(entry.value, without(entry.value, secrets), origin, "(declared)", literal=True)


def _field(owner: Object, one: Field) -> dict[str, Any]:
    return {
        "object": owner.merge.name,
        "path": format_path(one.path),
        "state": one.state,
        **_setting(one.winner),
        "overrode": list(map(_setting, one.overrode)),
        "cost": one.cost,
        "restart": None if one.cost is None else one.cost != "in-place",
    }


def _setting(setting: LayerSetting | None) -> dict[str, Any]:
    return {key: getattr(setting, key, None) for key in ("value", "level", "file", "line")}


def _problem(problem: Problem) -> dict[str, Any]:
    place = {"file": problem.file, "line": problem.line}
    return {"code": problem.code, "message": problem.message, "next": problem.next_step, **place}
