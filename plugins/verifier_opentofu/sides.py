"""A plan as an observation that carries both sides."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from verifier.plugin import Coverage, Document, Entry, Observation, Place, ResourceId, Sealer
from verifier_opentofu.blocks import Blocks
from verifier_opentofu.format import ResourceChange, TofuChange, TofuObjectChange, block_address, read_plan
from verifier_opentofu.secrets import Secrets, below, marks_of, planned

PLANNED = "(planned)"
"""The namespace of the entries that hold the desired side."""
_ACTIONS: dict[tuple[str, ...], str] = {
    **{(action,): action for action in ("no-op", "create", "read", "update", "delete", "forget")},
    **dict.fromkeys([("delete", "create"), ("create", "delete"), ("forget", "create")], "replace"),
    ("create", "forget"): "replace",
}
Key = tuple[str, str | None]


def observation_of(
    document: Document, sealer: Sealer, *, folder: Path | None = None, vouched: bool = False
) -> Observation:
    """Read both sides of a plan.

    `folder` is where verifier ran the plan itself, without `-target`. `vouched` says that the user passed
    `--complete`, which counts only where the plan does not show whether it is whole.
    """
    return _PlanReader(document, sealer, folder, vouched).observation()


def _same(left: Any, right: Any) -> bool:
    return json.dumps(left, sort_keys=True, default=repr) == json.dumps(right, sort_keys=True, default=repr)


def _differing(left: Any, right: Any) -> list[str]:
    return sorted(key for key in {*(left or ()), *(right or ())} if not _same(below(left, key), below(right, key)))


class _PlanReader:
    def __init__(self, document: Document, sealer: Sealer, folder: Path | None, vouched: bool) -> None:
        self._document = document
        self._plan = read_plan(document)
        # Terraform says `complete`. OpenTofu does not.
        self._untargeted = folder is not None or (self._plan.complete and "complete" in self._plan.model_fields_set)
        self._folder = folder
        self._blocks = Blocks(folder or Path(document.file).parent, self._plan.configuration.root_module)
        self._vouched = vouched or self._untargeted
        self._secrets = Secrets(self._plan, sealer)
        self._shown = self._secrets.shown_address
        self._entries: list[Entry] = []
        self._warnings: list[str] = []

    def observation(self) -> Observation:
        plan = self._plan
        drifts = {(each.address, each.deposed): each for each in plan.resource_drift if each.mode == "managed"}
        for index, each in enumerate(plan.resource_changes):
            # A check block reads its own data source again in every apply.
            waits = each.change.actions == ["read"] and each.action_reason != "read_because_check_nested"
            if each.mode not in ("data", "ephemeral") or waits:
                drift = drifts.pop((each.address, each.deposed), None)
                self._add_change(each, drift.change if drift else None, self._place("resource_changes", index))
        left_out = self._add_left_out(drifts)
        for name, change in plan.output_changes.items():
            if change.actions != ["no-op"]:
                self._add_change(_as_resource(name, change), None, self._place("output_changes", name))
        reasons = {
            "it says that it is not complete": not plan.complete and not plan.errored,
            "some changes are deferred": plan.deferred_changes,
            "it invokes actions, which cannot be compared": plan.action_invocations,
            "it leaves resources out, as a targeted or refresh-only plan does": left_out and not plan.errored,
        }
        checks = [each for check in plan.checks for each in check.instances or [check]]
        checks += [each for each in plan.checks if each.instances and all(i.status == "pass" for i in each.instances)]
        details = {
            "errored": plan.errored,
            "incomplete": [reason for reason, holds in reasons.items() if holds],
            "checks": {self._shown(each.address.to_display): each.status for each in checks if each.status != "pass"},
        }
        return Observation(self._entries, Coverage(otherwise="complete"), details=details, warnings=self._warnings)

    def _place(self, *path: str | int) -> Place:
        return Place(self._document.file, self._document.line_of(path))

    def _add_change(self, resource: ResourceChange, drift: TofuChange | None, place: Place) -> None:
        change = resource.change
        action = _ACTIONS.get(tuple(change.actions), "other")
        before, after, saved = change.before, planned(change.after, change.after_unknown), drift and drift.before
        if action == "no-op" and before is None and after is None:
            return
        outside = _differing(saved, drift.after) if drift and saved and drift.after else []
        changing = _differing(before, after) if isinstance(after, dict) else []
        accepted = [key for key in outside if key not in changing] if isinstance(after, dict) else []
        notes = {
            "action": action,
            "reason": resource.action_reason,
            "outside": outside,
            "accepted": accepted,
            "reconfigured": [key for key in changing if not saved or not _same(below(saved, key), below(after, key))],
            "deletedOutside": bool(drift and drift.after is None),
            "deposed": bool(resource.deposed),
        }
        marks = marks_of(change) + marks_of(drift)
        before, after, saved = self._secrets.seal(resource.address, [before, after, saved], marks)
        if action in ("delete", "forget"):
            before, after = before or {}, None
        elif action == "create":
            before, after = None, after if isinstance(after, dict) else {}
        elif action in ("read", "other") or not (isinstance(before, dict) and isinstance(after, dict)):
            before, after, notes["gap"] = None, {}, "read" if action == "read" else "other"
        else:
            after |= {key: saved.get(key) for key in accepted}
            self._add_lifecycle(resource, action, changing, before, after)
        self._add(resource.type, (resource.address, resource.deposed), before, after, notes, place)

    def _add_lifecycle(
        self, resource: ResourceChange, action: str, changing: list[str], before: dict[str, Any], after: dict[str, Any]
    ) -> None:
        """What is planned but shows in no attribute. No provider may have an attribute named `lifecycle`."""
        change, facts = resource.change, dict[str, tuple[Any, Any]]()
        forced = any(below(path, 0) in changing for path in change.replace_paths)
        forced = forced and resource.action_reason in ("", "replace_because_cannot_update")
        if (action == "replace" and not forced) or (action == "update" and not changing):
            facts["action"] = action, "no-op"
        if resource.previous_address not in (None, resource.address):
            facts["address"] = self._shown(resource.previous_address or ""), self._shown(resource.address)
        if change.importing is not None:
            facts["imported"] = False, True
        if facts:
            before["lifecycle"], after["lifecycle"] = ({key: two[at] for key, two in facts.items()} for at in (0, 1))

    def _add_left_out(self, drifts: dict[Key, ResourceChange]) -> bool:
        """The configured resources for which the plan has no action, not even `no-op`."""
        plan, place = self._plan, Place(self._document.file)
        seen = {(each.address, each.deposed) for each in plan.resource_changes}
        stored = [each for each in plan.prior_state.values.root_module.walk() if each.mode == "managed"]
        missing = {(each.address, each.deposed_key): each.type for each in stored}
        missing = {key: kind for key, kind in missing.items() if key not in seen}
        blocks = {block_address(address) for address, _ in (*seen, *missing)}
        optional = set()
        for prefix, module, module_is_optional in plan.configuration.root_module.walk():
            for block in module.resources:
                if block.mode != "managed" or (address := prefix + block.address) in blocks:
                    continue
                # A `for_each` made only of functions and constants does not show in the configuration.
                if module_is_optional or block.may_be_empty or self._untargeted:
                    optional.add(address)
                    if not self._vouched and block.count_expression != {"constant_value": 0}:
                        self._add(block.type, (address, None), None, {}, {"gap": "no-instance"}, place)
                elif not any(block_address(each) == address for each, _ in drifts):
                    missing[address, None] = block.type
        if optional:
            self._warnings.append(f"the plan has no instance of {', '.join(sorted(optional))}")
        configured = {
            prefix + each.address for prefix, m, _ in plan.configuration.root_module.walk() for each in m.resources
        }
        for key, each in drifts.items():
            drift = each.change
            still_wanted = block_address(each.address) in configured - optional - blocks
            if key in missing or (drift.after is None and still_wanted):
                missing[key] = each.type
        for key, kind in missing.items():
            found = drifts[key].change if key in drifts else None
            if found and found.before and (outside := _differing(found.before, found.after)):
                saved, live = self._secrets.seal(key[0], [found.before, found.after], marks_of(found))
                notes = {"outside": outside if live else [], "deletedOutside": live is None}
                self._add(kind, key, live, saved, notes, place)
            else:
                self._add(kind, key, None, {}, {"gap": "left-out"}, place)
        return bool(missing)

    def _add(self, kind: str, key: Key, observed: Any, desired: Any, notes: dict[str, Any], place: Place) -> None:
        name = self._shown(key[0]) + (f" (deposed {key[1]})" if key[1] else "")
        # The plan of a folder was a temporary file, so its lines cannot be cited.
        origin = self._blocks.declaring(key[0]) or (Place(str(self._folder)) if self._folder else place)
        for namespace, value in (("", observed), (PLANNED, desired)):
            if value is not None:
                self._entries.append(Entry(ResourceId("", kind, namespace, name), value, origin, notes=notes))


def _as_resource(name: str, change: TofuChange) -> ResourceChange:
    fields = ("before", "after", "after_unknown", "before_sensitive", "after_sensitive")
    wrapped: dict[str, Any] = {field: {"value": getattr(change, field)} for field in fields}
    whole = TofuObjectChange(actions=change.actions, **wrapped)
    return ResourceChange(address=f"output.{name}", mode="output", type="output", change=whole)
