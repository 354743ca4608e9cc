"""The request of a scan, in which what the target remembers of its deployments stands for a declaration."""

from __future__ import annotations

from dataclasses import replace

from verifier.domain.base import Domain
from verifier.domain.question import Tools
from verifier.model.errors import usage_error
from verifier.model.report import SCAN_SOURCE
from verifier.model.sides import Declaration
from verifier.run.options import Options, request_for
from verifier.run.request import Request


def scan_request(options: Options) -> Request:
    """No project is read, and nothing is recorded. Raises InputError."""
    if options.context is None:
        next_step = "Pass --context NAME. `kubectl config get-contexts` lists the names."
        raise usage_error("no context is given, and the active one is never used", next_step)
    request = request_for(replace(options, desired=()))

    def recall(domain: Domain, tools: Tools) -> Declaration:
        declaration = domain.recall(request.question, tools)
        source = {"type": SCAN_SOURCE, "note": "the cluster vouched for itself"}
        declaration.sources[:1] = [source | next(iter(declaration.sources), {})]
        return declaration

    return replace(request, declare=recall)
