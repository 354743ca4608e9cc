"""Hooks as Argo CD runs them, including Helm's, which it maps to its own."""

from __future__ import annotations

from verifier.plugin import Entry
from verifier_kubernetes.nodes import child, text

_ARGO, _HELM = "argocd.argoproj.io/hook", "helm.sh/hook"
_EVENTS = {"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}
_HELM_EVENTS = {"pre-install", "pre-upgrade", "post-install", "post-upgrade", "pre-delete", "post-delete"}
_WORK = (("batch", "Job"), ("", "Pod"), ("argoproj.io", "Workflow"))


def is_hook(entry: Entry) -> bool:
    return bool(_listed(entry, _ARGO)) or _listed(entry, _HELM) not in (set(), {"crd-install"})


def is_never_applied(entry: Entry) -> bool:
    """Whether it is marked `Skip`, or is a hook of an event that Argo CD does not have, such as Helm's `test`."""
    if _listed(entry, _ARGO) & _EVENTS:
        return False
    return is_hook(entry) and ("Skip" in _listed(entry, _ARGO) or not _listed(entry, _HELM) & _HELM_EVENTS)


def stays(entry: Entry) -> bool:
    """Whether a hook's object is meant to be there after the sync that made it."""
    policies = _listed(entry, f"{_ARGO}-delete-policy") | _listed(entry, f"{_HELM}-delete-policy")
    return entry.id[:2] not in _WORK and not policies & {"HookSucceeded", "hook-succeeded"}


def _listed(entry: Entry, annotation: str) -> set[str]:
    written = text(child(entry.value, "metadata", "annotations").get(annotation))
    return {each.strip() for each in written.split(",")} - {""}
