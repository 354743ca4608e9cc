"""The hooks. A plugin is a module named by an entry point in the group `verifier`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from verifier.cel import CelEngine
    from verifier.domain.base import Domain
    from verifier.model.report import Report

hookspec = pluggy.HookspecMarker("verifier")
hookimpl = pluggy.HookimplMarker("verifier")


class Command(NamedTuple):
    """`module` is imported only when the command runs. It has `configure(parser)` and `run(arguments) -> int`."""

    name: str
    """One word, or two for a command in a group."""
    summary: str
    module: str


@hookspec
def verifier_domains() -> Mapping[str, Callable[[], Domain]]:
    """For each name, what makes the domain. Every run loads every plugin, so import the domain in there."""
    return {}


@hookspec
def verifier_cel_engines() -> Sequence[CelEngine]:
    """More choices for `--cel`."""
    return ()


@hookspec
def verifier_outputs() -> Mapping[str, Callable[[Report], str]]:
    """More choices for `--format`."""
    return {}


@hookspec
def verifier_policy_packs() -> Mapping[str, Sequence[Path]]:
    """For each pack, its folders of policies. A pack counts only where a user names it."""
    return {}


@hookspec
def verifier_commands() -> Sequence[Command]:
    """More commands."""
    return ()
