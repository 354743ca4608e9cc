"""The CEL functions that Kubernetes adds."""

from __future__ import annotations

from functools import partial
from typing import Any

from verifier.plugin import EvidenceError, Function, Lookup, embedded_value
from verifier_kubernetes.cel.library import LIBRARY
from verifier_kubernetes.cel.values import quantity_number
from verifier_kubernetes.nodes import sequence, text
from verifier_kubernetes.objects.managed_fields import last_written, managers
from verifier_kubernetes.objects.observed import APPLIED_DIGESTS
from verifier_kubernetes.objects.pods import WORKLOADS, Pods


def functions(lookup: Lookup) -> list[Function]:
    return [
        LIBRARY,
        Function("quantity", (1,), quantity_number, exact=True),
        *(Function(name, (1,), partial(embedded_value, name)) for name in ("json", "yaml", "toml", "properties")),
        Function("lastWritten", (4,), partial(last_written, lookup)),
        Function("managers", (4,), partial(_managers, lookup)),
        Function("appliedDigests", (3,), partial(_applied_digests, lookup)),
        Function("podsOf", (4,), partial(_pods_of, lookup, Pods(lookup))),
    ]


def _pods_of(lookup: Lookup, pods: Pods, group: str, kind: str, namespace: str, name: str) -> dict[str, Any]:
    summary = pods.of(group, kind, namespace, name)
    if not (summary["count"] or (group, kind) in WORKLOADS or lookup.found(f"{kind}.{group}", namespace, name)):
        raise EvidenceError(
            "podsOf() knows no such workload. It takes the group and the kind, as in 'apps', 'Deployment'"
        )
    lookup.vouch_for_summary("Pod.", namespace, is_empty=not summary["count"])
    return summary


def _managers(lookup: Lookup, kind: str, namespace: str, name: str, field: str) -> list[str]:
    """The names of the managers that wrote anything at or below a top-level field."""
    entries = lookup.entries(kind, namespace, name)
    return sorted({each.name for entry in entries for each in managers(entry, (field,)) or ()})


def _applied_digests(lookup: Lookup, kind: str, namespace: str, name: str) -> list[str]:
    return [
        text(each)
        for entry in lookup.entries(kind, namespace, name)
        for each in sequence(entry.notes.get(APPLIED_DIGESTS))
    ]
