"""`config self`: the product as a domain. The project's pins are declared, and this process is observed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from typing import Any, NoReturn

from verifier import __version__
from verifier.config.own_settings import effective_settings
from verifier.domain.base import Domain, Question
from verifier.engine.evaluation import Case
from verifier.model.coverage import Coverage
from verifier.model.errors import InputError, Problem
from verifier.model.opaque import Unknowable
from verifier.model.report import Report
from verifier.model.schema import Schema
from verifier.model.sides import Declaration, Entry, Observation, Pair, Pairing, ResourceId
from verifier.policy.library import Library
from verifier.policy.lock import departures, gate_departures
from verifier.project.file import Pins, Project, locate
from verifier.run.options import Options, policy_request
from verifier.run.run import Run, judged
from verifier.system.shipped_policies import ShippedPolicies

Sides = tuple[str, str, dict[str, Any], dict[str, Any]]
"""A kind, a name, what is pinned and what is found."""


class Installation(Domain):
    name = "self"
    target_noun = "installation"
    needs_readiness = False

    def declare(self, *given: Any, **named: Any) -> NoReturn:
        raise InputError(Problem("the installation is read from no file", "Run `verifier config self`."))

    read_dump = observe = declare

    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        sides = zip(declaration.entries, observation.entries, strict=True)
        return Pairing([Pair(pinned.id, pinned, (found,), Schema()) for pinned, found in sides])


def examine(options: Options) -> tuple[dict[str, Any], Report]:
    """What is in effect, and the report on it. Raises InputError."""
    project = Project.load(options.project) if locate(options.project) else None
    run, pins = Run(policy_request(options)), project.pins if project else Pins()
    settings = effective_settings(options, project, run.request)
    plugins = {each.name: each.dist.version if each.dist else None for each in entry_points(group="verifier")}
    engine = {run.engine.name: run.engine.version}
    runs = [run]
    if project and project.names and options.environment is None:
        runs = [Run(policy_request(replace(options, environment=name))) for name in project.names]
    libraries = [each.read_library() for each in runs]
    sides: list[Sides] = [
        _pinned("version", pins.version, __version__),
        _pinned("cel", pins.cel, engine),
        _pinned("plugins", pins.plugins, {name: version or _NO_VERSION for name, version in plugins.items()}),
        *_settings(pins, settings),
        *map(_policies, runs, libraries),
    ]
    origin = project.document.child(["pins"]) if project and "pins" in project.document.value else None
    pinned, found = [], []
    for kind, name, wanted, actual in sides:
        id = ResourceId("", kind, "", name)
        pinned.append(Entry(id, wanted, origin if kind == "Pin" else None))
        found.append(Entry(id, actual))
    # No policy of the project takes part, so none can excuse a departure from the pins.
    library = Library(ShippedPolicies(()), (), None, lambda policy: [])
    observation = Observation(found, Coverage(otherwise="complete"))
    report = judged(Case(Installation(), Question(), Declaration(pinned), observation, library, run.engine))
    policies = {each.label for library in libraries for each in library.in_force()}
    facts = {"version": __version__, "cel": engine, "plugins": dict(sorted(plugins.items()))}
    return facts | {"settings": settings, "policies": sorted(policies)}, report


_NO_VERSION = Unknowable("its package states no version", "Install it from a package.")


def _pinned(key: str, wanted: Any, actual: Any) -> Sides:
    unpinned = Unknowable("nothing is pinned", f"Set `pins.{key}` in verifier.yaml.")
    return "Pin", key, {key: unpinned if wanted is None else wanted}, {key: unpinned if wanted is None else actual}


def _settings(pins: Pins, settings: Sequence[dict[str, Any]]) -> Iterator[Sides]:
    values = {each["name"]: each["value"] for each in settings}
    unknown = Unknowable("there is no such setting", f"Use one of {', '.join(values)}.")
    if pins.settings:
        yield _pinned("settings", pins.settings, {name: values.get(name, unknown) for name in pins.settings})


def _policies(run: Run, library: Library) -> Sides:
    environment = run.request.question.environment
    name, lock = environment or "default", run.lock
    if lock is None or not (lock.environments.get(environment) if environment else lock.default):
        unlocked = Unknowable("no policy set is locked", "Run `verifier policy lock`.")
        return "Policies", name, {"departures": unlocked}, {"departures": unlocked}
    policies = library.in_force(())
    used = {
        "inForce": [
            {"name": each.name, "version": each.version, "digest": each.digest, "shipped": each.shipped}
            for each in policies
            if not each.is_gate
        ],
        "selection": library.selection.model_dump(exclude_defaults=True),
        "shipped": library.shipped.digest,
    }
    gates = [each for each in policies if each.is_gate and not each.shipped]
    found = [*departures(lock, environment, run.request.domain, used), *gate_departures(lock, environment, gates)]
    file = {"lock": os.fspath(run.request.lock or "")}
    return "Policies", name, file | {"departures": []}, file | {"departures": found}
