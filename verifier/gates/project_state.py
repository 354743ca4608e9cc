"""Whether a report was made from the policies and the desired state that its environment has now."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verifier.domain.capabilities import SupportsConcealment, implements
from verifier.engine.evaluation import declaration_digest
from verifier.engine.offline_digest import without_fields
from verifier.gates.decision import Reason, Unchecked
from verifier.ledger.changed_files import NOT_RENDERED, common_commit, files_changed
from verifier.ledger.inputs import is_plain
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.model.report import Report
from verifier.run.context import RunContext
from verifier.run.request import Request
from verifier.run.run import offline_run
from verifier.system.revisions import tree_differs_from_commit

_AGAIN = "Verify again, and pass the new report."
_CHANGED = Reason("desired-changed", "the environment's desired state has changed since the report was made", _AGAIN)


def other_policies(report: Report, request: Request) -> Iterator[Reason]:
    """`request` is the environment as the project has it, with nothing from flags. Raises InputError."""
    library = RunContext(request).read_library()
    due = {each.label: each.digest for each in library.in_force(()) if not each.shipped and not each.is_gate}
    try:
        listed = report.policies["inForce"]
        used = {f"{each['name']}@{each['version']}": each["digest"] for each in listed if not each["shipped"]}
        chosen = report.policies["selection"]
    except (KeyError, TypeError):
        yield Reason("invalid-report", "the report does not say which policies were used", _AGAIN)
        return
    selection = library.selection.choices()
    differing = [name for name in sorted(due.keys() | used.keys()) if due.get(name) != used.get(name)]
    differing += [
        f"`{key}`" for key in sorted({*selection, *chosen}) if digest(selection.get(key)) != digest(chosen.get(key))
    ]
    if differing:
        message = f"the report was not made with the environment's policies; they differ in {', '.join(differing)}"
        next_step = "Verify again without --policy, --pack, --enable or --disable, or add those to the environment."
        yield Reason("policies-changed", message, next_step)


def other_desired_state(report: Report, request: Request, *, is_named: bool) -> Iterator[Reason | Unchecked]:
    """If the gate was told which desired state is meant, it `is_named`, and only a known change counts against it."""
    sources = report.desired.get("sources") or []
    changed = files_changed(report.desired.get("mark"), sources, request)
    if changed:
        yield _CHANGED
        return
    if is_named or (changed is False and is_plain(request)):
        return
    # A render may read files that `desired` does not name, such as a base.
    alike = _renders_alike(report, request)
    if alike is None and (commit := common_commit(sources)):
        in_git = tree_differs_from_commit(request.question.base, commit)
        changed = changed if in_git is None else in_git
    if changed:
        yield _CHANGED
    elif alike is False:
        next_step = f"{_AGAIN} If nothing has changed, name the desired state with --revision or --desired-digest."
        yield replace(
            _CHANGED, message="the desired state now renders otherwise than for the report", next_step=next_step
        )
    elif alike is None and changed is None:
        message = "the desired state cannot be rendered here as it was, and neither git nor a mark shows it unchanged"
        next_step = "Name the desired state with --revision or --desired-digest, or gate where it was verified."
        yield Reason("unknown-desired-state", message, next_step)
    elif alike is None:
        yield Unchecked("not-rendered", NOT_RENDERED)
    elif changed is None and not report.secrets_bound:
        yield Unchecked("secrets-not-compared", "whether a secret in the desired files changed; set secretKeyFile")


def _renders_alike(report: Report, request: Request) -> bool | None:
    """None if it cannot be rendered, or if a difference may come from not asking the target."""
    asked_target = False

    def recorded() -> dict[str, Any]:
        nonlocal asked_target
        asked_target = True
        return {}

    try:
        run = offline_run(request)
        run.tools = replace(run.tools, recorded=recorded)
        declaration = replace(run.declaration, probes=request.probes)
    except InputError:
        return None
    key_id = run.key_id if report.secrets_bound else None
    if declaration_digest(declaration, key_id) == report.desired.get("digest"):
        return True
    offline = report.desired.get("offline")
    if offline and declaration_digest(without_fields(declaration, offline["without"]), key_id) == offline["digest"]:
        # The fields that were left out are secrets, and a report that binds its secrets needs them compared too.
        return None if report.secrets_bound else True
    lacks_key = report.secrets_bound and run.key_id is None
    # Such a domain reads only the files that were compared, and seals in them what the target shows to be secret.
    conceals = implements(run.domain, SupportsConcealment.conceal) and not (
        request.question.desired or is_plain(request)
    )
    return None if asked_target or declaration.rests_on_target or lacks_key or conceals else False
