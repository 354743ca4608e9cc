"""The installed plugins, and choosing among what they offer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import pluggy

from verifier import distributions, hookspecs
from verifier.model.errors import InputError, Problem

if TYPE_CHECKING:
    from pathlib import Path

    from verifier.cel import CelEngine
    from verifier.domain.base import Domain
    from verifier.model.report import Report

DEFAULT_DOMAIN = "kubernetes"
DEFAULT_ENGINE = "cel-expr-python"

Choice = TypeVar("Choice")


@cache
def manager() -> pluggy.PluginManager:
    plugins = pluggy.PluginManager("verifier")
    plugins.add_hookspecs(hookspecs)
    for name, target in distributions.entry_points("verifier"):
        try:
            plugins.register(distributions.load(target), name)
            plugins.check_pending()
        except (Exception, SystemExit) as error:
            message = f"the plugin `{name}` ({target}) does not load: {type(error).__name__}"
            cause = str(error).partition("\n")[0]
            raise InputError(Problem(f"{message}: {cause}", "Upgrade or uninstall it.")) from None
    return plugins


def new_domain(name: str) -> Domain:
    return _chosen("domain", name, domains())()


def domains() -> dict[str, Callable[[], Domain]]:
    return _merged(manager().hook.verifier_domains())


def cel_engine(name: str) -> CelEngine:
    return _chosen("CEL engine", name, _engines())


def output(name: str) -> Callable[[Report], str]:
    return _chosen("format", name, outputs())


def outputs() -> dict[str, Callable[[Report], str]]:
    return _merged(manager().hook.verifier_outputs())


def policy_pack(name: str) -> Sequence[Path]:
    return _chosen("policy pack", name, policy_packs())


def policy_packs() -> dict[str, Sequence[Path]]:
    return _merged(manager().hook.verifier_policy_packs())


def commands() -> list[hookspecs.Command]:
    return [command for offered in manager().hook.verifier_commands() for command in offered]


@cache
def _engines() -> dict[str, CelEngine]:
    return _merged([{engine.name: engine for engine in offered} for offered in manager().hook.verifier_cel_engines()])


def _merged(offers: list[Mapping[str, Choice]]) -> dict[str, Choice]:
    merged: dict[str, Choice] = {}
    for name, choice in (each for offer in offers for each in offer.items()):
        if name in merged:
            raise InputError(Problem(f"two plugins both provide `{name}`", "Uninstall one of them."))
        merged[name] = choice
    return merged


def _chosen(what: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    if name not in choices:
        next_step = f"Use one of {', '.join(sorted(choices))}, or install the plugin that provides it."
        if not choices:
            next_step = "Install the plugin that provides it."
        raise InputError(Problem(f"there is no {what} `{name}`", next_step, code="bad-usage"))
    return choices[name]
