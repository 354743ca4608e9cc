"""Read a container engine through its Unix socket. It sends only GET, and only to the address that it is given."""

from __future__ import annotations

import http.client
import json
import socket
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from verifier.plugin import (
    ANY,
    Coverage,
    Declaration,
    Entry,
    EvidenceError,
    InputError,
    Observation,
    Problem,
    Question,
    Read,
)
from verifier_compose.containers import entry_of
from verifier_compose.engine_settings import engine_defaults
from verifier_compose.proxies import client_proxies
from verifier_compose.services import MALFORMED
from verifier_compose.settings import check_target, pins_the_engine
from verifier_compose.shared_parts import named_containers
from verifier_compose.vocabulary import CONTAINER, IMAGE, PROJECT_LABEL

_SECONDS = 30
_MOST_BYTES = 64 * 2**20
_NOT_AN_ENGINE = "the answer is not that of a container engine"


class Engine:
    def __init__(self, question: Question) -> None:
        address = question.target.get("engine")
        if not isinstance(address, str) or not address.startswith("unix://") or address == "unix://":
            message = "target.engine must be unix:// and a socket's path; no default or DOCKER_HOST is ever used"
            next_step = "Pass --target engine=unix:///PATH, or a dump with --observed."
            raise InputError(Problem(message, next_step, code="bad-usage"))
        self.path = (question.base / address.removeprefix("unix://")).absolute()
        self._limits_swap: bool | None = None
        self._defaults: dict[str, str] = {}

    def get(self, path: str) -> Any:
        """The JSON at that path, or None for a 404. An error's text may quote a secret, so it is not shown."""
        connection = http.client.HTTPConnection("engine")
        try:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(_SECONDS)
            connection.sock.connect(str(self.path))
            connection.request("GET", path)
            answer = connection.getresponse()
            if answer.status == 404:
                return None
            if answer.status != 200:
                raise EvidenceError(f"the engine answered {answer.status}")
            return json.loads(answer.read(_MOST_BYTES))
        except OSError as error:
            raise EvidenceError(f"the engine cannot be reached: {error.strerror or 'no answer'}") from None
        except (http.client.HTTPException, ValueError, RecursionError):
            raise EvidenceError(_NOT_AN_ENGINE) from None
        finally:
            connection.close()

    def identify(self) -> dict[str, str]:
        found = {"server": f"unix://{self.path}"}
        try:
            info, parts = self.get("/info"), self.get("/version").get("Components") or ()
            self._limits_swap = info.get("SwapLimit")
            self._defaults = engine_defaults(info)
            # Podman makes up a new ID for every answer.
            stable = not any("podman" in part["Name"].lower() for part in parts)
            told = {"id": stable and info.get("ID"), "name": info.get("Name"), "dataRoot": info.get("DockerRootDir")}
        except EvidenceError as error:
            return found | {"problem": str(error)}
        except MALFORMED:
            return found | {"problem": _NOT_AN_ENGINE}
        found |= {key: value for key, value in told.items() if value and isinstance(value, str)}
        if pins_the_engine(found):
            found["proof"] = "id" if "id" in found else "name-root"
        return found

    def containers(self, project: str, named: Iterable[str]) -> list[Entry]:
        """The containers of the project, and the other containers that its services refer to."""
        selector = quote(json.dumps({"label": [f"{PROJECT_LABEL}={project}"]}))
        listed = self.get(f"/containers/json?all=1&filters={selector}")
        if not isinstance(listed, list):
            raise EvidenceError(_NOT_AN_ENGINE)
        found = [self.get(f"/containers/{quote(each['Id'], safe='')}/json") for each in listed]
        if None in found:
            raise EvidenceError("a container was removed while the project was read")
        others = (self.get(f"/containers/{quote(name, safe='')}/json") for name in named if name.strip("."))
        proxies = client_proxies()
        entries = [
            entry_of(each, proxies) for each in {each["Id"]: each for each in (*found, *filter(None, others))}.values()
        ]
        for entry in entries:
            entry.value["status"]["engine_defaults"] = dict(self._defaults)
        for entry in entries if isinstance(self._limits_swap, bool) else ():
            entry.value["status"]["limits_swap"] = self._limits_swap
        return entries

    def image(self, reference: str) -> Entry | None:
        if ".." in reference.split("/"):
            return None
        found = self.get(f"/images/{quote(reference, safe='/:@')}/json")
        return None if found is None else entry_of(found)


def observe(question: Question, declaration: Declaration) -> Observation:
    started, engine = datetime.now(UTC), Engine(question)
    target = engine.identify()
    objections = check_target(question.target, target)
    target["pinned"] = "yes" if pins_the_engine(question.target) and not objections else "no"
    project = declaration.details.get("project", ANY)
    entries: list[Entry] = []
    warnings: list[str] = []
    failure = target.get("problem") or ("the engine is not shown to be the pinned one" if objections else None)
    if not failure and project != ANY:
        try:
            named = sorted({name for each in declaration.entries for name in named_containers(each.value)})
            containers = engine.containers(project, named)
            names = [each.value["image"]["name"] for each in declaration.entries]
            used = [each.value["image"]["id"] for each in containers]
            entries = containers + list(_images(engine, [*names, *used], warnings).values())
        except EvidenceError as error:
            failure = str(error)
        except MALFORMED:
            failure = _NOT_AN_ENGINE
    next_step = "Check target.engine, and that you may use the socket." if failure else None
    coverage = Coverage([Read("", CONTAINER, project, failure=failure, next_step=next_step)] if project != ANY else [])
    return Observation(entries, coverage, "live", target, started=started, ended=datetime.now(UTC), warnings=warnings)


def _images(engine: Engine, references: list[str], warnings: list[str]) -> Mapping[str, Entry]:
    found: dict[str, Entry] = {}
    for reference in dict.fromkeys(references):
        try:
            image = None if reference in found else engine.image(reference)
        except EvidenceError as error:
            warnings.append(f"the image {reference} could not be read: {error}")
            continue
        if image and image.id.kind == IMAGE:
            names = found.setdefault(image.id.name, image).notes["names"]
            if reference not in names:
                names.append(reference)  # The engine has resolved this name to this image.
    return found
