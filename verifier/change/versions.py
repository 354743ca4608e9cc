"""Versions: a declaration without its secrets, and those that the ledger shows were applied."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from verifier.change.plan import Plan, RedactedObject, Version, plan_from
from verifier.domain.base import Domain
from verifier.domain.question import Tools
from verifier.engine.evaluation import declaration_digest
from verifier.formats.entries import StoredOpaque
from verifier.ledger.store import Ledger
from verifier.model.opaque import Unknowable
from verifier.model.sides import Declaration, Entry, ResourceId
from verifier.secrets.credentials import Credentials
from verifier.secrets.masks import shown_value


def version_of(domain: Domain, declaration: Declaration, tools: Tools) -> Version:
    """Whatever a finding would mask is withheld too, such as a password in a variable or the checksum of a Secret."""
    sealer, documents = tools.sealer, sealed_documents(domain, declaration, tools)
    # The binding covers the masked details, because a rollback has only those to compute it from.
    whole = replace(declaration, entries=[*declaration.entries, *documents], details=shown_value(declaration.details))
    bound = sealer.seal(declaration_digest(whole, sealer.key_id).encode()).mac if sealer.durable else None
    return Version(
        objects=[_redacted(entry) for entry in declaration.entries],
        details=whole.details,
        binding=bound.hex() if bound else None,
        documents=[_redacted(entry) for entry in documents],
    )


def sealed_documents(domain: Domain, declaration: Declaration, tools: Tools) -> list[Entry]:
    """The domain's deployed form, if it has one, with its credentials and the copies of secrets sealed too."""
    if documents := domain.deployed_form(declaration, tools):
        Credentials(tools.sealer).seal_declared(documents)
    return documents


def revealed(domain: Domain, declaration: Declaration, tools: Tools) -> list[tuple[ResourceId, dict[str, Any]]]:
    """What a deploy command is to get, with its real secrets."""
    entries = domain.deployed_form(declaration, tools) or declaration.entries
    return [(entry.id, value) for entry in entries if (value := domain.reveal(entry))]


def recorded_plan(ledger: Ledger, plan_id: str) -> Plan | None:
    records = list(ledger.records(kind="planned", subject=plan_id, limit=1))
    return plan_from(records[0].body.get("plan")) if records else None


def plans_that_were(state: str, ledger: Ledger, environment: str, identity: Mapping[str, str]) -> Iterator[Plan]:
    """The plans that reached the state on this target, the latest first."""
    for plan_id in [each.subject for each in ledger.records(kind=state, environment=environment, newest_first=True)]:
        if (plan := recorded_plan(ledger, plan_id)) and plan.identity == identity:
            yield plan


def _redacted(entry: Entry) -> RedactedObject:
    shown = shown_value(entry.value)
    withheld = list(_withheld(entry.value, shown, []))
    return RedactedObject(id=list(entry.id), value=shown, withheld=withheld, notes=shown_value(entry.notes))


def _withheld(value: Any, shown: Any, path: list[str | int]) -> Iterator[StoredOpaque]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _withheld(inner, shown[key], [*path, key])
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _withheld(item, shown[index], [*path, index])
    elif isinstance(value, Unknowable):
        yield StoredOpaque.model_validate({"path": path, "reason": value.reason, "nextStep": value.next_step})
    elif value != shown:
        yield StoredOpaque(path=path)
