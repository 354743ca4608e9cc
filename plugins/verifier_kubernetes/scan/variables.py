"""What Flux takes from Secrets. It lands in plain fields, where only its text can tell it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from verifier.plugin import Finding, ResourceId
from verifier_kubernetes.gitops.lookups import SECRET, content_of
from verifier_kubernetes.gitops.stand_ins import MASK, parts_of
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import HELM_RELEASE, KUSTOMIZATION

_SHORTEST = 4


class SecretVariables:
    """It holds secrets, and lives only in memory."""

    def __init__(self, objects: Mapping[ResourceId, Node]) -> None:
        contents = [each for id in set(_named_secrets(objects)) for each in content_of(objects.get(id, {})).values()]
        secrets = {*map(str.strip, contents), *(part for each in contents for part, _ in parts_of(each))}
        spellings = {one for each in secrets for one in (each, each.replace(".", "-")) if len(one) >= _SHORTEST}
        either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])")

    def mask(self, finding: Finding) -> None:
        finding.path = finding.path and self._masked(finding.path)
        finding.message = self._masked(finding.message)
        finding.desired, finding.observed = self._masked(finding.desired), self._masked(finding.observed)

    def _masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._masked(key): self._masked(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self._masked, value))
        if type(value) in (int, float) and self._pattern.fullmatch(str(value)):
            return MASK
        return self._pattern.sub(MASK, value) if isinstance(value, str) else value


def _named_secrets(objects: Mapping[ResourceId, Node]) -> Iterator[ResourceId]:
    for id, value in objects.items():
        if id[:2] in (KUSTOMIZATION, HELM_RELEASE):
            spec = child(value, "spec")
            named = map(child, sequence(child(spec, "postBuild").get("substituteFrom") or spec.get("valuesFrom")))
            secrets = (each for each in named if each.get("kind") == "Secret")
            yield from (ResourceId(*SECRET, id.namespace, text(each.get("name"))) for each in secrets)
