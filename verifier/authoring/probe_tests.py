"""A policy test whose `desired` is a probe, and whose `observed` is the answer to it."""

from __future__ import annotations

from dataclasses import replace

from verifier.authoring.policy_tests import PolicyTest
from verifier.engine.evaluation import Case
from verifier.model.probes import PROBE_KIND, question_of
from verifier.model.sides import Entry
from verifier.policy.validation import validated

_HEADING = {"apiVersion": "verifier/v1", "kind": PROBE_KIND}


def is_about_probe(test: PolicyTest) -> bool:
    return _HEADING.items() <= (test.scenario.desired or {}).items()


def with_probe(case: Case, test: PolicyTest) -> Case:
    """Raises InputError."""
    from verifier.project.probes import Probe, entry_of

    written, answer = test.document.child(["desired"]), test.scenario.observed
    written.value = {key: value for key, value in (test.scenario.desired or {}).items() if key not in _HEADING}
    probe = entry_of(validated(Probe, written, code="invalid-input", reference="docs/probes.md"), written)
    answers = [Entry(probe.id, answer, notes={"question": question_of(probe)})] if answer else []
    declaration, observation = replace(case.declaration, probes=[probe]), replace(case.observation, answers=answers)
    return replace(case, declaration=declaration, observation=observation)
