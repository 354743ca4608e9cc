"""Find the admission policies among the imported files, and give each its bindings."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.plugin import Document, InputError, Translation
from verifier_kubernetes.imports.admission.predicate import ADMISSION, Translator
from verifier_kubernetes.imports.draft import PolicyDraft
from verifier_kubernetes.nodes import child, group_of, text
from verifier_kubernetes.schemas.catalog import CRD, Catalog

_KYVERNO = "policies.kyverno.io"
_POLICY, _BINDING = (ADMISSION, "ValidatingAdmissionPolicy"), (ADMISSION, "ValidatingAdmissionPolicyBinding")
_SELF_BOUND = {(_KYVERNO, "ValidatingPolicy"), (_KYVERNO, "NamespacedValidatingPolicy")}
_READ = {_POLICY, _BINDING, *_SELF_BOUND}
_ONLY_LISTED = {
    (_KYVERNO, "PolicyException"): "the objects that it exempts are still checked, unless you waive the check for them",
    (_KYVERNO, "ImageValidatingPolicy"): "it needs a registry",
    (_KYVERNO, "NamespacedImageValidatingPolicy"): "it needs a registry",
    ("kyverno.io", "ClusterPolicy"): "of Kyverno's policies, only ValidatingPolicies are read",
    ("kyverno.io", "Policy"): "of Kyverno's policies, only ValidatingPolicies are read",
}


def add_admission_policies(documents: Sequence[Document], result: Translation, names: set[str]) -> None:
    relevant = [each for each in documents if _kind(each) in _READ or _why_only_listed(*_kind(each))]
    if not relevant:
        return
    if losses := [loss for each in relevant for loss in each.losses()]:
        raise InputError(losses)
    catalog, objects = Catalog(), [each.value for each in documents]
    for each in documents:
        if _kind(each) == CRD:
            catalog.add_crd(each.value)
    kinds = list(catalog.kinds())
    bindings: dict[str, list[Document]] = {_name(each): [] for each in relevant if _kind(each) == _POLICY}
    for each in (each for each in relevant if _kind(each) == _BINDING):
        if (policy := text(child(each.value, "spec").get("policyName"))) in bindings:
            bindings[policy].append(each)
        else:
            draft = PolicyDraft(each, result, names)
            draft.skip(each, f"{draft.origin}: its policy `{policy}` is not in these files")
    for each in (each for each in relevant if _kind(each) != _BINDING):
        draft = PolicyDraft(each, result, names)
        if cause := _why_only_listed(*_kind(each)):
            draft.skip(each, f"{draft.origin}: {cause}")
            continue
        own = bindings[_name(each)] if _kind(each) == _POLICY else []
        if _kind(each) == _POLICY and not own:
            message = f"{draft.origin} has no binding in these files, so it is enforced on all that it matches"
            draft.note(each, message, "Import it with its bindings to keep their limits and their actions.")
        each_binding: list[Document | None] = [*own] or [None]
        for binding in each_binding:
            with draft.attempt(each, f"{draft.origin} with the binding {_name(binding)}" if binding else draft.origin):
                suffix = f"/{_name(binding)}" if binding and len(own) > 1 else ""
                Translator(draft, binding, kinds).add_predicate(suffix, objects)
    # Each binding of a policy meets the same gaps in it.
    result.untranslated[:] = dict.fromkeys(result.untranslated)


def _why_only_listed(group: str, kind: str) -> str | None:
    """A document that is meant to validate must not be passed over like a parameter object."""
    if (group, kind) in _READ:
        return None
    if group == "constraints.gatekeeper.sh":
        return "Gatekeeper's constraints are not read"
    is_misspelt = group in (ADMISSION, _KYVERNO) and kind.lower().startswith("valid") and "Webhook" not in kind
    if is_misspelt or any(kind == known for _, known in _READ):
        return "no admission policy has this `apiVersion` and `kind`"
    return _ONLY_LISTED.get((group, kind))


def _kind(document: Document) -> tuple[str, str]:
    return group_of(document.value), text(document.value.get("kind"))


def _name(document: Document) -> str:
    return text(child(document.value, "metadata").get("name"))
