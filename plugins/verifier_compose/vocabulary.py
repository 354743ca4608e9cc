"""The one form in which services, containers and images are compared. Its names are Compose's."""

from __future__ import annotations

import ipaddress
import json
import posixpath
import re
from collections.abc import Iterable
from typing import Any

from verifier.plugin import Unknowable, digest

Map = dict[str, Any]
SERVICE, CONTAINER, IMAGE = "Service", "Container", "Image"
PROJECT_LABEL = "com.docker.compose.project"
SERVICE_LABEL = "com.docker.compose.service"

# Settings that an engine reports as they were written: Compose's name, and the engine's.
IN_CONFIG = {
    "user": "User",
    "working_dir": "WorkingDir",
    "hostname": "Hostname",
    "domainname": "Domainname",
    "tty": "Tty",
    "stdin_open": "OpenStdin",
}
IN_HOST_CONFIG = {
    "privileged": "Privileged",
    "read_only": "ReadonlyRootfs",
    "dns": "Dns",
    "dns_search": "DnsSearch",
    "dns_opt": "DnsOptions",
    "group_add": "GroupAdd",
    "security_opt": "SecurityOpt",
    "pid": "PidMode",
    "ipc": "IpcMode",
    "uts": "UTSMode",
    "userns_mode": "UsernsMode",
    "cpuset": "CpusetCpus",
}
LIMITS = {
    "mem_limit": "Memory",
    "mem_reservation": "MemoryReservation",
    "memswap_limit": "MemorySwap",
    "cpu_shares": "CpuShares",
    "pids_limit": "PidsLimit",
}
HEALTH_TIMES = {
    "interval": "Interval",
    "timeout": "Timeout",
    "start_period": "StartPeriod",
    "start_interval": "StartInterval",
}
_USUAL_TMPFS_OPTIONS = {"", "rw", "rprivate", "nosuid", "nodev", "tmpcopyup", "mode=0"}
UNMASKED = "systempaths=unconfined"
_SAME_OPTION = {"no-new-privileges=true": "no-new-privileges", "no-new-privileges=false": "", "unmask=all": UNMASKED}
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_DURATION = re.compile(r"([\d.]+)(h|ms|m|s|us|µs|ns)")
USUAL_SIGNAL = "SIGTERM"
_SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU"
_SIGNALS += " URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
_SIGNAL_NAMES = {str(number): name for number, name in enumerate(_SIGNALS.split(), 1)}
_SIGNAL_NAMES |= {str(34 + step): f"RTMIN+{step}" for step in range(1, 16)}
_RESTARTS = {"no": "", "none": "", "any": "always"}


def not_known(reason: str, next_step: str) -> Unknowable:
    """An unknown value for use in pairing. Secrets are sealed by then, so the other side's value can be shown."""
    return Unknowable(reason, next_step, may_be_secret=False)


def without_blanks(value: Map) -> Map:
    """To an engine, false, zero and empty mean not set."""
    return {key: inner for key, inner in value.items() if inner}


def image_name(reference: str) -> str:
    name = re.sub(r"^(index\.)?docker\.io/", "", reference).removeprefix("library/")
    if "@" in name:
        return re.sub(r":[^/@]*@", "@", name)
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def capabilities(names: Iterable[str] | None) -> list[str]:
    return sorted({name.upper().removeprefix("CAP_") for name in names or ()})


def address(text: str) -> str:
    """An engine stores an IP address in its shortest form."""
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        return text


def restart(condition: str | None, attempts: Any) -> str:
    name = _RESTARTS.get(condition or "", condition or "")
    return f"{name}:{int(attempts)}" if name == "on-failure" and int(attempts or 0) else name


def security_options(options: Iterable[str] | None) -> list[str]:
    """`:` is the older spelling of `=`, and Podman joins its labels."""
    each_alone = (part for option in options or () for part in re.split(",(?=label=)", option))
    spelt = (re.sub(r"^([a-z-]+):", r"\1=", option) for option in each_alone)
    return [same for option in spelt if (same := _SAME_OPTION.get(option, _with_profile_digest(option)))]


def _with_profile_digest(option: str) -> str:
    try:
        return seccomp_option(option.removeprefix("seccomp=")) if option.startswith("seccomp={") else option
    except (ValueError, RecursionError):
        return option


def seccomp_option(profile: str | bytes) -> str:
    return f"seccomp={digest(json.loads(profile))}"


def is_seccomp_profile(option: str) -> bool:
    """Compose names a file, and the engine reports what was in it."""
    return bool(re.match(r"seccomp[=:](?!(unconfined|builtin)$)", option))


def port(target: Any, protocol: str | None, host_ip: str | None, published: Any) -> Map:
    fixed = {} if published in (None, "", 0, "0") else {"published": str(published)}
    return {"target": int(target), "protocol": protocol or "tcp", "host_ip": address(host_ip or "0.0.0.0"), **fixed}


def exposed(entries: Iterable[Any]) -> Map:
    found: Map = {}
    for entry in entries:
        numbers, _, protocol = str(entry).partition("/")
        first, _, last = numbers.partition("-")
        found |= {f"{each}/{protocol or 'tcp'}": True for each in range(int(first), min(int(last or first), 65535) + 1)}
    return found


def mount(kind: str, source: str | None = None, read_only: bool = False) -> Map:
    return without_blanks({"type": kind, "source": source and clean_path(source), "read_only": read_only})


def clean_path(path: str) -> str:
    """The path in the form that an engine records."""
    return posixpath.normpath(re.sub("^/+", "/", path)) if path.startswith("/") else path


def tmpfs(options: str) -> Map:
    given = set(options.split(",")) - _USUAL_TMPFS_OPTIONS
    return mount("tmpfs", None, "ro" in given) | without_blanks({"options": sorted(given - {"ro"})})


def cpus(count: Any, quota: Any, period: Any) -> float:
    """A quota is another spelling of a number of CPUs."""
    return round(int(quota) / int(period or 100_000) if int(quota or 0) > 0 else float(count or 0), 4)


def seconds(text: str) -> float:
    if _DURATION.sub("", text):
        raise ValueError("no duration")
    return round(sum(float(count) * _SECONDS[unit] for count, unit in _DURATION.findall(text)), 6)


def signal_name(given: Any) -> str:
    """The signal's name. A number has its meaning on Linux, whatever system verifier runs on."""
    name = str(given or "").upper().removeprefix("SIG")
    return name and f"SIG{_SIGNAL_NAMES.get(name, name)}"
