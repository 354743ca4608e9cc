"""What Helm's records in the cluster declare."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from verifier.plugin import Entry, Question, ResourceId, Tools
from verifier_kubernetes.nodes import text
from verifier_kubernetes.objects.declared import has_generated_name, moved
from verifier_kubernetes.objects.helm_releases import Release, release_of
from verifier_kubernetes.records.history import Contents, ReleaseRecord, UnreadableRecord, since_install
from verifier_kubernetes.records.installed import installed_objects
from verifier_kubernetes.scan.survey import ClusterSurvey
from verifier_kubernetes.scan.writers import program_of
from verifier_kubernetes.sources.renderer import Renderer

_IMAGE = re.compile(r"""^[ -]*image: *["']?([^\s"']+)""", re.MULTILINE)


def title_of_release(release: Release) -> str:
    return f"Helm release {release}"


class Releases:
    """The installed releases whose records the survey read."""

    def __init__(self, survey: ClusterSurvey, question: Question, tools: Tools) -> None:
        self._survey = survey
        self._renderer = Renderer(question, tools, lambda: None, timeout=0)
        self.entries: dict[ResourceId, Entry] = {}
        self.release_of: dict[ResourceId, Release] = {}
        self.unsettled: dict[ResourceId, Release] = {}
        """The objects that an unfinished or failed revision may have left as they were, or changed."""
        self.states: dict[Release, dict[str, Any]] = {}
        """As `records.outcome.RELEASES` describes them."""
        self.storage: dict[Release, str] = {}
        """The namespace of each release's records."""
        self.hooks: dict[tuple[str, str], Release] = {}
        """The release that has a hook of this kind and name."""
        self.programs: set[str] = set()
        """What the hooks run."""
        stored: dict[Release, list[dict[str, Any]]] = {}
        for value in survey.records.values():
            stored.setdefault(release_of(value), []).append(value)
        for place, records in sorted(stored.items()):
            if history := since_install(place, records):
                release = _installed_as(history[0])
                self.storage[release] = place.namespace
                self._add(release, history)

    def _add(self, release: Release, history: list[ReleaseRecord]) -> None:
        latest = history[0]
        self.states[release] = {"revision": latest.revision, "status": latest.status}
        try:
            entries = self._settled(release, history)
        except UnreadableRecord as error:
            self.states[release] |= {"failure": error.message, "nextStep": error.next_step, "failed": True}
            return
        for hook in latest.hooks:
            self.hooks[text(hook.get("kind")), text(hook.get("name"))] = release
            self.programs.update(map(program_of, _IMAGE.findall(text(hook.get("manifest")))))
        cited = {"application": title_of_release(release), "memory": f"Helm's record of revision {latest.revision}"}
        for entry in entries:
            # If two releases have an object, it belongs to the one that it names.
            live = self._survey.objects.get(entry.id)
            if entry.id not in self.entries or (live and release_of(live) == release):
                self.entries[entry.id] = replace(entry, origin=None, cited=cited | entry.cited, written=None)
                self.release_of[entry.id] = release

    def _settled(self, release: Release, history: list[ReleaseRecord]) -> list[Entry]:
        """The objects whose manifest is certain, however far the newest revision has come."""
        newest = list(self._objects(release, history))
        deployed = next((place for place, each in enumerate(history) if each.status == "deployed"), None)
        if deployed == 0:
            return newest
        before = {entry.id: entry.value for entry in self._objects(release, history[deployed:])} if deployed else {}
        settled = [
            entry
            for entry in newest
            if (before[entry.id] == entry.value if entry.id in before else entry.id in self._survey.objects)
        ]
        for id in {*before, *(entry.id for entry in newest)} - {entry.id for entry in settled}:
            self.unsettled[id] = release
        return settled

    def _objects(self, release: Release, history: list[ReleaseRecord]) -> Iterator[Entry]:
        read = partial(self._renderer.helm_entries, label=f"helm release {release.name}", namespace=release.namespace)
        for entry in installed_objects(Contents(history, read)):
            if not has_generated_name(entry):
                yield entry if self._survey.placed(entry.id) == entry.id else moved(entry, "")


def _installed_as(record: ReleaseRecord) -> Release:
    """Flux keeps a record beside its HelmRelease, so only the content says where the release is."""
    with suppress(UnreadableRecord):
        return record.release._replace(namespace=text(record.content.get("namespace")) or record.release.namespace)
    return record.release
