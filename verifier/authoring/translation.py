"""Have a domain translate other tools' rules, and hand on only policies that load."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from verifier.domain.capabilities import Translation
from verifier.model.errors import InputError, Problem, usage_error
from verifier.reading import Document, find_files, read_all, read_file
from verifier.reading.limits import LIMIT_EXCEEDED
from verifier.run.context import library_for
from verifier.run.request import Request
from verifier.system import plugins


def imported(paths: Sequence[str], domain: str) -> Translation:
    """Raises InputError, also if the files hold no rules."""
    translator = plugins.new_domain(domain)
    documents, unread = _read(paths, translator.mentions_rules)
    result = translator.translate(documents)
    result.untranslated += unread
    if not (result.policies or result.untranslated or result.notes):
        raise usage_error("these files hold no rules to import", "docs/policies.md lists what is read.")
    valid = []
    for policy, origin in result.policies:
        try:
            library_for(Request(policies=[policy], domain=domain))
        except InputError as error:
            for each in error.problems:
                message = f"{policy['metadata']['name']}: {each.message}"
                result.untranslated.append(Problem(message, "Write this policy by hand.", origin.file, origin.line))
        else:
            valid.append((policy, origin))
    return replace(result, policies=valid)


def _read(paths: Sequence[str], mentions_rules: Callable[[str], bool]) -> tuple[list[Document], list[Problem]]:
    """A repository also holds templates. One that was only found in a folder is listed if it may hold rules."""
    found = find_files(paths)
    documents, unread = read_all(each.path for each in found if each.named), []
    for path in (each.path for each in found if not each.named):
        try:
            documents += read_file(path)
        except InputError as error:
            first = error.problems[0]
            if first.code in ("unreadable-file", LIMIT_EXCEEDED):
                raise
            # Without its zero bytes, UTF-16 can be searched too.
            if mentions_rules(Path(path).read_bytes().replace(b"\0", b"").decode(errors="replace")):
                unread.append(replace(first, message=f"the rules in this file were not read: {first.message}"))
    return documents, unread


def as_yaml(result: Translation) -> str:
    """The policies as YAML, with a comment for each rule that could not be translated."""
    heading = "".join(
        f"# Not translated: {str(problem).encode('unicode_escape').decode()}\n" for problem in result.untranslated
    )
    return heading + yaml.dump_all(
        [policy for policy, _ in result.policies], Dumper=_Dumper, sort_keys=False, width=120
    )


class _Dumper(yaml.SafeDumper):
    """Keeps the lines of a long expression as its author wrote them."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
