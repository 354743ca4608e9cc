"""Convert a HorizontalPodAutoscaler from `autoscaling/v1`, which keeps most fields in annotations, to `v2`."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from verifier.plugin import Entry
from verifier_kubernetes.nodes import child, sequence, text, version_of

KIND = ("autoscaling", "HorizontalPodAutoscaler")

_PREFIX = "autoscaling.alpha.kubernetes.io/"
_TARGETS = (
    ("targetAverageUtilization", "Utilization", "averageUtilization"),
    ("targetAverageValue", "AverageValue", "averageValue"),
    ("averageValue", "AverageValue", "averageValue"),
    ("targetValue", "Value", "value"),
)


def in_one_version(desired: Entry, observed: Entry) -> tuple[Entry, Entry]:
    sides = desired, observed
    hides_spec = any(_annotated(side.value, name) for side in sides for name in ("metrics", "behavior"))
    if hides_spec or version_of(desired.value) != version_of(observed.value):
        return _as_v2(desired), _as_v2(observed)
    return sides


def _as_v2(entry: Entry) -> Entry:
    old = entry.value
    if version_of(old) != "v1":
        return replace(entry, value=old | {"apiVersion": "autoscaling/v2"})
    spec = dict(child(old, "spec"))
    metrics = [_metric(child(each)) for each in sequence(_annotated(old, "metrics"))]
    if (percent := spec.pop("targetCPUUtilizationPercentage", None)) is not None:
        metrics.append(_metric({"type": "Resource", "resource": {"name": "cpu", "targetAverageUtilization": percent}}))
    if metrics:
        spec["metrics"] = metrics
    if behavior := _annotated(old, "behavior"):
        spec["behavior"] = _in_camel_case(behavior)
    kept = {key: value for key, value in child(old, "metadata", "annotations").items() if not key.startswith(_PREFIX)}
    new = old | {"apiVersion": "autoscaling/v2", "metadata": old["metadata"] | {"annotations": kept}, "spec": spec}
    if conditions := _annotated(old, "conditions"):
        new["status"] = child(old, "status") | {"conditions": conditions}
    return replace(entry, value=new)


def _annotated(value: dict[str, Any], name: str) -> Any:
    try:
        return json.loads(text(child(value, "metadata", "annotations").get(_PREFIX + name)))
    except (ValueError, RecursionError):
        return None  # The server ignores it too.


def _metric(old: dict[str, Any]) -> dict[str, Any]:
    kind = text(old.get("type"))
    field = kind[:1].lower() + kind[1:]
    source = child(old, field)
    new: dict[str, Any] = {key: source[key] for key in ("name", "container") if key in source}
    if "metricName" in source:
        selector = source.get("selector", source.get("metricSelector"))
        new["metric"] = {"name": source["metricName"]} | ({} if selector is None else {"selector": selector})
    if "target" in source:
        new["describedObject"] = source["target"]
    for was, target_type, key in _TARGETS:
        if source.get(was) is not None:
            new["target"] = {"type": target_type, key: source[was]}
            break
    return {"type": kind, field: new}


def _in_camel_case(value: Any) -> Any:
    """The annotation uses Go's field names, which start with a capital letter."""
    if isinstance(value, dict):
        return {key[:1].lower() + key[1:]: _in_camel_case(inner) for key, inner in value.items() if inner is not None}
    return [_in_camel_case(item) for item in value] if isinstance(value, list) else value
