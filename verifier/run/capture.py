"""Read a target once, to keep it as a snapshot or as exported files, and say which rights such a read needs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from verifier.domain.question import Tools
from verifier.engine.admissibility import objections
from verifier.engine.evaluation import Case
from verifier.formats.export import write_export
from verifier.formats.snapshot import Snapshot, snapshot_to_json
from verifier.model.errors import usage_error
from verifier.model.finding import Finding
from verifier.model.report import full_name
from verifier.model.verdict import Verdict, worst
from verifier.run.context import Progress
from verifier.run.request import Request
from verifier.run.run import Run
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
        files = case.domain.export_files(case.observation, case.question, self.tools)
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
    if request.observed is not None and not request.question.target:
        message = f"the environment {request.question.environment} has no target to read"
        raise usage_error(message, "Give it a `target`, or pass --context or --target.")
    # The target is read even for an environment that is verified from a file.
    run = Run(replace(request, observed=None, complete=False), progress)
    case = run.case()
    return Capture(case, run.tools, _shortcomings(case), run.tools.sealer.key_id if has_key else None)


def _shortcomings(case: Case) -> list[Finding]:
    """Why this observation could not show the environment to be converged, whatever its objects hold."""
    findings = objections(case.domain, replace(case.question, max_age=None), case.observation, datetime.now(UTC))
    if any(finding.verdict is Verdict.REFUSED for finding in findings):
        return findings
    pairing = case.domain.pair(case.declaration, case.observation, case.question)
    findings += [finding for finding in pairing.findings if finding.verdict in (Verdict.UNKNOWN, Verdict.REFUSED)]
    return findings + [
        Finding(pair.gap.code, Verdict.UNKNOWN, f"{full_name(pair.id)}: {pair.gap.message}", pair.gap.next_step)
        for pair in pairing.pairs
        if pair.gap and pair.gap.code == "unreadable"
    ]


def least_access(request: Request, *, watch: bool = False) -> str:
    """The narrowest grant that lets a run read the target, in the domain's own format. Raises InputError."""
    run = Run(replace(request, observed=None if request.question.target else ()))
    needs = request.question, run.declaration, run.related_kinds()
    grant = (run.domain.watch_access(*needs) if watch else None) or run.domain.least_access(*needs)
    if grant is None:
        raise usage_error(f"the domain {request.domain} has no roles", "Leave --role out.")
    return grant if grant.endswith("\n") else f"{grant}\n"
