"""What a plan keeps of the approval rule and the trust file, so that no later edit can loosen them."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from verifier.model.times import format_time, parse_time
from verifier.policy.validation import Strict
from verifier.project.approvals import ApprovalRule
from verifier.signing.trust import Signer, Trust, person_of


class Party(Strict):
    identity: str
    key_id: str


class FrozenSigner(Party):
    roles: list[str]
    not_before: str | None
    not_after: str | None

    def limit(self, signer: Signer) -> Signer:
        starts, ends = _times(signer.not_before, self.not_before), _times(signer.not_after, self.not_after)
        roles = tuple(role for role in signer.roles if role in self.roles)
        return replace(signer, roles=roles, not_before=max(starts, default=None), not_after=min(ends, default=None))


class FrozenRule(Strict):
    rule: ApprovalRule
    signers: list[FrozenSigner]

    @classmethod
    def of(cls, rule: ApprovalRule, trust: Trust, environment: str) -> FrozenRule:
        signers = [
            {
                "identity": each.identity,
                "keyId": each.key.keyid,
                "roles": roles,
                "notBefore": each.not_before and format_time(each.not_before),
                "notAfter": each.not_after and format_time(each.not_after),
            }
            for each in trust.signers
            if (roles := [role for role in each.roles if each.may(role, environment)])
        ]
        return cls.model_validate({"rule": rule, "signers": signers})

    def narrowed(self, trust: Trust) -> Trust:
        """What both the present trust file and that of the plan's time allow. A key that changed hands is left out."""
        then = {(each.key_id, person_of(each.identity)): each for each in self.signers}
        signers = [was.limit(each) for each in trust.signers if (was := then.get((each.key.keyid, each.person)))]
        return replace(trust, signers=tuple(signers), file=f"{trust.file} (now, and when the plan was made)")


def _times(now: datetime | None, then: str | None) -> list[datetime]:
    return [each for each in (now, parse_time(then) if then else None) if each]
