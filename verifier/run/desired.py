"""The desired side, from the files, layers, saved renders or bound package that the request names."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from verifier.domain.base import Domain
from verifier.domain.question import Tools
from verifier.formats.envelope import RENDER
from verifier.formats.inputs import documents_of, is_render, may_hold, only_paths, refuse_empty
from verifier.model.errors import InputError
from verifier.model.sides import Declaration
from verifier.reading import Document, read_file
from verifier.run.context import RunContext
from verifier.run.request import Request, refuse_package_with_layers


def declared(domain: Domain, request: Request, tools: Tools) -> Declaration:
    question = request.question
    if "package" in question.desired:
        from verifier.upgrade.source import declared_with_package

        refuse_package_with_layers(request)
        return declared_with_package(domain, question, tools, documents_of(request.desired, "desired"))
    paths, layered = only_paths(request.desired), "layers" in question.desired
    as_they_are = paths and not layered and not any(may_hold(path, RENDER) for path in paths)
    if as_they_are and (declaration := domain.declare_paths(paths, question, tools)):
        _refuse_empty_files(paths)
        return declaration
    documents = documents_of(request.desired, "desired")
    if layered or any(map(is_render, documents)):
        return _declared_in_layers(domain, request, tools, documents)
    return domain.declare(documents, question, tools)


def _declared_in_layers(domain: Domain, request: Request, tools: Tools, documents: Sequence[Document]) -> Declaration:
    from verifier.layers.declaration import declared_in_layers
    from verifier.layers.stack import Stacker

    stacker = None
    if request.question.desired.get("layers"):
        # Stacking also seals values that a higher layer overrides. The run's own sealer would mask their copies.
        own = RunContext(request)
        stacker = Stacker(own.domain, own.engine, own.library, request.question, own.tools)
    return declared_in_layers(domain, request.question, tools, documents, stacker)


def _refuse_empty_files(paths: Sequence[Path]) -> None:
    for file in map(str, filter(Path.is_file, paths)):
        try:
            documents = read_file(file)
        except InputError:  # The file is in a format of the domain's own, and the domain has read it.
            continue
        refuse_empty([file], documents, "desired")
