"""Put each service beside its containers."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from verifier.plugin import Declaration, Entry, Finding, Observation, Pair, Pairing, Schema, Verdict
from verifier_compose import engine_settings
from verifier_compose.expectation import expected
from verifier_compose.shared_parts import Neighbours
from verifier_compose.vocabulary import CONTAINER, IMAGE, SERVICE, UNMASKED, Map, is_seccomp_profile, not_known

SCHEMA = Schema()
_ELSEWHERE = "Check it another way."
_UNCOUNTED = not_known("the evidence may not hold every copy", "Pass --complete if the dump holds all containers.")
_UNREAD = not_known("this setting is not read from the container", _ELSEWHERE)
_UNREPORTED = not_known("the engine does not report this setting", _ELSEWHERE)
_RELATIVE = not_known("Podman reports only how capabilities differ from its defaults", _ELSEWHERE)
_SHOWN_ONLY_IF_UNDECLARED = {"blkio_config", "devices", "sysctls", "volumes_from", "init"}
_DROPPED_BY_PODMAN = {"AUDIT_WRITE", "MKNOD", "NET_RAW"}
"""Docker grants these and Podman does not, so some of its versions list them as dropped."""


def pair(declaration: Declaration, observation: Observation) -> Pairing:
    project = declaration.details.get("project")
    if project is None:
        return Pairing([])
    images = {entry.id.name: entry for entry in observation.entries if entry.id.kind == IMAGE}
    containers = [entry for entry in observation.entries if entry.id[1:3] == (CONTAINER, project)]
    copies: dict[str, list[Entry]] = {}
    for container in sorted(containers, key=lambda entry: entry.id):
        if not container.notes["oneOff"]:
            copies.setdefault(container.notes["service"], []).append(container)
    gap = observation.coverage.gap("", CONTAINER, project)
    neighbours = Neighbours((each for each in observation.entries if each.id.kind == CONTAINER), project, bool(gap))
    pairing = Pairing([], f"the Compose project {project}")
    for service in declaration.entries:
        own = copies.pop(service.id.name, [])
        desired = replace(service, value=expected(service.value, own, images, neighbours))
        observed = tuple(
            replace(each, value=_seen(each, desired.value, len(own), bool(gap), neighbours)) for each in own
        )
        if not own and not gap and desired.value["replicas"] == 0:
            desired = replace(service, value={"replicas": 0})
            observed = (Entry(service.id, {"replicas": 0}),)
        facts = {"job": service.notes.get("job", False)}
        labels = service.value.get("labels", {})
        pairing.pairs.append(Pair(service.id, desired, observed, SCHEMA, labels, facts, None if own else gap))
    for name, own in copies.items():
        identity = own[0].id._replace(kind=SERVICE, name=name)
        labels, why = own[0].value.get("labels", {}), f"labelled as part of the project {project}"
        pairing.pairs.append(Pair(identity, None, tuple(own), SCHEMA, labels, {"job": False}, why_orphan=why))
    if gap:
        message = f"the containers of {project} were not all listed: {gap.message}"
        pairing.findings.append(Finding("scope-not-listed", Verdict.UNKNOWN, message, gap.next_step))
    if one_offs := [each.id.name for each in containers if each.notes["oneOff"]]:
        pairing.warnings.append(f"not compared, as `compose run` made them: {', '.join(sorted(one_offs))}")
    return pairing


def _seen(copy: Entry, desired: Map, count: int, partial: bool, neighbours: Neighbours) -> Map:
    value: Map = copy.value | {"replicas": _UNCOUNTED if partial and count <= desired["replicas"] else count}
    value = engine_settings.as_meant(value, desired)
    if unread := desired.get("not_compared"):
        value["not_compared"] = dict.fromkeys(unread, _UNREAD)
        for key in {path.partition(".")[0] for path in unread} & _SHOWN_ONLY_IF_UNDECLARED:
            value.pop(key, None)
    value["security_opt"] = _security_options(value, desired)
    value |= neighbours.as_declared(value, desired)
    if value["status"]["podman"]:
        value |= _as_podman_means_it(value, desired)
    return {key: inner for key, inner in value.items() if inner != []}


def _security_options(container: Map, desired: Map) -> Any:
    options, wanted = container.get("security_opt", []), desired.get("security_opt", [])
    if "security_opt.seccomp" in desired.get("not_compared", ()):
        options = [each for each in options if not is_seccomp_profile(str(each))]
    elif any(is_seccomp_profile(str(each)) for each in wanted) and any(map(_names_a_profile, options)):
        return _UNREPORTED
    if container["status"]["podman"]:
        if UNMASKED in wanted and all(each in wanted and each != UNMASKED for each in options):
            return _UNREPORTED  # Older versions of Podman do not report this option.
        return [each for each in options if each in wanted or each != UNMASKED or not container.get("privileged")]
    if any(str(each).startswith("label=") for each in wanted):
        return options
    # With no label declared, Docker disables labels in the host's namespaces, or copies those of a shared container.
    modes = [container.get("pid", ""), container.get("ipc", "")]
    if container.get("privileged") or "host" in modes:
        return [each for each in options if each != "label=disable"]
    if any(str(mode).startswith("container:") for mode in modes):
        return [each for each in options if not re.match("label=(user|role|type|level):", str(each))]
    return options


def _names_a_profile(option: Any) -> bool:
    """Podman gives the file's name, and not what was in it."""
    return is_seccomp_profile(str(option)) and not str(option).startswith("seccomp=sha256:")


def _as_podman_means_it(container: Map, desired: Map) -> Map:
    found: Map = {}
    unasked = _DROPPED_BY_PODMAN - {*desired.get("cap_add", ()), *desired.get("cap_drop", ())}
    for key, usual in (("cap_add", set[str]()), ("cap_drop", unasked)):
        wanted, seen = set(desired.get(key, ())), set(container.get(key, ())) - usual
        if desired.get("privileged") and container.get("privileged") and not wanted:
            found[key] = []
        else:
            found[key] = (
                _RELATIVE
                if seen != wanted and (seen < wanted or "ALL" in wanted)
                else [each for each in container.get(key, ()) if each in seen]
            )
    if "domainname" in desired and "domainname" not in container:
        found["domainname"] = _UNREPORTED
    if any(path.startswith("volumes.tmpfs.") for path in desired.get("not_compared", ())):
        # Podman reports the settings of a tmpfs volume as mount options.
        plain = {
            target for target, mount in desired["volumes"].items() if isinstance(mount, dict) and "options" not in mount
        }
        found["volumes"] = {
            target: {key: inner for key, inner in mount.items() if key != "options" or target not in plain}
            for target, mount in container.get("volumes", {}).items()
        }
    return found
