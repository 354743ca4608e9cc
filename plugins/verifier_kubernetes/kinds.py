"""The kinds that are known to be real, whether or not an object has them."""

from __future__ import annotations

from verifier.plugin import ANY, Declaration, Observation
from verifier_kubernetes.builtin_table import builtin_table
from verifier_kubernetes.declaration import CRD
from verifier_kubernetes.openapi import child, sequence, text


def real_kinds(declaration: Declaration, observation: Observation) -> set[tuple[str, str]]:
    """The built-in ones, those that the server listed, and those that a CRD on either side defines."""
    builtin = builtin_table().kinds
    served = (sequence(row) for row in sequence(child(observation.details, "search").get("kinds")))
    specs = (child(each.value, "spec") for each in (*declaration.entries, *observation.entries) if each.id[:2] == CRD)
    return {
        *builtin,
        *((group, ANY) for group, _ in builtin),
        *((text(row[0]), text(row[1])) for row in served if len(row) > 1),
        *((text(spec.get("group")), text(child(spec, "names").get("kind"))) for spec in specs),
    }
