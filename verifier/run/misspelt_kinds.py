"""Refuse the user's policies that name a near miss of a real kind."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.domain.base import Domain
from verifier.engine.evaluation import lookups_of
from verifier.model.coverage import ANY, Coverage
from verifier.model.errors import InputError
from verifier.model.sides import Declaration, Observation
from verifier.policy.kinds import Kind, RealKinds, kinds_defined_by, kinds_named_by, mentions
from verifier.policy.library import Library, Shipped
from verifier.policy.policy import Policy
from verifier.system import plugins
from verifier.system.shipped_policies import ShippedPolicies

_NEXT_STEP = "Correct it. If it is a real kind that is absent here, give its own group: `group:`, or `Kind.group`."


def refuse_misspelt_kinds(
    domain: Domain, library: Library, declaration: Declaration, observation: Observation, only: Policy | None = None
) -> None:
    """Looks at the user's policies that are in force, or at `only` that one."""
    own = [only] if only else [library.configured(policy) for policy in library.own if library.is_on(policy)]
    doubted = [(policy, mention) for policy in own for mention in mentions(policy, lookups_of(domain))]
    if not doubted:
        return
    kinds = {entry.id[:2] for entry in (*declaration.entries, *observation.entries)} | kinds_defined_by(library.own)
    real = RealKinds(kinds := kinds | domain.known_kinds(declaration, observation))
    if doubted := [(policy, mention) for policy, mention in doubted if not real.has(mention)]:
        real = RealKinds(kinds | {each for each in _named_in(library.shipped) if (each[0], ANY) not in kinds})
    faults = [(policy, mention, fault) for policy, mention in doubted if (fault := real.fault(mention))]
    if faults:
        # A project's policies serve all its environments, whatever their domains.
        foreign = RealKinds({kind for other in _other_domains(domain) for kind in other})
        faults = [each for each in faults if each[1].in_lookup or each[1].groups or not foreign.has(each[1])]
    if faults:
        raise InputError(policy.problem(mention.steps, fault, _NEXT_STEP) for policy, mention, fault in faults)


def _named_in(shipped: Shipped) -> set[Kind]:
    """This parses every shipped policy, so it is called only when a kind is in doubt."""
    policies = shipped.everything()
    return kinds_named_by(policies) | kinds_defined_by(policies)


def _other_domains(domain: Domain) -> Iterator[set[Kind]]:
    for name, make in plugins.domains().items():
        if name != domain.name:
            other = make()
            known = other.known_kinds(Declaration([]), Observation([], Coverage()))
            yield known | _named_in(ShippedPolicies(other.policy_folders()))
