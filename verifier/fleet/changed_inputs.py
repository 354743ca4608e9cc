"""Whether an environment still has the desired files and the policies that its last run was judged by."""

from __future__ import annotations

from typing import Any

from verifier.formats.inputs import documents_of, paths_among
from verifier.ledger.changed_files import NOT_RENDERED, files_changed
from verifier.ledger.inputs import deviations_mark, is_plain, policies_mark, shipped_mark
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.model.verdict import Verdict
from verifier.policy.policy import Policy, read_policy
from verifier.run.context import RunContext
from verifier.run.request import Request

_DESIRED = "the desired files or their settings changed after the last run"


class ChangedInputs:
    def __init__(self) -> None:
        self._policies: dict[str, str | None] = {}

    def since(self, run: dict[str, Any], request: Request) -> tuple[list[Finding], list[str]]:
        """What changed, and what cannot be checked."""
        recorded, changed, unchecked = run.get("inputs", {}), {}, []
        if not recorded.get("policies"):
            unchecked.append("whether the policies changed, since the record has no mark of them")
        elif recorded["policies"] != self._policies_mark(request):
            changed["policies-changed"] = "the policies changed after the last run"
        elif "shipped" not in recorded:
            unchecked.append("whether the shipped policies or the deviations changed, since the record has no mark")
        elif recorded["shipped"] != shipped_mark(request.domain):
            changed["policies-changed"] = "the shipped policies changed after the last run"
        elif recorded["deviations"] != _deviations_mark(request):
            changed["policies-changed"] = "a deviation began or ended after the last run"
        then = recorded.get("desired")
        differs = files_changed(then, run["sources"], request)
        if differs:
            changed["desired-changed"] = _DESIRED
        elif differs is None:
            why = "its mark of them needs another secret key" if then else "it has no mark of them"
            unchecked.append(f"whether the desired files changed, since the record names no usable commit and {why}")
        elif not is_plain(request):
            unchecked.append(NOT_RENDERED)
        return [Finding(code, Verdict.UNKNOWN, message, "") for code, message in changed.items()], unchecked

    def _policies_mark(self, request: Request) -> str | None:
        """None if the policies can no longer be read. It is cached, since most environments share their policies."""
        written = request.written_selection and request.written_selection[0]
        choices = written and written.choices()
        key = digest([request.domain, request.cel, paths_among(request.policies), list(request.packs), choices])
        if key not in self._policies:
            try:
                library = RunContext(request).read_library()
                own = (each.digest for each in library.in_force(()) if not each.shipped and not each.is_gate)
                self._policies[key] = policies_mark(own, library.selection.choices())
            except InputError:
                self._policies[key] = None
        return self._policies[key]


def _deviations_mark(request: Request) -> str | None:
    try:
        found = [read_policy(each) for each in documents_of(request.deviations, "deviations")]
    except InputError:
        return None
    return deviations_mark(each.digest for each in found if isinstance(each, Policy))
