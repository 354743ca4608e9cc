"""`config self`: the product as a domain. The project's pins are declared, and this process is observed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from typing import Any, NoReturn

from verifier import __version__
from verifier.domain.base import Domain
from verifier.domain.question import Question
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
from verifier.run.context import RunContext
from verifier.run.entry import judged
from verifier.run.options import Options, policy_request
from verifier.run.request import Request
from verifier.secrets.masks import MASK, shown_value
from verifier.system.shipped_policies import ShippedPolicies

Sides = tuple[str, str, dict[str, Any], dict[str, Any]]
"""A kind, a name, what is pinned and what is found."""
_NO_VERSION = Unknowable("its package states no version", "Install it from a package.")
_VARIABLES = {
    "actor": "VERIFIER_ACTOR",
    "spool": "VERIFIER_SPOOL",
    "debug": "VERIFIER_DEBUG",
    "noColor": "NO_COLOR",
    "keyPassphrase": "VERIFIER_KEY_PASSPHRASE",
}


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
    context, pins = RunContext(policy_request(options)), project.pins if project else Pins()
    settings = _effective_settings(options, project, context.request)
    plugins = {each.name: each.dist.version if each.dist else None for each in entry_points(group="verifier")}
    engine = {context.engine.name: context.engine.version}
    contexts = [context]
    if project and project.names and options.environment is None:
        contexts = [RunContext(policy_request(replace(options, environment=name))) for name in project.names]
    libraries = [each.read_library() for each in contexts]
    sides: list[Sides] = [
        _pinned("version", pins.version, __version__),
        _pinned("cel", pins.cel, engine),
        _pinned("plugins", pins.plugins, {name: version or _NO_VERSION for name, version in plugins.items()}),
        *_settings(pins, settings),
        *map(_policies, contexts, libraries),
    ]
    origin = project.document.child(["pins"]) if project and "pins" in project.document.value else None
    pinned, found = [], []
    for kind, name, wanted, actual in sides:
        id = ResourceId("", kind, "", name)
        pinned.append(Entry(id, wanted, origin if kind == "Pin" else None))
        found.append(Entry(id, actual))
    # The project's policies are left out, so that none can excuse a departure from the pins.
    library = Library(ShippedPolicies(()), (), None, lambda policy: [])
    observation = Observation(found, Coverage(otherwise="complete"))
    report = judged(Case(Installation(), Question(), Declaration(pinned), observation, library, context.engine))
    policies = {each.label for library in libraries for each in library.in_force()}
    facts = {"version": __version__, "cel": engine, "plugins": dict(sorted(plugins.items()))}
    return facts | {"settings": settings, "policies": sorted(policies)}, report


def _pinned(key: str, wanted: Any, actual: Any) -> Sides:
    unpinned = Unknowable("nothing is pinned", f"Set `pins.{key}` in verifier.yaml.")
    return "Pin", key, {key: unpinned if wanted is None else wanted}, {key: unpinned if wanted is None else actual}


def _settings(pins: Pins, settings: Sequence[dict[str, Any]]) -> Iterator[Sides]:
    values = {each["name"]: each["value"] for each in settings}
    unknown = Unknowable("there is no such setting", f"Use one of {', '.join(values)}.")
    if pins.settings:
        yield _pinned("settings", pins.settings, {name: values.get(name, unknown) for name in pins.settings})


def _policies(context: RunContext, library: Library) -> Sides:
    environment = context.request.question.environment
    name, lock = environment or "default", context.lock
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
        "selection": library.selection.choices(),
        "shipped": library.shipped.digest,
    }
    gates = [each for each in policies if each.is_gate and not each.shipped]
    found = [*departures(lock, environment, context.request.domain, used), *gate_departures(lock, environment, gates)]
    file = {"lock": os.fspath(context.request.lock or "")}
    return "Policies", name, file | {"departures": []}, file | {"departures": found}


def _effective_settings(options: Options, project: Project | None, request: Request) -> list[dict[str, Any]]:
    question = request.question

    def row(name: str, value: Any, flag: object = None, *, keys: tuple[str, ...] = (), variable: str = "") -> Any:
        found = {"name": name, "value": shown_value(value if value is None else str(value)), "source": "default"}
        if flag:
            return found | {"source": "flag"}
        for steps in (("environments", options.environment or "", *(keys or (name,))), keys or (name,)):
            if project and _holds(project.document.value, steps):
                return found | {"source": "file", "from": f"{project.file}:{project.document.line_of(steps)}"}
        if given := os.environ.get(variable):
            shown = MASK if "PASSPHRASE" in variable else shown_value(given)
            return found | {"value": shown, "source": "environment", "from": variable}
        return found

    kubeconfig = question.target.get("kubeconfig", "~/.kube/config")
    return [
        row("project", project and project.file, options.project),
        row("domain", request.domain, options.domain),
        row("cel", request.cel, options.cel),
        row("policies", ", ".join(map(str, request.policies)) or None, options.policies),
        row("packs", ", ".join(request.packs) or None, options.packs),
        *(row(key, _chosen(request, key), getattr(options, key)) for key in ("enable", "disable")),
        row("lock", request.lock, options.lock),
        row("ledger", project and project.ledger and project.ledger.partition("?")[0]),
        row("trust", project and project.trust),
        row("maxAge", project.environment(options.environment).max_age if project and options.environment else None),
        row("secretKeyFile", request.secret_key_file),
        row("kubeconfig", kubeconfig, keys=("target", "kubeconfig"), variable="KUBECONFIG"),
        *(row(name, None, variable=variable) for name, variable in _VARIABLES.items()),
    ]


def _chosen(request: Request, key: str) -> str | None:
    selections = (request.written_selection and request.written_selection[0], request.selection)
    return ", ".join(name for each in selections if each for name in getattr(each, key)) or None


def _holds(value: Any, steps: tuple[str, ...]) -> bool:
    return not steps or (isinstance(value, dict) and bool(value.get(steps[0])) and _holds(value[steps[0]], steps[1:]))
