"""What the `verify` fixture gives."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Never, TypedDict, Unpack

from verifier import api
from verifier.authoring.inquiry import Inquiry
from verifier.authoring.query import named_kinds
from verifier.engine.evaluation import Case
from verifier.model.near_misses import did_you_mean
from verifier.pytest_plugin.failures import failure, guarded
from verifier.pytest_plugin.results import Result
from verifier.run.options import FilePath, Options, Sources


class VerifyArguments(TypedDict, total=False):
    """The keywords of `verifier.verify`."""

    project: FilePath | None
    domain: str | None
    desired: Sources | None
    observed: Sources | None
    complete: bool
    plan: FilePath | None
    target: Mapping[str, Any] | None
    kubeconfig: FilePath | None
    context: str | None
    namespace: str | None
    selector: str | None
    max_age: timedelta | str | None
    secret_key_file: FilePath | None
    policies: Sources | None
    enable: str | Iterable[str]
    disable: str | Iterable[str]
    packs: str | Iterable[str]
    lock: FilePath | None
    cel: str | None
    at: datetime | str | None
    wait: timedelta | str | None
    explain: str | bool


class Verify:
    """It keeps nothing between calls, so fixtures of any scope can share it."""

    def __init__(self, project: Path | None) -> None:
        self._project = project

    def __repr__(self) -> str:
        return "verify"

    def __call__(
        self,
        environment: str | None = None,
        *misplaced: Never,
        related: str | Iterable[str] = (),
        **arguments: Unpack[VerifyArguments],
    ) -> Result:
        """Observe once. `related` names more kinds to read, as `Kind` or `Kind/namespace`, for `assert_that`."""
        # Python's own TypeError would come with a traceback, which shows the arguments.
        if misplaced:
            raise failure("verify() takes only the environment by position")
        known = VerifyArguments.__optional_keys__
        for name in sorted(arguments.keys() - known):
            raise failure(
                f"verify() got an unexpected keyword argument {name!r}{did_you_mean(name, {*known, 'related'})}"
            )
        if environment is not None or all(arguments.get(key) is None for key in ("desired", "plan", "target")):
            arguments.setdefault("project", self._project)
        return guarded(lambda: _result(environment, related, dict(arguments)))


def _result(environment: str | None, related: str | Iterable[str], arguments: dict[str, Any]) -> Result:
    how = {name: arguments.pop(name) for name in ("at", "wait", "explain") if name in arguments}
    kinds, last = named_kinds([related] if isinstance(related, str) else list(related)), deque[Case](maxlen=1)
    options = Options(environment=environment, **arguments)
    report = api.verified_with_warning(options, more_kinds=kinds, keep=last.append, **how)
    return Result(report, Inquiry(last[0], report) if last else None)
