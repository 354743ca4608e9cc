"""Read both sides of a request and seal their secrets, which gives the case that the engine judges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verifier.engine.embedded import note_sealed_texts
from verifier.engine.evaluation import Case
from verifier.engine.offline_digest import sealed_by_target
from verifier.engine.secret_fields import digests_renewed, readable_fields_spared
from verifier.formats.inputs import paths_among
from verifier.model.errors import InputError, Problem, gathered
from verifier.model.sides import Declaration, Entry, Observation, is_in_a_file
from verifier.policy.waivers import refuse_faulty_waivers
from verifier.run.context import Progress, RunContext
from verifier.run.desired import declared
from verifier.run.observed import Kinds, TargetReader, read_saved
from verifier.run.request import Request, refuse_one_source_for_both
from verifier.secrets.credentials import Credentials
from verifier.secrets.sealer import Sealer
from verifier.system import plugins
from verifier.system.revisions import cite_revisions

if TYPE_CHECKING:
    from verifier.probes.prober import Prober


def case_for(request: Request, progress: Progress | None = None) -> Case:
    """Both sides and the policies, read once and ready to be judged. Raises InputError."""
    return Run(request, progress).case()


def offline_run(request: Request, sealer: Sealer | None = None) -> Run:
    """A run whose `declaration` is rendered without the target or a saved observation.

    Two runs that are given the same `sealer` have secrets that can be compared with each other.
    """
    run = Run(replace(request, secret_key_file=None) if sealer else request)
    run.tools = replace(run.tools, sealer=sealer or run.tools.sealer, live=False, recorded=dict)
    return run


class Run(RunContext):
    """Renders the desired side once, and reads the target anew for each `case`. Any part may raise InputError."""

    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        super().__init__(request, progress)
        self.tools = replace(self.tools, live=request.observed is None, recorded=self._recorded)
        self.key_id = self.tools.sealer.key_id if self.tools.sealer.durable else None
        """The id of the user's secret key. It is None unless the secrets of both sides are sealed under that key."""

    def reconnect(self) -> None:
        """Forget what the domain learnt of the target, such as its kinds, or that it was down."""
        self.domain = plugins.new_domain(self.request.domain)

    def refresh(self) -> None:
        """Reconnect, and forget a render that took inputs from the target."""
        self.reconnect()
        if self.declaration.rests_on_target:
            del self.declaration

    def change_policies(self, request: Request) -> None:
        """Keep the render, and judge it by the selection and the deviations of this request from now on."""
        self.request = request
        del self.library
        _ = self.library

    @cached_property
    def declaration(self) -> Declaration:
        request, domain, tools = self.request, self.domain, self.tools
        tools.progress("Rendering", 0, 1)
        declaration = request.declare(domain, tools) if request.declare else declared(domain, request, tools)
        if request.project and (name := request.question.environment):
            # What a command prints has no file, so the place that asks for it is cited.
            for entry in declaration.entries:
                if entry.origin and not is_in_a_file(entry.origin):
                    entry.origin = request.project.place_of_desired(name)
        declaration.sources[:0] = [{"type": "path", "path": path} for path in paths_among(request.desired)]
        with digests_renewed(declaration):
            tools.seal(declaration.entries)
            self._credentials = Credentials(tools.sealer, self._defaults(declaration.entries))
            with self._readable_spared(declaration.entries):
                self._credentials.seal_declared(declaration.entries)
        return declaration

    def observe(self) -> Observation:
        declaration = self.declaration if self.request.observed is None else None
        self.tools.progress("Reading", 0, 1)
        observation = self._saved if declaration is None else TargetReader(self, declaration).read()
        self.tools.seal([*observation.entries, *observation.deployed])
        return observation

    def related_kinds(self) -> Kinds:
        return TargetReader(self, self.declaration).related_kinds()

    @cached_property
    def prober(self) -> Prober:
        from verifier.probes.prober import Prober

        return Prober(self.request.probes, self.request.question.base, self.engine)

    def case(self) -> Case:
        """The probes are asked last, so that their answers are no older than the objects that they are about."""
        case = self.case_without_probes()
        if not self.request.probes:
            return case
        prober, answers = self.prober, case.observation.answers
        # A snapshot is the record of one moment, and a dump has no place for answers.
        if (self.request.observed is None or case.observation.source == "dump") and not answers:
            self.tools.progress("Probing", 0, 1)
            answers = prober.answers(self.tools.sealer)
        declaration = replace(case.declaration, probes=self.request.probes)
        return replace(case, declaration=declaration, observation=replace(case.observation, answers=answers))

    def case_without_probes(self) -> Case:
        """The problems of the policies and of both sides are raised together, in one InputError."""
        refuse_one_source_for_both(self.request)
        problems: list[Problem] = []
        with gathered(problems):
            library = self.library
            refuse_faulty_waivers(library, self.request.question.environment)
        with gathered(problems):
            declaration = self.declaration
        if not problems or self.request.observed is not None:
            with gathered(problems):
                observation = self.observe()
        if problems:
            raise InputError(dict.fromkeys(problems))
        if library.own:
            from verifier.run.misspelt_kinds import refuse_misspelt_kinds

            refuse_misspelt_kinds(self.domain, library, declaration, observation)
        answers = observation.answers
        declaration, observation = self.domain.conceal(declaration, observation, self.tools)
        observation.answers = answers
        entries = [*declaration.entries, *observation.entries, *observation.deployed]
        with sealed_by_target(declaration), digests_renewed(declaration), self._readable_spared(entries):
            self._credentials.seal_observed(observation, declaration.entries)
        note_sealed_texts(observation, entries, self.rulebook_about(entries).normalization_rules, self.tools.sealer)
        if observation.source == "live":  # Asking git takes time, and only a live read can pass a gate.
            cite_revisions(declaration.sources)
        return Case(self.domain, self.request.question, declaration, observation, library, self.engine, self.key_id)

    @cached_property
    def _saved(self) -> Observation:
        observation, same_key = read_saved(self)
        if not same_key:
            self.key_id = None
        return observation

    def _recorded(self) -> Mapping[str, Any]:
        return {} if self.request.observed is None else self._saved.details

    def _readable_spared(self, entries: Sequence[Entry]) -> AbstractContextManager[None]:
        return readable_fields_spared(entries, self.rulebook_about(entries).normalization_rules)

    def _defaults(self, entries: Sequence[Entry]) -> list[str]:
        rules = self.tools.normalization({entry.id.group for entry in entries})
        return [value for rule in rules for value in rule.defaults.values() if isinstance(value, str)]
