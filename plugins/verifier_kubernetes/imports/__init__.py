"""Argo CD's and Flux's rules as policies. What has no faithful translation is listed instead."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.plugin import Document, InputError, Translation
from verifier_kubernetes.imports import argo, flux
from verifier_kubernetes.imports.draft import PolicyDraft
from verifier_kubernetes.objects.manifests import Remarks, identity, objects_in

_READERS = {
    ("argoproj.io", "Application"): argo.application,
    ("argoproj.io", "ApplicationSet"): argo.application,
    ("argoproj.io", "AppProject"): argo.project,
    ("helm.toolkit.fluxcd.io", "HelmRelease"): flux.helm_release,
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): flux.kustomization,
}


def translate(documents: Sequence[Document]) -> Translation:
    result, remarks = Translation(), Remarks()
    names: set[str] = set()
    local: list[PolicyDraft] = []
    for document in objects_in([each for each in documents if not _is_kustomize_file(each)], remarks):
        draft, kind = PolicyDraft(document, result, names), identity(document.value)[:2]
        if reader := _READERS.get(kind):
            reader(draft)
            local.append(draft)
        elif kind == ("", "ConfigMap"):
            argo.settings(draft)
        argo.annotation(draft)
        draft.finish()
    if remarks.problems:
        raise InputError(remarks.problems)
    for draft in local:
        draft.confine(among_others=len(local) > 1)
    return result


def _is_kustomize_file(document: Document) -> bool:
    return isinstance(document.value, dict) and str(document.value.get("apiVersion")).startswith("kustomize.config.")
