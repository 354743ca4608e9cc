"""Choose environments by name, tenant and label. Entries are not validated here, so a faulty one still gets its row."""

from __future__ import annotations

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from verifier.model.errors import usage_error
from verifier.project.file import Project


def chosen(project: Project, patterns: Sequence[str], tenants: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Raises InputError if a filter matches nothing. No message offers a name: it may be another tenant's."""
    if faulty := [label for label in labels if "=" not in label]:
        raise usage_error(f"--label {faulty[0]} has no value", "Write KEY=VALUE.")
    entries = {name: written(project, name) for name in sorted(project.names)}
    for tenant in tenants:
        if not any(entry["tenant"] == tenant for entry in entries.values()):
            raise usage_error(f"no environment has the tenant `{tenant}`", f"Check --tenant against {project.file}.")
    names = [name for name, entry in entries.items() if not tenants or entry["tenant"] in tenants]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise usage_error(f"no environment matches `{pattern}`", "Check the name, and --tenant.")
    if not (names := matching(project, patterns, tenants, labels)):
        raise usage_error("no environment is chosen", f"Check the filters against {project.file}.")
    return names


def matching(project: Project, patterns: Sequence[str], tenants: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Like `chosen`, but a filter may match nothing."""
    entries = {name: written(project, name) for name in sorted(project.names)}
    wanted = [label.split("=", 1) for label in labels]
    names = [name for name, entry in entries.items() if not tenants or entry["tenant"] in tenants]
    names = [name for name in names if not patterns or any(fnmatchcase(name, each) for each in patterns)]
    return [name for name in names if all(entries[name]["labels"].get(key) == value for key, value in wanted)]


def written(project: Project, name: str) -> dict[str, Any]:
    """The `tenant`, `owner` and `labels` of an entry, valid or not."""
    entry = _entry(project, name)
    labels = {key: _text(value) for key, value in _map(entry.get("labels")).items()}
    return {"tenant": _text(entry.get("tenant")), "owner": _text(entry.get("owner")), "labels": labels}


def reads_a_target(project: Project, name: str) -> bool:
    return not _entry(project, name).get("observed")


def _entry(project: Project, name: str) -> dict[str, Any]:
    return _map(project.document.value["environments"].get(name))


def _map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
