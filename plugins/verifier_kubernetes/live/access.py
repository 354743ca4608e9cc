"""The roles that a read needs, and the widest scope that a credential's rights allow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import yaml

from verifier.plugin import ANY, InputError, Problem, Tools
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.discovery import Served
from verifier_kubernetes.live.plan import ReadNeed, ReadPlan
from verifier_kubernetes.live.reads import failed_read, get_one, in_parallel
from verifier_kubernetes.objects.helm_releases import record_stores

_RBAC = "rbac.authorization.k8s.io"


def least_roles(plan: ReadPlan, name: str, target: Mapping[str, Any], *, watch: bool = False) -> str:
    """A Role for each namespace and a ClusterRole for the rest, bound to the pinned user if there is one."""
    wanted: dict[str, dict[str, set[str]]] = {}
    for need in plan.needs:
        wanted.setdefault(need.namespace, {}).setdefault(need.served.group, set()).add(need.served.plural)
    for namespace in plan.record_namespaces:
        wanted.setdefault(namespace, {}).setdefault("", set()).add(record_stores()[0])
    rules: dict[str, list[dict[str, list[str]]]] = {
        namespace: [
            {"apiGroups": [group], "resources": sorted(plurals), "verbs": ["get", "list"]}
            for group, plurals in sorted(groups.items())
        ]
        for namespace, groups in wanted.items()
    }
    for need in plan.needs:
        if need.pods:  # Events give the cause when a workload is not ready.
            rules[need.namespace].append({"apiGroups": [""], "resources": ["events"], "verbs": ["list"]})
    for verb, group, kind, namespace, object_name in plan.looked_up:
        served = plan.discovery.find(group, kind)
        if served and not any(served.plural in wanted.get(each, {}).get(group, ()) for each in (namespace, ANY)):
            access = {"verbs": ["list"]} if verb == "owned" else {"resourceNames": [object_name], "verbs": ["get"]}
            rules.setdefault(namespace or ANY, []).append({"apiGroups": [group], "resources": [served.plural]} | access)
    for rule in (rule for each in rules.values() for rule in each) if watch else ():
        # A single object is watched as a list of that name, which `resourceNames` allows.
        rule["verbs"] = sorted({*rule["verbs"], "list", "watch"})
    if watch:  # Discovery cannot be watched, so the definitions tell of new kinds.
        definitions = {"apiGroups": ["apiextensions.k8s.io"], "resources": ["customresourcedefinitions"]}
        rules.setdefault(ANY, []).append(definitions | {"verbs": ["list", "watch"]})
    if target.get("uid"):
        identity = {"apiGroups": [""], "resources": ["namespaces"], "resourceNames": ["kube-system"], "verbs": ["get"]}
        rules.setdefault(ANY, []).append(identity)
    documents: list[dict[str, Any]] = []
    for namespace in sorted(rules):
        kind = "ClusterRole" if namespace == ANY else "Role"
        metadata = {"name": name} | ({} if namespace == ANY else {"namespace": namespace})
        documents.append({"apiVersion": f"{_RBAC}/v1", "kind": kind, "metadata": metadata, "rules": rules[namespace]})
        if user := target.get("user"):
            binding = {"apiVersion": f"{_RBAC}/v1", "kind": f"{kind}Binding", "metadata": metadata}
            role = {"apiGroup": _RBAC, "kind": kind, "name": name}
            documents.append(
                binding | {"roleRef": role, "subjects": [{"apiGroup": _RBAC, "kind": "User", "name": user}]}
            )
    unserved = sorted({f"{read.kind}.{read.group}".rstrip(".*") for read in plan.settled if read.namespace} - {""})
    remark = f"# Not served now, so not granted: {', '.join(map(ascii, unserved))}\n" if unserved else ""
    return remark + yaml.safe_dump_all(documents, sort_keys=False, default_flow_style=None)


def fitted_scope(
    client: Client, plan: ReadPlan, settings: Mapping[str, Any], tools: Tools
) -> tuple[dict[str, Any], list[str]]:
    """The scope without the kinds that a trial read could not list, and what the user should know."""
    needs = [need for need in plan.needs if need.searched or need.names or need.records]
    errors = in_parallel(lambda need: _trial(client, need), needs, "Trying rights", tools)
    failed = [(need, error) for need, error in zip(needs, errors, strict=True) if error]
    for _, error in failed:
        if error.status is None:
            raise InputError(Problem(f"the rights could not be tried: {error}", "Run it again.", code="bad-usage"))
    notes = [note for need, error in failed if (note := _stays_unknown(client, need, error))]
    scope = dict(settings)
    if not plan.scope:
        return scope, [*notes, "No orphans are looked for: set scope.selector, releases or wholeNamespaces."]
    listable = plan.discovery.listable()
    times_served = Counter(served.kind for served in listable)

    def names(kinds: set[Served]) -> list[str]:
        return sorted(f"{s.kind}.{s.group}" if s.group or times_served[s.kind] > 1 else s.kind for s in kinds)

    denied = {need.served for need, _ in failed if need.searched}
    allowed = {need.served for need in needs if need.searched} - denied
    silent = [
        f"*.{group}" for group in sorted(plan.discovery.broken) if plan.scope.may_have_group(group, set(times_served))
    ]
    if allowed and len(allowed) < len(denied):
        scope["kinds"] = names(allowed)
        notes.append(
            f"scope.kinds names the {len(allowed)} kinds that can be listed; no other is searched for orphans."
        )
    elif denied or silent:
        scope["exclude"] = [*plan.scope.exclude, *names(denied), *silent]
        notes.append("scope.exclude names what cannot be listed; orphans of those kinds will not be found.")
    return scope, notes


def _trial(client: Client, need: ReadNeed) -> ApiError | None:
    try:
        client.get(need.served.path(need.namespace), {"limit": "1"})
    except ApiError as error:
        return error
    return None


def _stays_unknown(client: Client, need: ReadNeed, error: ApiError) -> str | None:
    """A note if the failed list leaves a declared object or a switched-off release unknown, whatever the scope."""
    if need.records:
        return f"A switched-off release in {need.namespace} will be unknown. {failed_read(need, ANY, error).next_step}"
    if not need.names:
        return None
    name = min(need.names)
    if error.status == HTTPStatus.FORBIDDEN and not isinstance(
        get_one(client, need.served, need.namespace, name), ApiError
    ):
        return None
    return f"{need.id(name)} cannot be read, and will be unknown. {failed_read(need, name, error).next_step}"
