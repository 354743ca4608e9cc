"""What a patch cannot undo, and what may happen after one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.plugin import Mismatch
from verifier_kubernetes.nodes import child, sequence, text
from verifier_kubernetes.objects.deployers import GITOPS_CONTROLLERS, Deployer
from verifier_kubernetes.objects.managed_fields import managers
from verifier_kubernetes.plans import one_way

_CONTROLLER = re.compile(r"controller|operator|manager|injector|autoscaler|scheduler|keda|flagger", re.IGNORECASE)
_BY_HAND = re.compile(r"kubectl|helm\Z|k9s\Z|oc\Z|verifier-", re.IGNORECASE)


def why_replaced(mismatch: Mismatch) -> str | None:
    """Why the server would refuse to patch the field back."""
    path = mismatch.path
    concerned = {
        "grown-volume": path[:2] == ("spec", "resources"),
        "immutable-field": path[0] in ("data", "binaryData", "immutable"),
        "stored-version": path[:-1] == ("spec", "versions") and mismatch.finding.code == "added",
    }
    for code, reason in one_way(mismatch.pair, back=True):
        if concerned.get(code):
            return reason
    return "the field cannot be changed in place" if mismatch.finding.cost == "replace" else None


def consequences(mismatches: Sequence[Mismatch], deployer: Deployer | None) -> list[str]:
    notes = [note for each in mismatches for note in _writers(each, deployer)]
    if any(each.finding.cost == "restart" for each in mismatches):
        notes.append("this restarts the workload")
    for owner in sequence(child(mismatches[0].pair.observed[0].value, "metadata").get("ownerReferences")):
        if child(owner).get("controller") is True:
            notes.append(f"{text(owner.get('kind'))} {text(owner.get('name'))} controls it, and may write it back")
    return list(dict.fromkeys(notes))


def _writers(mismatch: Mismatch, deployer: Deployer | None) -> Iterator[str]:
    owners, path = managers(mismatch.pair.observed[0], mismatch.path), mismatch.finding.path
    if mismatch.finding.code == "removed" or owners is None:
        return
    if not owners and mismatch.finding.code == "added" and mismatch.path[-1] != "replicas":
        yield f"no manager owns {path}; if a webhook sets it, that will write it back"
    for name in (each.name for each in owners):
        if name in GITOPS_CONTROLLERS:
            yield f"the controller {name} deployed {path}, and will write it back unless its source changes"
        elif _BY_HAND.match(name) or (deployer and name == deployer.name):
            continue
        elif _CONTROLLER.search(name):
            yield f"the controller {name} wrote {path}, and will write it back unless its cause is removed"
        else:
            yield f"{name} wrote {path}; if that is a controller, it will write it back"
