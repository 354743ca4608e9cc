"""The desired side, from whatever the request names."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from verifier.domain.base import Domain, Tools
from verifier.model.errors import InputError
from verifier.model.sides import Declaration
from verifier.reading import read_file
from verifier.run.inputs import RENDER_MARK, documents_of, is_render, may_be_snapshot, only_paths, refuse_empty
from verifier.run.request import Request, refuse_package_with_layers


def declared(domain: Domain, request: Request, tools: Tools) -> Declaration:
    if "package" in request.question.desired:
        from verifier.upgrade.source import declared_with_package

        refuse_package_with_layers(request)
        return declared_with_package(domain, request.question, tools, documents_of(request.desired, "desired"))
    paths, layered = only_paths(request.desired), "layers" in request.question.desired
    as_they_are = paths and not layered and not any(may_be_snapshot(path, RENDER_MARK) for path in paths)
    if as_they_are and (declaration := domain.declare_paths(paths, request.question, tools)):
        _refuse_empty_files(paths)
        return declaration
    documents = documents_of(request.desired, "desired")
    if not layered and not any(map(is_render, documents)):
        return domain.declare(documents, request.question, tools)
    from verifier.layers.declaration import declared_in_layers
    from verifier.layers.stack import Stacker
    from verifier.run.run import Run

    stacker = None
    if request.question.desired.get("layers"):
        own = Run(request)
        stacker = Stacker(own.domain, own.engine, own.library, request.question, own.tools)
    return declared_in_layers(domain, request.question, tools, documents, stacker)


def _refuse_empty_files(paths: Sequence[Path]) -> None:
    for file in map(str, filter(Path.is_file, paths)):
        try:
            documents = read_file(file)
        except InputError:  # The domain has read it, in a format of its own.
            continue
        refuse_empty([file], documents, "desired")
