"""Ten times the Pods in one namespace, joined by label selector with their Services and budgets."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from growth import Object, Sides, growth, policy
from measuring import Comparison, Setup

PODS_PER_SERVICE = 10
JOINS = {
    "pods": f"size(selected('Pod', resource.namespace, observed.spec.selector)) == {PODS_PER_SERVICE}",
    "budget": "size(selecting('PodDisruptionBudget', resource.namespace, observed.spec.selector)) == 1",
}


def _object(version: str, kind: str, name: str, spec: Object, **metadata: Any) -> Object:
    named = {"name": name, "namespace": "shop", **metadata}
    return {"apiVersion": version, "kind": kind, "metadata": named, "spec": spec}


def _sides(pods: int) -> Sides:
    labels = [{"part-of": "shop", "app": f"app-{number}"} for number in range(max(pods // PODS_PER_SERVICE, 1))]
    services = [_object("v1", "Service", each["app"], {"selector": each}) for each in labels]
    others = [
        _object("policy/v1", "PodDisruptionBudget", each["app"], {"selector": {"matchLabels": each}}) for each in labels
    ]
    others += [
        _object("v1", "Pod", f"{each['app']}-{copy}", {"containers": [{"name": "web", "image": "web:1"}]}, labels=each)
        for each in labels
        for copy in range(PODS_PER_SERVICE)
    ]
    checks = [
        {"name": name, "expect": source, "otherwise": "drift", "message": "It is not found"}
        for name, source in JOINS.items()
    ]
    joining = policy("Predicate", match={"kind": "Service"}, checks=checks)
    return Sides(services, services + others, {"converged": len(services)}, joining)


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    yield growth(setup, "Pods in one namespace, joined by selector", _sides, 10 * setup.objects)
