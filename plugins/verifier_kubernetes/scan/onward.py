"""The flags with which `verifier init` would find this cluster's sources."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Mapping

from verifier.plugin import ResourceId
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import APPLICATION, KUSTOMIZATION
from verifier_kubernetes.scan.inventories import Inventories
from verifier_kubernetes.scan.releases import Releases


def init_flags(
    objects: Mapping[ResourceId, Node],
    inventories: Inventories,
    releases: Releases,
    titles: Counter[str],
    namespace: str | None,
) -> list[str]:
    """`titles` counts the declared objects of each application. A word in capitals is for the user to fill in."""
    flags = []
    for flag, kind, tool in (("--flux", KUSTOMIZATION, "Flux "), ("--argocd", APPLICATION, "Argo CD ")):
        owners = sorted(id for id in objects if id[:2] == kind)
        # In a scan of one namespace, a tool that works only elsewhere says nothing about the sources.
        if any(namespace in (None, id.namespace) for id in owners) or any(title.startswith(tool) for title in titles):
            flags += [flag, _root_path(owners, objects, inventories) or "PATH"]
    if flags:
        return flags
    if sizes := Counter(releases.release_of.values()):
        [(release, _)] = sizes.most_common(1)
        return ["--helm", "CHART", "--release", release.name, "--namespace", release.namespace]
    return ["--desired", "PATH"]


def _root_path(owners: list[ResourceId], objects: Mapping[ResourceId, Node], inventories: Inventories) -> str:
    """The folder of the one that no other deploys. An Application's folder counts only if it holds Applications."""
    parents = {id: inventories.listed[id].owner for id in owners if id in inventories.listed}
    roots = [id for id in owners if parents.get(id, id) == id or parents[id][:2] != id[:2]]
    if len(roots) > 1 or (roots and roots[0][:2] == APPLICATION):
        holders = {
            each.owner for id, each in inventories.listed.items() if id.group == roots[0].group and id != each.owner
        }
        roots = [id for id in roots if id in holders or parents.get(id) == id or id.name == "flux-system"]
    if len(roots) != 1:
        return ""
    spec = child(objects[roots[0]], "spec")
    sources = [spec, child(spec, "source"), *map(child, sequence(spec.get("sources")))]
    path = next((text(each["path"]) for each in sources if each.get("path")), "")
    return posixpath.normpath(path.lstrip("/") or ".") if path or roots[0][:2] == KUSTOMIZATION else ""
