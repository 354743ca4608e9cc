"""Where a person has made a Pod differ from its workload's template, apart from its images."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from verifier.plugin import Entry, Item, Path, format_path
from verifier_kubernetes.openapi import child, sequence, text
from verifier_kubernetes.ownership import managers
from verifier_kubernetes.spellings import quantity_value

# Operators and autoscalers write to Pods as their job, under names that nobody can list. The tools of people are few.
_HAND_TOOL = re.compile(r"kubectl|(oc|k9s|curl|dashboard|headlamp|mozilla|node-fetch|openapi-generator)$", re.I)

Node = dict[str, Any]


def edits(pod: Entry, makers: set[str], template: Node) -> Iterator[Node]:
    """`makers` are the managers that made the Pod. Each path starts at the template."""
    for container in _debuggers(pod):
        name = text(container.get("name"))
        yield _edit(f".spec.ephemeralContainers[?(@.name=='{name}')]", None, container.get("image"))
    names = {text(child(record).get("manager")) for record in pod.notes.get("managedFields", ())}
    people = set(filter(_HAND_TOOL.match, names - makers))
    for path, edit in _differences(pod.value, template) if makers and people else ():
        writers = {each.name for each in managers(pod, path) or ()}
        if writers & people and not writers & makers:
            yield edit


def _debuggers(pod: Entry) -> Iterator[Node]:
    """No Pod is made with an ephemeral container, and one that has ended cannot be taken out."""
    statuses = map(child, sequence(child(pod.value, "status").get("ephemeralContainerStatuses")))
    ended = {text(each.get("name")) for each in statuses if "terminated" in child(each, "state")}
    containers = map(child, sequence(child(pod.value, "spec").get("ephemeralContainers")))
    return (each for each in containers if text(each.get("name")) not in ended)


def _differences(pod: Node, template: Node) -> Iterator[tuple[Path, Node]]:
    """Only in the fields that the server lets one change in a running Pod."""
    for field in ("labels", "annotations"):
        due = child(template, "metadata", field)
        for key, value in child(pod, "metadata", field).items():
            # Sidecars that elect a leader add their labels with kubectl too.
            if value != due.get(key) and (key in due or field == "annotations"):
                edit = _edit(f".metadata.{field}{_step(key)}", due.get(key), value)
                yield ("metadata", field, key), edit | {"annotation": key if field == "annotations" else ""}
    spec, due = child(pod, "spec"), child(template, "spec")
    for field in ("activeDeadlineSeconds", "tolerations"):
        if field in spec and spec[field] != due.get(field):
            yield ("spec", field), _edit(f".spec.{field}", due.get(field), spec[field])
    for field in ("containers", "initContainers"):
        by_name = {text(each.get("name")): each for each in map(child, sequence(due.get(field)))}
        for index, container in enumerate(map(child, sequence(spec.get(field)))):
            name = text(container.get("name"))
            for bound in ("requests", "limits"):
                amounts = child(by_name.get(name), "resources", bound)
                for key, amount in child(container, "resources", bound).items():
                    if not _is_same_amount(amount, amounts.get(key)):
                        shown = f".spec.{field}[?(@.name=='{name}')].resources.{bound}{_step(key)}"
                        path = ("spec", field, Item(None, index, observed=container), "resources", bound, key)
                        yield path, _edit(shown, amounts.get(key), amount)


def _is_same_amount(one: Any, other: Any) -> bool:
    try:
        return one == other or (other is not None and quantity_value(one) == quantity_value(other))
    except ValueError:
        return False


def _step(key: str) -> str:
    return format_path((key,)).removeprefix("$")


def _edit(path: str, desired: Any, observed: Any) -> Node:
    # An expression cannot read a sealed value.
    desired, observed = (
        side if isinstance(side, str | int | list | None) else "(sealed)" for side in (desired, observed)
    )
    return {"path": path, "desired": desired, "observed": observed, "annotation": ""}
