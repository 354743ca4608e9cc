"""Read what a plan needs, keep no more than that, and say exactly what was read."""

from __future__ import annotations

from http import HTTPStatus
from typing import Any

from verifier.plugin import ANY, Coverage, Observation, Read, ResourceId, Tools
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.discovery import Served
from verifier_kubernetes.live.events import read_events, unread_causes
from verifier_kubernetes.live.plan import ReadNeed, ReadPlan
from verifier_kubernetes.live.reads import Fetched, failed_read, fetch, get_one, in_parallel
from verifier_kubernetes.live.schemas import read_schemas
from verifier_kubernetes.nodes import Node, text
from verifier_kubernetes.objects.causes import UNREAD, cron_job_of
from verifier_kubernetes.objects.helm_releases import is_record
from verifier_kubernetes.objects.lineage import owner_references
from verifier_kubernetes.objects.manifests import identity
from verifier_kubernetes.objects.observed import observed_entry
from verifier_kubernetes.objects.pods import POD, WORKLOADS, workloads_of
from verifier_kubernetes.objects.secrets import is_secret, sealed
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.schemas.catalog import CRD
from verifier_kubernetes.scope.gaps import marks_of

_GITOPS_GROUPS = ("fluxcd.io", "argoproj.io")
_OWNER_STEP = "Grant get on the owner's kind, or add the kinds that it owns to scope.exclude."
_SCHEMA_STEP = "Grant get on its CustomResourceDefinition or on the URL /openapi/*, and observe again."


class Observer:
    """Makes one observation."""

    def __init__(self, client: Client, plan: ReadPlan, tools: Tools) -> None:
        self._client = client
        self._plan = plan
        self._tools = tools
        self._reads = list(plan.settled)
        self._seen: dict[ResourceId, Node] = {}
        self._kept: dict[ResourceId, Node] = {}
        self._orphans: set[ResourceId] = set()

    def observation(self) -> Observation:
        results = fetch(self._client, self._plan, self._tools)
        if claims := self._plan.scope.claims:
            claims.learn(live := {identity(value): value for fetched in results for value in fetched.objects})
            self._kept |= {id: live[id] for id in claims.root_appliers}
        for fetched in results:
            self._keep(fetched)
            self._record(fetched)
        self._without_pods(results)
        self._keep_owners(results)
        details = {"openapi": self._learn_schemas(), "search": self._search(results), "unscoped": self._unscoped()}
        details |= self._keep_events(results)
        self._reads += [Read(*id) for id in sorted(self._kept) if id not in self._plan.declared and id.name != ANY]
        for id, value in self._seen.items():
            if id not in self._kept and is_secret(value) and not is_record(value):
                # This tells the sealer the data, so that copies of it in the kept objects are sealed too.
                sealed(value, self._tools.sealer)
        self._pass_over()
        entries = [observed_entry(_storable(self._kept[id]), self._tools.sealer) for id in sorted(self._kept)]
        return Observation(entries, Coverage(dict.fromkeys(self._reads)), "live", details=details)

    def _pass_over(self) -> None:
        """Metadata decides what is kept. Only what applications claim depends on more, and Secrets are always read."""
        claims = self._plan.scope.claims
        others = (
            value
            for id, value in self._seen.items()
            if id not in self._kept and not (claims and (id.kind == "ConfigMap" or id.group.endswith(_GITOPS_GROUPS)))
        )
        self._client.pass_over({text(value["metadata"].get("uid")) for value in others})

    def _keep(self, fetched: Fetched) -> None:
        need, plan = fetched.need, self._plan
        for value in fetched.objects:
            id = identity(value)
            if id in plan.declared:
                if plan.declared[id] == value["apiVersion"] and id.name in need.names:
                    self._kept[id] = value
                continue
            self._seen.setdefault(id, value)
            if (need.searched or need.records) and plan.scope.why_within(id, value, plan.reach):
                self._orphans.add(id)
            is_of_a_workload = need.pods and any(each in plan.declared for each in workloads_of(value))
            if need.whole or id in self._orphans or is_of_a_workload:
                self._kept[id] = value

    def _record(self, fetched: Fetched) -> None:
        """Record what was read. If only a part of a list is kept, it is evidence for the declared names alone."""
        need = fetched.need
        if fetched.error and self._plan.can_spare(need):
            return  # It stays unread, so a policy that does look it up is still unknown.
        for name in sorted(need.names):
            error = fetched.by_name.get(name, fetched.error)
            self._reads.append(failed_read(need, name, error) if error else Read(*need.id(name)))
        if fetched.error and (need.whole or need.searched or need.records):
            self._reads.append(failed_read(need, ANY, fetched.error))
        elif need.whole:
            self._reads.append(Read(*need.served.key, need.namespace))

    def _without_pods(self, results: list[Fetched]) -> None:
        """Mark a workload as unreadable if listing its Pods failed.

        A 403 does not count, since that right is optional.
        """
        errors = {each.need.namespace: each.error for each in results if each.need.pods and each.error}
        for id in self._plan.declared if errors else ():
            error = errors.get(id.namespace)
            if error and error.status != HTTPStatus.FORBIDDEN and id[:2] in WORKLOADS and id in self._kept:
                self._reads.append(Read(*id, f"its Pods could not be read: {error}"))

    def _keep_events(self, results: list[Fetched]) -> dict[str, Any]:
        """Returns the details that say which causes could not be read."""
        declared = self._plan.declared
        ours = {
            id: value
            for id, value in self._kept.items()
            if id in declared
            or cron_job_of(value) in declared
            or (id[:2] == POD and not declared.keys().isdisjoint(workloads_of(value)))
        }
        events, unread = read_events(self._client, self._plan.discovery, ours, self._tools)
        self._kept |= events
        unread[:0] = unread_causes(each for each in results if each.need.pods)
        return {UNREAD: unread} if unread else {}

    def _keep_owners(self, results: list[Fetched]) -> None:
        """Read and keep the owners of each orphan, because its verdict depends on where that chain leads."""
        listed = {
            (*each.need.served.key, each.need.namespace)
            for each in results
            if not each.error and not self._plan.selector_for(each.need)
        }
        tried: set[ResourceId] = set()
        pending = [self._kept[id] for id in self._orphans]
        while pending:
            owners = {id for value in pending for id, _ in owner_references(value, self._is_namespaced)} - tried
            tried |= owners
            # An owner that a list lacked is asked for again, since it may have been created just after that list.
            unseen = sorted(owners - self._seen.keys() - self._plan.declared.keys())
            answers = in_parallel(self._get_owner, unseen, "Reading owners", self._tools)
            for id, answer in zip(unseen, answers, strict=True):
                if isinstance(answer, dict):
                    self._seen[id] = answer
                elif answer and (id.group, id.kind, id.namespace or ANY) not in listed:
                    self._reads.append(Read(*id, f"it could not be read: {answer}", _OWNER_STEP))
                elif ANY not in id:
                    self._reads.append(Read(*id))
            self._kept |= {id: self._seen[id] for id in owners if id in self._seen}
            pending = [self._kept[id] for id in owners if id in self._kept]

    def _is_namespaced(self, group: str, kind: str) -> bool:
        served = self._plan.discovery.find(group, kind)
        return served is None or served.namespaced

    def _get_owner(self, id: ResourceId) -> Node | ApiError | None:
        """None if there is no such owner.

        A kind that is not served has no objects, unless its group failed to answer.
        """
        if served := self._plan.discovery.find(id.group, id.kind):
            return get_one(self._client, served, *id[2:]) if served.namespaced == bool(id.namespace) else None
        return ApiError(None, "its group does not answer") if id.group in self._plan.discovery.broken else None

    def _get_each(self, wanted: list[tuple[Served, ResourceId]], activity: str) -> list[Node | ApiError | None]:
        return in_parallel(lambda job: get_one(self._client, job[0], *job[1][2:]), wanted, activity, self._tools)

    def _learn_schemas(self) -> list[Node]:
        """Keep the CRD of each custom kind that will be compared. Returns OpenAPI documents for those without one."""
        needs = [
            need
            for need in self._plan.needs
            if need.served.key not in builtin_table().kinds and any(need.id(name) in self._kept for name in need.names)
        ]
        crds = {need.served: ResourceId(*CRD, "", f"{need.served.plural}.{need.served.group}") for need in needs}
        if served := self._plan.discovery.find(*CRD):
            self._kept |= {id: self._seen[id] for id in crds.values() if id in self._seen}
            wanted = [
                (served, id) for id in sorted(set(crds.values()) - self._kept.keys() - self._plan.declared.keys())
            ]
            answers = zip(wanted, self._get_each(wanted, "Reading CRDs"), strict=True)
            self._kept |= {id: answer for (_, id), answer in answers if isinstance(answer, dict)}
        documents, failures = read_schemas(self._client, [s for s in crds if crds[s] not in self._kept], self._tools)
        for need in needs:
            if cause := failures.get(need.served):
                self._without_schema(need, cause)
        return documents

    def _without_schema(self, need: ReadNeed, cause: str) -> None:
        """Mark the objects as unreadable.

        Without their schema, defaults would look like drift and readiness be unclear.
        """
        found = (id for id in map(need.id, sorted(need.names)) if id in self._kept)
        self._reads += [Read(*id, f"its schema could not be read: {cause}", _SCHEMA_STEP) for id in found]

    def _search(self, results: list[Fetched]) -> dict[str, Any]:
        plan = self._plan
        listed = [each.need for each in results if not each.error]
        with_records = {need.namespace for need in listed if need.records}
        return {
            "kinds": [[*served.key, served.namespaced] for served in plan.discovery.listable()],
            "broken": sorted(plan.discovery.broken),
            "marks": marks_of(plan.scope),
            "searched": [[*need.served.key, need.namespace] for need in listed if need.searched],
            "recordKind": list(plan.record_kind),
            "records": sorted(str(each) for each in plan.scope.switched_off if each.namespace in with_records),
        }

    def _unscoped(self) -> list[list[str]]:
        custom = (served for served in self._plan.discovery.preferred() if served.key not in builtin_table().kinds)
        return [list(served.key) for served in custom if not served.namespaced]


def _storable(value: Node) -> Node:
    if is_record(value):
        return {key: value[key] for key in ("apiVersion", "kind", "metadata", "type") if key in value}
    return value
