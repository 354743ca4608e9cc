"""Read the warnings about what is not ready. They only explain a verdict, so the right to read them is optional."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial

from verifier.plugin import ANY, ResourceId, Tools
from verifier_kubernetes.live.client import Client
from verifier_kubernetes.live.discovery import Discovery
from verifier_kubernetes.live.plan import ReadNeed
from verifier_kubernetes.live.reads import Fetched, failed_read, in_parallel, list_one
from verifier_kubernetes.nodes import Node
from verifier_kubernetes.objects.causes import EVENT, looks_unready, subject_of
from verifier_kubernetes.objects.manifests import identity

_MOST_NAMESPACES = 16


def read_events(
    client: Client, discovery: Discovery, objects: Mapping[ResourceId, Node], tools: Tools
) -> tuple[dict[ResourceId, Node], list[list[str]]]:
    """The Events of those objects that look unready, and the lists that failed.

    The server goes through a namespace's Events for any request, so one list for each namespace costs it least. For
    many namespaces, one list of the whole cluster is tried first.
    """
    unready = {id for id, value in objects.items() if looks_unready(value)}
    served = discovery.find(*EVENT)
    needs = [ReadNeed(served, namespace) for namespace in sorted({id.namespace for id in unready})] if served else []
    warnings = partial(list_one, client, fields="type=Warning")
    everywhere = warnings(ReadNeed(served, ANY)) if served and len(needs) > _MOST_NAMESPACES else None
    lists = (
        [everywhere] if everywhere and not everywhere.error else in_parallel(warnings, needs, "Reading Events", tools)
    )
    events = {identity(event): event for each in lists for event in each.objects if subject_of(event) in unready}
    return events, unread_causes(lists)


def unread_causes(lists: Iterable[Fetched]) -> list[list[str]]:
    return [
        [each.need.namespace, f"{each.need.served.kind}s", failed_read(each.need, ANY, each.error).next_step or ""]
        for each in lists
        if each.error
    ]
