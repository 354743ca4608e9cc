"""Read every kind once, as far as the credential may, and say what could not be read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from http import HTTPStatus

from verifier.plugin import ANY, Coverage, Read, ResourceId, Tools
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.discovery import Served, discover
from verifier_kubernetes.live.events import read_events
from verifier_kubernetes.live.plan import ReadNeed
from verifier_kubernetes.live.reads import Fetched, failed_read, get_one, in_parallel, list_one
from verifier_kubernetes.live.schemas import read_schemas
from verifier_kubernetes.nodes import Node
from verifier_kubernetes.objects.helm_releases import RECORD_SELECTOR, is_record
from verifier_kubernetes.objects.manifests import identity
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.schemas.catalog import CRD

NAMESPACE = ("", "Namespace")
RECORD_STORES = (("", "Secret"), ("", "ConfigMap"))

# Whoever may read anything in a namespace may read one of these.
_USUAL_RIGHTS = (("", "ConfigMap"), ("", "Pod"), ("apps", "Deployment"))
_METRICS = ("metrics.k8s.io", "custom.metrics.k8s.io", "external.metrics.k8s.io")
_SCHEMA_STEP = "Grant get on its CustomResourceDefinition or on the URL /openapi/*, and scan again."


class ClusterSurvey:
    """The objects as the server gave them, with their secrets in the clear. Raises ApiError if no kinds are named."""

    def __init__(self, client: Client, tools: Tools) -> None:
        self._client, self._tools = client, tools
        self.discovery = discover(client)
        self.objects: dict[ResourceId, Node] = {}
        self.records: dict[ResourceId, Node] = {}
        """Helm's records. They are evidence, and are not among the objects."""
        self.searched_for_records: set[tuple[str, str, str]] = set()
        """Each kind and namespace of which only the records were listed."""
        self.unlisted: list[Read] = []
        """The failed lists that leave a part of the scanned scope unseen."""
        self.unlisted_owners: list[Read] = []
        """The failed lists of applications outside the scanned namespace that have objects in it."""
        self.open_namespaces: list[str] = []
        """Those that were read, if the credential may read nothing across namespaces."""
        self.reads: list[Read] = []
        self._listed: set[tuple[Served, str]] = set()
        self._converted: dict[tuple[Served, str], list[Node]] = {}
        self._asked: set[ResourceId] = set()
        self._kinds = [served for served in self.discovery.listable() if _is_kept(served)]
        for group in sorted(self.discovery.broken.keys() - _METRICS):
            failure = f"the API group {group or 'core'} does not answer"
            self.unlisted.append(Read(group, ANY, ANY, ANY, failure, "Find the cause with `kubectl get apiservices`."))

    def read_cluster(self, home: str) -> None:
        """Where a kind may not be listed in all namespaces, it is listed in those that are open to the credential.

        `home` is the namespace that the context names, if any.
        """
        failed = self._list(ReadNeed(served, ANY) for served in self._kinds)
        self.unlisted += _failures(failed)
        forbidden = [each.need.served for each in failed if _is_forbidden(each) and each.need.served.namespaced]
        places = {home} - {""}
        if {served.key for served in forbidden}.issuperset(_USUAL_RIGHTS):
            known = {id.name for id in self.objects if id[:2] == NAMESPACE} | places or {"default"}
            probes = [ReadNeed(served, place) for served in forbidden if served.key in _USUAL_RIGHTS for place in known]
            self._list(probes)
            places = {need.namespace for need in probes if (need.served, need.namespace) in self._listed}
            self.open_namespaces = sorted(places)
        self._list(ReadNeed(served, place) for served in forbidden for place in sorted(places))

    def read_namespace(self, namespace: str, also: Sequence[tuple[str, str]]) -> list[Read]:
        """`also` are kinds that may speak of the namespace from outside it. Returns those of their lists that fail."""
        failed = self._list(ReadNeed(served, ANY) for served in self._kinds if served.key in also)
        self.unlisted += _failures(self._list(ReadNeed(each, namespace) for each in self._kinds if each.namespaced))
        return _failures(failed)

    def read_related(self, related: set[tuple[str, str]]) -> None:
        """List the kinds that policies look up, unless that was tried."""
        tried = {(read.group, read.kind, read.namespace) for read in self.reads}
        needs = [
            ReadNeed(served, namespace if served.namespaced else ANY)
            for pattern, namespace in sorted(related)
            for served in self.discovery.named(pattern)
            if namespace or not served.namespaced
        ]
        self._list(need for need in needs if (*need.served.key, need.namespace) not in tried)
        for pattern, _ in related:
            kind, dot, group = pattern.partition(".")
            if not self.discovery.named(pattern):
                self._note_unserved(group if dot else ANY, kind)

    def read_events(self) -> list[list[str]]:
        """Returns the lists that failed."""
        events, unread = read_events(self._client, self.discovery, self.objects, self._tools)
        self.objects |= events
        return unread

    def read_records(self, namespaces: Iterable[str]) -> None:
        """Helm's records in namespaces that are not scanned."""
        stores = [served for served in self._kinds if served.key in RECORD_STORES]
        needs = [ReadNeed(served, namespace) for namespace in sorted(namespaces) for served in stores]
        for fetched in self._fetch(needs, RECORD_SELECTOR):
            if fetched.error:
                self.reads.append(failed_read(fetched.need, ANY, fetched.error))
            else:
                self.searched_for_records.add((*fetched.need.served.key, fetched.need.namespace))
            self.records |= {identity(value): value for value in fetched.objects if is_record(value)}

    def read_objects(self, ids: Iterable[ResourceId]) -> None:
        """Get those of the objects that no list has settled."""
        jobs = []
        for id in sorted(set(ids) - self.objects.keys() - self._asked):
            if not (served := self.discovery.find(id.group, id.kind)):
                self._note_unserved(id.group, id.kind)
            elif not self._is_listed(served, id.namespace):
                jobs.append((served, id))
            self._asked.add(id)
        answers = in_parallel(
            lambda job: get_one(self._client, job[0], *job[1][2:]), jobs, "Reading objects", self._tools
        )
        for (served, id), answer in zip(jobs, answers, strict=True):
            if isinstance(answer, ApiError):
                self.reads.append(failed_read(ReadNeed(served, id.namespace or ANY), id.name, answer))
            else:
                self.reads.append(Read(*id))
                self.objects |= {id: answer} if answer else {}

    def read_versions(self, versions: dict[ResourceId, str]) -> None:
        """Read objects again in the version that they were declared in, since only the server can convert them."""
        needs: dict[tuple[Served, str], ReadNeed] = {}
        for id, version in versions.items():
            served = self.discovery.find(id.group, id.kind, version)
            if served and id in self.objects and self.objects[id]["apiVersion"] != served.api_version:
                place = ANY if self._is_listed(self.discovery.find(*served.key) or served, ANY) else id.namespace or ANY
                needs.setdefault((served, place), ReadNeed(served, place))
        for fetched in self._fetch([need for key, need in needs.items() if key not in self._converted]):
            self._converted[fetched.need.served, fetched.need.namespace] = fetched.objects
        for served, place in needs:
            found = ((identity(value), value) for value in self._converted[served, place])
            self.objects |= {id: value for id, value in found if versions.get(id) == served.version}

    def read_schemas(self, versions: dict[ResourceId, str]) -> list[Node]:
        """The OpenAPI documents of the custom kinds whose definitions were not read."""
        kinds = {
            id: served
            for id, version in versions.items()
            if id in self.objects and id[:2] not in builtin_table().kinds
            if (served := self.discovery.find(id.group, id.kind, version))
            if ResourceId(*CRD, "", f"{served.plural}.{served.group}") not in self.objects
        }
        documents, failures = read_schemas(self._client, set(kinds.values()), self._tools)
        for id, served in kinds.items():
            if served in failures:
                self.reads.append(Read(*id, f"its schema could not be read: {failures[served]}", _SCHEMA_STEP))
        return documents

    def placed(self, id: ResourceId) -> ResourceId:
        """The id without its namespace, if the kind has none."""
        return id if self.is_namespaced(id.group, id.kind) else id._replace(namespace="")

    def is_namespaced(self, group: str, kind: str) -> bool:
        if served := self.discovery.find(group, kind):
            return served.namespaced
        return bool(builtin_table().kinds.get((group, kind), {}).get("namespaced", True))

    def coverage(self) -> Coverage:
        return Coverage(dict.fromkeys([*self.reads, *self.unlisted]))

    def _note_unserved(self, group: str, kind: str) -> None:
        """A kind that is not served has no objects, unless its group failed to answer."""
        if group not in self.discovery.broken:
            self.reads.append(Read(group, kind))

    def _is_listed(self, served: Served, namespace: str) -> bool:
        return (served, ANY) in self._listed or (served, namespace) in self._listed

    def _list(self, needs: Iterable[ReadNeed]) -> list[Fetched]:
        """Returns the lists that failed."""
        results = self._fetch([need for need in needs if not self._is_listed(need.served, need.namespace)])
        for fetched in results:
            need = fetched.need
            if fetched.error:
                self.reads.append(failed_read(need, ANY, fetched.error))
                continue
            self._listed.add((need.served, need.namespace))
            self.reads.append(Read(*need.served.key, need.namespace))
            for value in fetched.objects:
                (self.records if is_record(value) else self.objects).setdefault(identity(value), value)
        return [fetched for fetched in results if fetched.error]

    def _fetch(self, needs: Sequence[ReadNeed], selector: str | None = None) -> list[Fetched]:
        return in_parallel(lambda need: list_one(self._client, need, selector), needs, "Reading kinds", self._tools)


def _is_kept(served: Served) -> bool:
    """A kind that cannot be created is a view that the server computes."""
    return "create" in served.verbs


def _is_forbidden(fetched: Fetched) -> bool:
    return fetched.error is not None and fetched.error.status == HTTPStatus.FORBIDDEN


def _failures(failed: Iterable[Fetched]) -> list[Read]:
    return [failed_read(each.need, ANY, each.error) for each in failed if each.error]
