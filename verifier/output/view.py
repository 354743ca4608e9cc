"""How much of a report a person wants to see. It changes neither a verdict nor an exit code."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model.finding import Finding
from verifier.model.records import record
from verifier.model.report import ResourceReport
from verifier.policy.matcher import fits


@record(frozen=True, slots=True)
class View:
    """Each filter holds names or globs. An empty one lets everything through."""

    verbose: bool = False
    verdicts: Sequence[str] = ()
    namespaces: Sequence[str] = ()
    kinds: Sequence[str] = ()
    managers: Sequence[str] = ()

    @property
    def filters(self) -> bool:
        return any((self.verdicts, self.namespaces, self.kinds, self.managers))

    def shows(self, resource: ResourceReport, finding: Finding) -> bool:
        writers = [each.get("name") for each in finding.cited("manager")]
        writers += [each.get("manager") for each in finding.cited("creation")]
        kinds = [resource.kind, f"{resource.kind}.{resource.group}"]
        asked = (
            (self.verdicts, [finding.verdict.value]),
            (self.namespaces, [resource.namespace]),
            ([*map(str.lower, self.kinds)], map(str.lower, kinds)),
            (self.managers, writers),
        )
        return all(not globs or any(fits(globs, str(each)) for each in values if each) for globs, values in asked)


USUAL = View()
