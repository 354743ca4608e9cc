"""Read a target once, to keep it as a snapshot or as exported files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.domain.base import Tools
from verifier.domain.capabilities import SupportsFolders, capability
from verifier.engine.evaluation import Case
from verifier.formats.export import write_export
from verifier.formats.snapshot import Snapshot, snapshot_to_json
from verifier.model.errors import usage_error
from verifier.model.finding import Finding
from verifier.model.verdict import Verdict, worst
from verifier.run.context import Progress
from verifier.run.observation import observing_run, shortcomings
from verifier.run.request import Request
from verifier.secrets.key import local_key


@dataclass(frozen=True, slots=True)
class Capture:
    case: Case
    tools: Tools
    findings: list[Finding]
    """Why this read could not show the environment to be converged."""
    key_id: str | None
    """The key of the secrets' digests, or None if this machine could keep no key."""

    @property
    def verdict(self) -> Verdict:
        return worst(finding.verdict for finding in self.findings)

    @property
    def failures(self) -> list[str]:
        return [read.failure for read in self.case.observation.coverage.reads if read.failure]

    def snapshot(self) -> dict[str, Any]:
        return snapshot_to_json(Snapshot(self.case.domain.name, self.case.observation, self.key_id))

    def export(self, folder: str) -> list[str]:
        """Returns the names of the files. Files cannot say what is missing, so a partial read writes none."""
        case = self.case
        files = capability(case.domain, SupportsFolders).export_files(case.observation, case.question, self.tools)
        if files is None:
            raise usage_error(f"the domain {case.domain.name} exports no files", "Take a snapshot with --output FILE.")
        if not folder:
            raise usage_error("--export names no folder", "Name one.")
        if self.failures:
            return []
        write_export(Path(folder), files)
        return sorted(files)


def capture(request: Request, progress: Progress | None = None, *, create_key: bool = True) -> Capture:
    """`create_key` lets it make this machine's key, if the request names none. Raises InputError."""
    has_key = request.secret_key_file is not None or local_key(create=create_key) is not None
    run = observing_run(request, progress)
    case = run.case()
    return Capture(case, run.tools, shortcomings(case), run.tools.sealer.key_id if has_key else None)
