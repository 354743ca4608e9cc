"""Have a domain translate other tools' rules, and hand on only policies that load."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import yaml

from verifier.domain.capabilities import Translation
from verifier.model.errors import InputError, Problem, usage_error
from verifier.reading import read_all
from verifier.run.context import library_for
from verifier.run.request import Request
from verifier.system import plugins


def imported(paths: Sequence[str], domain: str) -> Translation:
    """Raises InputError, also if the files hold no rules."""
    result = plugins.new_domain(domain).translate(read_all(paths))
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


def as_yaml(result: Translation) -> str:
    """The policies as YAML, with a comment for each rule that could not be translated."""
    heading = "".join(
        f"# Not translated: {str(problem).encode('unicode_escape').decode()}\n" for problem in result.untranslated
    )
    return heading + yaml.safe_dump_all([policy for policy, _ in result.policies], sort_keys=False, width=120)
