"""Argo CD: `ignoreDifferences` of applications, and the customizations in `argocd-cm`."""

from __future__ import annotations

import glob
import itertools
import json
import re
from contextlib import suppress
from typing import Any

from verifier.plugin import Document, parse
from verifier_kubernetes.imports import jq
from verifier_kubernetes.imports.conditions import in_place, without_error
from verifier_kubernetes.imports.draft import PolicyDraft, Untranslatable, cel, mapping, string
from verifier_kubernetes.imports.paths import Deletions, DeletionScope, jsonpath, pointer_steps, schema_of
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.schemas.builtin_table import builtin_table

_LISTS = ("jsonPointers", "jqPathExpressions", "managedFieldsManagers")
_PREFIX = "resource.customizations"
_ANNOTATION = "argocd.argoproj.io/ignore-differences"
_EXCLUSIONS = "resource.exclusions"
_INCLUSIONS = "resource.inclusions"
_NEVER_APPLIED = ["added", "changed", "removed", "not-comparable", "missing-live"]
# No other option changes what a build that succeeds gives.
_LABELLING = "--enable-managedby-label"
_MANAGED_BY = "$.metadata.labels['app.kubernetes.io/managed-by']"
_BY_KUSTOMIZE = "type(difference.observed) == string && difference.observed.startsWith('kustomize-')"
_HEALTH = ("health", "health.lua")
_NO_DIFF_RULES = ("ignoreResourceUpdates", "actions", "useOpenLibs", "health.lua.useOpenLibs")


def application(draft: PolicyDraft) -> None:
    is_set = draft.document.value["kind"] == "ApplicationSet"
    spec = ("spec", "template", "spec") if is_set else ("spec",)
    if is_set and "ignoreDifferences" in json.dumps(_without(child(draft.document.value, "spec"), "template")):
        draft.skip(draft.document, "`ignoreDifferences` in a generator or `templatePatch` is known only when rendered")
    deleted = Deletions()
    for entry in draft.items(draft.document, *spec, "ignoreDifferences"):
        with draft.attempt(entry, "ignoreDifferences"):
            written = mapping(entry, ("group", "kind", "name", "namespace", *_LISTS))
            if is_set and "{{" in json.dumps(written):
                raise Untranslatable("it holds a template, which is known only when rendered")
            draft.refuse_variables(written)
            match = _kind_match(string(written, "group"), string(written, "kind"))
            match |= {key: glob.escape(value) for key in ("namespace", "name") if (value := string(written, key))}
            _ignore(draft, entry, None, match, deleted, "ignoreDifferences")


def generated_applications(draft: PolicyDraft) -> None:
    """What an ApplicationSet lets others change in the Applications that it generates."""
    source, deleted = "ignoreApplicationDifferences", Deletions()
    for entry in draft.items(draft.document, "spec", source):
        with draft.attempt(entry, source):
            name = string(mapping(entry, ("name", *_LISTS[:2])), "name")
            draft.refuse_variables(entry.value)
            match = {"group": "argoproj.io", "kind": "Application"} | ({"name": glob.escape(name)} if name else {})
            _ignore(draft, entry, None, match, deleted, source)


def application_set(draft: PolicyDraft) -> None:
    application(draft)
    generated_applications(draft)


def project(draft: PolicyDraft) -> None:
    for entry in draft.items(draft.document, "spec", "orphanedResources", "ignore"):
        draft.skip(entry, "orphanedResources.ignore: use a rule with `codes: [orphan-live]`")


def annotation(draft: PolicyDraft) -> None:
    if _ANNOTATION in child(draft.document.value, "metadata", "annotations"):
        draft.skip(draft.document.child(["metadata", "annotations", _ANNOTATION]), f"the annotation {_ANNOTATION}")


def settings(draft: PolicyDraft) -> None:
    found: dict[tuple[str, str], tuple[Document, Any]] = {}
    # Sorting puts the older form first, so that a split key replaces it.
    for key, value in sorted(child(draft.document.value, "data").items()):
        at = draft.document.child(["data", key])
        # The older form holds the health checks too.
        with draft.attempt_check(at, key, {}) if key == _PREFIX else draft.attempt(at, key):
            if key == "resource.compareoptions":
                _compare_options(draft, at)
            elif key == _EXCLUSIONS and draft.is_built:
                _exclusions(draft, at)
            elif key == _INCLUSIONS and draft.is_built:
                _inclusions(draft, at)
            elif key == "kustomize.buildOptions" and draft.is_built and _LABELLING in text(value).split():
                draft.rule(key, paths=[_MANAGED_BY], codes=["added", "changed"], when=_BY_KUSTOMIZE)
            elif key == _PREFIX:
                for target, members in _as_map(_embedded(value)).items():
                    found |= {(target, type): (at, member) for type, member in _as_map(members).items()}
            elif key.startswith(f"{_PREFIX}."):
                type, _, target = key.removeprefix(f"{_PREFIX}.").partition(".")
                if not target or target.count("_") > 1:
                    raise Untranslatable("the key must end in `<group>_<Kind>`, `<Kind>` or `all`")
                found["*/*" if target == "all" else target.replace("_", "/"), type] = at, value
    deleted = Deletions()
    for (target, type), (at, value) in found.items():
        what = f"{type} for {target}"
        with draft.attempt_check(at, what, _meant_for(target)) if type in _HEALTH else draft.attempt(at, what):
            _customization(draft, at, target, type, value, deleted)


def _customization(draft: PolicyDraft, at: Document, target: str, type: str, value: Any, deleted: Deletions) -> None:
    if type in _NO_DIFF_RULES:
        draft.note(at, f"{type} for {target} is no rule for differences or health", "Nothing needs to be done.")
        return
    if type in _HEALTH and draft.is_built:
        _script(draft, at, target)
        return
    if type not in ("ignoreDifferences", "knownTypeFields"):
        raise Untranslatable(
            "a Lua script needs a Predicate in CEL" if type in _HEALTH else "Argo CD has no such setting"
        )
    group, slash, kind = target.rpartition("/")
    match = _kind_match(group, kind)
    if type == "knownTypeFields":
        _known_types(draft, at, match, _embedded(value).value if isinstance(value, str) else value)
        return
    entry = _embedded(value)
    is_exact = target == "*/*" or (slash and not glob.has_magic(target))
    if mapping(entry, _LISTS).get("managedFieldsManagers") and not is_exact:
        entry.value = _without(entry.value, "managedFieldsManagers")
        message = f"Argo CD does not apply managedFieldsManagers under the key {target}, so they are left out"
        draft.note(at, message, "It takes them only under an exact group and kind, or `all`.")
    _ignore(draft, entry, at, match, deleted, _PREFIX)


def _script(draft: PolicyDraft, at: Document, target: str) -> None:
    """Argo CD has run the script, and its result is a part of the Application's health."""
    check = {
        "name": "script",
        "expect": "resource.calledHealthy",
        "otherwise": "unknown",
        "code": "readiness-unknown",
        "message": "Its health check is a Lua script, which is not run, and no healthy Application vouches for it.",
        "next": "See its health in Argo CD, or write a Predicate for this kind, with `readiness: true`.",
    }
    draft.policy(at, "Predicate", "/health", match=_meant_for(target), readiness=True, fallback=True, checks=[check])


def _exclusions(draft: PolicyDraft, at: Document) -> None:
    """Argo CD neither applies nor compares such an object."""
    for entry in draft.items(_embedded(at.value), at=at):
        with draft.attempt(at, _EXCLUSIONS):
            written = mapping(entry, ("apiGroups", "kinds", "clusters"))
            groups, kinds, clusters = (_texts(written, key) for key in ("apiGroups", "kinds", "clusters"))
            if "*" not in clusters:
                raise Untranslatable("an entry for certain clusters has no equal in `match`")
            if groups == kinds == ["*"]:
                raise Untranslatable("an entry names no group and no kind")
            for group, kind in itertools.product(groups, kinds):
                # Only the group is a glob there. An entry pairs each group with each kind, so some pairs do not exist.
                with suppress(Untranslatable):
                    match = _kind_match(group, kind if kind == "*" else glob.escape(kind))
                    draft.rule(_EXCLUSIONS, match=match, codes=_NEVER_APPLIED)


def _inclusions(draft: PolicyDraft, at: Document) -> None:
    """Once an entry holds for a cluster, Argo CD leaves out all that no entry names.

    An entry for certain clusters may be meant for this one, so what it names is still compared.
    """
    entries = [mapping(each, ("apiGroups", "kinds", "clusters")) for each in draft.items(_embedded(at.value), at=at)]
    if not entries:
        return
    if not any("*" in _texts(each, "clusters") for each in entries):
        raise Untranslatable("an entry for certain clusters has no equal in `match`")
    included = []
    for entry in entries:
        groups, kinds = _texts(entry, "apiGroups"), _texts(entry, "kinds")
        if any(re.search(r"[][{}\\]", each) for each in groups):
            raise Untranslatable("a group has a pattern other than `*` and `?`")
        patterns = "|".join(re.escape(each).replace(r"\*", ".*").replace(r"\?", ".") for each in groups)
        of_kind = "" if "*" in kinds else f" && resource.kind in {cel(kinds)}"
        included.append(f"resource.group.matches({cel(f'^({patterns})$')}){of_kind}")
    draft.rule(_INCLUSIONS, codes=_NEVER_APPLIED, when=f"!({' || '.join(included)})")


def _texts(holder: dict[str, Any], key: str) -> list[str]:
    listed = holder.get(key) or ["*"]
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise Untranslatable(f"`{key}` must be a list of strings")
    return listed


def _ignore(
    draft: PolicyDraft, entry: Document, at: Document | None, match: dict[str, Any], deleted: Deletions, source: str
) -> None:
    """`at` is the place to cite for an entry that stands inside a string."""
    if all(entry.value.get(key) in (None, []) for key in _LISTS):
        draft.note_empty(at or entry, source)
    paths: dict[tuple[str, ...], list[str]] = {}
    for key in _LISTS[:2]:
        for item in draft.items(entry, key, at=at):
            with draft.attempt(at or item, f"{key} `{item.value}`"):
                for when, path in _translated(item.value, match, deleted, is_jq=key != "jsonPointers"):
                    paths.setdefault(when, []).append(path)
    for when, written in paths.items():
        draft.rule(source, match=match, paths=list(dict.fromkeys(written)), when=" && ".join(when))
    if managers := [item.value for item in draft.items(entry, "managedFieldsManagers", at=at)]:
        if not all(isinstance(name, str) for name in managers):
            raise Untranslatable("managedFieldsManagers must be strings")
        # Argo CD ignores only fields that both sides have. Owning items of a list does not excuse a new order.
        owned = f"!difference.reordered && difference.managers.exists(m, m in {cel(managers)})"
        draft.rule(source, match=match, codes=["changed"], when=owned)


def _translated(
    written: Any, match: dict[str, Any], deleted: Deletions, *, is_jq: bool
) -> list[tuple[tuple[str, ...], str]]:
    """Each path, as a pair of the CEL tests under which it is ignored and its JSONPath."""
    try:
        found = jq.targets(written) if is_jq else [*map(jq.JqTarget, pointer_steps(written, match))]
    except Untranslatable:
        deleted.add_unknown(DeletionScope(match))
        raise
    together, selects = [each.steps for each in found], tuple(test for each in found for test in each.when)
    scope = DeletionScope(match, selects)
    originals = deleted.originals(together, scope)
    succeeds = without_error(together, schema_of(match)) if is_jq else []
    return [
        ((*each.when, *succeeds, *in_place(steps)), jsonpath(steps))
        for each, steps in zip(found, originals, strict=True)
    ]


def _kind_match(group: str, kind: str) -> dict[str, Any]:
    if not kind:
        raise Untranslatable("`kind` is missing")
    if re.search(r"[{}\\/]", group + kind):
        raise Untranslatable("a group or kind with braces, a slash or a backslash has no equal in `match`")
    if not group and not glob.has_magic(kind) and ("", kind) not in builtin_table().kinds:
        raise Untranslatable(
            f"no group means the core group, which has no {kind}: this matches nothing, in Argo CD too"
        )
    return {key: value for key, value in (("group", group), ("kind", kind)) if value != "*"}


def _meant_for(target: str) -> dict[str, Any]:
    """The objects that a customization may be about. `match` has no braces, so they stand for anything."""
    group, _, kind = re.sub(r"\{.*?\}", "*", target).rpartition("/")
    return {"group": group, "kind": kind.strip() or "*"}


def _known_types(draft: PolicyDraft, at: Document, match: dict[str, Any], fields: Any) -> None:
    if not isinstance(fields, list):
        raise Untranslatable("it must be a list")
    rules: list[dict[str, Any]] = []
    for each in map(child, fields):
        with draft.attempt(at, f"knownTypeFields `{each.get('field')}`"):
            if each.get("type") != "core/Quantity":
                raise Untranslatable(f"of the types only core/Quantity is translated, not {each.get('type')}")
            *parents, name = string(each, "field").split(".")
            jsonpath((name,))
            rule = {"name": f"quantity-{len(rules) + 1}", "match": dict(match), "paths": [jsonpath(tuple(parents))]}
            rules.append(rule | {"spellings": {name: "quantity"}})
    if rules:
        draft.policy(at, "Normalization", "/types", rules=rules)


def _compare_options(draft: PolicyDraft, at: Document) -> None:
    defaults = {"ignoreResourceStatusField": "all", "ignoreAggregatedRoles": False}
    for key, value in _as_map(_embedded(at.value)).items():
        if key not in defaults or value != defaults[key]:
            draft.skip(at, f"resource.compareoptions: `{key}` has no equal among the policies")


def _embedded(value: Any) -> Document:
    if not isinstance(value, str):
        raise Untranslatable("it must be a string that holds YAML")
    documents = parse(value, "its YAML") or parse("{}", "its YAML")
    if len(documents) > 1:
        raise Untranslatable("it must hold one YAML document")
    return documents[0]


def _as_map(value: Any) -> dict[str, Any]:
    value = value.value if isinstance(value, Document) else value
    if not isinstance(value, dict):
        raise Untranslatable("it must be a map")
    return value


def _without(holder: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in holder.items() if name != key}
