"""An admission policy's expressions, rewritten to read what a Predicate sees."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from verifier.plugin import CelSyntaxError, with_names_replaced
from verifier_kubernetes.imports.admission.matching import IS_NAMESPACE, NamedResource, singulars
from verifier_kubernetes.imports.admission.terms import known_keys
from verifier_kubernetes.imports.draft import Untranslatable, cel, string

EACH_PARAMETER = "parameter"
_RESERVED = ("observed", "variables", EACH_PARAMETER)
_TYPES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"}
_LIBRARIES = {"base64", "cel", "format", "google", "ip", "lists", "math", "optional", "sets", "strings"}
_OPTIONAL_STEP = re.compile(
    r"(?P<opens>[.\[]\?|\boptional\.|\.(?:first|last|validate|named)\()|\.(?:orValue|hasValue|value)\("
)
_LONGEST = 10_000
"""No longer expression compiles. Stopping there keeps nested variables from growing without bound."""

REQUEST_NAMESPACE = f"{IS_NAMESPACE} ? resource.name : resource.namespace"
_NAMESPACE = 'resource.namespace == "" ? null : related("Namespace", "", resource.namespace)[0]'
_POD = (
    'resource.kind == "Pod" ? observed'
    ' : resource.kind == "CronJob" ? observed.spec.jobTemplate.spec.template : observed.spec.template'
)


class Rewriter:
    """Rewrites the expressions of one policy under one binding, and gathers the variables that they need."""

    def __init__(self, variables: Sequence[Any], targets: Sequence[NamedResource], *, reads_templates: bool) -> None:
        """With `reads_templates`, the `spec` and `metadata` of a Pod controller are those of its Pod template."""
        self.variables: dict[str, str] = {}
        self.parameters: str | Untranslatable = Untranslatable("it reads `params`, but the policy has no `paramKind`")
        """What stands for `params`, or why nothing can."""
        self._targets = targets
        self._reads_templates = reads_templates
        self._originals: dict[str, str] = {}
        self._inlined: dict[str, str] = {}
        self._varying: set[str] = set()
        self._open: list[str] = []
        self._parameter_reads = 0
        for each in (known_keys(each, "variables", ("name", "expression")) for each in variables):
            if string(each, "name") in self._originals:
                raise Untranslatable(f"the variable `{each['name']}` is defined twice")
            self._originals[string(each, "name")] = string(each, "expression")

    def rewritten(self, source: str) -> str:
        """Raises Untranslatable."""
        try:
            text = with_names_replaced(source, self._replacement, _RESERVED)
        except CelSyntaxError as error:
            raise Untranslatable(str(error)) from None
        if len(text) > _LONGEST:
            raise Untranslatable(f"its translation is longer than {_LONGEST:,} characters")
        return text

    def added(self, name: str, source: str) -> str:
        """Add a variable beside the original's, and return how to read it."""
        while name in self._originals:
            name += "_"
        self.variables.setdefault(name, source)
        return f"variables.{name}"

    def namespace(self) -> str:
        return self.added("namespaceObject", _NAMESPACE)

    def _replacement(self, name: str, after: tuple[str, ...]) -> str | None:
        if name == "object":
            return self._object(after)
        if name == "variables":
            return self._variable(after[0] if after else "")
        if name == "namespaceObject":
            return self.namespace()
        if name == "request":
            return self._request(after[0] if after else "")
        if name == "params":
            if isinstance(self.parameters, Untranslatable):
                raise self.parameters
            self._parameter_reads += 1
            return self.parameters
        if name in ("oldObject", "authorizer"):
            raise Untranslatable(f"`{name}` needs a request")
        if name in _TYPES or name in _LIBRARIES:
            return None
        raise Untranslatable(f"`{'.'.join([name, *after[:1]])}` is not part of Kubernetes' own CEL")

    def _object(self, after: tuple[str, ...]) -> str:
        if after[:2] == ("metadata", "managedFields"):
            raise Untranslatable("expressions cannot read `managedFields`")
        is_own = after[:2] in (("metadata", "namespace"), ("metadata", "name"))
        if self._reads_templates and after[:1] in (("spec",), ("metadata",)) and not is_own:
            return self.added("pod", _POD)
        return "observed"

    def _variable(self, name: str) -> str:
        if name not in self._originals or name in self._open:
            raise Untranslatable(f"`variables.{name}` names no earlier variable")
        if name not in self.variables and name not in self._inlined:
            reads = self._parameter_reads
            self._open.append(name)
            try:
                text = self.rewritten(self._originals[name])
            finally:
                self._open.pop()
            varies = self.parameters == EACH_PARAMETER and self._parameter_reads > reads
            if varies:
                self._varying.add(name)
            (self._inlined if varies or _may_be_optional(text) else self.variables)[name] = text
        if name in self.variables:
            return "variables"
        # A Predicate's variable holds neither an optional nor a value for each parameter object.
        self._parameter_reads += name in self._varying
        return f"{{{cel(name)}: {self._inlined[name]}}}"

    def _request(self, field: str) -> str:
        """A map with only the field that is read, so that a field without an answer spoils no other."""
        place = '"group": resource.group, "version": resource.version'
        if field == "namespace":
            # The server leaves out an empty namespace.
            value = f'cel.bind(name, {REQUEST_NAMESPACE}, name == "" ? {{}} : {{"namespace": name}})'
        elif field == "name":
            value = '{"name": resource.name}'
        elif field == "kind":
            value = f'{{"kind": {{{place}, "kind": resource.kind}}}}'
        elif field == "resource":
            value = f'{{"resource": {{{place}, "resource": {self._plural()}}}}}'
        else:
            raise Untranslatable(f"`{'.'.join(filter(None, ['request', field]))}` needs a request")
        return self.added(f"request{field.capitalize()}", value)

    def _plural(self) -> str:
        """It fails for a kind whose plural neither the evidence nor the rules tell."""
        named = [[kind, each.plural] for each in self._targets if not _is_builtin(each) for kind in _kinds_of(each)]
        by_rules = f"dyn({cel(named)}).filter(pair, pair[0] == resource.kind.lowerAscii())[0][1]"
        return f"resource.plural != null ? resource.plural : {by_rules}"


def _may_be_optional(source: str) -> bool:
    """It goes by the text alone. A wrong yes only makes an expression longer, and a wrong no gives unknown."""
    steps = list(_OPTIONAL_STEP.finditer(source))
    return bool(steps and steps[-1]["opens"]) or ".optMap(" in source


def _is_builtin(target: NamedResource) -> bool:
    return bool(target.known and target.known.builtin)


def _kinds_of(target: NamedResource) -> list[str]:
    return [target.known.kind.lower()] if target.known else singulars(target.plural)
