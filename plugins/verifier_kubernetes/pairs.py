"""Match declared objects with observed ones, and find the orphans."""

from __future__ import annotations

from typing import Any

from verifier.plugin import ANY, Declaration, Entry, Gap, InputError, Observation, Pair, Pairing
from verifier_kubernetes.nodes import child, labels_of, version_of
from verifier_kubernetes.objects import autoscalers
from verifier_kubernetes.objects.account_tokens import replaced_keys
from verifier_kubernetes.objects.applications import ROOTS, is_called_healthy, is_followed
from verifier_kubernetes.objects.declared import (
    NAMESPACE_ASSUMED,
    has_generated_name,
    in_their_scope,
    renamed_gaps,
    unreproducible_gap,
)
from verifier_kubernetes.objects.helm_releases import installed_records
from verifier_kubernetes.objects.lineage import MAKE_UNOWNED_OBJECTS, Lineage, aliases
from verifier_kubernetes.objects.pods import OFFSPRING
from verifier_kubernetes.objects.shared import each_once_in_the_cluster
from verifier_kubernetes.objects.structure import misshapen_custom, set_aside
from verifier_kubernetes.schemas.catalog import CRD, catalog_of, kind_defined_by
from verifier_kubernetes.scope import Scope
from verifier_kubernetes.scope.gaps import scope_gaps, scope_typos

_UNNAMED = Gap(
    "not-observed",
    "has only a generateName, so there is no telling which object it became",
    "Give it a name, or excuse it with `codes: [not-observed]`.",
)

_EXPIRED = Gap(
    "not-observed",
    "is absent and declares ttlSecondsAfterFinished, so it may have completed, failed or never been created",
    "Verify before its time runs out, drop ttlSecondsAfterFinished, or excuse it with `codes: [not-observed]`.",
    is_absent=True,
)


class Pairer:
    def __init__(self, declaration: Declaration, observation: Observation, scope: Scope) -> None:
        self._observation = observation
        self._scope = scope
        self._observed = {entry.id: entry for entry in observation.entries}
        self._catalog = catalog_of(declaration.entries, observation.entries)
        self._served = catalog_of(observation.entries)
        for document in observation.details.get("openapi", ()):
            self._catalog.add_openapi(document)
            self._served.add_openapi(document)
        unscoped = {id[:2] for id in self._observed if not id.namespace}
        unscoped |= {(group, kind) for group, kind in observation.details.get("unscoped", ())}
        self._unscoped = unscoped
        self._desired = self._fitting(self._placed(declaration))
        self._declared = {entry.id for entry in self._desired}
        undeclared = (entry for id, entry in sorted(self._observed.items()) if id not in self._declared)
        self._live = observation.source == "live"
        self._reach = scope.reach(self._declared) if self._live else {ANY}
        if scope.claims:
            scope.claims.learn({id: entry.value for id, entry in self._observed.items()})
            scope.claims.note_inherited_labels(each for id, each in self._observed.items() if id not in self._declared)
        self._orphans = {
            entry.id: why
            for entry in undeclared
            if scope and (why := scope.why_within(entry.id, entry.value, self._reach))
        }
        found = (self._observed[id] for id in self._declared if id in self._observed)
        for alias in aliases(map(self._observed.__getitem__, self._orphans), found):
            del self._orphans[alias]
        self._lineage = Lineage(self._observed, observation.coverage, self._is_namespaced)
        self._renamed = renamed_gaps(self._desired)
        self._records = installed_records(self._observed[id] for id in self._orphans)
        self._converted_by_webhook = {
            kind_defined_by(entry.value)
            for entry in observation.entries
            if entry.id[:2] == CRD and child(entry.value, "spec", "conversion").get("strategy") == "Webhook"
        }
        self._makers: dict[str, list[str]] = {}
        for id in sorted(id for id in self._declared if id[:2] in MAKE_UNOWNED_OBJECTS):
            self._makers.setdefault(id.namespace, []).append(f"{id.kind}/{id.name}")

    def pairing(self) -> Pairing:
        pairs = [self._declared_pair(entry) for entry in self._desired]
        pairs += [self._orphan_pair(self._observed[id], why) for id, why in self._orphans.items()]
        searched = self._scope.describe(self._reach if self._live else None)
        findings = scope_gaps(self._scope, self._reach, self._observation)
        kinds = None if self._live else lambda: (each.kind for each in self._catalog.kinds())
        findings += scope_typos(self._scope, [*self._desired, *self._observed.values()], kinds)
        return Pairing(pairs, searched, findings, self._warnings(), offspring=OFFSPRING)

    def _placed(self, declaration: Declaration) -> list[Entry]:
        entries = declaration.entries
        if ROOTS in declaration.details:
            entries = each_once_in_the_cluster(entries, self._is_namespaced)
        return in_their_scope(entries, self._catalog, self._unscoped)

    def _fitting(self, entries: list[Entry]) -> list[Entry]:
        """An object that contradicts its CRD refuses the run, unless it is one of the many that applications deploy."""
        misfits = misshapen_custom(entries, self._observed, self._served)
        if refused := [one for each in entries if not is_followed(each) for one in misfits.get(each.id, ())]:
            raise InputError(refused)
        return [set_aside(each, misfits[each.id][0]) if each.id in misfits else each for each in entries]

    def _declared_pair(self, desired: Entry) -> Pair:
        observed = self._observed.get(desired.id)
        gap = _UNNAMED if has_generated_name(desired) else self._observation.coverage.gap(*desired.id)
        if unreproducible := unreproducible_gap(desired):
            return self._pair(desired, observed, desired, unreproducible)
        # If the read failed, an object that was returned all the same is not trusted.
        if observed is None or (gap and gap.code == "unreadable"):
            return self._pair(desired, None, desired, gap or _expiry_gap(desired))
        if desired.id[:2] == autoscalers.KIND:
            desired, observed = autoscalers.in_one_version(desired, observed)
        return self._pair(desired, observed, observed, self._version_gap(desired, observed))

    def _orphan_pair(self, observed: Entry, why: str) -> Pair:
        pair = self._pair(None, observed, observed, self._renamed.get(observed.id[:3]))
        pair.why_orphan = why
        if pair.facts["owner"] == "declared" and self._scope.claims.generating_set(observed.id, observed.value):
            # Each Application that follows from a rendered set is declared, so this one does not follow from it.
            pair.facts = {**pair.facts, "owner": "none"}
        elif pair.facts["owner"] == "missing":
            pair.why_orphan += ", and owned by an object that does not exist,"
        elif pair.facts["owner"] == "unobserved":
            pair.gap = pair.gap or self._lineage.owner_gap(observed)
        pair.facts = {**pair.facts, "declaredOwners": self._makers.get(observed.id.namespace, [])}
        return pair

    def _pair(self, desired: Entry | None, observed: Entry | None, known: Entry, gap: Gap | None) -> Pair:
        id, version = known.id, version_of(known.value)
        served = self._served.kind(id.group, id.kind, version)
        facts: dict[str, Any] = {
            "version": version,
            "builtin": bool(served and served.builtin),
            "plural": served.plural if served else None,
            "statusSubresource": served.has_status if served else None,
            "owner": self._lineage.owner_fact(known, self._declared, self._orphans),
            "declaredOwners": [],
            "replacedKeys": replaced_keys(observed) if observed else [],
            "switchedOff": self._records.get(id) in self._scope.switched_off,
            "calledHealthy": desired is not None and is_called_healthy(desired, self._observed),
        }
        schema = self._catalog.schema(id.group, version, id.kind)
        return Pair(
            id, desired, (observed,) if observed else (), schema, labels_of((desired or known).value), facts, gap
        )

    def _is_namespaced(self, group: str, kind: str) -> bool:
        known = self._catalog.kind(group, kind)
        return known.namespaced if known else (group, kind) not in self._unscoped

    def _version_gap(self, desired: Entry, observed: Entry) -> Gap | None:
        wanted, got = version_of(desired.value), version_of(observed.value)
        if wanted != got and self._live:
            message = f"is declared in {wanted} but observed in {got}; the server may not serve {wanted}"
            return Gap("not-comparable", message, f"Declare it in {got}, or observe again with this declaration.")
        if wanted == got or desired.id[:2] not in self._converted_by_webhook:
            return None
        message = f"is declared in {wanted} but observed in {got}, and only its webhook can convert between them"
        return Gap("not-comparable", message, f"Capture it as {desired.id.kind}.{wanted}.{desired.id.group}.")

    def _warnings(self) -> list[str]:
        assumed = [entry.id for entry in self._desired if entry.id.namespace and NAMESPACE_ASSUMED in entry.notes]
        if not assumed:
            return []
        first, others = f"{assumed[0].kind} {assumed[0].name}", len(assumed) - 1
        subject = f"{first} and {others:,} more name" if others else f"{first} names"
        return [f"{subject} no namespace, so `default` is assumed; set it with --namespace"]


def _expiry_gap(absent: Entry) -> Gap | None:
    expires = (
        absent.id[:2] == ("batch", "Job") and child(absent.value, "spec").get("ttlSecondsAfterFinished") is not None
    )
    return _EXPIRED if expires else None
