"""What a user asks for."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import field
from typing import TYPE_CHECKING

from verifier.domain.base import Domain
from verifier.domain.question import Question, Tools
from verifier.formats.inputs import Source, paths_among
from verifier.model.errors import InputError, Problem
from verifier.model.records import record
from verifier.model.sides import Declaration, Entry
from verifier.policy.formats import Selection
from verifier.reading import Document
from verifier.system import plugins

if TYPE_CHECKING:
    from verifier.policy.rulebook import Rulebook
    from verifier.project.file import Project

MoreKinds = Callable[["Rulebook", Sequence[Entry], Sequence[Entry]], set[tuple[str, str]]]
"""Given the policies in force, the declared objects and those read so far, names each (kind, namespace) to read."""


@record(frozen=True, slots=True)
class Request:
    """All that a user asks for, whether by flags, in Python or in a project file."""

    question: Question = field(default_factory=Question)
    desired: Sequence[Source] = ()
    observed: Sequence[Source] | None = None
    """None to read the target."""
    complete: bool = False
    policies: Sequence[Source] = ()
    selection: Selection | None = None
    domain: str = plugins.DEFAULT_DOMAIN
    cel: str = plugins.DEFAULT_ENGINE
    secret_key_file: str | os.PathLike[str] | None = None
    written_selection: tuple[Selection, Document] | None = None
    """The selection that the environment states, and its document for error messages. `selection` overrides it."""
    packs: Sequence[str] = ()
    lock: str | os.PathLike[str] | None = None
    declare: Callable[[Domain, Tools], Declaration] | None = None
    """Gives the desired side in place of the sources, as a rollback does."""
    keep_written: bool = False
    """Keep the render's secret values in memory, so that a deploy command can be given them."""
    deviations: Sequence[Source] = ()
    """Ignore policies for the differences that someone has decided to allow for a time."""
    project: Project | None = None
    """The project that defines the environment. The run does not use it; it is for those who record the report."""
    more_kinds: MoreKinds | None = None
    """What a live read fetches beyond the lookups of the policies, for expressions that are evaluated afterwards."""
    probes: Sequence[Entry] = ()
    """The probes that the environment declares. They are asked only when the target is read."""


def refuse_one_source_for_both(request: Request) -> None:
    sides = [paths_among(sources) for sources in (request.desired, request.observed or (), request.policies)]
    if sum("-" in paths for paths in sides) > 1:
        next_step = "Put the others in files."
        raise InputError(Problem("only one input can come from standard input", next_step, code="bad-usage"))
    desired = {os.path.realpath(path) for path in sides[0]}
    for path in sides[1]:
        if os.path.realpath(path) in desired:
            next_step = "Pass what you declared as desired, and what the target returned as observed."
            raise InputError(Problem("this is given as both desired and observed", next_step, path, code="bad-usage"))


def refuse_package_with_layers(request: Request) -> None:
    if {"package", "layers"} <= request.question.desired.keys():
        raise InputError(Problem("`desired` has both `package` and `layers`", "Keep one of them.", code="bad-usage"))
