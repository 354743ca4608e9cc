"""The objects that a release should have, by its records alone."""

from __future__ import annotations

from verifier.plugin import Entry
from verifier_kubernetes.objects.helm_hooks import is_hook, must_exist
from verifier_kubernetes.records.history import Contents


def installed_objects(contents: Contents) -> list[Entry]:
    """The newest manifest, and what each of its hooks left when it last ran. Raises UnreadableRecord."""
    latest = contents.objects(contents.latest)
    entries = [entry for entry in latest if not is_hook(entry)]
    hooks = {entry.id for entry in latest} - {entry.id for entry in entries}
    for id, record in contents.last_runs.items() if hooks else ():
        if id in hooks:
            entries += [must_exist(entry) for entry in contents.objects(record) if entry.id == id]
    return entries
