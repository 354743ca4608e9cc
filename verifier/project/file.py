"""`verifier.yaml`. An environment is validated only when it is asked for, so one fault stops no other."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from verifier.model.errors import InputError, Problem, gathered
from verifier.model.near_misses import did_you_mean
from verifier.model.sides import Entry, Place
from verifier.model.times import parse_duration
from verifier.policy.field_types import WrittenSelection
from verifier.policy.validation import Model, Strict, check_api_version, validated
from verifier.project.approvals import ApprovalRule, stated
from verifier.project.channels import ChannelRule
from verifier.reading import Document, read_file
from verifier.system import plugins

FILE_NAME = "verifier.yaml"
LOCK_NAME = "verifier.lock"
ENVIRONMENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._/-]*")
_NAMES_LISTED = 10


def _duration(text: str) -> str:
    parse_duration(text)
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _as_path(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


Text = Annotated[str, AfterValidator(_not_blank)]


class Observed(Strict):
    file: Text
    complete: bool = False


class Environment(WrittenSelection):
    tenant: Text | None = None
    owner: Text | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    domain: Text = plugins.DEFAULT_DOMAIN
    desired: dict[str, Any]
    target: dict[str, Any] = Field(default_factory=dict)
    scope: dict[str, Any] = Field(default_factory=dict)
    observed: Observed | None = None
    max_age: Annotated[str, AfterValidator(_duration)] | None = None
    policies: list[Text] = Field(default_factory=list)
    packs: list[Text] = Field(default_factory=list)
    cel: Text | None = None
    secret_key_file: Text | None = None
    approvals: Annotated[ApprovalRule | None, BeforeValidator(stated)] = None
    probes: list[Any] = Field(default_factory=list)


class Pins(Strict):
    """The versions and settings that `config self` compares the installation with."""

    version: Text | None = None
    cel: dict[str, Text] | None = None
    plugins: dict[str, Text] | None = None
    settings: dict[str, str | bool | None] = Field(default_factory=dict)


class _Heading(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["Project"]
    policies: list[Text] = Field(default_factory=list)
    packs: list[Text] = Field(default_factory=list)
    ledger: Text | None = None
    trust: Text | None = None
    pins: Pins = Field(default_factory=Pins)
    notify: list[ChannelRule] = Field(default_factory=list)
    environments: dict[str, Any] | None = None


class _Path(Strict):
    path: Text
    namespace: Text | None = None


class _Layer(Strict):
    path: Text
    level: Text | None = None


class _Package(Strict):
    binding: Text
    next: Text | None = None
    decisions: Text | None = None


class _Paths(Strict):
    paths: list[Annotated[_Path, BeforeValidator(_as_path, _Path | str)]] = Field(default_factory=list)
    package: _Package | None = None
    layers: list[Annotated[_Layer, BeforeValidator(_as_path, _Layer | str)]] = Field(default_factory=list)


class _NoKeys(Strict):
    pass


class Project:
    """A project file. Its constructor and its methods raise InputError."""

    def __init__(self, documents: list[Document], file: str) -> None:
        if len(documents) != 1 or not isinstance(documents[0].value, dict):
            raise InputError(Problem("a project file holds one map", "See docs/project-file.md.", file))
        self.file, self.folder, self.document = file, Path(file).parent, documents[0]
        check_api_version(self.document)
        heading = _validated(_Heading, self.document)
        self.policies = [self.path(each) for each in heading.policies]
        self.packs = heading.packs
        self.pins = heading.pins
        self.notify = heading.notify
        self.lock_file = self.path(LOCK_NAME)
        self.trust = self.path(heading.trust) if heading.trust else None
        self.ledger = heading.ledger
        """The ledger's file or URL, as it is written."""
        self.names = (heading.environments or {}).keys()

    @classmethod
    def load(cls, given: str | os.PathLike[str] | None = None) -> Project:
        file = locate(given)
        if file is None:
            next_step = "Run `verifier init`, or name the file with --project."
            raise InputError(Problem(f"there is no {FILE_NAME} here or above", next_step, code="bad-usage"))
        return cls(read_file(file), file)

    @property
    def lock(self) -> str | None:
        return self.lock_file if os.path.lexists(self.lock_file) else None

    def path(self, written: str) -> str:
        path = str(self.folder / os.path.expanduser(written))
        return os.path.join(os.curdir, path) if path == "-" else path

    def policy_paths(self) -> list[str]:
        """The project's policy paths, and those of every environment."""
        more = [self.path(each) for name in self.names for each in self.environment(name).policies]
        return list(dict.fromkeys(self.policies + more))

    def choices(self) -> str:
        if not self.names:
            return "Add one with `verifier init`."
        more = len(self.names) - _NAMES_LISTED
        listed = ", ".join(list(self.names)[:_NAMES_LISTED])
        return f"Name one of {listed} or {more:,} more." if more > 0 else f"Name one of {listed}."

    def named_or_only(self, name: str | None) -> str:
        """A project's only environment need not be named."""
        if name is None and len(self.names) != 1:
            raise InputError(Problem("no environment is named", self.choices(), code="bad-usage"))
        return next(iter(self.names)) if name is None else name

    def place_of_desired(self, name: str) -> Place:
        return Place(self.file, self.document.line_of(["environments", name, "desired"]))

    def probes(self, name: str) -> Sequence[Entry]:
        from verifier.project.probes import declared_probes

        return declared_probes(self.document.child(["environments", name]))

    def environment(self, name: str) -> Environment:
        if name not in self.names:
            message = f"there is no environment `{name}`{did_you_mean(name, self.names)}"
            raise InputError(Problem(message, self.choices(), self.file, code="bad-usage"))
        document = self.document.child(["environments", name])
        problems: list[Problem] = []
        with gathered(problems):
            environment = _validated(Environment, document)
        if isinstance(document.value, dict):
            problems += _plugin_problems(document)
            if isinstance(probes := document.value.get("probes"), list) and probes:
                with gathered(problems):
                    self.probes(name)
        if problems:
            raise InputError(sorted(problems, key=lambda problem: problem.line or 0))
        return environment


def locate(given: str | os.PathLike[str] | None) -> str | None:
    """The file or folder that was named, or else the nearest project file upwards."""
    if given is not None:
        return os.path.join(given, FILE_NAME) if os.path.isdir(given) else os.fspath(given)
    here = Path.cwd()
    files = (folder / FILE_NAME for folder in (here, *here.parents))
    return next((os.path.relpath(file) for file in files if os.path.lexists(file)), None)


def settings_problems(models: Mapping[str, type[BaseModel]], key: str, document: Document) -> list[Problem]:
    """The faults of `desired`, `target` or `scope`, by the domain's model for it."""
    return _problems(models.get(key, _NoKeys), key, document)


def _plugin_problems(environment: Document) -> list[Problem]:
    """The faults of the keys that a plugin defines. A key of the wrong type is skipped, as the caller reports it."""
    written, problems = environment.value, []
    models, has_namespaces = None, True
    for key, default in (("cel", None), ("domain", plugins.DEFAULT_DOMAIN)):
        if isinstance(name := written.get(key, default), str) and name.strip():
            try:
                if key == "cel":
                    plugins.cel_engine(name)
                else:
                    domain = plugins.new_domain(name)
                    models, has_namespaces = domain.settings(), domain.has_default_namespace
            except InputError as error:
                line = environment.line_of([key])
                problems += [replace(each, file=environment.file, line=line) for each in error.problems]
    for key in ("desired", "target", "scope"):
        if models is None or not isinstance(written.get(key), dict):
            continue
        part = environment.child([key])
        if key == "desired" and (own := part.value.keys() & _Paths.model_fields):
            paths = environment.child([key])
            paths.value = {name: part.value[name] for name in own}
            part.value = {name: value for name, value in part.value.items() if name not in own}
            faults = _problems(_Paths, key, paths)
            problems += faults if faults or has_namespaces else _namespace_problems(paths)
        if part.value:
            problems += settings_problems(models, key, part)
    return problems


def _namespace_problems(desired: Document) -> list[Problem]:
    message = "desired: this domain puts no objects into a default namespace"
    return [
        Problem(message, "Remove `namespace`.", desired.file, desired.line_of(["paths", index, "namespace"]))
        for index, each in enumerate(desired.value.get("paths", ()))
        if isinstance(each, dict) and "namespace" in each
    ]


def _problems(model: type[BaseModel], key: str, document: Document) -> list[Problem]:
    problems: list[Problem] = []
    with gathered(problems):
        _validated(model, document)
    return [replace(problem, message=f"{key}: {problem.message}") for problem in problems]


def _validated(model: type[Model], document: Document) -> Model:
    return validated(model, document, code="invalid-input", reference="docs/project-file.md")
