"""Which kinds a server serves, and where."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import quote

from verifier.plugin import ANY
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.scope import names_kind

PARALLEL_READS = 8

_AGGREGATED = "application/json;g=apidiscovery.k8s.io;v={};as=APIGroupDiscoveryList"
_ACCEPT = ",".join([_AGGREGATED.format("v2"), _AGGREGATED.format("v2beta1"), "application/json"])
# The same stored objects under another group's name.
_ALIASES = {
    ("events.k8s.io", "Event"): ("", "Event"),
    ("extensions", "Ingress"): ("networking.k8s.io", "Ingress"),
}
_EVENTS = (("", "Event"), ("events.k8s.io", "Event"))
# Listing it makes the server probe its components; nothing is stored.
_NOT_STORED = ("", "ComponentStatus")


@dataclass(frozen=True, slots=True, order=True)
class Served:
    """One version of a kind."""

    group: str
    kind: str
    version: str
    plural: str
    namespaced: bool
    verbs: tuple[str, ...] = ("get", "list")
    categories: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return self.group, self.kind

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}".lstrip("/")

    def path(self, namespace: str = ANY, name: str = "") -> str:
        within = ["namespaces", namespace] if self.namespaced and namespace != ANY else []
        steps = [*within, self.plural, *([name] if name else [])]
        return "/".join([version_path(self.group, self.version), *(quote(step, safe="") for step in steps)])


@dataclass(slots=True)
class Discovery:
    versions: dict[tuple[str, str], dict[str, Served]] = field(default_factory=dict)
    """Each kind's versions, the preferred one first."""
    broken: dict[str, set[str]] = field(default_factory=dict)
    """The versions of each group whose kinds are unknown."""

    def add(self, served: Served) -> None:
        self.versions.setdefault(served.key, {}).setdefault(served.version, served)

    def find(self, group: str, kind: str, version: str = "") -> Served | None:
        """The kind in this version if that is served, or else in the preferred version."""
        versions = self.versions.get((group, kind), {})
        return versions.get(version) or next(iter(versions.values()), None)

    def preferred(self) -> list[Served]:
        return sorted(next(iter(versions.values())) for versions in self.versions.values())

    def named(self, pattern: str) -> list[Served]:
        return self._without_aliases([each for each in self.preferred() if names_kind(pattern, *each.key)])

    def listable(self) -> list[Served]:
        """The kinds that may hold orphans. Events only report on other objects."""
        kinds = (s for s in self.preferred() if "list" in s.verbs and s.key not in (_NOT_STORED, *_EVENTS))
        return self._without_aliases(list(kinds))

    def api_versions(self) -> list[str]:
        """The API versions and kinds, spelled as in Helm's `.Capabilities.APIVersions`."""
        every = [served for versions in self.versions.values() for served in versions.values()]
        silent = {f"{group}/{version}" for group, versions in self.broken.items() for version in versions}
        return sorted(silent | {s.api_version for s in every} | {f"{s.api_version}/{s.kind}" for s in every})

    @staticmethod
    def _without_aliases(kinds: list[Served]) -> list[Served]:
        keys = {served.key for served in kinds}
        return [served for served in kinds if _ALIASES.get(served.key) not in keys]


def version_path(group: str, version: str) -> str:
    return f"/apis/{group}/{version}" if group else f"/api/{version}"


def discover(client: Client) -> Discovery:
    """Raises ApiError if the server does not even name its groups."""
    discovery = Discovery()
    for root in ("/api", "/apis"):
        document = client.get(root, accept=_ACCEPT)
        if document.get("kind") == "APIGroupDiscoveryList":
            _read_aggregated(document, discovery)
        elif document.get("kind") in ("APIVersions", "APIGroupList"):
            _read_each_version(client, _legacy_versions(document), discovery)
        else:
            raise ApiError(None, f"{root} did not answer as a Kubernetes API server does")
    return discovery


def _read_aggregated(document: Node, discovery: Discovery) -> None:
    for item in map(child, sequence(document.get("items"))):
        group = text(child(item, "metadata").get("name"))
        for entry in map(child, sequence(item.get("versions"))):
            version = text(entry.get("version"))
            if entry.get("freshness") == "Stale":
                discovery.broken.setdefault(group, set()).add(version)
                continue
            for each in map(child, sequence(entry.get("resources"))):
                if kind := text(child(each, "responseKind").get("kind")):
                    namespaced = each.get("scope") == "Namespaced"
                    discovery.add(Served(group, kind, version, text(each.get("resource")), namespaced, *_traits(each)))


def _legacy_versions(document: Node) -> list[tuple[str, str]]:
    found = [("", text(version)) for version in sequence(document.get("versions"))]
    for group in map(child, sequence(document.get("groups"))):
        versions = [child(group, "preferredVersion"), *map(child, sequence(group.get("versions")))]
        found += [(text(group.get("name")), text(each["version"])) for each in versions if each.get("version")]
    return list(dict.fromkeys(found))


def _read_each_version(client: Client, versions: list[tuple[str, str]], discovery: Discovery) -> None:
    def fetch(group_version: tuple[str, str]) -> Node:
        try:
            return client.get(version_path(*group_version))
        except ApiError:
            return {}

    with ThreadPoolExecutor(PARALLEL_READS) as pool:
        documents: Iterable[Node] = list(pool.map(fetch, versions))
    for (group, version), document in zip(versions, documents, strict=True):
        if "resources" not in document:
            discovery.broken.setdefault(group, set()).add(version)
        for each in map(child, sequence(document.get("resources"))):
            plural, kind = text(each.get("name")), text(each.get("kind"))
            if kind and "/" not in plural:
                discovery.add(Served(group, kind, version, plural, each.get("namespaced") is True, *_traits(each)))


def _traits(resource: Node) -> list[tuple[str, ...]]:
    return [tuple(map(text, sequence(resource.get(key)))) for key in ("verbs", "categories")]
