"""Where an Ingress, a Gateway or a Service is reached, by its own account."""

from __future__ import annotations

from typing import Any

from verifier.plugin import Entry


def addresses_of(entry: Entry) -> list[str] | None:
    """IP addresses and host names. None for any other kind."""
    spec, status = _field(entry.value, "spec"), _field(entry.value, "status")
    balancers = _items(_field(status, "loadBalancer"), "ingress")
    balanced = [_field(each, key) for each in balancers for key in ("ip", "hostname")]
    match entry.id.group, entry.id.kind:
        case "networking.k8s.io", "Ingress":
            found = balanced
        case "gateway.networking.k8s.io", "Gateway":
            found = [_field(each, "value") for each in _items(status, "addresses")]
        case "", "Service" if _field(spec, "type") == "LoadBalancer":
            found = [*balanced, *_items(spec, "externalIPs")]
        case "", "Service" if _field(spec, "type") == "ExternalName":
            found = [_field(spec, "externalName")]
        case "", "Service" if _field(spec, "clusterIP") != "None":
            found = [_field(spec, "clusterIP"), *_items(spec, "clusterIPs"), *_items(spec, "externalIPs")]
        case _:
            return None
    return list(dict.fromkeys(each for each in found if isinstance(each, str) and each))


def _field(holder: Any, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else None


def _items(holder: Any, key: str) -> list[Any]:
    return items if isinstance(items := _field(holder, key), list) else []
