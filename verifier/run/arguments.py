"""The command-line arguments that would ask a question again."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

from verifier.run.options import Options
from verifier.run.request import Request

_FLAGS = {
    **{name: f"--{name}" for name in ("project", "domain", "desired", "observed", "plan", "context", "kubeconfig")},
    **{name: f"--{name}" for name in ("namespace", "selector", "enable", "disable", "cel", "lock")},
    "policies": "--policy",
    "packs": "--pack",
    "secret_key_file": "--secret-key-file",
}


def with_arguments(request: Request, options: Options) -> Request:
    return replace(request, question=replace(request.question, arguments=_arguments(options)))


def _arguments(options: Options) -> list[str] | None:
    """None if an input was given as an object, or by `--target`, whose values may hold a credential."""
    if options.target:
        return None
    words = [] if options.environment is None else [options.environment]
    for name, flag in _FLAGS.items():
        given: Any = getattr(options, name)
        for value in () if given is None else given if isinstance(given, list | tuple) else [given]:
            if not isinstance(value, str | os.PathLike):
                return None
            text = os.fspath(value)
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return [*words, "--complete"] if options.complete else words
