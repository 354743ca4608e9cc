"""Lint files and folders, each file for its own domain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from verifier.authoring.lint.diagnostics import Diagnostic
from verifier.authoring.lint.linter import Linter
from verifier.authoring.sources import domain_of, policy_paths
from verifier.model.errors import usage_error
from verifier.reading import find_files, read_all
from verifier.system import plugins


@dataclass(frozen=True, slots=True)
class LintResult:
    diagnostics: list[Diagnostic]
    policies: int

    @property
    def errors(self) -> int:
        return sum(each.severity == "error" for each in self.diagnostics)


def lint_paths(
    paths: Sequence[str],
    project: str | None = None,
    *,
    at: datetime,
    crds: Sequence[str] = (),
    domain: str | None = None,
    cel: str | None = None,
) -> LintResult:
    """With no paths, it lints the project's policies. Raises InputError."""
    engine = plugins.cel_engine(cel or plugins.DEFAULT_ENGINE)
    definitions, default = read_all(crds), domain or plugins.DEFAULT_DOMAIN
    files: dict[str, list[str]] = {default: []}
    for file in find_files(policy_paths(paths, project)):
        files.setdefault(domain_of(Path(file.path), default), []).append(str(file.path))
    linters = {name: Linter(plugins.new_domain(name), engine, definitions, at.astimezone(UTC).date()) for name in files}
    found = sorted(each for name, linter in linters.items() for each in linter.lint(files[name]))
    policies = sum(linter.policies for linter in linters.values())
    if not found and not policies:
        raise usage_error("there are no policies in these paths", "Name the files or folders that hold them.")
    return LintResult(found, policies)
