"""Carry out a plan's reads, in parallel. A failure is a result, never an exception."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TypeVar

from verifier.plugin import ANY, Read, Tools
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.discovery import PARALLEL_READS, Served
from verifier_kubernetes.live.plan import ReadNeed, ReadPlan
from verifier_kubernetes.nodes import Node, child, text

Job = TypeVar("Job")
Result = TypeVar("Result")

# From this many namespaces on, one list of the whole cluster is cheaper than a list for each namespace.
_NAMESPACES_WORTH_ONE_LIST = 4


@dataclass(slots=True)
class Fetched:
    need: ReadNeed
    objects: list[Node] = field(default_factory=list)
    error: ApiError | None = None
    """Why the list failed."""
    by_name: dict[str, ApiError | None] = field(default_factory=dict)
    """If the list was refused, the error or None for each object that was then read by name."""


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job], activity: str, tools: Tools) -> list[Result]:
    if not jobs:
        return []
    pool = ThreadPoolExecutor(PARALLEL_READS)
    try:
        futures = [pool.submit(work, job) for job in jobs]
        tools.progress(activity, 0, len(jobs))
        for done, _ in enumerate(as_completed(futures), 1):
            tools.progress(activity, done, len(jobs))
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def fetch(client: Client, plan: ReadPlan, tools: Tools) -> list[Fetched]:
    by_kind: dict[Served, list[ReadNeed]] = {}
    for need in plan.needs:
        by_kind.setdefault(need.served, []).append(need)
    batches: list[list[ReadNeed]] = []
    for needs in by_kind.values():
        batches += [needs] if len(needs) >= _NAMESPACES_WORTH_ONE_LIST else [[need] for need in needs]
    lists = in_parallel(lambda needs: _list_all(client, plan, needs), batches, "Reading kinds", tools)
    results = [fetched for batch in lists for fetched in batch]
    refused = (HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED)
    singles = [
        (fetched, name)
        for fetched in results
        if fetched.error and fetched.error.status in refused
        for name in sorted(fetched.need.names)
    ]
    answers = in_parallel(
        lambda job: get_one(client, job[0].need.served, job[0].need.namespace, job[1]),
        singles,
        "Reading objects",
        tools,
    )
    for (fetched, name), answer in zip(singles, answers, strict=True):
        fetched.by_name[name] = answer if isinstance(answer, ApiError) else None
        fetched.objects += [answer] if isinstance(answer, dict) else []
    return results


def get_one(client: Client, served: Served, namespace: str, name: str) -> Node | ApiError | None:
    """None if there is no such object."""
    try:
        value = client.get(served.path(namespace, name))
    except ApiError as error:
        return None if error.status == HTTPStatus.NOT_FOUND else error
    if value.get("kind") != served.kind or child(value, "metadata").get("name") != name:
        return ApiError(None, "the server answered with something other than this object")
    return {"apiVersion": served.api_version} | value


def failed_read(need: ReadNeed, name: str, error: ApiError) -> Read:
    served = need.served
    subject = (*served.key, need.namespace, ANY) if name == ANY else need.id(name)
    if error.status != HTTPStatus.FORBIDDEN:
        return Read(*subject, str(error), "Check that the API server is reachable and healthy, and observe again.")
    verbs = "list" if name == ANY else "get, list"
    rule = f'{{apiGroups: ["{served.group}"], resources: [{served.plural}], verbs: [{verbs}]}}'
    role = "a ClusterRole" if need.namespace == ANY else f"a Role in {need.namespace}"
    return Read(*subject, "reading it is forbidden", f"Grant {rule} in {role}.")


def _list_all(client: Client, plan: ReadPlan, needs: list[ReadNeed]) -> list[Fetched]:
    selectors = {plan.selector_for(need) for need in needs}
    if len(needs) > 1:
        everywhere = list_one(client, ReadNeed(needs[0].served, ANY), selectors.pop() if len(selectors) == 1 else None)
        if not everywhere.error:
            by_namespace: dict[str, list[Node]] = {}
            for value in everywhere.objects:
                by_namespace.setdefault(text(value["metadata"].get("namespace")), []).append(value)
            by_namespace[ANY] = everywhere.objects
            return [Fetched(need, by_namespace.get(need.namespace, [])) for need in needs]
    return [list_one(client, need, plan.selector_for(need)) for need in needs]


def list_one(client: Client, need: ReadNeed, selector: str | None = None, fields: str | None = None) -> Fetched:
    query = {name: value for name, value in (("labelSelector", selector), ("fieldSelector", fields)) if value}
    try:
        objects = client.list(need.served.path(need.namespace), query or None)
    except ApiError as error:
        return Fetched(need, error=error)
    if not all(text(child(value, "metadata").get("name")) for value in objects):
        return Fetched(need, error=ApiError(None, "the server listed an object without a name"))
    for value in objects:
        value.update(apiVersion=need.served.api_version, kind=need.served.kind)
    return Fetched(need, objects)
