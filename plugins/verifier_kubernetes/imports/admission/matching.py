"""Which objects an admission policy or its binding applies to, as a `match` and a condition."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from verifier.plugin import ANY, EvidenceError
from verifier_kubernetes.imports.admission.terms import (
    NEVER,
    all_of,
    any_of,
    choice,
    known_keys,
    listed,
    negated,
    one_of,
    strings,
)
from verifier_kubernetes.imports.draft import Untranslatable, cel
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.schemas.catalog import Kind
from verifier_kubernetes.scope.joins import requirements_of
from verifier_kubernetes.scope.selectors import Requirement

WRITES = ("CREATE", "UPDATE")
IS_NAMESPACE = 'resource.group == "" && resource.kind == "Namespace"'
_NAME_LABEL = "kubernetes.io/metadata.name"
_KEYS = ("resourceRules", "excludeResourceRules", "namespaceSelector", "objectSelector", "matchPolicy")
_RULE_KEYS = ("apiGroups", "apiVersions", "operations", "resources", "resourceNames", "scope")
_ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("ices", "ex"), ("ices", "ix"))


def singulars(plural: str) -> list[str]:
    """The kinds, in lower case, of which this may be the plural."""
    letters = plural.replace("-", "")
    return [letters.removesuffix(ending) + new for ending, new in _ENDINGS if letters.endswith(ending)]


def _lookalikes(plural: str) -> str:
    """A pattern for the kinds, in lower case, of which this may be an irregular plural."""
    letters = re.sub("[^a-z0-9]", "", plural)
    stem = letters[: max(3, len(letters) - 3)] if letters.endswith("s") else letters[:1]
    return f"^{stem}.{{0,{len(letters) - len(stem) + 1}}}$"


def requirements(selector: Any, what: str) -> list[Requirement]:
    try:
        return requirements_of(known_keys(selector, what, ("matchLabels", "matchExpressions"))) or []
    except EvidenceError:
        raise Untranslatable(f"`{what}` is not a valid label selector") from None


@dataclass(frozen=True)
class NamedResource:
    """One resource of one API group that a rule names. Either may be `*`."""

    group: str
    plural: str
    known: Kind | None
    versions: Sequence[str]
    """Empty if the object's version cannot matter."""
    operations: Sequence[str]
    names: Sequence[str]
    scope: str
    is_retired: bool = False
    """Today's servers have none of its versions, so they convert no object to one."""

    @property
    def match(self) -> dict[str, str]:
        kind = {"kind": self.known.kind} if self.known else {}
        return ({} if self.group == ANY else {"group": self.group}) | kind

    @property
    def is_plain(self) -> bool:
        """Whether its `match` says it all."""
        return bool(self.known or self.plural == ANY) and not self.names and self.scope == ANY and not self.is_retired

    def may_be(self, group: str, kind: str, plural: str) -> bool:
        return self.group in (ANY, group) and (self.known.kind == kind if self.known else self.plural in (ANY, plural))

    def condition(self, *, with_version: bool, in_doubt: bool = False) -> str:
        """With `in_doubt`, it also holds for a kind that only looks like this resource."""
        terms = [one_of(f"resource.{key}", [value]) for key, value in self.match.items()]
        if not self.known and self.plural != ANY:
            by_kind = one_of("resource.kind.lowerAscii()", singulars(self.plural))
            if in_doubt and not any(row["plural"] == self.plural for row in builtin_table().kinds.values()):
                by_kind = f"{by_kind} || resource.kind.lowerAscii().matches({cel(_lookalikes(self.plural))})"
            terms.append(f"(resource.plural == null ? {by_kind} : resource.plural == {cel(self.plural)})")
        if self.names:
            terms.append(one_of("resource.name", self.names))
        if self.scope != ANY:
            terms.append(f'resource.namespace {"==" if self.scope == "Cluster" else "!="} ""')
        if (with_version or self.is_retired) and self.versions:
            terms.append(one_of("resource.version", self.versions))
        return all_of(terms)


class Criteria:
    """The `matchConstraints` of a policy, or the `matchResources` of a binding."""

    def __init__(self, value: Any, what: str, kinds: Sequence[Kind]) -> None:
        written = known_keys(value, what, _KEYS)
        self._kinds = kinds
        self.left_out: list[str] = []
        """Why parts of its rules have no translation."""
        self.is_exact = choice(written, "matchPolicy", "Equivalent", "Exact") == "Exact"
        self.has_rules = bool(listed(written, "resourceRules"))
        self.targets = [each for rule in listed(written, "resourceRules") for each in self._read(rule, self.left_out)]
        self._excluded = [each for rule in listed(written, "excludeResourceRules") for each in self._read(rule, [])]
        self._of_namespace = requirements(written.get("namespaceSelector"), "namespaceSelector")
        self._of_object = requirements(written.get("objectSelector"), "objectSelector")

    def may_cover(self, group: str, kind: str, plural: str) -> bool:
        return any(each.may_be(group, kind, plural) for each in self.targets)

    def covers(self, operation: str, *, is_matched: bool = False, in_doubt: bool = False) -> str:
        """The condition of its rules. `is_matched` says that the object is known to fit the `match` of a target."""

        def named_by(targets: Sequence[NamedResource], in_doubt: bool = False) -> str:
            named = (each for each in targets if operation in each.operations)
            return any_of(each.condition(with_version=self.is_exact, in_doubt=in_doubt) for each in named)

        is_settled = is_matched and all(
            each.is_plain and operation in each.operations and not (self.is_exact and each.versions)
            for each in self.targets
        )
        included = "" if is_settled or not self.has_rules else named_by(self.targets, in_doubt)
        return all_of([included, negated(named_by(self._excluded))])

    def in_its_version(self) -> str:
        """The condition that the object is in a version for which the expressions were written."""
        if self.is_exact or not any(each.versions and not each.is_retired for each in self.targets):
            return ""
        return any_of(each.condition(with_version=True) for each in self.targets)

    def selects(self, namespace: Callable[[], str], *, namespaces_too: bool) -> str:
        """The condition of its selectors. `namespace` gives the expression for the object's Namespace."""

        def of_namespace(requirement: Requirement) -> str:
            # The name settles this label, so no right to read namespaces is needed for it.
            if requirement.key == _NAME_LABEL and requirement.values:
                test = one_of("resource.namespace", requirement.values)
                return test if requirement.operator == "in" else negated(test)
            return _meets(namespace(), requirement)

        term = all_of(map(of_namespace, self._of_namespace))
        if term:
            term = f'(resource.namespace == "" || {term})'
        if term and namespaces_too:
            term = f"({IS_NAMESPACE} ? {all_of(_meets('observed', each) for each in self._of_namespace)} : {term})"
        return all_of([*(_meets("observed", each) for each in self._of_object), term])

    def _read(self, value: Any, left_out: list[str]) -> Iterator[NamedResource]:
        rule = known_keys(value, "resourceRules", _RULE_KEYS)
        groups, versions, operations, resources = (strings(rule, key) for key in _RULE_KEYS[:4])
        if not (groups and versions and operations and resources and all(versions) and all(resources)):
            raise Untranslatable("a rule needs `apiGroups`, `apiVersions`, `operations` and `resources`")
        if unknown := sorted(set(operations) - {*WRITES, "DELETE", "CONNECT", ANY}):
            raise Untranslatable(f"the operation `{unknown[0]}` is not known")
        left_out += [f"the operation {each} needs a request" for each in operations if each not in (*WRITES, ANY)]
        writes = [each for each in WRITES if each in operations or ANY in operations]
        names, scope = strings(rule, "resourceNames"), choice(rule, "scope", ANY, "Cluster", "Namespaced")
        for resource in resources if writes else ():
            plural, _, subresource = resource.partition("/")
            if subresource:
                left_out.append(f"the subresource `{resource}` needs a request")
            if subresource not in ("", ANY):
                continue
            named = NamedResource(ANY, plural, None, [] if ANY in versions else versions, writes, names, scope)
            found = [each for group in groups for each in self._resolved(replace(named, group=group))]
            if not found:
                left_out.append(f"no resource `{plural}` is known in the rule's API groups")
            yield from found

    def _resolved(self, named: NamedResource) -> Iterator[NamedResource]:
        """A target for each kind that the resource is known to be, and one for the custom kinds that it may be."""
        group, versions = named.group, set(named.versions)
        known = [each for each in self._kinds if group in (ANY, each.group) and each.plural == named.plural]
        for kind in known:
            target = replace(named, group=kind.group, known=kind)
            served = set(builtin_table().kinds[kind.group, kind.kind]["versions"]) if kind.builtin else set()
            if served and served <= versions:
                target = replace(target, versions=[])
            yield replace(target, is_retired=bool(served and versions and not served & versions))
        is_builtin = any(each.builtin and each.group == group for each in self._kinds)
        # The group of a custom kind always has a dot.
        if group == ANY or (is_builtin and named.plural == ANY) or ("." in group and not (known or is_builtin)):
            yield named


def _meets(subject: str, requirement: Requirement) -> str:
    labels, key = f"{subject}.metadata.labels", cel(requirement.key)
    terms = [f"has({labels})", f"{key} in {labels}"]
    test = all_of([*terms, one_of(f"{labels}[{key}]", requirement.values) if requirement.values else ""])
    return test if requirement.operator in ("in", "exists") else negated(test)


def covered(policy: Criteria, binding: Criteria, *, in_doubt: bool = False) -> str:
    """The condition that a creation or an update of the object meets the rules of both."""
    term = any_of(
        all_of([policy.covers(each, is_matched=True, in_doubt=in_doubt), binding.covers(each, in_doubt=in_doubt)])
        for each in WRITES
    )
    if term == NEVER or not policy.targets:
        raise Untranslatable("it applies to no creation or update of an object")
    return term
