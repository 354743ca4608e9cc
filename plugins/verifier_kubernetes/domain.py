"""The class through which the core uses Kubernetes.

Whatever a comparison of two files does not need is imported on first use, which keeps the start fast.
"""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from verifier.plugin import (
    Declaration,
    Document,
    Domain,
    Entry,
    Finding,
    Function,
    InputError,
    Lookup,
    Manager,
    Observation,
    Pair,
    Pairing,
    Path,
    Problem,
    Question,
    ResourceId,
    Schema,
    Sealer,
    Tools,
    shipped_folders,
)
from verifier_kubernetes.functions import functions
from verifier_kubernetes.nodes import child, group_of, labels_of, sequence, text
from verifier_kubernetes.objects import managed_fields
from verifier_kubernetes.objects.applications import ROOTS
from verifier_kubernetes.objects.certificates import certificate, note_certificates
from verifier_kubernetes.objects.declared import declared_entries, in_their_scope
from verifier_kubernetes.objects.helm_releases import declared_releases
from verifier_kubernetes.objects.manifests import Remarks, identity, objects_in
from verifier_kubernetes.objects.observed import read_dump
from verifier_kubernetes.objects.signs import signs_in
from verifier_kubernetes.objects.structure import misshapen
from verifier_kubernetes.objects.unfollowed import add_unfollowed, mark_unfollowed
from verifier_kubernetes.pairs import Pairer
from verifier_kubernetes.records.outcome import add_releases, completed, with_live_versions
from verifier_kubernetes.schemas.catalog import CRD, Catalog, catalog_of, real_kinds
from verifier_kubernetes.schemas.spellings import SPELLINGS
from verifier_kubernetes.scope import Scope
from verifier_kubernetes.scope.joins import join_functions
from verifier_kubernetes.scope.lookup_faults import absence_fault, lookup_fault

if TYPE_CHECKING:
    from pydantic import BaseModel

    from verifier.plugin import DeployTarget, Edit, Feed, ImageUse, Mismatch, Proposal, Reversal, Translation, Values
    from verifier_kubernetes.live.client import Client
    from verifier_kubernetes.live.cluster import Cluster
    from verifier_kubernetes.objects.deployers import DeployerWrites
    from verifier_kubernetes.scan.declaration import Scan


class Kubernetes(Domain):
    name = "kubernetes"
    target_noun = "cluster"
    has_default_namespace = True
    workload_kinds = ("Deployment", "StatefulSet", "DaemonSet")
    lookup_functions = ("lastWritten", "managers", "certificate", "appliedDigests")
    join_functions = ("selected", "selecting")
    summary_functions: ClassVar = {"podsOf": ("Pod.", 2)}
    change_policies = ("kubernetes/stale-config",)
    _connected: Cluster | None = None
    _scan: Scan | None = None
    _sealer: Sealer | None = None
    _wants_dump = False
    """Applications take values from a dump. No other source keeps one in memory with its secrets in the clear."""
    _dump: tuple[Sequence[Document], bool] | None = None

    def settings(self) -> Mapping[str, type[BaseModel]]:
        from verifier_kubernetes.settings import Desired, ScopeSettings, Target

        return {"desired": Desired, "target": Target, "scope": ScopeSettings}

    def declare(self, documents: Sequence[Document], question: Question, tools: Tools) -> Declaration:
        remarks = Remarks()
        entries = declared_entries(documents, Scope(question.scope).namespace, tools.sealer, remarks)
        rendered = Declaration([])
        try:
            rendered = self._render(question, tools, remarks)
            entries += rendered.entries
            catalog = catalog_of(entries)
            remarks.problems += misshapen(entries, catalog)
            entries = in_their_scope(entries, catalog, set())
        except InputError as error:
            remarks.problems += error.problems
        if remarks.problems:
            raise InputError(remarks.problems)
        declaration = replace(rendered, entries=entries, warnings=remarks.warnings + rendered.warnings)
        mark_unfollowed(declaration, tools)
        return declaration

    def _render(self, question: Question, tools: Tools, remarks: Remarks) -> Declaration:
        if not question.desired.keys() - {"paths"}:
            return Declaration([])
        self._wants_dump = any(map(question.desired.get, ("flux", "argocd")))
        from verifier_kubernetes.sources.declaration import render

        def connect() -> Client | None:
            return self._cluster(question).identified_client() if tools.live and question.target else None

        capabilities = cache(partial(self._capabilities, question, tools))
        rendered = render(question, tools, remarks, capabilities, connect)
        if not self._wants_dump:
            return rendered
        from verifier_kubernetes.gitops.declaration import follow

        tools.recorded()  # This reads the dump, if there is one.
        return follow(rendered, question, tools, remarks, capabilities, connect, self._dump)

    def _capabilities(self, question: Question, tools: Tools) -> tuple[str, list[str]] | None:
        if tools.live:
            return self._cluster(question).capabilities()
        recorded = child(tools.recorded(), "capabilities")
        return (text(recorded.get("version")), [*map(text, sequence(recorded.get("apis")))]) if recorded else None

    def adopter(
        self, question: Question, declaration: Declaration, tools: Tools
    ) -> Callable[[Mismatch], Iterator[Edit]]:
        from verifier_kubernetes.fixes.adoption.adopter import SourceAdopter

        return SourceAdopter(question, declaration, tools, partial(self._capabilities, question, tools))

    def source_paths(self, question: Question) -> Sequence[pathlib.Path]:
        from verifier_kubernetes.fixes.adoption.adopter import source_paths

        return source_paths(question)

    def recall(self, question: Question, tools: Tools) -> Declaration:
        from verifier_kubernetes.scan.declaration import Scan

        self._scan = Scan(question, tools)
        return self._scan.declaration

    def values(self, question: Question, tools: Tools) -> Sequence[Values]:
        from verifier_kubernetes.sources.values import values_of

        return values_of(question, tools)

    def _cluster(self, question: Question) -> Cluster:
        from verifier_kubernetes.live.cluster import Cluster

        self._connected = self._connected or Cluster(question)
        return self._connected

    def feed(self, question: Question, changed: Callable[[], None]) -> Feed | None:
        from verifier_kubernetes.live.feed import WatchingClient

        return WatchingClient(question.target, question.base, changed) if question.target else None

    def watch_access(self, question: Question, declaration: Declaration, related: set[tuple[str, str]]) -> str:
        return self._cluster(question).least_access(question, declaration, related, watch=True)

    def read_through(self, feed: Feed, question: Question) -> None:
        from verifier_kubernetes.live.client import Client
        from verifier_kubernetes.live.cluster import Cluster

        assert isinstance(feed, Client)
        self._connected = Cluster(question, feed)

    def read_dump(self, documents: Sequence[Document], complete: bool, tools: Tools) -> Observation:
        self._dump = (documents, complete) if self._wants_dump else None
        return read_dump(documents, complete, tools.sealer)

    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        if self._scan:
            return self._scan.observation(related)
        if not question.target:
            next_step = "Pass --observed FILE, or --context NAME to read a cluster."
            raise InputError(Problem("the observed state is not given", next_step, code="bad-usage"))
        if ROOTS not in declaration.details:
            return self._read(question, declaration, related, tools)
        from verifier_kubernetes.gitops.evidence import observed

        return observed(
            declaration, related, lambda real, kinds: self._read(question, real, kinds, tools), tools.sealer
        )

    def conceal(
        self, declaration: Declaration, observation: Observation, tools: Tools
    ) -> tuple[Declaration, Observation]:
        self._sealer = tools.sealer
        note_certificates(observation, tools)
        if ROOTS not in declaration.details or observation.source == "live":  # That was concealed as it was read.
            return declaration, observation
        from verifier_kubernetes.gitops.evidence import concealed

        return declaration, concealed(declaration, observation, tools.sealer)

    def _read(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        cluster = self._cluster(question)
        if not declared_releases(declaration):
            return cluster.observe(question, declaration, related, tools)
        from verifier_kubernetes.records.evidence import read_records

        # The records come first, since they say which objects to ask for.
        details, deployed = read_records(cluster.identified_client(), declaration, tools)
        observation = cluster.observe(question, completed(declaration, details, deployed), related, tools)
        return replace(observation, details=observation.details | details, deployed=deployed)

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        from verifier_kubernetes.target import check_target

        return check_target(declared, observed)

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        return self._cluster(question).propose(question, declaration, tools)

    def least_access(self, question: Question, declaration: Declaration, related: set[tuple[str, str]]) -> str:
        return self._cluster(question).least_access(question, declaration, related)

    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        if self._scan:
            from verifier_kubernetes.scan.pairs import scan_pairing

            return scan_pairing(declaration, observation, question)
        if has_applications := ROOTS in declaration.details:
            from verifier_kubernetes.gitops.outcome import add_applications, with_stored_renders

            declaration = with_stored_renders(declaration, observation)
        declaration = with_live_versions(completed(declaration, observation.details, observation.deployed), observation)
        scope = Scope(question.scope, declaration)
        pairing = Pairer(declaration, observation, scope).pairing()
        if has_applications:
            add_applications(pairing, declaration, observation, scope.claims)
        add_releases(pairing, declaration, observation)
        add_unfollowed(pairing)
        if declaration.details.get("applications"):
            from verifier_kubernetes.imports.declared import add_declared_policies

            add_declared_policies(pairing)
        return pairing

    def labels(self, entry: Entry) -> Mapping[str, Any]:
        return labels_of(entry.value)

    def addresses(self, entry: Entry) -> Sequence[str] | None:
        from verifier_kubernetes.objects.addresses import addresses_of

        return addresses_of(entry)

    def policy_folders(self) -> Sequence[pathlib.Path]:
        return shipped_folders(self.name)

    def signs(self, entries: Sequence[Entry]) -> set[str]:
        return signs_in(entries)

    def known_kinds(self, declaration: Declaration, observation: Observation) -> set[tuple[str, str]]:
        return real_kinds(declaration, observation)

    def spellings(self) -> Mapping[str, Callable[[Any], Any]]:
        return SPELLINGS

    def lookup_fault(self, kind: str, namespace: str, real: Collection[tuple[str, str]]) -> str | None:
        return lookup_fault(kind, namespace, real)

    def absence_fault(self, kind: str, observation: Observation) -> str | None:
        return absence_fault(kind, observation)

    def functions(self, lookup: Lookup) -> Sequence[Function]:
        certificates = Function("certificate", (3,), lambda *named: certificate(lookup, self._sealer, *named))
        return [*functions(lookup), *join_functions(lookup), certificates]

    def managers(self, observed: Entry, path: Path) -> list[Manager] | None:
        return managed_fields.managers(observed, path)

    @cached_property
    def _deployer_writes(self) -> DeployerWrites:
        from verifier_kubernetes.objects.deployers import DeployerWrites

        return DeployerWrites()

    def annotate(self, finding: Finding, pair: Pair, path: Path) -> None:
        if finding.code in ("changed", "added", "orphan-live") and pair.observed:
            finding.by_deployer = self._deployer_writes.includes(pair, path)
        if finding.code == "orphan-live":
            finding.evidence.append(managed_fields.creation(pair.observed[0]))
        if self._scan:
            from verifier_kubernetes.scan.pairs import reword

            reword(finding, pair)
            self._scan.variables.mask(finding)

    def causes(self, observation: Observation) -> Callable[[Entry], list[dict[str, Any]]]:
        from verifier_kubernetes.objects.causes import Causes

        return Causes(observation).of

    def images(self, pairs: Sequence[Pair], observation: Observation) -> Iterator[ImageUse]:
        from verifier_kubernetes.objects.images import images_in

        return images_in(pairs, observation)

    def schemas(self, definitions: Sequence[Document]) -> Mapping[tuple[str, str], Sequence[Schema]]:
        catalog, remarks = Catalog(), Remarks()
        for document in objects_in(definitions, remarks):
            if identity(document.value)[:2] == CRD:
                catalog.add_crd(document.value)
        if remarks.problems:
            raise InputError(remarks.problems)
        return catalog.closed_schemas()

    def translate(self, documents: Sequence[Document]) -> Translation:
        from verifier_kubernetes.imports.files import translate

        return translate(documents)

    def mentions_rules(self, content: str) -> bool:
        from verifier_kubernetes.imports.files import mentions_rules

        return mentions_rules(content)

    def may_hold_secrets(self, id: ResourceId, path: Path) -> bool:
        """A Secret's annotations count too, because tools copy its data into them."""
        if id.kind != "Secret" or (path and path[0] in ("apiVersion", "kind", "type", "immutable")):
            return False
        return not (len(path) > 1 and path[0] == "metadata" and path[1] in ("name", "namespace", "labels"))

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        keys = ("uid",) if "uid" in target else ("server", "ca")
        return {key: target[key] for key in keys} if target.get("pinned") == "yes" else {}

    def reveal(self, entry: Entry) -> dict[str, Any] | None:
        from verifier_kubernetes.plans import reveal

        return reveal(entry)

    def export(self, objects: Sequence[dict[str, Any]]) -> bytes:
        from verifier_kubernetes.plans import export

        return export(objects)

    def deploy_target(self, question: Question) -> DeployTarget:
        from verifier_kubernetes.plans import deploy_target

        return deploy_target(question)

    def dependants(self, entries: Sequence[Entry]) -> Mapping[ResourceId, set[ResourceId]]:
        from verifier_kubernetes.plans import dependants

        return dependants(entries)

    def was_deployed(self, pair: Pair, path: Path) -> bool | None:
        from verifier_kubernetes.plans import was_deployed

        return was_deployed(pair, path)

    def one_way(self, pair: Pair, *, back: bool) -> Sequence[tuple[str, str]]:
        from verifier_kubernetes.plans import one_way

        return one_way(pair, back=back)

    def revert(self, mismatches: Sequence[Mismatch], question: Question, observation: Observation) -> Reversal:
        from verifier_kubernetes.fixes.reversal import reversal

        return reversal(mismatches, question, observation)

    def as_test(
        self, pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None
    ) -> dict[str, Any]:

        value = (pair.desired or pair.observed[0]).value
        identity = {key: value[key] for key in ("apiVersion", "kind") if key in value}
        metadata = {"name": name} | ({"namespace": pair.id.namespace} if pair.id.namespace else {})

        def manifest(body: dict[str, Any] | None) -> dict[str, Any] | None:
            return None if body is None else identity | body | {"metadata": metadata | body.get("metadata", {})}

        if desired is None:
            scope = {"selector": "in=scope", "namespace": pair.id.namespace or "default"}
            return {"observed": manifest({"metadata": {"labels": {"in": "scope"}}}), "scope": scope}
        return {"desired": manifest(desired), "observed": manifest(observed)}

    def as_served(self, value: dict[str, Any]) -> dict[str, Any]:
        kind = Catalog().kind(group_of(value), text(value.get("kind")))
        stamps = {"uid": "test", "resourceVersion": "1"} | (
            {"namespace": "default"} if not kind or kind.namespaced else {}
        )
        return value | {"metadata": stamps | child(value, "metadata")}
