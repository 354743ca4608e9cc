"""The steps that put a cluster back: create what is missing, patch what differs, and leave what is risky."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from verifier.plugin import (
    ABSENT,
    Call,
    Entry,
    Left,
    Mismatch,
    Observation,
    Pair,
    Question,
    ResourceId,
    Reversal,
    Step,
    shown_value,
)
from verifier_kubernetes.fixes.cautions import consequences, why_replaced
from verifier_kubernetes.fixes.companions import with_companions
from verifier_kubernetes.fixes.creation import Precedents, as_created
from verifier_kubernetes.fixes.json_patch import Patcher
from verifier_kubernetes.fixes.kubectl import HAND_BACK, Kubectl
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.deployers import Deployer, declared_fields, deployer_of, fields_after, record_of
from verifier_kubernetes.plans import one_way
from verifier_kubernetes.schemas.catalog import CRD

_FIRST = {"Namespace": 0, "CustomResourceDefinition": 1, "ServiceAccount": 2}
_SEALED = "it needs a value that is secret or generated, and those are never printed; deploy it again"
_UNTESTED = "the value is secret, so the patch cannot test that it is still the one that was read"
_AFTER_CREATION = {
    ("batch", "Job"): ["the Job will run again"],
    ("", "PersistentVolumeClaim"): ["this brings back the claim, not the data"],
}


def reversal(mismatches: Sequence[Mismatch], question: Question, observation: Observation) -> Reversal:
    by_object: dict[ResourceId, list[Mismatch]] = defaultdict(list)
    for each in mismatches:
        by_object[each.pair.id].append(each)
    kubectl = Kubectl(question)
    reverter = _Reverter(kubectl, observation)
    # What is missing comes first, since the Pods that a patch restarts may need it.
    ordered = sorted(by_object.values(), key=lambda found: (bool(found[0].pair.observed), _rank(found[0].pair.id)))
    outcomes = [outcome for found in ordered for outcome in reverter.outcomes(found[0].pair, found)]
    steps = [each for each in outcomes if isinstance(each, Step)]
    patched = [found[0].pair.observed[0] for found in ordered if found[0].path]
    return Reversal(
        steps,
        [each for each in outcomes if isinstance(each, Left)],
        kubectl.identity(observation, patched),
        None if kubectl.context else "the name of the context",
        HAND_BACK if any(call.words[0] == "hand_back" for step in steps for call in step.calls) else "",
    )


def _rank(id: ResourceId) -> int:
    return _FIRST.get(id.kind, len(_FIRST))


class _Reverter:
    def __init__(self, kubectl: Kubectl, observation: Observation) -> None:
        self._kubectl, self._observation = kubectl, observation

    @cached_property
    def _neighbours(self) -> Precedents:
        return Precedents(self._observation.entries)

    def outcomes(self, pair: Pair, mismatches: list[Mismatch]) -> Iterator[Step | Left]:
        findings = [each.finding for each in mismatches]
        if pair.desired is None:
            reasons = ["deleting it cannot be undone", *(reason for _, reason in one_way(pair, back=True))]
            yield Step(pair.id, findings, [self._kubectl.delete(pair.observed[0])], risk=", and ".join(reasons))
        elif pair.observed:
            yield from self._differences(pair, pair.desired, mismatches)
        elif calls := self._creation(pair, pair.desired):
            yield Step(pair.id, findings, calls, _AFTER_CREATION.get(pair.id[:2], ()))
        else:
            yield Left(pair.id, findings[0], _SEALED)

    def _creation(self, pair: Pair, declared: Entry) -> list[Call]:
        """It is empty if the object holds a secret."""
        if shown_value(declared.value) != declared.value:
            return []
        created = replace(declared, value=as_created(declared, self._neighbours.release(declared)))
        deployer = self._neighbours.deployer(declared)
        calls = [self._kubectl.create(created.value, deployer)]
        if deployer is None or deployer.applies:
            # An object with no record at all would count as someone else's, so kubectl's usual manager gets it.
            owner, fields = deployer or Deployer("kubectl", True), declared_fields(replace(pair, desired=created))
            calls += [self._kubectl.hand_back(created, owner, "", fields)] if fields else []
        return [*calls, self._kubectl.wait_until_served(created)] if pair.id[:2] == CRD else calls

    def _differences(self, pair: Pair, declared: Entry, mismatches: list[Mismatch]) -> Iterator[Step | Left]:
        observed = pair.observed[0]
        safe, untested, replaced = [], [], defaultdict(list)
        for each in mismatches:
            if reason := why_replaced(each):
                replaced[reason].append(each.finding)
            elif each.reordered or not each.secret:
                safe.append(each)
            elif each.desired is ABSENT:
                untested.append(each)
            else:
                yield Left(pair.id, each.finding, _SEALED)
        if not child(observed.value, "metadata").get("uid"):
            return
        patcher, has_owners = Patcher(declared.value, observed.value), "managedFields" in observed.notes
        deployer = deployer_of(pair) or (self._neighbours.deployer(declared) if has_owners else None)
        for group, risk in ((safe, None), (untested, _UNTESTED)):
            if group:
                calls = [self._kubectl.patch(observed, patcher.patch(with_companions(group)), deployer)]
                calls += self._handing_back(pair, group, deployer)
                yield Step(pair.id, [each.finding for each in group], calls, consequences(group, deployer), risk)
        for reason, findings in replaced.items():
            creation = self._creation(pair, declared)
            notes = [] if creation else ["it holds a secret, so deploy it again once it is deleted"]
            risk = f"{reason}, so the object must be replaced, and whatever it holds or runs is lost"
            yield Step(pair.id, findings, [self._kubectl.delete(observed), *creation], notes, risk)

    def _handing_back(self, pair: Pair, mismatches: list[Mismatch], deployer: Deployer | None) -> list[Call]:
        observed = pair.observed[0]
        if deployer and not deployer.applies:
            return []
        if deployer:
            record, fields = record_of(deployer, observed), fields_after(deployer, pair, mismatches)
            if fields != child(record, "fieldsV1"):
                return [self._kubectl.hand_back(observed, deployer, text(record.get("time")), fields)]
        return [self._kubectl.hand_back(observed, None, "", {})]
