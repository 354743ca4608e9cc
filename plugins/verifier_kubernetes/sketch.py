"""The objects of a suggested policy test."""

from __future__ import annotations

from typing import Any

from verifier.plugin import Pair


def as_test(pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None) -> dict[str, Any]:
    value = (pair.desired or pair.observed[0]).value
    identity = {key: value[key] for key in ("apiVersion", "kind") if key in value}
    metadata = {"name": name} | ({"namespace": pair.id.namespace} if pair.id.namespace else {})

    def manifest(body: dict[str, Any] | None) -> dict[str, Any] | None:
        return None if body is None else identity | body | {"metadata": metadata | body.get("metadata", {})}

    if desired is None:
        scope = {"selector": "in=scope", "namespace": pair.id.namespace or "default"}
        return {"observed": manifest({"metadata": {"labels": {"in": "scope"}}}), "scope": scope}
    return {"desired": manifest(desired), "observed": manifest(observed)}
