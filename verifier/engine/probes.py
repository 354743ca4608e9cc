"""Pair each declared probe with its answer, and judge it. No domain sees a probe."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.domain.base import Domain
from verifier.engine.predicates import judge
from verifier.engine.shape import Shape
from verifier.engine.subject import Setting, Subject
from verifier.model.finding import Finding
from verifier.model.probes import NO_ANSWER, PROBE_GROUP, PROBE_KIND, question_of
from verifier.model.report import ResourceReport, ambiguity, is_called
from verifier.model.schema import Schema
from verifier.model.sides import DeclaredPolicy, Entry, Pair, Pairing, Place, ResourceId
from verifier.model.times import parse_duration
from verifier.model.verdict import Verdict
from verifier.policy.formats import Predicate
from verifier.policy.matcher import fits
from verifier.policy.policy import Policy


def pair_probes(probes: Sequence[Entry], answers: Sequence[Entry], objects: Sequence[Pair], domain: Domain) -> Pairing:
    """`objects` are the domain's pairs, among which `addressOf` names one."""
    by_id = {answer.id: answer for answer in answers}
    pairs = []
    for probe in probes:
        answer = by_id.get(probe.id)
        facts: dict[str, Any] = {}
        findings = _unanswered(probe, answer)
        if "validFor" in probe.value:
            facts["validForSeconds"] = int(parse_duration(probe.value["validFor"]).total_seconds())
        if "addressOf" in probe.value:
            served = _served_at(probe.value["addressOf"], objects, domain)
            if isinstance(served, Finding):
                findings.append(served)
            else:
                facts |= served
        observed = (answer,) if answer and _fits(probe, answer) else ()
        pairs.append(Pair(probe.id, probe, observed, Schema(), facts=facts, findings=findings))
    return Pairing(pairs, policies=[_expectation(probe) for probe in probes if "expect" in probe.value])


def is_answered(pair: Pair) -> bool:
    return any(NO_ANSWER not in answer.value for answer in pair.observed)


def _fits(probe: Entry, answer: Entry) -> bool:
    return answer.notes.get("question") == question_of(probe)


def _unanswered(probe: Entry, answer: Entry | None) -> list[Finding]:
    if answer is None or not _fits(probe, answer):
        message = "the evidence has no answer to it" if answer is None else "the stored answer is to another question"
        next_step = "Verify the live target, or take a new snapshot with `verifier observe`."
        return [Finding("probe-not-asked", Verdict.UNKNOWN, message, next_step)]
    if NO_ANSWER in answer.value:
        next_step = "Check that it can be reached from where verifier runs, or wait for it with --wait."
        asked = next(probe.value[sort] for sort in ("dns", "tls", "http") if sort in probe.value)
        message = f"got no answer for {asked}: {answer.value[NO_ANSWER]}"
        return [Finding("probe-unanswered", Verdict.UNKNOWN, message, next_step)]
    return []


def _served_at(name: str, objects: Sequence[Pair], domain: Domain) -> dict[str, list[str]] | Finding:
    """The `addresses` and `hostnames` that the target reports for a declared object, or why they are not known."""
    named = [pair for pair in objects if pair.desired and is_called(pair.id, name)]
    if len(named) != 1:
        message = ambiguity(name, [pair.id for pair in named]) if named else f"{name} is not declared"
        next_step = "Name one declared object, as Kind/namespace/name."
        return Finding("bad-usage", Verdict.REFUSED, f"addressOf: {message}", next_step)
    [pair] = named
    if pair.gap or not pair.observed:
        message = f"{pair.id} was not observed, so its addresses are not known"
        return Finding("probe-unanswered", Verdict.UNKNOWN, message, f"See the findings of {pair.id}.")
    places = domain.addresses(pair.observed[0])
    if places is None:
        next_step = "Name another object, or list the addresses under `resolvesTo`."
        return Finding("bad-usage", Verdict.REFUSED, f"addressOf: a {pair.id.kind} has no address", next_step)
    served: dict[str, list[str]] = {"addresses": [], "hostnames": []}
    for place in places:
        try:
            served["addresses"].append(str(ipaddress.ip_address(place)))
        except ValueError:
            served["hostnames"].append(place.lower().rstrip("."))
    return served


def _expectation(probe: Entry) -> DeclaredPolicy:
    """A probe's `expect` is a predicate for it alone. The shipped ones report a reply that it cannot read."""
    check = {
        "name": "expect",
        "when": "has(observed.status) && !has(observed.cutShort) && !has(observed.notJson)",
        "expect": probe.value["expect"],
        "otherwise": "drift",
        "code": "probe-failed",
        "message": "The reply does not meet `expect`",
        "next": "Correct the service, or the probe.",
    }
    value = {
        "apiVersion": "verifier/v1",
        "kind": "Predicate",
        "metadata": {"name": "declared/probe", "version": "1.0.0"},
        "match": {"group": PROBE_GROUP, "kind": PROBE_KIND},
        "checks": [check],
    }
    place = Place(probe.origin.file, probe.origin.line) if probe.origin else Place("<probe>")
    return DeclaredPolicy(value, frozenset([probe.id]), place)


def for_probes(policies: Iterable[Policy]) -> list[Policy]:
    """Leaves out the predicates that do not name the kind Probe, since they were written for the domain's objects."""
    return [
        policy
        for policy in policies
        if not isinstance(policy.body, Predicate)
        or any(PROBE_KIND in (each.kind or ()) and fits(each.group, PROBE_GROUP) for each in policy.body.match or ())
    ]


def assess_probes(
    pairs: Sequence[Pair],
    whole: Setting,
    own: Setting,
    explain: Callable[[ResourceId], bool] | None,
    watch: Callable[[Subject], None] | None,
) -> Iterator[ResourceReport]:
    """`own` has the policies for probes. Nothing is compared, so no ignore rule can excuse a missing answer."""
    setting = replace(whole, rulebook=own.rulebook, strict=own.strict)
    setting.observation_cited.pop("target", None)  # The answers did not come from the target.
    for pair in pairs:
        subject = Subject(setting, pair, next(iter(pair.observed), None), Shape.root(pair.schema, (), {}))
        if watch:
            watch(subject)
        findings = [replace(finding, evidence=subject.cite()) for finding in pair.findings]
        result = ResourceReport(*pair.id, findings=findings, evidence=subject.cite())
        if explain and explain(pair.id):
            result.checks, result.equivalences = [], []
        # An answer that is wrong whatever the object's addresses are is still judged.
        if not findings or (subject.observed and subject.observed.value.get("addresses") == []):
            judge(subject, result)
        yield result
