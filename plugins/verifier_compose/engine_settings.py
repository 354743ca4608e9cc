"""Settings that an engine fills in or respells: logging, limits, devices and how a container is stopped."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from verifier_compose import vocabulary as words
from verifier_compose.vocabulary import Map, not_known, without_blanks

_AS_WRITTEN = {
    "sysctls": "Sysctls",
    "init": "Init",
    "device_cgroup_rules": "DeviceCgroupRules",
    "oom_kill_disable": "OomKillDisable",
    "oom_score_adj": "OomScoreAdj",
}
_NOT_IN_COMPOSE = {"auto_remove": "AutoRemove", "cpuset_mems": "CpusetMems"}
_OTHERS = ("logging", "ulimits", "devices", "gpus", "cgroup", "shm_size", "stop_signal", "stop_grace_period")
_NOT_FROM_PODMAN = ("sysctls", "device_cgroup_rules", "gpus", "cgroup")
_USUAL_SHM = (64 * 2**20, 65_536_000)
_LOCAL_LOGS = ("json-file", "k8s-file", "journald", "local")
_GRACE = 10
_UNREPORTED = not_known("the engine does not report this setting", "Check it another way.")
_OLD = not_known("the snapshot does not hold this setting", "Observe again.")
_PERHAPS_DEFAULT = not_known(
    "this may be the engine's own default, which the evidence does not state",
    "Declare the setting. For a log driver or a cgroup namespace, reading Docker's engine settles it too.",
)


def declared(rest: Map) -> Map:
    """The settings of this module that a service declares. They are removed from `rest`."""
    logging, reserved = rest.get("logging") or {}, ((rest.get("deploy") or {}).get("resources") or {})
    requests = [each | {"capabilities": [*each.get("capabilities", ()), "gpu"]} for each in rest.pop("gpus", ())]
    requests += (reserved.get("reservations") or {}).pop("devices", ())
    value = {key: rest.pop(key, None) for key in (*_AS_WRITTEN, "cgroup")}
    value |= {
        "sysctls": {key: str(inner) for key, inner in (value["sysctls"] or {}).items()},
        "logging": without_blanks({key: logging.pop(key, None) for key in ("driver", "options")}),
        "ulimits": {name: _declared_limit(each) for name, each in rest.pop("ulimits", {}).items()},
        "gpus": [
            _request(*map(each.get, ("driver", "count", "device_ids", "capabilities", "options"))) for each in requests
        ],
        "shm_size": int(rest.pop("shm_size", 0)),
        "stop_signal": words.signal_name(rest.pop("stop_signal", None)),
    }
    devices = [_declared_device(each) for each in rest.get("devices", ())]
    if all(source.startswith("/") for source, *_ in devices):  # Any other is a CDI name, which the engine resolves.
        rest.pop("devices", None)
        value["devices"] = _devices(devices)
    grace = rest.pop("stop_grace_period", None)
    return without_blanks(value) | ({} if grace is None else {"stop_grace_period": math.floor(words.seconds(grace))})


def reported(config: Map, host: Map) -> Map:
    log, limits = host.get("LogConfig") or {}, host.get("Ulimits") or ()
    value = {key: host.get(field) for key, field in (_AS_WRITTEN | _NOT_IN_COMPOSE).items()}
    value |= {
        "logging": without_blanks({"driver": log.get("Type"), "options": log.get("Config")}),
        "ulimits": {
            each["Name"].lower().removeprefix("rlimit_"): _limit(each["Soft"], each["Hard"]) for each in limits
        },
        "devices": _devices(
            [
                (each["PathOnHost"], each["PathInContainer"], each.get("CgroupPermissions"))
                for each in host.get("Devices") or ()
            ]
        ),
        "gpus": [_reported_request(each) for each in host.get("DeviceRequests") or ()],
        "cgroup": host.get("CgroupnsMode") or host.get("CgroupMode"),
        "shm_size": host.get("ShmSize"),
        "blkio_config": without_blanks({"weight": host.get("BlkioWeight")}),
    }
    grace = config.get("StopTimeout")
    return without_blanks(value) | ({} if grace is None else {"stop_grace_period": grace})


def engine_defaults(info: Map) -> Map:
    """The default log driver and cgroup namespace, from the engine's `/info`."""
    cgroup = {"1": "host", "2": "private"}.get(str(info.get("CgroupVersion")))
    return without_blanks({"log_driver": info.get("LoggingDriver"), "cgroup": cgroup})


def as_meant(container: Map, desired: Map) -> Map:
    """The container without the defaults that its engine filled in. What the engine does not report is unknown."""
    value, status = dict(container), container["status"]
    if (defaults := status.get("engine_defaults")) is None:
        # A snapshot that release 0.1 took does not hold the values of these settings.
        return value | {key: _OLD for key in (*_AS_WRITTEN, *_OTHERS) if key in desired}
    podman = status["podman"]
    value["logging"] = _logging(value.get("logging", {}), desired.get("logging", {}), defaults, podman)
    value["ulimits"] = _ulimits(value.get("ulimits", {}), desired.get("ulimits", {}), podman)
    usual = {
        "shm_size": value.get("shm_size") in _USUAL_SHM,
        # Docker Desktop fills in one second, and Podman's Docker API fills in zero.
        "stop_grace_period": value.get("stop_grace_period") in (_GRACE, 0 if podman else 1),
        "cgroup": podman or value.get("cgroup") in ("private", defaults.get("cgroup")),
        # Rootless Podman passes on its own score. Podman also picks the signal for an image that runs systemd.
        "oom_score_adj": podman and value.get("oom_score_adj", 0) > 0,
        "stop_signal": podman and value.get("stop_signal") == "SIGRTMIN+3",
    }
    value = {key: inner for key, inner in value.items() if key in desired or not usual.get(key)}
    unstated: Map = {"stop_signal": words.USUAL_SIGNAL, "stop_grace_period": _GRACE}
    # An engine drops `oom_kill_disable` where the kernel does not support it.
    unstated |= dict.fromkeys(("oom_kill_disable", *(_NOT_FROM_PODMAN if podman else ())), _UNREPORTED)
    value = {key: inner for key, inner in unstated.items() if key in desired} | value
    if podman and "devices" in desired:
        value["devices"] = _podman_devices(value, desired["devices"])
    if "devices" in {path.partition(".")[0] for path in desired.get("not_compared", ())}:
        others = [each for each in container.get("gpus", ()) if each.get("driver") != "cdi"]
        value["gpus"] = others or (value.get("gpus", []) if podman else [])
    return {key: inner for key, inner in value.items() if inner != {}}


def with_doubts(desired: Map, containers: Sequence[Map]) -> Map:
    """Mark as unknown each undeclared setting that all containers have, if it may be a default of the engine."""
    doubts = [_perhaps_defaults(as_meant(each, desired)) for each in containers]
    value = dict(desired)
    for key, inner in sorted(set.intersection(*doubts)) if doubts else ():
        value[key] = {inner: _PERHAPS_DEFAULT} | value.get(key, {}) if inner else value.get(key, _PERHAPS_DEFAULT)
    return value


def _perhaps_defaults(container: Map) -> set[tuple[str, str]]:
    podman, defaults = container["status"]["podman"], container["status"].get("engine_defaults")
    if defaults is None:
        return set()
    limits = container.get("ulimits", {})
    found = {
        ("cgroup", ""): container.get("cgroup") == "host" and "cgroup" not in defaults,
        ("logging", "driver"): "driver" in container.get("logging", {}) and (podman or "log_driver" not in defaults),
        ("ulimits", "nofile"): "nofile" in limits,  # Some packages of Docker set it for the daemon.
        ("ulimits", "nproc"): podman and "nproc" in limits,
    }
    return {path for path, doubted in found.items() if doubted}


def _logging(seen: Map, wanted: Map, defaults: Map, podman: bool) -> Map:
    """Only declared options count, since the engine adds those of its own configuration and does not state them."""
    driver, options = seen.get("driver"), seen.get("options", {})
    absent = _UNREPORTED if podman and not options else None
    kept = {key: inner for key in wanted.get("options", ()) if (inner := options.get(key, absent)) is not None}
    if "driver" in wanted:
        # To Podman these are two names of one driver.
        if podman and all(each in ("json-file", "k8s-file") for each in (driver, wanted["driver"])):
            driver = wanted["driver"]
    elif "log_driver" in defaults and not podman:
        driver = None if driver == defaults["log_driver"] else driver
    elif driver in _LOCAL_LOGS:
        driver = None
    return {key: inner for key, inner in (("driver", driver), ("options", kept)) if inner not in (None, {})}


def _ulimits(seen: Map, wanted: Map, podman: bool) -> Map:
    """Leave out an undeclared `nofile` or `nproc` that Podman has set to the highest value allowed."""
    unasked = {"nofile", "nproc"} - wanted.keys() if podman else set()
    return {name: each for name, each in seen.items() if name not in unasked or each["soft"] != each["hard"]}


def _podman_devices(container: Map, wanted: Map) -> Any:
    """Podman reports no permissions, and no devices of a privileged container."""
    if container.get("privileged") and "devices" not in container:
        return _UNREPORTED
    return {
        target: {"permissions": _UNREPORTED} | each if "permissions" in wanted.get(target, ()) else each
        for target, each in container.get("devices", {}).items()
    }


def _declared_limit(given: Any) -> Map:
    return _limit(given.get("soft", 0), given.get("hard", 0)) if isinstance(given, dict) else _limit(given, given)


def _limit(soft: Any, hard: Any) -> Map:
    return {key: -1 if int(each) >= 2**63 - 1 else int(each) for key, each in (("soft", soft), ("hard", hard))}


def _declared_device(given: Any) -> tuple[str, str, str | None]:
    if isinstance(given, dict):
        return given["source"], given.get("target") or given["source"], given.get("permissions")
    source, target, permissions = [*given.split(":"), "", ""][:3]
    return source, target or source, permissions


def _devices(devices: list[tuple[str, str, str | None]]) -> Map:
    """The devices by target path. Full access is the default, so it is left out."""
    return {
        target: without_blanks(
            {"source": source, "permissions": set(access or "rwm") != set("rwm") and "".join(sorted(access or ""))}
        )
        for source, target, access in devices
    }


def _reported_request(given: Map) -> Map:
    capabilities = [name for each in given.get("Capabilities") or () for name in each]
    return _request(given.get("Driver"), given.get("Count"), given.get("DeviceIDs"), capabilities, given.get("Options"))


def _request(driver: Any, count: Any, ids: Any, capabilities: Any, options: Any) -> Map:
    """A request for devices. One with neither a count nor ids asks for all of them."""
    count = 0 if ids else -1 if count in (None, 0, "all") else int(count)
    names = sorted(set(capabilities or ()))
    return without_blanks(
        {"driver": driver, "count": count, "device_ids": ids, "capabilities": names, "options": options}
    )
