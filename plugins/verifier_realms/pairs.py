"""Pair the two sides, in dependency order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.plugin import (
    ANY,
    Declaration,
    Entry,
    Finding,
    Gap,
    Observation,
    Pair,
    Pairing,
    Question,
    ResourceId,
    Schema,
    Verdict,
    scope_slips,
)
from verifier_realms.secrets import for_comparison
from verifier_realms.settings import KINDS_POLICY, Kinds, Managed, RealmScope, fits

_SCHEMA = Schema()
_RESOLVE = "Set the variable or create the file, and verify again."


def partners(declared: Sequence[Entry], observed: Sequence[Entry]) -> dict[ResourceId, Entry]:
    """The observed copy of each declared object, found by id or else by name, so a conflict is still compared."""
    by_id = {(*each.id[:3], each.notes["id"]): each for each in observed if "id" in each.notes}
    known = [each for each in declared if "unresolved" not in each.notes]
    found = {each.id: by_id[key] for each in known if (key := (*each.id[:3], each.notes.get("id"))) in by_id}
    taken = {each.id for each in found.values()}
    by_name = {_named(each): each for each in observed if each.id not in taken}
    return {each.id: by_name[each.id] for each in known if each.id in by_name} | found


def pair(declaration: Declaration, observation: Observation, question: Question) -> Pairing:
    kinds = Kinds.read(declaration.details["kinds"], KINDS_POLICY)
    managed = RealmScope.read({"managed": declaration.details.get("managed", [])}, "the scope").managed
    managed += RealmScope.read(dict(question.scope), "the scope").managed
    found = partners(declaration.entries, observation.entries)
    namesakes: dict[ResourceId, list[Entry]] = {}
    for entry in observation.entries:
        namesakes.setdefault(_named(entry), []).append(entry)
    pairing = Pairing([], f"the managed scope ({', '.join(each.realm for each in managed)})" if managed else None)
    for entry in sorted(declaration.entries, key=lambda each: kinds.position(each.id)):
        pairing.pairs.append(_declared(entry, found.get(entry.id), namesakes.get(entry.id, []), observation))

    taken, declared = {each.id for each in found.values()}, {each.id for each in declaration.entries}
    nameless = [each for each in declaration.entries if "unresolved" in each.notes]
    others = [each for each in observation.entries if each.id not in taken]
    noted = []
    for entry in sorted(others, key=lambda each: kinds.position(each.id), reverse=True):
        id = entry.id
        inside = any(each.holds(id.namespace, id.kind, _named(entry).name) for each in managed)
        if not inside and id.kind != kinds.realm:
            noted.append(f"{id.kind} {id.name} in {id.namespace}")
        if any(_may_be(each, id) for each in nameless):
            continue  # That declared object is unknown, and says why.
        if id in declared:
            id = id._replace(name=f"{id.name} ({entry.notes.get('id')})")
        facts = {"managed": inside}
        pairing.pairs.append(Pair(id, None, (entry,), _SCHEMA, facts=facts, why_orphan="in the managed scope"))

    pairing.findings += _doubts(managed, declared, {each.id for each in others}, observation)
    if noted:
        more = f" and {len(noted) - 5:,} more" * (len(noted) > 5)
        pairing.warnings.append(f"only on the server, outside the managed scope: {', '.join(noted[:5])}{more}")
    if strange := sorted({id.kind for id in declared if kinds.step(id.kind) == len(kinds.order)}):
        pairing.warnings.append(f"compared, but placed last, since {KINDS_POLICY} lacks them: {', '.join(strange)}")
    if reason := declaration.details.get("unresolved") or observation.details.get("unresolved"):
        pairing.findings.append(Finding("not-comparable", Verdict.UNKNOWN, f"in tosiam.yaml, {reason}", _RESOLVE))
    return pairing


def _doubts(
    managed: Sequence[Managed], declared: set[ResourceId], others: set[ResourceId], observation: Observation
) -> Iterator[Finding]:
    """Why the managed scope may hold orphans that were not seen."""
    if managed and (gap := observation.coverage.gap(ANY, ANY)):
        yield Finding("scope-not-listed", Verdict.UNKNOWN, f"orphans were not ruled out: {gap.message}", gap.next_step)
    outside = [
        id for id in others if not any(fits([m.realm_glob], id.namespace) and fits(m.kinds, id.kind) for m in managed)
    ]
    for what, part, globs in (
        ("realm", "namespace", [each.realm_glob for each in managed]),
        ("kind", "kind", [glob for each in managed for glob in each.kinds]),
    ):
        known, left_out = ({getattr(id, part) for id in ids} for ids in (declared | others, outside))
        yield from scope_slips(what, globs, known, left_out, lambda name, glob: fits([glob], name))


def _declared(entry: Entry, copy: Entry | None, namesakes: Sequence[Entry], observation: Observation) -> Pair:
    result = Pair(entry.id, entry, (), _SCHEMA, facts={"managed": True})
    if reason := entry.notes.get("unresolved"):
        result.gap = Gap("not-comparable", f"cannot be identified: {reason}", _RESOLVE)
    elif copy is None:
        result.gap = observation.coverage.gap(*entry.id)
    elif copy.notes.get("implied") and len(entry.value) > 1:
        result.gap = Gap("not-observed", "the export has no realm.yaml for it", "Export again.")
    else:
        result.desired, copy = for_comparison(entry, copy)
        result.observed = (copy,)
        own = entry.notes.get("id")
        if rivals := [each.notes["id"] for each in namesakes if each.notes.get("id", own) != own]:
            result.findings = [_conflict(entry, rivals[0])]
    return result


def _conflict(entry: Entry, rival: str) -> Finding:
    message = "the server has this name under another id"
    next_step = "Declare the server's id, or delete that object before you deploy."
    origin = entry.origin
    cited = [{"type": "declaration", "file": origin.file, "line": origin.line_of(["metadata", "id"])}] if origin else []
    return Finding("conflict", Verdict.DRIFT, message, next_step, "$.metadata.id", entry.notes["id"], rival, cited)


def _named(entry: Entry) -> ResourceId:
    return entry.id._replace(name=entry.notes.get("name", entry.id.name))


def _may_be(nameless: Entry, id: ResourceId) -> bool:
    return nameless.id.kind == id.kind and (nameless.id.namespace == id.namespace or "anywhere" in nameless.notes)
