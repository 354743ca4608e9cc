"""Flux: ignore rules and `healthCheckExprs`, of a HelmRelease or a Kustomization."""

from __future__ import annotations

import re
from typing import Any

import re2  # type: ignore[import-untyped]

from verifier.plugin import CelSyntaxError, Document, rooted_at
from verifier_kubernetes.imports.conditions import in_place
from verifier_kubernetes.imports.draft import PolicyDraft, Untranslatable, cel, mapping, string
from verifier_kubernetes.imports.paths import Deletions, DeletionScope, jsonpath, pointer_steps
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.scope.selectors import Selector

_WHOLE_OBJECT = ["changed", "removed", "added", "missing-live"]
_OPT_OUT = cel("helm.toolkit.fluxcd.io/driftDetection")
_MARKS = {"labels": "labelSelector", "annotations": "annotationSelector"}
_PLAIN_CHOICE = re.compile(r"(?:[\w-]|\\\.|\.\*?)+", re.ASCII)
_GLOB_PARTS = {"\\.": ".", ".*": "*", ".": "?"}
_STALE = (
    "has(observed.status) && has(observed.status.observedGeneration) && has(observed.metadata.generation) && "
    "type(observed.status.observedGeneration) == int && "
    "observed.status.observedGeneration != observed.metadata.generation"
)
# In Flux's order: the first that decides ends the evaluation.
_STAGES = (
    ("stale", "pending", "The controller has not acted on the latest change"),
    ("inProgress", "pending", "Its `inProgress` expression is true"),
    ("failed", "drift", "Its `failed` expression is true"),
    ("current", "pending", "Its `current` expression is false"),
)
# A definition in its first generation has the spec with which it was created.
_AS_FIRST_CREATED = (
    "difference.managers.all(name, name == 'helm-controller') && (size(difference.managers) > 0"
    " || difference.path.startsWith('$.spec')"
    " && has(observed.metadata.generation) && observed.metadata.generation == 1)"
)


def helm_release(draft: PolicyDraft) -> None:
    rules = draft.items(draft.document, "spec", "driftDetection", "ignore")
    _ignore(draft, rules, "driftDetection.ignore")
    if child(draft.document.value, "spec", "driftDetection").get("mode") in ("enabled", "warn"):
        # Only a declared opt-out counts: else whoever edits a live object could hide the edit.
        tests = [f'({_has(key, _OPT_OUT)} && {_of(key, _OPT_OUT)}.lowerAscii() == "disabled")' for key in _MARKS]
        with draft.attempt(draft.document.child(["spec", "driftDetection"]), "driftDetection"):
            draft.rule("the driftDetection opt-out", codes=_WHOLE_OBJECT, when=" || ".join(tests))
    elif rules:
        message = "drift detection is off, so Flux does not use these rules"
        draft.note(rules[0], message, "They are translated; check that they are still wanted.")
    _health(draft)


def first_definitions(draft: PolicyDraft) -> None:
    """A CRD that the HelmRelease does not replace may be as an earlier chart had it."""
    with draft.attempt(draft.document, "upgrade.crds"):
        draft.rule("upgrade.crds", codes=["added", "changed", "removed"], when=_AS_FIRST_CREATED)


def kustomization(draft: PolicyDraft) -> None:
    _ignore(draft, draft.items(draft.document, "spec", "ignore"), "spec.ignore")
    _health(draft)


def _ignore(draft: PolicyDraft, rules: list[Document], source: str) -> None:
    deleted = Deletions()
    for rule in rules:
        with draft.attempt(rule, source):
            draft.refuse_variables(rule.value)
            has_target = mapping(rule, ("paths", "target")).get("target") is not None
            match, tests = _target(rule.child(["target"])) if has_target else ({}, [])
            scope, when = DeletionScope(match, tuple(tests)), " && ".join(tests)
            paths: dict[str, list[str]] = {}
            if rule.value.get("paths") in (None, []):
                draft.note_empty(rule, source)
            for item in draft.items(rule, "paths"):
                with draft.attempt(item, f"path `{item.value}`"):
                    if item.value != "":
                        for steps in deleted.originals(pointer_steps(item.value, match), scope):
                            path = jsonpath(steps)
                            paths.setdefault(" && ".join([*tests, *in_place(steps)]), []).append(path)
                    elif match or when:
                        draft.rule(source, match=match, codes=_WHOLE_OBJECT, when=when)
                    else:
                        raise Untranslatable("with no target it would excuse everything")
            for condition, written in paths.items():
                draft.rule(source, match=match, paths=written, when=condition)


def _target(target: Document) -> tuple[dict[str, Any], list[str]]:
    named = ("group", "kind", "namespace", "name")
    written = mapping(target, (*named, "version", *_MARKS.values()))
    match: dict[str, Any] = {}
    tests = []
    for key in named:
        if (pattern := string(written, key)) in ("", ".*"):
            continue
        if globs := _globs(pattern):
            # In a group a bare dot is always meant as a dot.
            globs = [each.replace("?", ".") for each in globs] if key == "group" else globs
            match[key] = globs if len(globs) > 1 else globs[0]
        else:
            tests.append(f"resource.{key}.matches({_anchored(pattern)})")
    if version := string(written, "version"):
        last = 'desired.apiVersion.substring(desired.apiVersion.indexOf("/") + 1)'
        tests += ["desired != null", f"{last}.matches({_anchored(version)})"]
    for holder, key in _MARKS.items():
        if selector := string(written, key):
            tests += [_requirement(holder, *term) for term in Selector.parse(selector).terms()]
    return match, tests


def _globs(pattern: str) -> list[str]:
    choices = (pattern[1:-1] if pattern[0] + pattern[-1] == "()" else pattern).split("|")
    if not all(map(_PLAIN_CHOICE.fullmatch, choices)):
        return []
    return [re.sub(r"\\\.|\.\*?", lambda found: _GLOB_PARTS[found[0]], each) for each in choices]


def _anchored(pattern: str) -> str:
    quiet = re2.Options()
    quiet.log_errors = False
    try:
        re2.compile(pattern, quiet)
    except re2.error:
        raise Untranslatable(f"`{pattern}` is not a regular expression") from None
    return cel(f"^(?:{pattern})$")


def _has(holder: str, key: str) -> str:
    return f"desired != null && has(desired.metadata.{holder}) && {key} in desired.metadata.{holder}"


def _of(holder: str, key: str) -> str:
    return f"desired.metadata.{holder}[{key}]"


def _requirement(holder: str, key: str, operator: str, values: tuple[str, ...]) -> str:
    if operator in ("<", ">"):
        raise Untranslatable(f"a selector with {operator} is not translated")
    test = _has(holder, cel(key)) + (f" && {_of(holder, cel(key))} in {cel(values)}" if values else "")
    return f"!({test})" if operator in ("!", "!=", "notin") else test


def _health(draft: PolicyDraft) -> None:
    entries: list[Document] = []
    if (listed := child(draft.document.value, "spec").get("healthCheckExprs")) is not None:
        with draft.attempt_check(draft.document.child(["spec", "healthCheckExprs"]), "healthCheckExprs", {}):
            if not isinstance(listed, list):
                raise Untranslatable("it must be a list")
            entries = draft.items(draft.document, "spec", "healthCheckExprs")
    subjects = [_subject(child(entry.value)) for entry in entries]
    for entry, (group, kind) in zip(entries, subjects, strict=True):
        with draft.attempt_check(entry, "healthCheckExprs", _meant_for(child(entry.value))):
            draft.refuse_variables(entry.value)
            written = mapping(entry, ("apiVersion", "kind", "current", "inProgress", "failed"))
            if not (string(written, "apiVersion") and string(written, "current")):
                raise Untranslatable("`apiVersion` and `current` are required")
            if subjects.count((group, kind)) > 1:
                raise Untranslatable("Flux refuses two entries for one group and kind")
            variables = {"stale": _STALE}
            variables |= {key: _expression(written, key) for key, _, _ in _STAGES[1:] if string(written, key)}
            own = [other for its_group, other in subjects if its_group == group and other]
            draft.policy(
                entry,
                "Predicate",
                f"/{kind.lower() or group or 'core'}",
                match={"group": group} | ({"kind": kind} if string(written, "kind") else {}),
                when=f"!(resource.kind in {cel(own)})" if own and not kind else None,
                readiness=True,
                variables=variables,
                checks=_checks(variables),
            )


def _subject(entry: dict[str, Any]) -> tuple[str, str]:
    return str(entry.get("apiVersion")).rpartition("/")[0], str(entry.get("kind") or "")


def _meant_for(entry: dict[str, Any]) -> dict[str, Any]:
    """The objects that an entry may be about. A part that cannot be read narrows nothing."""
    version, kind = text(entry.get("apiVersion")), text(entry.get("kind")).strip()
    return ({"group": version.rpartition("/")[0]} if version else {}) | ({"kind": kind} if kind else {})


def _expression(entry: dict[str, Any], key: str) -> str:
    try:
        return rooted_at(entry[key], "observed")
    except CelSyntaxError as error:
        raise Untranslatable(f"`{key}`: {error}") from None


def _checks(variables: dict[str, str]) -> list[dict[str, Any]]:
    checks: list[dict[str, Any]] = []
    for key, otherwise, message in _STAGES:
        if key in variables:
            name, expect = (key, f"variables.{key}") if key == "current" else (f"not-{key}", f"!variables.{key}")
            reached = {"when": " && ".join(check["expect"] for check in checks)} if checks else {}
            checks.append({"name": name, **reached, "expect": expect, "otherwise": otherwise, "message": message})
    return checks
