"""What an engine says of a container or an image, in the compared form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from verifier.plugin import Coverage, Document, Entry, InputError, Observation, Problem, ResourceId
from verifier_compose import engine_settings
from verifier_compose import vocabulary as words
from verifier_compose.proxies import Proxies, client_proxies, proxy_status
from verifier_compose.services import MALFORMED, describe
from verifier_compose.vocabulary import CONTAINER, IMAGE, Map, without_blanks

SERVED = "verifier.compose/served"
"""The key that marks a project in a policy test as standing for the containers that it would have."""
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def read_dump(documents: Sequence[Document], complete: bool) -> Observation:
    entries: dict[ResourceId, Entry] = {}
    problems, proxies = [], client_proxies()
    for document in documents:
        is_list = isinstance(document.value, list)
        for item in [document.child([at]) for at in range(len(document.value))] if is_list else [document]:
            try:
                found = _served(item.value[SERVED]) if SERVED in item.value else [entry_of(item.value, proxies)]
            except MALFORMED:
                message = "this is not an inspected container or image"
                next_step = "Pass the output of `docker inspect`."
                problems.append(Problem(message, next_step, item.file, item.line, "not-an-observation"))
                continue
            for entry in found:
                if entries.setdefault(entry.id, entry).value != entry.value:
                    message = f"{entry.id} is observed twice, in different states"
                    problems.append(Problem(message, "Keep the newer.", item.file, item.line, "duplicate-object"))
    if problems:
        raise InputError(problems)
    return Observation(list(entries.values()), Coverage((), "complete" if complete else "unstated"))


def entry_of(inspected: Map, proxies: Proxies = ()) -> Entry:
    """The entry for one inspected container or image. Raises one of MALFORMED if it is neither."""
    return _image(inspected) if "RootFS" in inspected and "State" not in inspected else _container(inspected, proxies)


def _image_id(text: str) -> str:
    return f"sha256:{text.removeprefix('sha256:')}"


def _arguments(value: Any) -> list[str]:
    return [value] if value and isinstance(value, str) else list(value or ())


def _inheritable(config: Map) -> Map:
    health = config.get("Healthcheck") or {}
    times = {key: round((health.get(name) or 0) / 1e9, 6) for key, name in words.HEALTH_TIMES.items()}
    check = without_blanks({"test": health.get("Test"), "retries": health.get("Retries"), **times})
    labels, signal = config.get("Labels") or {}, words.signal_name(config.get("StopSignal"))
    return {
        "stop_signal": None if signal == words.USUAL_SIGNAL else signal,
        "command": _arguments(config.get("Cmd")),
        "entrypoint": _arguments(config.get("Entrypoint")),
        "environment": dict(each.split("=", 1) for each in config.get("Env") or () if "=" in each),
        "labels": {key: text for key, text in labels.items() if not key.startswith("com.docker.compose.")},
        "expose": words.exposed(config.get("ExposedPorts") or ()),
        "healthcheck": {"test": ["NONE"]} if check.get("test") == ["NONE"] else check,
        "user": config.get("User"),
        "working_dir": words.clean_path(config.get("WorkingDir") or ""),
    }


def _image(image: Map) -> Entry:
    config = image.get("Config") or {}
    value = _inheritable(config | without_blanks({"Healthcheck": image.get("Healthcheck")}))
    value["volumes"] = {words.clean_path(path): words.mount("volume") for path in config.get("Volumes") or ()}
    names = [words.image_name(name) for key in ("RepoTags", "RepoDigests") for name in image.get(key) or ()]
    return Entry(ResourceId("", IMAGE, "", _image_id(image["Id"])), without_blanks(value), notes={"names": names})


def _container(container: Map, proxies: Proxies) -> Entry:
    config, host, state = container["Config"], container["HostConfig"], container["State"]
    labels, name, full_id = config.get("Labels") or {}, container["Name"].lstrip("/"), container["Id"]
    service, podman = labels.get(words.SERVICE_LABEL, name), host.get("Runtime") == "oci"
    restart = host.get("RestartPolicy") or {}
    bindings = host.get("PortBindings") or {}
    value = {key: config.get(field) for key, field in words.IN_CONFIG.items()} | _inheritable(config)
    value |= {key: host.get(field) for key, field in (words.IN_HOST_CONFIG | words.LIMITS).items()}
    value["expose"] |= words.exposed(bindings)
    value |= {
        "container_name": name,
        "image": {"name": words.image_name(config["Image"]), "id": _image_id(container["Image"])},
        "ports": [
            words.port(key.partition("/")[0], key.partition("/")[2], each.get("HostIp"), each.get("HostPort"))
            for key, bound in bindings.items()
            for each in bound or ()
        ],
        "publish_all": host.get("PublishAllPorts"),
        "volumes": _mounts(container["Mounts"] or (), host),
        "cap_add": words.capabilities(host.get("CapAdd")),
        "cap_drop": words.capabilities(host.get("CapDrop")),
        "extra_hosts": sorted(host.get("ExtraHosts") or ()),
        "pids_limit": max(host.get("PidsLimit") or 0, 0),
        "cpus": words.cpus((host.get("NanoCpus") or 0) / 1e9, host.get("CpuQuota"), host.get("CpuPeriod")),
        "restart": words.restart(restart.get("Name"), restart.get("MaximumRetryCount")),
        "volumes_from": [f"container:{each.partition(':')[0]}" for each in host.get("VolumesFrom") or ()],
        "dns": [words.address(each) for each in value["dns"] or ()],
        "security_opt": words.security_options(value["security_opt"]),
        **_networks(container, {name, service, full_id[:12]}, podman),
    }
    if not podman and host.get("MaskedPaths") == []:
        # Docker's clients send this option as an empty list of paths.
        value["security_opt"] = [*value["security_opt"], words.UNMASKED]
    usual = {"PATH": _PATH}
    if podman and value["environment"].get("HOSTNAME") == full_id[:12]:
        # Variables are sealed together with their copies, so keeping this one would hide the container's id.
        del value["environment"]["HOSTNAME"]
    if podman:
        usual |= {"TERM": "xterm", "container": "podman", "HOSTNAME": config.get("Hostname"), "HOME": "/root"}
    value["status"] = {
        "id": full_id,
        "state": state["Status"].lower(),
        "exit_code": int(state.get("ExitCode") or 0),
        "health": (state.get("Health") or state.get("Healthcheck") or {}).get("Status") or "",
        "podman": podman,
        "engine_defaults": {},
        # Variables are sealed later, so a policy could not see which of them hold the engine's usual values.
        "engine_environment": [key for key, text in usual.items() if value["environment"].get(key) == text],
        **without_blanks(proxy_status(value["environment"], proxies)),
    }
    notes = {"service": service, "oneOff": labels.get("com.docker.compose.oneoff") == "True"}
    identity = ResourceId("", CONTAINER, str(labels.get(words.PROJECT_LABEL, "")), name)
    value = without_blanks(value) | engine_settings.reported(config, host)
    return Entry(identity, value, cited={"container": name, "id": full_id[:12]}, notes=notes)


def _mounts(mounts: Sequence[Map], host: Map) -> Map:
    found = {}
    for each in mounts:
        source = each.get("Name") if each["Type"] == "volume" else each.get("Source")
        anonymous = each["Type"] == "tmpfs" or re.fullmatch(r"[0-9a-f]{64}", source or "")
        found[each["Destination"]] = words.mount(each["Type"], None if anonymous else source, not each["RW"])
    found |= {path: words.tmpfs(options) for path, options in (host.get("Tmpfs") or {}).items()}
    return {words.clean_path(path): mount for path, mount in found.items()}


def _networks(container: Map, own_names: set[str], podman: bool) -> Map:
    mode = container["HostConfig"].get("NetworkMode") or ""
    shared = mode if mode in ("host", "none") or mode.startswith("container:") else None
    found = {}
    for name, given in (container["NetworkSettings"].get("Networks") or {}).items():
        fixed = given.get("IPAMConfig") or {}
        settings = {
            "attached": True,
            "aliases": sorted(set(given.get("Aliases") or ()) - own_names),
            "ipv4_address": fixed.get("IPv4Address"),
            "ipv6_address": words.address(fixed.get("IPv6Address") or ""),
        }
        # For a container that shares another's network, Podman lists the other container's networks.
        if name != shared and not mode.startswith("container:"):
            found["bridge" if podman and name == "podman" else name] = without_blanks(settings)
    return {"network_mode": shared, "networks": found}


def _served(project: Map) -> list[Entry]:
    entries = []
    for service, given in project["services"].items():
        status = {"id": "0" * 64, "state": "running", "exit_code": 0, "health": "", "podman": False}
        status |= {"engine_environment": [], "engine_defaults": {}, **given.get("status", {})}
        value = describe(service, project)
        value.pop("not_compared", None)
        if sources := value.get("volumes_from"):
            value["volumes_from"] = [
                re.sub("^service:(.*)", rf"container:{project['name']}-\1-1", each) for each in sources
            ]
        name = value["image"]["id"] = value["image"]["name"]
        entries.append(Entry(ResourceId("", IMAGE, "", name), {}, notes={"names": [name]}))
        for number in range(1, value.pop("replicas") + 1):
            identity = ResourceId("", CONTAINER, project["name"], f"{project['name']}-{service}-{number}")
            entries.append(Entry(identity, value | {"status": status}, notes={"service": service, "oneOff": False}))
    return entries
