"""Evaluate a bundle's inputs again, at the report's time. It reads no target and renders nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from verifier.cel import CelEngine
from verifier.domain.base import Domain
from verifier.domain.question import Question
from verifier.engine.evaluation import Case, compiler_for
from verifier.formats.bundle import BundleFile, Inputs, StoredPolicies
from verifier.formats.entries import entry_from, with_opaque
from verifier.formats.envelope import BUNDLE
from verifier.formats.json_file import as_document
from verifier.formats.report import report_to_json
from verifier.formats.report_reader import report_from_json
from verifier.formats.secret_marks import put_stand_ins
from verifier.formats.snapshot import read_snapshot
from verifier.gates.report_differences import differences
from verifier.model.coverage import Coverage
from verifier.model.errors import InputError
from verifier.model.report import Report
from verifier.model.sides import Declaration, Observation
from verifier.model.times import parse_time
from verifier.policy.faults import check_policy
from verifier.policy.library import Library
from verifier.policy.lock import read_lock
from verifier.policy.policy import Policy, read_policy
from verifier.policy.validation import validated
from verifier.reading import Document
from verifier.run.entry import judged
from verifier.system import plugins
from verifier.system.shipped_policies import ShippedPolicies


@dataclass(frozen=True, slots=True)
class Replay:
    differences: list[str]
    not_repeated: list[str] = field(default_factory=list)
    """The secret fields that could not be compared again, so the bundle's record of them was believed."""
    notes: list[str] = field(default_factory=list)
    """Where the policies came from, and whether the digests match."""


@dataclass(frozen=True, slots=True)
class _Bundled:
    """The shipped policies that were in force, in place of those that are installed."""

    policies: list[Policy]
    digest: str

    def for_groups(self, groups: Iterable[str]) -> list[Policy]:
        return self.policies

    def for_signs(self, signs: Collection[str]) -> list[Policy]:
        return []

    def optional(self) -> list[Policy]:
        return self.policies

    def everything(self) -> list[Policy]:
        return self.policies


def replay(bundle: Mapping[str, Any], file: str) -> Replay:
    """Raises InputError."""
    document = as_document(bundle, file)
    inputs = validated(BundleFile, document, code="damaged-bundle", reference="docs/gate-a-release.md").inputs
    stored = report_from_json(bundle["report"], file)
    if inputs is None:
        return Replay(["the bundle holds no inputs to replay"])
    explained = {each.id for each in stored.resources if each.checks is not None}
    try:
        case, not_repeated = _case(inputs, document.child(["inputs"]))
        replayed = judged(case, parse_time(stored.evaluated_at), explained.__contains__)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        # A domain trusts the details and notes that it wrote itself, and here they come from a file.
        raise BUNDLE.damaged(f"its inputs cannot be evaluated ({type(error).__name__})", file) from None
    found = list(differences(bundle["report"], as_document(report_to_json(replayed), file).value))
    installed = ShippedPolicies(case.domain.policy_folders())
    same = installed.digest == inputs.policies.shipped_digest
    if same:
        found += _not_as_shipped(case, installed, replayed)
    sections = ("desired", "observation", "policies")
    match = all(getattr(stored, each).get("digest") == getattr(replayed, each).get("digest") for each in sections)
    notes = [
        f"the policies came from the bundle: {len(inputs.policies.own)} of yours and {len(inputs.policies.shipped)} "
        f"shipped, which are {'those' if same else 'from another release than those'} installed here",
        f"the digests of both sides and the policies {'match' if match else 'do not match'} the report",
    ]
    return Replay(found, not_repeated, notes)


def _case(inputs: Inputs, document: Document) -> tuple[Case, list[str]]:
    name, observation, key_id = read_snapshot(document.child(["snapshot"]))
    domain, engine = plugins.new_domain(name), plugins.cel_engine(inputs.cel)
    declared, asked = inputs.declaration, inputs.question
    declaration = Declaration(
        [entry_from(entry, key_id) for entry in declared.entries],
        declared.sources,
        with_opaque(declared.details, declared.opaque, key_id),
        declared.warnings,
        probes=[entry_from(entry, key_id) for entry in declared.probes],
    )
    not_repeated = [] if key_id else put_stand_ins(declaration, observation, inputs)
    max_age = None if asked.max_age_seconds is None else timedelta(seconds=asked.max_age_seconds)
    question = Question({}, asked.target, asked.scope, asked.environment, max_age, arguments=asked.arguments)
    library = _library(inputs.policies, document.child(["policies"]), domain, engine)
    return Case(domain, question, declaration, observation, library, engine, key_id), not_repeated


def _library(stored: StoredPolicies, document: Document, domain: Domain, engine: CelEngine) -> Library:
    compiler = compiler_for(domain, engine, Observation([], Coverage()))
    spellings = domain.spellings()
    read = (read_policy(document.child(["shipped", n]), shipped=True) for n in range(len(stored.shipped)))
    shipped = [policy for policy in read if isinstance(policy, Policy)]
    if problems := [problem for policy in shipped for problem in check_policy(policy, compiler, spellings)]:
        raise InputError(problems)
    library = Library(
        _Bundled(shipped, stored.shipped_digest),
        [document.child(["own", n]) for n in range(len(stored.own))],
        stored.selection.selection(),
        lambda policy: check_policy(policy, compiler, spellings),
        strict=False,  # The selection may name shipped policies that were not in force.
    )
    library.add_deviations(document.child(["deviations", n]) for n in range(len(stored.deviations)))
    if stored.lock is not None:
        library.lock = read_lock([document.child(["lock"])], document.file)
    return library


def _not_as_shipped(case: Case, installed: ShippedPolicies, replayed: Report) -> Iterator[str]:
    """A bundle that claims this release's policies must hold them unchanged, and leave none out."""
    library = case.library
    signs = case.domain.signs([*case.declaration.entries, *case.observation.entries])
    bundled = {policy.name: policy.digest for policy in library.shipped.everything()}
    genuine = {policy.name: policy.digest for policy in installed.everything()}
    yield from (f"the bundle's {name} is not the shipped one" for name in bundled if bundled[name] != genuine.get(name))
    held = bundled.keys() | {policy.name for policy in library.own if not policy.is_gate}
    due = installed.for_groups({each.group for each in replayed.resources}) + installed.for_signs(signs)
    for policy in due if replayed.policies else ():
        if policy.name not in held and library.is_on(policy):
            yield f"the bundle lacks the shipped policy {policy.name}"
