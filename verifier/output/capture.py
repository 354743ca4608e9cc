"""What `observe` and `init` say about the files that they wrote."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verifier.formats.report import finding_to_json
from verifier.output.findings import described
from verifier.output.text import counted, plain_lines
from verifier.reading.value_text import as_yaml
from verifier.run.capture import Capture


def snapshot_summary(read: Capture, snapshot: Mapping[str, Any], file: str) -> dict[str, Any]:
    return {
        "format": "verifier.observed/v1",
        "file": file,
        "objects": len(read.case.observation.entries),
        **{key: snapshot[key] for key in ("digest", "environment", "target", "started", "ended", "keyId")},
        "findings": [finding_to_json(each) for each in read.findings],
    }


def render_snapshot(read: Capture, file: str) -> str:
    observation, whose = read.case.observation, "your key" if read.case.key_id else "this machine's key"
    secrets = f"digests under {whose}" if read.key_id else "no digests, as this machine could keep no key"
    lines = [
        f"Wrote {file}: {counted(len(observation.entries), 'object')}" + (", incomplete" if read.findings else ""),
        f"  Target: {described(observation.target) or 'not identified'}",
        f"  Secrets: {secrets}",
    ]
    return plain_lines(lines)


def export_summary(read: Capture, folder: str, files: list[str]) -> dict[str, Any]:
    return {"format": "verifier.exported/v1", "folder": folder, "files": files, "unreadable": read.failures}


def render_export(summary: Mapping[str, Any]) -> str:
    if summary["unreadable"]:
        return "Wrote nothing: not everything could be read\n"
    return plain_lines([f"Wrote {summary['folder']}: {counted(len(summary['files']), 'file')}"])


def new_environment_to_json(file: str, name: str, environment: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    return {"format": "verifier.init/v1", "file": file, "name": name, "environment": environment, "notes": notes}


def render_new_environment(
    file: str, name: str, environment: dict[str, Any], notes: list[str], file_was_named: bool
) -> str:
    written = [f"  {line}" for line in as_yaml(environment).splitlines()]
    where = f" --project {file}" if file_was_named else ""
    return plain_lines([f"Added {name} to {file}:", *written, *notes, f"Next: verifier verify {name}{where}"])
