"""A keyed list in which every item has drifted, and has its owner in `managedFields`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from growth import Sides, growth
from measuring import Comparison, Setup


def _sides(items: int) -> Sides:
    names = [f"SETTING_{number}" for number in range(items)]

    def pod(value: str, **metadata: Any) -> dict[str, Any]:
        container = {"name": "app", "image": "app:1", "env": [{"name": name, "value": value} for name in names]}
        metadata |= {"name": "app", "namespace": "shop"}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}

    def key(name: str) -> str:
        return "k:" + json.dumps({"name": name}, separators=(",", ":"))

    env = {key(name): {".": {}, "f:name": {}, "f:value": {}} for name in names}
    fields = {"f:spec": {"f:containers": {key("app"): {"f:env": env}}}}
    record = {"manager": "kubectl-edit", "operation": "Update", "time": "2030-01-01T00:00:00Z", "fieldsV1": fields}
    return Sides([pod("on")], [pod("off", managedFields=[record])], {"drift": 1})


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    yield growth(setup, "drifted items in one list", _sides, 5 * setup.objects // 2)
