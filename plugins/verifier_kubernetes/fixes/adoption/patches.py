"""One mismatch as a part of a strategic merge patch or of a JSON patch. LookupError says that it does not fit."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace
from typing import Any

from verifier.plugin import ABSENT, Item, Mismatch, Path, adopt_into
from verifier_kubernetes.nodes import Node, child, sequence


def declared_at(mismatch: Mismatch, depth: int) -> Any:
    """What is declared that many steps down the mismatch's path, or ABSENT."""
    value: Any = mismatch.pair.desired.value if mismatch.pair.desired else ABSENT
    for step in mismatch.path[:depth]:
        if isinstance(step, str):
            value = child(value).get(step, ABSENT)
        else:
            value = ABSENT if step.desired_index is None or value is ABSENT else value[step.desired_index]
    return value


def update_merge_patch(patch: Node, mismatch: Mismatch) -> None:
    """Change a field that the patch already sets."""
    value: Any = patch
    for step in mismatch.path:
        if isinstance(step, Item) and not step.keys:
            break  # The patch holds the whole list.
        if (key := step if isinstance(step, str) else step.position_in(value)) is None:
            raise LookupError
        value = child(value)[key] if isinstance(key, str) else value[key]
    adopt_into(patch, mismatch)


def extend_merge_patch(patch: Node, mismatch: Mismatch) -> None:
    holder: Any = patch
    for depth, step in enumerate(mismatch.path, 1):
        rest = mismatch.path[depth:]
        if mismatch.reordered or isinstance(holder, list) != isinstance(step, Item):
            raise LookupError
        if isinstance(step, Item):
            holder = _item_of(holder, step, mismatch, depth)
        elif rest:
            holder[step] = holder.get(step) or ({} if isinstance(rest[0], str) else [])
            holder = holder[step]
        else:
            holder[step] = None if mismatch.observed is ABSENT else deepcopy(mismatch.observed)


def _item_of(items: list[Any], step: Item, mismatch: Mismatch, depth: int) -> Any:
    is_last, group = depth == len(mismatch.path), mismatch.pair.id.group
    # Kustomize knows the keys of Kubernetes' own lists only, and replaces any other list whole.
    if not step.keys or ("." in group and not group.endswith(".k8s.io")):
        raise LookupError
    if (position := step.position_in(items)) is not None and not is_last:
        return items[position]
    declared = child(declared_at(mismatch, depth))
    item = {key: declared[key] for key in step.keys if key in declared}
    if is_last and mismatch.observed is ABSENT:
        items[:] = [*(each for index, each in enumerate(items) if index != position), item | {"$patch": "delete"}]
        return None
    # Kustomize moves the items of a patch to the front, and a new order would restart the Pods.
    if (step.index if is_last else step.desired_index) != sum("$patch" not in each for each in items):
        raise LookupError
    items.append(deepcopy(mismatch.observed) if is_last else item)
    return item


def update_operations(operations: list[Any], mismatch: Mismatch) -> None:
    """Change the last operation that sets the field, or something that holds it."""
    path = mismatch.path
    for position, operation in reversed(list(enumerate(map(child, operations)))):
        pointer, verb = str(operation.get("path")), operation.get("op")
        depth = pointer.count("/")
        if verb not in ("add", "replace", "remove") or not 0 < depth <= len(path):
            continue
        last = path[depth - 1]
        if isinstance(last, str):
            fits = pointer == _pointer(path[:depth])
        else:
            is_item = "value" in operation and last.is_like(operation["value"])
            fits = is_item and pointer.rpartition("/")[0] == _pointer(path[: depth - 1])
        if not fits:
            continue
        if depth < len(path):
            adopt_into(operation["value"], mismatch, depth)
        elif mismatch.reordered:
            break
        elif mismatch.observed is not ABSENT:
            operation |= {"op": "add" if verb == "remove" else verb, "value": deepcopy(mismatch.observed)}
        elif verb == "add" and len(operations) > 1:
            del operations[position]
        else:
            break
        return
    raise LookupError


def extend_operations(operations: list[Any], mismatch: Mismatch) -> None:
    """A position is tested first, so that the build fails if the base ever puts another item there."""
    path = mismatch.path
    depth = next((n for n in range(1, len(path)) if declared_at(mismatch, n) in (ABSENT, None)), len(path))
    if depth < len(path) and any(child(each).get("path") == _pointer(path[:depth]) for each in operations):
        return update_operations(operations, mismatch)
    for at, step in enumerate(path[:depth], 1):
        if isinstance(step, Item) and step.desired is not ABSENT:
            declared = declared_at(mismatch, at)
            key = next((key for key in (*step.keys, "name") if key in child(declared)), None)
            test = {"op": "test", "path": _pointer((*path[:at], key) if key else path[:at])}
            test["value"] = declared[key] if key else declared
            if test not in operations and isinstance(test["value"], str | int):
                operations.append(test)
    last, pointer = path[depth - 1], _pointer(path[:depth])
    if mismatch.reordered:
        return operations.extend(_moves(mismatch))
    if mismatch.observed is ABSENT:
        return operations.append({"op": "remove", "path": pointer})
    value = deepcopy(mismatch.observed)
    for step in reversed(path[depth:]):
        value = {step: value} if isinstance(step, str) else [value]
    if isinstance(last, Item) and last.desired is ABSENT and _comes_last(mismatch, depth):
        pointer = f"{_pointer(path[: depth - 1])}/-"
    verb = "add" if declared_at(mismatch, depth) is ABSENT else "replace"
    return operations.append({"op": verb, "path": pointer, "value": value})


def _comes_last(mismatch: Mismatch, depth: int) -> bool:
    """Whether no declared item follows the added one."""
    observed: Any = mismatch.pair.observed[0].value
    *steps, last = mismatch.path[:depth]
    for step in steps:
        observed = child(observed).get(step) if isinstance(step, str) else step.observed
    assert isinstance(last, Item)
    following = (replace(last, desired=each) for each in sequence(observed)[last.index + 1 :])
    return not any(each.is_like(item) for each in following for item in declared_at(mismatch, depth - 1))


def _moves(mismatch: Mismatch) -> list[Node]:
    """Moving the items copies none of them, so a secret among them stays where it is."""
    items, pointer, moves = list(mismatch.desired), _pointer(mismatch.path), []
    ordered = {mismatch.path[-1]: items}
    adopt_into(ordered, mismatch, len(mismatch.path) - 1)
    for position, item in enumerate(ordered[mismatch.path[-1]]):
        if (now := items.index(item, position)) != position:
            moves.append({"op": "move", "from": f"{pointer}/{now}", "path": f"{pointer}/{position}"})
            items.insert(position, items.pop(now))
    return moves


def _pointer(path: Path) -> str:
    def word(step: str | Item) -> str:
        if isinstance(step, str):
            return step.replace("~", "~0").replace("/", "~1")
        return str(step.index if step.desired_index is None else step.desired_index)

    return "".join(f"/{word(step)}" for step in path)
