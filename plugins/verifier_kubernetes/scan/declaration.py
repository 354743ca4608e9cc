"""Both sides of a scan. They come from one survey, so that nothing changes between them."""

from __future__ import annotations

import shlex
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from verifier.plugin import ANY, Coverage, Declaration, Entry, Observation, Question, Read, ResourceId, Tools
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.cluster import identify
from verifier_kubernetes.live.kubeconfig import context_namespace
from verifier_kubernetes.nodes import version_of
from verifier_kubernetes.objects.applications import APPLICATION, HELM_RELEASE, KUSTOMIZATION, flux_owners
from verifier_kubernetes.objects.causes import UNREAD
from verifier_kubernetes.objects.helm_releases import listed, release_of
from verifier_kubernetes.objects.lineage import owner_references
from verifier_kubernetes.objects.observed import observed_entry
from verifier_kubernetes.records.outcome import RELEASES
from verifier_kubernetes.scan.inventories import Inventories, is_named, named_owners
from verifier_kubernetes.scan.memory import ClusterMemory
from verifier_kubernetes.scan.onward import init_flags
from verifier_kubernetes.scan.releases import Releases
from verifier_kubernetes.scan.survey import NAMESPACE, ClusterSurvey
from verifier_kubernetes.scan.variables import SecretVariables
from verifier_kubernetes.scan.writers import POLICY, Writers, applied_version
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.scope import Scope

SCAN = "scan"
"""In the details of both sides of a scan. The observation's has the `unlisted` reads, `places` and `owners`."""
BY_CONTROLLER = "byController"
"""In an observed entry's notes: only controllers wrote it."""

_REACH_IT = "Check the kubeconfig, the credential and that the API server is reachable."


class Scan:
    def __init__(self, question: Question, tools: Tools) -> None:
        self._question, self._tools = question, tools
        self._namespace = Scope(question.scope).namespace
        self._started = datetime.now(UTC)
        self._details: dict[str, Any] = {}
        self._observed: dict[ResourceId, Entry] = {}
        client = Client(question.target, question.base)
        self._target = identify(client, question.target)
        self._survey: ClusterSurvey | Read
        try:
            self._survey = ClusterSurvey(client, tools)
        except ApiError as error:
            self._survey = Read(ANY, ANY, failure=str(error), next_step=_REACH_IT)
            self.declaration = Declaration([], details={SCAN: True})
        else:
            self.declaration = self._recalled(self._survey)
        self.variables = SecretVariables({} if isinstance(self._survey, Read) else self._survey.objects)

    def observation(self, related: set[tuple[str, str]]) -> Observation:
        """Nothing is read again. In a scan of one namespace, policies may look up kinds that lie outside it."""
        if isinstance(survey := self._survey, Read):
            coverage, unlisted, places, owners = Coverage([survey]), [survey], [], []
        else:
            survey.read_related(related)
            self._details[UNREAD] = survey.read_events()
            for id in survey.objects.keys() - self._observed.keys():
                self._observed[id] = entry = observed_entry(survey.objects[id], self._tools.sealer)
                if self._writers.is_controllers_work(survey.objects[id]):
                    entry.notes[BY_CONTROLLER] = True
            coverage, unlisted, places = survey.coverage(), survey.unlisted, survey.open_namespaces
            owners = survey.unlisted_owners
        scanned = {
            "unlisted": [[each.group, each.kind, each.failure, each.next_step] for each in unlisted],
            "places": places,
            "owners": [[each.kind, each.failure, each.next_step] for each in owners],
        }
        entries = [self._observed[id] for id in sorted(self._observed)]
        times = self._started, datetime.now(UTC)
        return Observation(entries, coverage, "live", self._target, None, *times, self._details | {SCAN: scanned})

    def _recalled(self, survey: ClusterSurvey) -> Declaration:
        self._read(survey)
        releases, inventories = Releases(survey, self._question, self._tools), Inventories(survey.objects)
        inventories.listed = {survey.placed(id): each for id, each in inventories.listed.items()}
        self._writers = Writers(self._tools.params(POLICY), survey.objects.values(), releases.programs)
        entries = self._entries(survey, releases, inventories)
        versions = {entry.id: version_of(entry.value) for entry in entries}
        survey.read_versions(versions)
        self._read_owners(survey)
        # A release of another namespace counts only for its objects in this one.
        states = {each: state for each, state in releases.states.items() if self._namespace in (None, each.namespace)}
        custom = (each for each in survey.discovery.preferred() if each.key not in builtin_table().kinds)
        self._details = {
            "openapi": survey.read_schemas(versions),
            "unscoped": [list(each.key) for each in custom if not each.namespaced],
            RELEASES: {str(release): state for release, state in states.items()},
        }
        titles = Counter(entry.cited["application"] for entry in entries)
        source = {"init": shlex.join(init_flags(survey.objects, inventories, releases, titles, self._namespace))}
        installed = [listed(release, releases.storage[release]) for release in states]
        return Declaration(entries, [source], {SCAN: True, "releases": installed})

    def _read(self, survey: ClusterSurvey) -> None:
        if not self._namespace:
            survey.read_cluster(context_namespace(self._question.target, self._question.base))
            return
        unread = survey.read_namespace(self._namespace, also=(KUSTOMIZATION, APPLICATION))
        within = [value for id, value in survey.objects.items() if self._is_within(id)]
        # Only an application's own list shows that one of its objects was deleted.
        named = {owner for value in within for owner in named_owners(value)}
        seen = [id for id in survey.objects if id[:2] in (KUSTOMIZATION, APPLICATION)]
        kinds = {owner[:2] for owner in named if not any(is_named(id, owner) for id in seen)}
        survey.unlisted_owners = [read for read in unread if (read.group, read.kind) in kinds]
        homes = {release_of(value).namespace for value in within}
        homes |= {owner.namespace for value in within for owner in flux_owners(value) if owner[:2] == HELM_RELEASE}
        survey.read_records(homes - {"", self._namespace})
        survey.read_objects([ResourceId(*NAMESPACE, "", self._namespace)])

    def _entries(self, survey: ClusterSurvey, releases: Releases, inventories: Inventories) -> list[Entry]:
        entries = {
            id: entry
            for id, entry in releases.entries.items()
            if self._is_within(id) or releases.release_of[id].namespace == self._namespace
        }
        due = {id: each for id, each in inventories.listed.items() if self._is_within(id) and each.must_exist}
        survey.read_objects([*entries, *due])
        undeclared = ((id, value) for id, value in survey.objects.items() if id not in entries)
        survey.read_versions({id: version for id, value in undeclared if (version := applied_version(value))})
        memory = ClusterMemory(survey, releases, inventories, self._writers, self._tools.sealer)
        for id, value in survey.objects.items():
            if id not in entries and self._is_within(id) and (entry := memory.of(id, value)):
                entries[id] = entry
        for id in due.keys() - survey.objects.keys() - entries.keys():
            entries[id] = memory.of_missing(id, due[id])
        return [entries[id] for id in sorted(entries)]

    def _read_owners(self, survey: ClusterSurvey) -> None:
        """An owner that no list could show, such as a Node in a scan of one namespace, is asked for by name."""
        owned = [value for id, value in survey.objects.items() if self._is_within(id)]
        owners = {id for value in owned for id, _ in owner_references(value, survey.is_namespaced)}
        coverage = survey.coverage()
        survey.read_objects(id for id in owners if (gap := coverage.gap(*id)) and gap.code != "unreadable")

    def _is_within(self, id: ResourceId) -> bool:
        return self._namespace in (None, id.namespace)
