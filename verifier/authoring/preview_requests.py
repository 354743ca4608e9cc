"""What a preview of a policy change compares: each request before and after the change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.formats.inputs import as_sources, paths_among
from verifier.model.errors import usage_error
from verifier.project.file import Project
from verifier.run.environments import earlier_request
from verifier.run.options import Options, request_for
from verifier.run.request import Request
from verifier.system.revisions import Revision


def preview_requests(
    options: Options, names: Sequence[str] = (), *, base: str | None = None, before: Sequence[str] | None = None
) -> tuple[list[tuple[Request, Request]], list[str]]:
    """Returns the pairs of requests, and the environments that were skipped for want of saved evidence.

    The earlier policies are those at the git revision `base`, or those in the paths `before`. Raises InputError.
    """
    if base is None and not any((before, options.policies, options.enable, options.disable, options.packs)):
        raise usage_error("no change is given", "Pass --base REVISION or --before PATH, or add a policy with a flag.")
    project = Project.load(options.project) if names or options.desired is None else None
    if project and options.observed and len(names or project.names) != 1:
        raise usage_error("--observed is the evidence of one environment", project.choices())
    skipped = []
    if project and not names:
        names = [name for name in project.names if options.observed or project.environment(name).observed]
        skipped = [name for name in project.names if name not in names]
        if not names:
            raise usage_error("no environment has saved evidence", "Name one, and pass its snapshot as --observed.")
    revision = None if base is None else Revision(base, project.folder if project else Path())
    pairs = []
    name: str | None
    for name in dict.fromkeys(names) if names else [None]:
        later = request_for(replace(options, environment=name))
        earlier = request_for(replace(options, environment=name, policies=None, packs=(), enable=(), disable=()))
        if revision:
            earlier = earlier_request(revision, earlier, project, paths_among(as_sources(options.policies)))
        elif before:
            earlier = replace(earlier, policies=before)
        pairs.append((earlier, later))
    return pairs, skipped
