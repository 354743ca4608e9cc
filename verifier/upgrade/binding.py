"""Record decisions, bind an upgrade, and check that bound versions still have their digests."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from verifier.model.errors import InputError, Problem, one_value_each, usage_error
from verifier.secrets.masks import masked_text
from verifier.secrets.sealer import Sealer
from verifier.upgrade import records
from verifier.upgrade.assessment import Assessment, Upgrade
from verifier.upgrade.folders import Folder, key_id, read_folder
from verifier.upgrade.records import Binding, ConflictDecision, ConflictSpot, Content, PackageRelease

UNBOUND = "the data of Secrets is not bound, nor is any masked value: without a secret key, they may change unnoticed"


def version_of(folder: Folder) -> str:
    return os.path.basename(os.path.abspath(folder.path))


def beside(file: str, path: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(file), path))


def sealer_for(binding: Binding, file: str, sealer: Sealer) -> Sealer:
    """The sealer to check this binding with. Its digests can be compared only under the key that made them."""
    if binding.key_id is None:
        return Sealer()
    if binding.key_id != key_id(sealer):
        raise InputError(Problem("the binding was made with another secret key", "Use that key.", file))
    return sealer


def continued(upgrade: Upgrade, binding: Binding, file: str) -> Upgrade:
    """The upgrade as the next step of this binding. Raises InputError if a locked version changed."""
    sealer = sealer_for(binding, file, upgrade.sealer)
    given = {version_of(each): each for each in (upgrade.old, upgrade.new)}
    problems = []
    for release in binding.lineage:
        path = beside(file, release.path)
        folder = given.get(release.version) or (read_folder(path) if os.path.isdir(path) else None)
        if folder and (folder.unread or folder.digest(sealer) != release.digest):
            message = f"version {release.version} is locked by {file}, and its folder has changed"
            problems.append(Problem(message, "Restore it, and release the change as a new version.", folder.path))
    if problems:
        raise InputError(problems)
    old, new = version_of(upgrade.old), version_of(upgrade.new)
    if (old, new) == (binding.previous.version, binding.standard.version):
        return replace(upgrade, reopened=binding.reopened)
    if old != binding.standard.version:
        message = f"{file} binds version {binding.standard.version}, not {old}"
        raise usage_error(message, "Pass the bound version's folder as --old.")
    return replace(upgrade, reopened=binding.unsettled)


def decide(
    assessment: Assessment, choices: Sequence[str], reason: str, recorded: list[ConflictDecision]
) -> list[ConflictDecision]:
    """Each choice is `ID=standard` or `ID=overlay`."""
    conflicts, decisions = {each.id: each for each in assessment.conflicts}, {each.conflict: each for each in recorded}
    one_value_each((choice.partition("=")[::2] for choice in choices), "--decide")
    for choice in choices:
        id, _, take = choice.partition("=")
        if id not in conflicts or take not in ("standard", "overlay"):
            message = f"`{choice}` is not ID=standard or ID=overlay for a present conflict"
            raise usage_error(message, "Run it without --decide to list the conflicts.")
        if (conflict := conflicts[id]).needs_key:
            raise usage_error(
                f"a decision on {conflict.object} cannot be tied to its secrets", "Pass --secret-key-file."
            )
        fields = {"object": conflict.object, "path": conflict.path, "conflict": id, "take": take}
        decisions[id] = ConflictDecision.model_validate(fields | {"reason": masked_text(reason)})
    return list(decisions.values())


def bind(upgrade: Upgrade, assessment: Assessment, earlier: Binding | None, file: str) -> Binding | None:
    """Write the binding and return it. If a conflict is open or anything is unknown, write nothing and return None."""
    if assessment.exit_code:
        return None
    if not upgrade.sealer.durable and (holders := upgrade.policy_secrets()):
        raise usage_error(f"only a key can bind what a policy calls secret in {holders[0]}", "Pass --secret-key-file.")

    def content(folder: Folder) -> dict[str, str]:
        path = os.path.relpath(folder.path, os.path.dirname(file) or os.curdir).replace(os.sep, "/")
        return {"path": path, "digest": folder.digest(upgrade.sealer)}

    old, new = (PackageRelease(version=version_of(each), **content(each)) for each in (upgrade.old, upgrade.new))
    if old.version == new.version and old.digest != new.digest:
        raise usage_error(f"two different folders are both version {new.version}", "Name each folder by its version.")
    if earlier and earlier.key_id != key_id(upgrade.sealer):
        raise usage_error(f"{file} was made without a secret key", "Leave the key out, or start a new binding.")
    lineage = {each.version: each for each in [*(earlier.lineage if earlier else ()), old, new]}
    decided = [(each, each.decision) for each in assessment.conflicts if each.decision]
    binding = records.new_binding(
        standard=new,
        previous=old,
        overlay=Content(**content(upgrade.overlay)),
        decisions=[decision for _, decision in decided],
        reopened=list(upgrade.reopened),
        unsettled=[
            ConflictSpot(object=each.object, path=each.path)
            for each, decision in decided
            if decision.take == "standard" or _kept_from_old(each.values)
        ],
        lineage=list(lineage.values()),
        keyId=key_id(upgrade.sealer),
    )
    records.write(file, binding)
    return binding


def _kept_from_old(values: dict[str, object]) -> bool:
    """Whether the kept value is a map or list with parts of the old version, which the next upgrade will not read."""
    kept = values.get("overlay")
    return isinstance(kept, dict | list) and "old" in values and type(values.get("new")) is not type(kept)


def bound_upgrade(binding: Binding, file: str, sealer: Sealer) -> Upgrade:
    """The folders as they were bound. Raises InputError if any has changed."""
    old, new, overlay = (
        read_folder(beside(file, each.path)) for each in (binding.previous, binding.standard, binding.overlay)
    )
    upgrade = continued(Upgrade(old, new, overlay, sealer_for(binding, file, sealer)), binding, file)
    if overlay.unread or overlay.digest(upgrade.sealer) != binding.overlay.digest:
        next_step = "Restore it, or bind it again with `verifier config upgrade --bind`."
        raise InputError(Problem(f"the overlay has changed since {file} was written", next_step, overlay.path))
    return upgrade
