"""The product's effective settings, each with its source."""

from __future__ import annotations

import os
from typing import Any

from verifier.project.file import Project
from verifier.run.options import Options
from verifier.run.run import Request
from verifier.secrets.masks import MASK, shown_value

_VARIABLES = {
    "actor": "VERIFIER_ACTOR",
    "spool": "VERIFIER_SPOOL",
    "debug": "VERIFIER_DEBUG",
    "noColor": "NO_COLOR",
    "keyPassphrase": "VERIFIER_KEY_PASSPHRASE",
}


def effective_settings(options: Options, project: Project | None, request: Request) -> list[dict[str, Any]]:
    question = request.question

    def row(name: str, value: Any, flag: object = None, *, keys: tuple[str, ...] = (), variable: str = "") -> Any:
        found = {"name": name, "value": shown_value(value if value is None else str(value)), "source": "default"}
        if flag:
            return found | {"source": "flag"}
        for steps in (("environments", options.environment or "", *(keys or (name,))), keys or (name,)):
            if project and _holds(project.document.value, steps):
                return found | {"source": "file", "from": f"{project.file}:{project.document.line_of(steps)}"}
        if given := os.environ.get(variable):
            shown = MASK if "PASSPHRASE" in variable else shown_value(given)
            return found | {"value": shown, "source": "environment", "from": variable}
        return found

    kubeconfig = question.target.get("kubeconfig", "~/.kube/config")
    return [
        row("project", project and project.file, options.project),
        row("domain", request.domain, options.domain),
        row("cel", request.cel, options.cel),
        row("policies", ", ".join(map(str, request.policies)) or None, options.policies),
        row("packs", ", ".join(request.packs) or None, options.packs),
        *(row(key, _chosen(request, key), getattr(options, key)) for key in ("enable", "disable")),
        row("lock", request.lock, options.lock),
        row("ledger", project and project.ledger and project.ledger.partition("?")[0]),
        row("trust", project and project.trust),
        row("maxAge", project.environment(options.environment).max_age if project and options.environment else None),
        row("secretKeyFile", request.secret_key_file),
        row("kubeconfig", kubeconfig, keys=("target", "kubeconfig"), variable="KUBECONFIG"),
        *(row(name, None, variable=variable) for name, variable in _VARIABLES.items()),
    ]


def _chosen(request: Request, key: str) -> str | None:
    selections = (request.written_selection and request.written_selection[0], request.selection)
    return ", ".join(name for each in selections if each for name in getattr(each, key)) or None


def _holds(value: Any, steps: tuple[str, ...]) -> bool:
    return not steps or (isinstance(value, dict) and bool(value.get(steps[0])) and _holds(value[steps[0]], steps[1:]))
