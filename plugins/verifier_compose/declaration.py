"""Read a project's description, and let Compose resolve it if that is still to be done."""

from __future__ import annotations

import pathlib
import shutil
import tempfile
from collections.abc import Sequence

from verifier.plugin import (
    Declaration,
    Document,
    Entry,
    InputError,
    Place,
    Problem,
    Question,
    ResourceId,
    git_revision,
    parse,
    read_all,
    run_program,
)
from verifier_compose.deployment import deployable
from verifier_compose.project_files import files_in
from verifier_compose.services import MALFORMED, STEERING, describe
from verifier_compose.settings import ComposeDesired, ComposeSource
from verifier_compose.vocabulary import SERVICE, Map

_SECONDS = 120


def declare_folders(paths: Sequence[pathlib.Path], question: Question) -> Declaration | None:
    if not any(path.is_dir() for path in paths):
        return None
    files = [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]
    documents = {file: read_all([file]) for file in files}
    if empty := [file for file, found in documents.items() if all(each.value is None for each in found)]:
        raise InputError(
            Problem("there is nothing in it", "Restore its content, or remove it.", str(file)) for file in empty
        )
    return declare([each for found in documents.values() for each in found], question)


def declare(documents: Sequence[Document], question: Question) -> Declaration:
    render = ComposeDesired.model_validate({"compose": question.desired.get("compose")}).compose
    if render is None:
        if not documents:
            return Declaration([])
        if len(documents) == 1 and (resolved := _declaration(documents[0].value, documents, documents[0].file)):
            return resolved
        render = ComposeSource()
    files = [
        *dict.fromkeys(pathlib.Path(each.file) for each in documents),
        *(question.base / f for f in render.files or ()),
    ]
    if not files and render.files is None:
        files = files_in(question.base)
    if not files:
        raise InputError(Problem("desired.compose.files is empty", "Name at least one Compose file."))
    if absent := [file for file in files if not file.is_file()]:
        message = "only a file that exists can be resolved by Compose, and this is not the output of `compose config`"
        raise InputError(Problem(message, "Name the project's files, or that output.", str(file)) for file in absent)
    _check_profiles(files, render, question)
    printed = parse(_run_compose(files, render, question, "--format=json"), "<compose config>")
    declaration = _declaration(printed[0].value, documents, str(files[0])) if printed else None
    if declaration is None:
        message = "`compose config` printed a project in a form that is not understood"
        raise InputError(Problem(message, "Use Docker Compose 2 or later.", str(files[0])))
    revision = git_revision(*files)
    declaration.sources = [{"type": "compose", "path": str(files[0]), **({"revision": revision} if revision else {})}]
    return declaration


def _check_profiles(files: list[pathlib.Path], render: ComposeSource, question: Question) -> None:
    """Refuse a profile that no service has. Compose ignores it, so the intended services would go unchecked."""
    if asked := set(render.profiles) - {"*"}:
        known = _run_compose(files, render, question, "--profiles").decode(errors="replace").split()
        next_step = f"Correct desired.compose.profiles. The project has: {', '.join(known) or 'none'}."
        if unknown := sorted(asked - set(known)):
            raise InputError(
                Problem(f"no service has the profile `{each}`", next_step, str(files[0])) for each in unknown
            )


def _run_compose(files: list[pathlib.Path], render: ComposeSource, question: Question, output: str) -> bytes:
    options = [("--file", str(file.absolute())) for file in files]
    options += [("--env-file", str((question.base / file).absolute())) for file in render.env_files]
    options += [("--profile", profile) for profile in render.profiles]
    options += [("--project-name", render.project)] if render.project else []
    with tempfile.TemporaryDirectory() as folder:
        # `config` needs no engine. Naming a socket that does not exist stops it from using the default one.
        host = f"--host=unix://{folder}/no-engine.sock"
        program = ["docker-compose", host] if shutil.which("docker-compose") else ["docker", host, "compose"]
        argv = [*program, *map("=".join, options), "config", output]
        unset = dict.fromkeys(("DOCKER_HOST", "DOCKER_CONTEXT"))
        done = run_program(argv, cwd=question.base, timeout=_SECONDS, env=unset)
    if done.code:
        message = f"`compose config` exited with {done.code}; its output may hold secrets, so it is not shown"
        raise InputError(Problem(message, "Run `docker compose config` on this file to see why.", str(files[0])))
    return done.out


def _declaration(project: Map, written: Sequence[Document], first_file: str) -> Declaration | None:
    """The declaration of a project that Compose has already resolved. None for any other."""
    try:
        name, services = project["name"], project["services"]
        if not isinstance(name, str) or not name or "$" in name:
            return None
        values = {service: describe(service, project, pathlib.Path(first_file).parent) for service in services.keys()}  # noqa: SIM118
        whole = deployable(project)
        awaited = {
            other
            for service in services.values()
            for other, how in service.get("depends_on", {}).items()
            if how.get("condition") == "service_completed_successfully"
        }
    except MALFORMED:
        return None
    entries = [
        Entry(
            ResourceId("", SERVICE, name, key),
            value,
            _origin(key, written) or Place(first_file),
            notes={"job": key in awaited},
            written=whole,
        )
        for key, value in values.items()
    ]
    steering = [key for key in STEERING if any(key in service for service in services.values())]
    warnings = [f"not compared, as no container records them: {', '.join(steering)}"] if steering else []
    return Declaration(entries, details={"project": name}, warnings=warnings)


def _origin(service: str, written: Sequence[Document]) -> Document | None:
    for document in written:
        services = document.value.get("services") if isinstance(document.value, dict) else None
        if isinstance(services, dict) and service in services:
            return document.child(["services", service])
    return None
