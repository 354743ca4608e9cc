"""Lookups that find nothing because of how they are written. Their empty answer would let `all()` pass."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, cached_property

from verifier.domain.base import Domain
from verifier.model.coverage import ANY
from verifier.model.sides import Declaration, Entry, Observation
from verifier.policy.kinds import Mention, RealKinds, mentions
from verifier.policy.policy import Policy


class LookupFaults:
    def __init__(
        self,
        domain: Domain,
        observation: Observation,
        declared: Sequence[Entry],
        policies: Sequence[Policy],
        lookups: Collection[str],
    ) -> None:
        self._domain, self._observation, self._declared = domain, observation, declared
        self._policies, self._lookups = policies, lookups
        self._fault_of_kind = cache(self._misspelling)

    def of(self, kind: str, namespace: str, name: str) -> str | None:
        """Why a lookup that found nothing could never have found anything."""
        if any(ANY in each and each != ANY for each in (namespace, name)):
            return "a lookup takes a whole namespace and name, or `*` for all, and no other pattern"
        return self._fault_of_kind(kind) or self._domain.lookup_fault(kind, namespace, self._kinds)

    def of_observed(self, kind: str, namespace: str, name: str) -> str | None:
        fault = self.of(kind, namespace, name)
        return fault or (self._domain.absence_fault(kind, self._observation) if name == ANY else None)

    def _misspelling(self, written: str) -> str | None:
        """A kind that a policy names as a constant was tested before the run. This is for one that is computed."""
        kind, dot, group = written.partition(".")
        mention = Mention([group] if dot else None, kind, (), in_lookup=True)
        real = RealKinds(self._kinds)
        return None if real.has(mention) or kind in self._constants else real.fault(mention)

    @cached_property
    def _constants(self) -> set[str]:
        own = (policy for policy in self._policies if not policy.shipped)
        return {each.kind for policy in own for each in mentions(policy, self._lookups)}

    @cached_property
    def _kinds(self) -> set[tuple[str, str]]:
        held = {entry.id[:2] for entry in (*self._declared, *self._observation.entries)}
        return held | self._domain.known_kinds(Declaration(list(self._declared)), self._observation)
