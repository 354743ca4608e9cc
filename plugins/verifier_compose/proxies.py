"""The proxy variables that Docker's clients put in every container, from `proxies` in their `config.json`."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from verifier_compose.services import MALFORMED
from verifier_compose.vocabulary import Map

Proxies = Sequence[Mapping[str, str]]
"""The settings for each engine that the client knows."""
_SETTINGS = {f"{name.upper()}_PROXY": f"{name}Proxy" for name in ("http", "https", "ftp", "no", "all")}


def client_proxies() -> Proxies:
    try:
        folder = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker")
        return [dict(each) for each in json.loads((folder / "config.json").read_bytes())["proxies"].values()]
    except (OSError, RuntimeError, *MALFORMED):
        return []


def proxy_status(environment: Mapping[str, str], proxies: Proxies) -> Map:
    """The names of the proxy variables that a client has set, or may have. It sets each in upper and lower case."""
    given, doubtful = list[str](), list[str]()
    for name, setting in _SETTINGS.items():
        both, values = (name, name.lower()), [each[setting] for each in proxies if each.get(setting)]
        given += [key for key in both if environment.get(key) in values]
        if not proxies and environment.get(name) and environment[name] == environment.get(name.lower()):
            doubtful += both
    return {"client_environment": given, "perhaps_client_environment": doubtful}
