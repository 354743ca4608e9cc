"""The Predicate that one admission policy becomes under one binding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from verifier.plugin import Document, digest
from verifier_kubernetes.imports.admission import kyverno
from verifier_kubernetes.imports.admission.expressions import EACH_PARAMETER, REQUEST_NAMESPACE, Rewriter
from verifier_kubernetes.imports.admission.matching import Criteria, covered
from verifier_kubernetes.imports.admission.parameters import Parameters
from verifier_kubernetes.imports.admission.terms import all_of, choice, known_keys, listed, negated, one_of, strings
from verifier_kubernetes.imports.draft import PolicyDraft, Untranslatable, string
from verifier_kubernetes.nodes import Node, child, group_of, text
from verifier_kubernetes.schemas.catalog import Kind

ADMISSION = "admissionregistration.k8s.io"
_KEYS = ("matchConstraints", "matchConditions", "variables", "validations", "auditAnnotations", "failurePolicy")
_BINDING_KEYS = ("policyName", "paramRef", "matchResources", "validationActions")
_VALIDATION_KEYS = ("expression", "message", "messageExpression", "reason")
_EXEMPT_KINDS = [
    f"{which}{what}"
    for which in ("Validating", "Mutating")
    for what in ("WebhookConfiguration", "AdmissionPolicy", "AdmissionPolicyBinding")
]
_OLD_REVISION = (
    'resource.group == "apps" && resource.kind == "ReplicaSet" && resource.owner in ["declared", "in-scope", "outside"]'
    " && observed.spec.replicas == 0"
)
"""A Deployment keeps its old templates in such ReplicaSets. They run nothing, and no correction would reach them."""


class Translator:
    """Each step raises Untranslatable if the policy as a whole has no faithful translation."""

    def __init__(self, draft: PolicyDraft, binding: Document | None, kinds: Sequence[Kind]) -> None:
        self._draft, self._binding, self._kinds = draft, binding, kinds
        policy = draft.document.value
        self._is_kyverno = group_of(policy) != ADMISSION
        self._spec = spec = known_keys(
            policy.get("spec"), "spec", [*_KEYS, *(kyverno.KEYS if self._is_kyverno else ["paramKind"])]
        )
        self._bound = known_keys(binding.value.get("spec"), "spec", _BINDING_KEYS) if binding else {}
        draft.refuse_variables([spec, self._bound])
        kyverno.refuse_other_payloads(spec)
        constraints = spec.get("matchConstraints")
        if added := kyverno.controller_rules(spec) if self._is_kyverno else []:
            constraints = child(constraints) | {"resourceRules": [*child(constraints)["resourceRules"], *added]}
        self._constraints = Criteria(constraints, "matchConstraints", kinds)
        self._resources = Criteria(self._bound.get("matchResources"), "matchResources", kinds)
        if not self._constraints.has_rules:
            raise Untranslatable("it has no `matchConstraints.resourceRules`")
        self._rewriter = Rewriter(listed(spec, "variables"), self._constraints.targets, reads_templates=bool(added))
        self._fails_closed = choice(spec, "failurePolicy", "Fail", "Ignore") == "Fail"
        self._covers_namespaces = self._constraints.may_cover("", "Namespace", "namespaces")

    def add_predicate(self, suffix: str, objects: Sequence[Node]) -> None:
        """`objects` are all those in the files, among which parameters may be."""
        self._list_rules_left_out()
        when = self._selection()
        checks, guard = self._kind_check()
        of_version, is_readable = self._version_check(guard)
        checks, guard = checks + of_version, all_of([guard, is_readable])
        parameters = self._parameters(objects)
        found = ""
        if parameters:
            namespace = REQUEST_NAMESPACE if self._covers_namespaces else "resource.namespace"
            found = self._rewriter.added("parameters", parameters.found(namespace))
            self._rewriter.parameters = (
                self._rewriter.added("params", f"{found}[0]") if parameters.name else EACH_PARAMETER
            )
            if not parameters.are_fixed:
                checks += self._parameter_check(parameters, found, namespace)
                guard = all_of([guard, f"size({found}) > 0"])
        validations = list(self._validations(guard, found if parameters and not parameters.name else ""))
        if not validations:
            return
        advisory = {} if self._is_enforced() else {"advisory": True}
        self._draft.policy(
            self._draft.document,
            "Predicate",
            suffix,
            match=self._match(),
            undeclared=True,
            params=parameters and parameters.given and {"given": deepcopy(parameters.given)},
            variables=self._rewriter.variables,
            when=when,
            checks=[
                {key: value for key, value in each.items() if value} | advisory for each in [*checks, *validations]
            ],
        )

    def _list_rules_left_out(self) -> None:
        draft = self._draft
        for cause in dict.fromkeys(self._constraints.left_out):
            draft.skip(draft.document.child(["spec", "matchConstraints"]), f"a rule of {draft.origin}: {cause}")
        for cause in dict.fromkeys(self._resources.left_out):
            draft.skip(self._binding or draft.document, f"a rule of a binding of {draft.origin}: {cause}")
        if self._spec.get("auditAnnotations"):
            at = draft.document.child(["spec", "auditAnnotations"])
            draft.skip(at, f"the `auditAnnotations` of {draft.origin}: they describe a request")

    def _match(self) -> list[dict[str, Any]]:
        matches = [each.match for each in self._constraints.targets]
        if {} in matches:
            return []
        kinds: dict[str, list[str]] = {}
        for each in matches:
            kinds.setdefault(each["group"], []).append(each.get("kind", ""))
        return [
            {"group": group} | ({"kind": list(dict.fromkeys(named))} if all(named) else {})
            for group, named in kinds.items()
        ]

    def _selection(self) -> str:
        constraints, policy = self._constraints, self._draft.document.value
        terms = [covered(constraints, self._resources, in_doubt=True)]
        if text(policy.get("kind")).startswith("Namespaced"):
            if not (namespace := text(child(policy, "metadata").get("namespace"))):
                raise Untranslatable("it names no namespace, and applies only in its own")
            terms.append(one_of("resource.namespace", [namespace]))
        if not self._is_kyverno and any(each.group in ("*", ADMISSION) for each in constraints.targets):
            terms.append(
                negated(all_of([one_of("resource.group", [ADMISSION]), one_of("resource.kind", _EXEMPT_KINDS)]))
            )
        if constraints.may_cover("apps", "ReplicaSet", "replicasets"):
            terms.append(negated(_OLD_REVISION))
        for criteria in (constraints, self._resources):
            terms.append(criteria.selects(self._rewriter.namespace, namespaces_too=self._covers_namespaces))
        return all_of(terms)

    def _is_enforced(self) -> bool:
        actions = strings(self._spec if self._is_kyverno else self._bound, "validationActions")
        if set(actions) - {"Deny", "Warn", "Audit"}:
            raise Untranslatable("`validationActions` may hold only Deny, Warn and Audit")
        return "Deny" in actions or not actions

    def _kind_check(self) -> tuple[list[Node], str]:
        """Without its definition, a kind that looks like an irregular singular of a rule's resource gives unknown."""
        certain = covered(self._constraints, self._resources)
        if certain == covered(self._constraints, self._resources, in_doubt=True):
            return [], ""
        is_named = self._rewriter.added("isNamed", certain)
        check = {
            "name": "kind",
            "expect": is_named,
            "otherwise": "unknown",
            "message": f"{self._draft.origin} names a resource that may be this kind, whose definition is not known",
            "next": "Add the kind's CustomResourceDefinition to the dump, or import the policy together with it.",
        }
        return [check], is_named

    def _version_check(self, guard: str) -> tuple[list[Node], str]:
        """The server converts an object to the policy's version. Only it can, so another version gives unknown."""
        if not (condition := self._constraints.in_its_version()):
            return [], ""
        is_readable = self._rewriter.added("inItsVersion", condition)
        check = {
            "name": "version",
            "when": guard,
            "expect": is_readable,
            "otherwise": "unknown",
            "message": f"{self._draft.origin} is written for another API version of this kind",
            "next": "Declare the object in the version that the policy names, or add this version to the policy.",
        }
        return [check], is_readable

    def _parameters(self, objects: Sequence[Node]) -> Parameters | None:
        if "paramKind" not in self._spec:
            return None
        if "paramRef" not in self._bound:
            unbound = Untranslatable("it reads `params`, and no binding in these files says which")
            self._rewriter.parameters = "dyn(null)" if self._binding else unbound
            return None
        parameters = Parameters(self._spec["paramKind"], self._bound["paramRef"], self._kinds, objects)
        if parameters.given and self._binding:
            message = f"the parameters of {self._draft.origin} are copied from these files"
            self._draft.note(self._binding, message, "To follow those in the cluster, import it without them.")
        return parameters

    def _parameter_check(self, parameters: Parameters, found: str, namespace: str) -> list[Node]:
        """The server counts missing parameters as a failure of the binding, which `failurePolicy: Ignore` admits."""
        if not self._fails_closed or not (parameters.are_required or parameters.need_a_namespace):
            return []
        wanted = f"{parameters.kind} {parameters.name}" if parameters.name else f"selected {parameters.kind}"
        check = {
            "name": "parameters",
            "expect": f"size({found}) > 0" if parameters.are_required else f'({namespace}) != ""',
            "otherwise": "drift",
            "message": f"{self._draft.origin} needs parameters, and there is no {wanted} for this object",
            "next": "Create the parameter object, or correct the binding's `paramRef`.",
        }
        return [check]

    def _validations(self, guard: str, several: str) -> Iterator[Node]:
        """`several` is the list of parameter objects, if a selector chooses them. Each of them must be satisfied."""
        draft, rewritten = self._draft, self._rewriter.rewritten
        conditions = [
            known_keys(each, "matchConditions", ("name", "expression"))
            for each in listed(self._spec, "matchConditions")
        ]
        applies = all_of(f"({rewritten(string(each, 'expression'))})" for each in conditions)
        if not listed(self._spec, "validations"):
            raise Untranslatable("it has no validations")
        named = Counter[str]()
        for number, at in enumerate(draft.items(draft.document, "spec", "validations"), 1):
            what = f"validation {number} of {draft.origin}"
            with draft.attempt(at, what):
                validation = known_keys(at.value, "validations", _VALIDATION_KEYS)
                source = string(validation, "expression")
                expect, detail = rewritten(source), ""
                if wording := string(validation, "messageExpression"):
                    with draft.attempt(at, f"the messageExpression of {what}"):
                        detail = rewritten(wording)
                if several:
                    met = f"{negated(applies)} || ({expect})" if applies else expect
                    expect = f"{several}.all({EACH_PARAMETER}, {met})"
                    detail = detail and f"{several}.map({EACH_PARAMETER}, !({met}), {detail})[0]"
                message = string(validation, "message").strip() or ("" if detail else f"failed expression: {source}")
                yield {
                    "name": _check_name(source, named),
                    "when": guard if several else all_of([guard, applies]),
                    "expect": expect,
                    "otherwise": "drift",
                    "message": f"{draft.origin}: {' '.join(message.split())}" if message else draft.origin,
                    "detail": detail,
                    "requiresFields": self._fails_closed,
                }


def _check_name(expression: str, named: Counter[str]) -> str:
    """A name by position would move a waiver to another validation when the original is reordered."""
    name = f"validation-{digest(expression.split())[-6:]}"
    named[name] += 1
    return name if named[name] == 1 else f"{name}-{named[name]}"
