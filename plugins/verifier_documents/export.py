"""Observed objects as files that can be committed, and read back as the desired side."""

from __future__ import annotations

import json
import re

from verifier.plugin import InputError, Observation, Problem, ResourceId, Tools, digest, parse
from verifier_documents.identities import Identities
from verifier_documents.references import referenced

_PLAIN = re.compile(r"[a-z0-9][a-z0-9._-]{0,79}")


def files_of(observation: Observation, tools: Tools) -> dict[str, str]:
    identities, variables, files = Identities(tools.normalization()), set[str](), {}
    for entry in sorted(observation.entries, key=lambda entry: entry.id):
        value = referenced(tools.stable(entry), entry.id[1:], variables)
        document = identities.as_document(entry.id.kind, value)
        text = files[_path(entry.id)] = json.dumps(document, indent=2) + "\n"
        if [each.id for each in identities.find(parse(text, "<export>")).entries] != [entry.id]:
            next_step = f"Give {entry.id.kind} an `identity` with `listedIn`, whose fields are compared and not secret."
            raise InputError(Problem(f"the file for {entry.id} would not be read back as that object", next_step))
    return files


def _path(id: ResourceId) -> str:
    folders = [id.kind if re.fullmatch(r"[A-Za-z0-9]{1,80}", id.kind) else _segment(id.kind)]
    folders += [_segment(id.namespace)] if id.namespace else []
    return "/".join([*folders, f"{_segment(id.name)}.json"])


def _segment(text: str) -> str:
    """A safe file name. A target's names could leave the folder, hide the file, or differ only by case."""
    if _PLAIN.fullmatch(text) and not text.endswith(".json"):
        return text
    readable = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:60]
    return f"{readable}_{digest(text)[-12:]}"
