"""Turn the arguments that the command line and the Python API share into a request."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from verifier.domain.question import Question
from verifier.formats.inputs import Source, as_sources, documents_of
from verifier.model.errors import InputError, Problem, one_value_each, usage_error
from verifier.model.records import record
from verifier.model.times import parse_duration, parse_time
from verifier.policy.formats import Selection
from verifier.run.request import Request
from verifier.system import plugins

if TYPE_CHECKING:
    from verifier.project.file import Environment

Sources = Source | Iterable[Source]
FilePath = str | os.PathLike[str]


@record(frozen=True, kw_only=True)
class Options:
    environment: str | None = None
    project: FilePath | None = None
    domain: str | None = None
    desired: Sources | None = None
    observed: Sources | None = None
    complete: bool = False
    plan: FilePath | None = None
    target: Mapping[str, Any] | None = None
    kubeconfig: FilePath | None = None
    context: str | None = None
    namespace: str | None = None
    selector: str | None = None
    max_age: timedelta | str | None = None
    secret_key_file: FilePath | None = None
    policies: Sources | None = None
    enable: str | Iterable[str] = ()
    disable: str | Iterable[str] = ()
    cel: str | None = None
    packs: str | Iterable[str] = ()
    lock: FilePath | None = None

    @property
    def target_settings(self) -> dict[str, Any]:
        # It is made absolute, because a relative path in an environment would start at the project file.
        kubeconfig = self.kubeconfig and os.path.abspath(os.path.expanduser(self.kubeconfig))
        flags = stated(context=self.context, kubeconfig=kubeconfig)
        return one_value_each([*(self.target or {}).items(), *flags.items()], "--target")

    @property
    def scope(self) -> dict[str, str]:
        return stated(namespace=self.namespace, selector=self.selector)


def request_for(options: Options, *, needs_observed: bool = True) -> Request:
    options = with_only_environment(options)
    if options.observed is not None and options.target_settings:
        flag = "--target" if options.target else "--context"
        raise usage_error("both a file and a target are given to observe", f"Pass --observed or {flag}, not both.")
    if options.plan is not None and (options.desired is not None or options.observed is not None):
        raise usage_error("a plan holds both sides", "Pass --plan without --desired and --observed.")
    reads_target = options.target_settings or options.environment or (options.domain and options.plan is None)
    if options.complete and options.observed is None and reads_target:
        raise usage_error("--complete vouches for the dump given with --observed", "Leave it out, or pass the dump.")
    request = _from_flags(options, needs_observed) if options.environment is None else _from_project(options)
    if options.target_settings:
        flags = "--target" if options.target else "--context or --kubeconfig"
        _check_settings(request, "target", f"Correct {flags}.")
    if options.scope:
        flags = " and ".join(f"--{key}" for key in options.scope)
        _check_settings(request, "scope", f"Leave out {flags}, or name a domain that takes it.")
    if options.plan is not None:
        _check_settings(request, "desired", "Name a domain that reads plans, such as --domain opentofu.")
    return request


def with_only_environment(options: Options) -> Options:
    """Names a project's only environment, unless the flags state a desired side of their own. Raises InputError."""
    if options.environment is not None or options.desired is not None or _asks_both_sides(options):
        return options
    from verifier.project.file import Project, locate

    if locate(options.project) is None or len((project := Project.load(options.project)).names) != 1:
        return options
    return replace(options, environment=project.named_or_only(None))


def _asks_both_sides(options: Options) -> bool:
    return options.plan is not None or (options.domain is not None and bool(options.target))


def policy_request(options: Options, *, use_project: bool = True) -> Request:
    """A request for reading policies only. With no environment or paths, it has those of the whole project."""
    from verifier.project.file import Project, locate

    if options.environment is not None:
        return request_for(options)
    request = _from_flags(replace(options, desired=(), project=None), needs_observed=False)
    if use_project and (options.project is not None or (not request.policies and locate(None))):
        project = Project.load(options.project)
        policies, packs = [*project.policies, *request.policies], [*project.packs, *request.packs]
        return replace(request, policies=policies, packs=packs, lock=request.lock or project.lock)
    return request


def _from_flags(options: Options, needs_observed: bool) -> Request:
    if (options.desired is None and not _asks_both_sides(options)) or options.project is not None:
        from verifier.project.file import Project, locate

        if (options.observed is None and locate(options.project) is not None) or options.project is not None:
            raise usage_error("no environment is named", Project.load(options.project).choices())
        raise usage_error("the desired state is not given", "Pass --desired PATH, or name an environment.")
    if options.kubeconfig is not None and options.context is None:
        raise usage_error("no context is given, and the active one is never used", "Pass --context NAME.")
    if needs_observed and options.observed is None and not (options.target_settings or options.domain or options.plan):
        raise usage_error("the observed state is not given", "Pass --context NAME, or --observed FILE.")
    return Request(
        Question(
            stated(plan=_written(options.plan), complete=True if options.plan and options.complete else None),
            options.target_settings,
            options.scope,
            max_age=duration_from(options.max_age, "--max-age"),
        ),
        as_sources(options.desired),
        None if options.observed is None else as_sources(options.observed),
        options.complete,
        as_sources(options.policies),
        _selection(options),
        domain=plugins.DEFAULT_DOMAIN if options.domain is None else options.domain,
        cel=plugins.DEFAULT_ENGINE if options.cel is None else options.cel,
        secret_key_file=options.secret_key_file,
        packs=_names(options.packs),
        lock=options.lock,
    )


def _from_project(options: Options) -> Request:
    from verifier.project.file import Project
    from verifier.run.environments import environment_request

    name, project, selection = str(options.environment), Project.load(options.project), _selection(options)
    request = environment_request(project, name)
    question = request.question
    next_step = f"Leave the flag out, or change {project.file}."
    if conflicts := list(_conflicts(options, selection, request, project.environment(name))):
        messages = (f"{flag} conflicts with the environment {name}" for flag in conflicts)
        raise InputError(Problem(message, next_step, code="bad-usage") for message in messages)
    if options.observed is not None:
        request = replace(request, observed=as_sources(options.observed), complete=options.complete)
    elif options.target_settings:
        request = replace(request, observed=None, complete=False)
    max_age = question.max_age if options.max_age is None else duration_from(options.max_age, "--max-age")
    return replace(
        request,
        question=replace(question, target={**options.target_settings, **question.target}, max_age=max_age),
        policies=[*request.policies, *as_sources(options.policies)],
        selection=selection,
        cel=request.cel if options.cel is None else options.cel,
        secret_key_file=request.secret_key_file or options.secret_key_file,
        packs=[*request.packs, *_names(options.packs)],
        lock=request.lock or options.lock,
    )


def _conflicts(options: Options, selection: Selection, request: Request, environment: Environment) -> Iterator[str]:
    """A flag may fill in how the environment is read and judged. It may never change what the environment is."""
    question = request.question
    if options.desired is not None:
        yield "--desired"
    if options.plan is not None:
        yield "--plan"
    given_target = (options.target or {}).items()
    yield from (f"--target {key}" for key, value in given_target if question.target.get(key, value) != value)
    yield from (f"--{key}" for key, value in options.scope.items() if question.scope.get(key) != value)
    kubeconfig = question.target.get("kubeconfig")
    for flag, given, written in (
        ("--domain", options.domain, environment.domain),
        ("--context", options.context, question.target.get("context")),
        (
            "--kubeconfig",
            _real(options.kubeconfig),
            kubeconfig and _real(question.base / os.path.expanduser(kubeconfig)),
        ),
        ("--max-age", duration_from(options.max_age, "--max-age"), question.max_age),
        ("--secret-key-file", _real(options.secret_key_file), _real(request.secret_key_file)),
        ("--lock", _real(options.lock), _real(request.lock)),
        ("--cel", options.cel, environment.cel),
    ):
        if given is not None and written is not None and given != written:
            yield flag
    yield from (f"--enable {name}" for name in selection.enable if name in environment.disable)
    yield from (f"--disable {name}" for name in selection.disable if name in environment.enable)


def _check_settings(request: Request, key: str, next_step: str) -> None:
    from verifier.project.file import settings_problems

    [document] = documents_of([getattr(request.question, key)], key)
    if problems := settings_problems(plugins.new_domain(request.domain).settings(), key, document):
        raise InputError(Problem(each.message, next_step, code="bad-usage") for each in problems)


def time_from(at: datetime | str | None) -> datetime | None:
    try:
        return parse_time(at) if isinstance(at, str) else at
    except ValueError as error:
        raise usage_error(f"the evaluation time is not valid: {error}", "Correct --at.") from None


def duration_from(given: timedelta | str | None, flag: str) -> timedelta | None:
    try:
        return given if given is None or isinstance(given, timedelta) else parse_duration(str(given))
    except (ValueError, OverflowError) as error:
        raise usage_error(f"{flag} is not valid: {error}", f"Correct {flag}.") from None


def stated(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _written(path: FilePath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _real(path: FilePath | None) -> str | None:
    return None if path is None else os.path.realpath(os.path.expanduser(path))


def _selection(options: Options) -> Selection:
    return Selection(enable=_names(options.enable), disable=_names(options.disable))


def _names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
