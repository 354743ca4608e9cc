"""`desired.package`, which any domain can take as its desired side."""

from __future__ import annotations

import os
from dataclasses import replace

from verifier.config.upgrade.source import bound_documents
from verifier.domain.base import Domain, Tools
from verifier.model.sides import Declaration
from verifier.run.inputs import documents_of
from verifier.run.request import Request, refuse_package_with_layers


def declared_with_package(domain: Domain, request: Request, tools: Tools) -> Declaration:
    refuse_package_with_layers(request)
    others = dict(request.question.desired)
    file = str(request.question.base / os.path.expanduser(others.pop("package")["binding"]))
    documents, source, warnings = bound_documents(file, tools.sealer)
    documents += documents_of(request.desired, "desired")
    declaration = domain.declare(documents, replace(request.question, desired=others), tools)
    declaration.sources.insert(0, source)
    declaration.warnings += warnings
    return declaration
