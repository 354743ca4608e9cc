"""The Python API."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from verifier.ledger.recorder import verified
from verifier.model.report import Report
from verifier.run.options import FilePath, Options, Sources

if TYPE_CHECKING:
    from verifier.gates.decision import Decision


def verify(
    environment: str | None = None,
    *,
    project: FilePath | None = None,
    domain: str | None = None,
    desired: Sources | None = None,
    observed: Sources | None = None,
    complete: bool = False,
    plan: FilePath | None = None,
    target: Mapping[str, Any] | None = None,
    kubeconfig: FilePath | None = None,
    context: str | None = None,
    namespace: str | None = None,
    selector: str | None = None,
    max_age: timedelta | str | None = None,
    secret_key_file: FilePath | None = None,
    policies: Sources | None = None,
    enable: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
    packs: str | Iterable[str] = (),
    lock: FilePath | None = None,
    cel: str | None = None,
    at: datetime | str | None = None,
    wait: timedelta | str | None = None,
    explain: str | bool = False,
) -> Report:
    """Compare what is declared with what was observed. The arguments are those of `verifier verify`.

    `desired`, `observed` and `policies` take paths or dicts, one or several. `explain` names a resource, or is true
    for all, whose checks and equivalences the report is to list. Bad input gives a refused report, not an exception.
    The report is true only if it is converged.
    If the project's ledger does not take the report, a RuntimeWarning and `record_failure` say why.
    """
    options = Options(
        environment=environment,
        project=project,
        domain=domain,
        desired=desired,
        observed=observed,
        complete=complete,
        plan=plan,
        target=target,
        kubeconfig=kubeconfig,
        context=context,
        namespace=namespace,
        selector=selector,
        max_age=max_age,
        secret_key_file=secret_key_file,
        policies=policies,
        enable=enable,
        disable=disable,
        packs=packs,
        lock=lock,
        cel=cel,
    )
    return verified_with_warning(options, at=at, explain=explain, wait=wait)


def verified_with_warning(options: Options, **how: Any) -> Report:
    """`verified` for callers in Python, who are warned if the ledger did not take the report."""
    report = verified(options, **how)
    if report.record_failure:
        warnings.warn(f"evidence persistence failed: {report.record_failure}", RuntimeWarning, stacklevel=3)
    return report


def gate(
    report: FilePath | Report | dict[str, Any],
    *,
    environment: str | None = None,
    project: FilePath | None = None,
    namespace: str | None = None,
    selector: str | None = None,
    revision: str | None = None,
    desired_digest: str | None = None,
    images: str | Iterable[str] | None = None,
    stable_for: timedelta | str | None = None,
    max_age: timedelta | str | None = None,
    policies: Sources | None = None,
    lock: FilePath | None = None,
    trust: FilePath | None = None,
    replay: bool = False,
    cel: str | None = None,
    at: datetime | str | None = None,
) -> Decision:
    """Decide whether a release may go on. The arguments are those of `verifier gate`.

    The decision is true only if it allows. Bad input gives one that refuses, not an exception.
    """
    from verifier.gates.inputs import GateOptions, ask_gate

    options = GateOptions(
        environment=environment,
        project=project,
        namespace=namespace,
        selector=selector,
        revision=revision,
        desired_digest=desired_digest,
        images=images,
        stable_for=stable_for,
        max_age=max_age,
        policies=policies,
        lock=lock,
        trust=trust,
        replay=replay,
        cel=cel,
    )
    return ask_gate(report, options, at)
