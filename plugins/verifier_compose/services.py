"""A service, as `compose config` prints it, in the compared form."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifier.plugin import Unknowable
from verifier_compose import engine_settings
from verifier_compose import vocabulary as words
from verifier_compose.vocabulary import Map, without_blanks

STEERING = ("attach", "build", "depends_on", "develop", "profiles", "pull_policy")
"""These keys tell Compose what to do, and describe nothing of a container."""
NOT_COMPARED = Unknowable(
    "this declared setting is not compared with the container",
    "Check it another way, and accept it with an ignore rule for the code not-comparable.",
)
_READ_IN_PART = (
    "configs",
    "deploy",
    "healthcheck",
    "logging",
    "networks",
    "ports",
    "secrets",
    "volumes",
    "project.networks",
    "project.volumes",
)
MALFORMED = (AttributeError, KeyError, TypeError, ValueError, IndexError, OverflowError)


def unescaped(value: Any) -> Any:
    """A copy in which `$$` is `$`. A single `$` has not been interpolated, so it raises ValueError."""
    if isinstance(value, dict):
        return {key.replace("$$", "$"): unescaped(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [unescaped(item) for item in value]
    if isinstance(value, str):
        if "$" in value.replace("$$", ""):
            raise ValueError("not interpolated")
        return value.replace("$$", "$")
    return value


def describe(name: str, project: Map, folder: Path | None = None) -> Map:
    """Raises one of MALFORMED unless the project is in the form that `compose config` prints.

    Each setting is taken out of a copy as it is understood, so whatever is left is known to be not compared.
    A seccomp profile is looked for from `folder`.
    """
    project = unescaped({**project, "services": {name: project["services"][name]}})
    (rest,) = project["services"].values()
    if {"env_file", "extends", "label_file"} & rest.keys() or "include" in project:
        raise ValueError("not resolved")
    image = rest.pop("image", None) or (rest["build"] and f"{project['name']}-{name}")
    deploy = rest.get("deploy") or {}
    value = {key: rest.pop(key, None) for key in (*words.IN_CONFIG, *words.IN_HOST_CONFIG, "container_name")}
    value |= _limits(rest, deploy.get("resources") or {})
    ports = [_port(each) for each in rest.get("ports", ())]
    value |= {
        "image": {"name": words.image_name(image)},
        "group_add": [str(each) for each in value["group_add"] or ()],
        "environment": {key: _text(inner) for key, inner in rest.pop("environment", {}).items()},
        "labels": {key: _text(inner) or "" for key, inner in rest.pop("labels", {}).items()},
        "ports": ports,
        "expose": words.exposed([*rest.pop("expose", ()), *(f"{each['target']}/{each['protocol']}" for each in ports)]),
        "volumes": _mounts(rest, project),
        "cap_add": words.capabilities(rest.pop("cap_add", None)),
        "cap_drop": words.capabilities(rest.pop("cap_drop", None)),
        "extra_hosts": sorted(_list(rest.pop("extra_hosts", []), lambda host: host.replace("=", ":", 1))),
        "restart": _restart(rest.pop("restart", None) or "", deploy),
        "working_dir": words.clean_path(value["working_dir"] or ""),
        "dns": _list(value["dns"] or [], words.address),
        "security_opt": _security_options(value["security_opt"], rest, folder),
        "volumes_from": sorted(_list(rest.pop("volumes_from", []), _source_of_volumes)),
        "healthcheck": _healthcheck(rest.get("healthcheck") or {}),
        **_networks(name, rest, project),
    }
    value = without_blanks(value) | engine_settings.declared(rest)
    for key in ("command", "entrypoint"):
        if (given := rest.pop(key, None)) is not None:
            value[key] = _list(given, str)
    value["replicas"] = int(rest.pop("scale", deploy.pop("replicas", 1)))
    if deploy.get("mode") == "replicated":
        del deploy["mode"]
    left = [path for key, inner in rest.items() if key not in STEERING for path in _left_over(key, inner)]
    # A setting may say something by its keys alone, as `models: {chat: null}` does.
    unread = [key for key, inner in rest.items() if inner and key not in (*STEERING, *_READ_IN_PART)]
    left += [key for key in unread if not key.startswith("x-") and not _left_over(key, rest[key])]
    return value | without_blanks({"not_compared": dict.fromkeys(left, NOT_COMPARED)})


def as_written(fields: Map) -> Map:
    """A service of a Compose file that has these described fields. Most are spelt alike in both forms."""
    service = {"network_mode": "none"} if "networks" not in fields else {}
    written = {("scale" if key == "replicas" else key): value for key, value in fields.items()}
    if isinstance(mounts := fields.get("volumes"), dict):
        written["volumes"] = [{"target": target, **mount} for target, mount in mounts.items()]
    return service | written | {"image": fields.get("image", {}).get("name", "example")}


def _list(value: Any, convert: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError("a short form")
    return [convert(item) for item in value]


def _text(value: Any) -> str | None:
    if value is not None and not isinstance(value, str):
        raise TypeError("Compose prints text")
    return value


def _left_over(key: str, value: Any) -> list[str]:
    if key.startswith("x-") or value is None:
        return []
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return [path for item in value for path in _left_over(key, item)]
    if isinstance(value, dict):
        return [f"{key}.{path}" for name, inner in value.items() for path in _left_over(name, inner)]
    return [key]


def _restart(written: str, deploy: Map) -> str:
    if (policy := deploy.pop("restart_policy", None)) is None:
        condition, _, attempts = written.partition(":")
        return words.restart(condition, attempts)
    # `restart_policy` overrides `restart`. Its delay and its window reach no engine outside a swarm.
    return words.restart(policy.get("condition"), policy.get("max_attempts"))


def _security_options(written: list[str] | None, rest: Map, folder: Path | None) -> list[str]:
    """Compose sends the content of a seccomp profile's file. A profile that cannot be read is left in `rest`."""
    found = []
    for option in words.security_options(written):
        if not words.is_seccomp_profile(option):
            found.append(option)
            continue
        with suppress(OSError, ValueError, RecursionError):
            if folder and (file := folder / option.removeprefix("seccomp=")).is_file():
                found.append(words.seccomp_option(file.read_bytes()))
                continue
        rest["security_opt"] = {"seccomp": option}
    return found


def _source_of_volumes(written: str) -> str:
    """Compose does not pass a mode such as `:ro` on to the engine."""
    first, *others = written.split(":")
    return f"container:{others[0]}" if first == "container" else f"service:{first}"


def _limits(rest: Map, resources: Map) -> Map:
    limits, reserved = resources.get("limits") or {}, resources.get("reservations") or {}
    found: Map = {key: int(rest.pop(key, 0)) for key in words.LIMITS}
    for key, given in (
        ("mem_limit", limits.pop("memory", 0)),
        ("pids_limit", limits.pop("pids", 0)),
        ("mem_reservation", reserved.pop("memory", 0)),
    ):
        found[key] = int(given) or found[key]
    found["pids_limit"] = max(found["pids_limit"], 0)
    count = limits.pop("cpus", rest.pop("cpus", 0))
    quota = rest.pop("cpu_quota", 0)
    return found | {"cpus": words.cpus(count, quota, rest.pop("cpu_period", 0) if quota else 0)}


def _port(rest: Map) -> Map:
    for remark in ("mode", "name", "app_protocol"):  # None of them reaches an engine outside a swarm.
        rest.pop(remark, None)
    return words.port(rest.pop("target"), *(rest.pop(key, None) for key in ("protocol", "host_ip", "published")))


def _mounts(rest: Map, project: Map) -> Map:
    found = {}
    for entry in _list(rest.pop("tmpfs", []), str):
        target, _, options = entry.partition(":")
        found[words.clean_path(target)] = words.tmpfs(options)
    for each in rest.get("volumes", ()):
        kind, source = each.pop("type"), each.pop("source", None)
        if kind == "volume" and source:
            source = _defined(rest, project, "volumes", source)
        elif kind == "bind":
            _require_absolute(source)
            (each.get("bind") or {}).pop("create_host_path", None)
        found[words.clean_path(each.pop("target"))] = words.mount(kind, source, each.pop("read_only", False))
    for section, folder in (("secrets", "/run/secrets/"), ("configs", "/")):
        for each in rest.get(section, ()):
            if file := project[section][each["source"]].get("file"):
                _require_absolute(file)
                target = each.pop("target", each.pop("source"))
                path = words.clean_path(target if target.startswith("/") else folder + target)
                found.setdefault(path, words.mount("bind", file, True))
    return found


def _require_absolute(path: str) -> None:
    if not re.match(r"/|[A-Za-z]:\\", path):
        raise ValueError("not resolved")


def _defined(rest: Map, project: Map, section: str, key: str) -> str:
    """The engine's name for a volume or network. The rest of its definition is left in `rest`."""
    definition = project[section][key]
    others = {name: inner for name, inner in definition.items() if name not in ("name", "external")}
    rest.setdefault(f"project.{section}", {})[key] = others
    return str(definition["name"])


def _networks(name: str, rest: Map, project: Map) -> Map:
    if mode := rest.pop("network_mode", None):
        if mode in ("host", "none") or ":" in mode:
            return {"network_mode": mode}
        return {"networks": {"bridge" if mode == "default" else mode: {"attached": True}}}
    found = {}
    for key, given in rest["networks"].items():
        given = given or {}
        aliases = sorted(set(given.pop("aliases", ())) - {name})
        addresses = {each: words.address(given.pop(each, "")) for each in ("ipv4_address", "ipv6_address")}
        found[_defined(rest, project, "networks", key)] = without_blanks(
            {"attached": True, "aliases": aliases, **addresses}
        )
    return {"networks": found}


def _healthcheck(rest: Map) -> Map:
    if rest.pop("disable", False) or rest.get("test") == ["NONE"]:
        rest.clear()
        return {"test": ["NONE"]}
    times = {key: words.seconds(rest.pop(key)) for key in words.HEALTH_TIMES if key in rest}
    return without_blanks({"test": _list(rest.pop("test", []), str), "retries": rest.pop("retries", 0), **times})
