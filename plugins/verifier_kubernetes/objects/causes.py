"""Why a workload is not ready, as its Pods and Events tell it. A cause explains a verdict, and never changes one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from verifier.plugin import Entry, Observation, ResourceId, shown_value
from verifier_kubernetes.nodes import Node, child, group_of, sequence, text
from verifier_kubernetes.objects.pods import (
    LONG_RUN,
    POD,
    PULL_FAILURES,
    WORKLOADS,
    running_since,
    steady_at,
    workloads_of,
)

EVENT = ("", "Event")
CLAIM = ("", "PersistentVolumeClaim")
UNREAD = "unreadCauses"
"""In an observation's details: each list of Pods or Events that failed, as its namespace, its name and what to do."""

_START_FAILURES = ("CreateContainerError", "RunContainerError", "PreStartHookError")
_SET_UP_FAILURES = {
    "FailedMount": "a volume cannot be mounted",
    "FailedAttachVolume": "a volume cannot be attached",
    "FailedCreatePodSandBox": "the Pod's network or sandbox cannot be set up",
}
_JOB, _CRON_JOB = ("batch", "Job"), ("batch", "CronJob")
_RUN_TO_AN_END = (POD, _JOB, _CRON_JOB)
_LONGEST_DETAIL = 300


class Cause(NamedTuple):
    reason: str
    """Kubernetes' own word for it."""
    summary: str
    """It is the same for all Pods that share the cause."""
    detail: Any = ""


class Causes:
    def __init__(self, observation: Observation) -> None:
        self._is_dump = observation.source == "dump"
        self._read_at = observation.ended
        self._jobs: dict[ResourceId | None, list[Entry]] = defaultdict(list)
        self._unread = observation.details.get(UNREAD, ())
        self._pods: dict[ResourceId, list[Entry]] = defaultdict(list)
        self._events: dict[ResourceId, list[Node]] = defaultdict(list)
        for entry in sorted(observation.entries, key=lambda entry: entry.id):
            if entry.id[:2] == POD:
                for id in (entry.id, *workloads_of(entry.value)):
                    self._pods[id].append(entry)
            elif entry.id[:2] == _JOB:
                self._jobs[cron_job_of(entry.value)].append(entry)
            elif entry.id[:2] == EVENT and entry.value.get("type") != "Normal":
                self._events[subject_of(entry.value)].append(entry.value)

    def of(self, observed: Entry) -> list[dict[str, Any]]:
        """One item for each cause, however many Pods share it."""
        kind = observed.id[:2]
        if kind == CLAIM:
            events = self._events_of(observed)[:1]
            return [_cited(Cause(text(each.get("reason")), "no volume", each.get("message")), []) for each in events]
        if kind not in WORKLOADS and kind != POD:
            return []
        pods = [each for each in self._pods[observed.id] if _counts(each.value, ends=kind in _RUN_TO_AN_END)]
        # A CronJob keeps the Pods of runs that failed before its last success.
        succeeded = text(child(observed.value, "status").get("lastSuccessfulTime"))
        pods = [each for each in pods if _created(each.value) >= succeeded or not _has_failed(each.value)]
        found: dict[tuple[str, str], tuple[Cause, list[str]]] = {}
        for pod in pods:
            for cause in _pod_causes(pod.value, self._events_of(pod), self._read_at):
                found.setdefault((cause.reason, cause.summary), (cause, []))[1].append(pod.id.name)
        cited = [_cited(cause, []) for cause in self._refusal(observed, pods)]
        cited += [_cited(cause, names) for cause, names in found.values()]
        return cited or [*self._unseen(observed, pods)]

    def _events_of(self, entry: Entry) -> list[Node]:
        """The newest first. Those of an earlier object of the same name are left out."""
        uids = (None, child(entry.value, "metadata").get("uid"))
        own = (each for each in self._events[entry.id] if child(each, "involvedObject").get("uid") in uids)
        return sorted(own, key=_last_seen, reverse=True)

    def _refusal(self, workload: Entry, pods: list[Entry]) -> list[Cause]:
        """A quota or an admission check keeps the Pods from being created. An Event outlasts that, so it is dated."""
        newest = max((_created(pod.value) for pod in pods), default="")
        said = [each for each in _conditions(workload.value, "ReplicaFailure") if each.get("status") == "True"]
        for maker in (workload, *reversed(self._jobs[workload.id])):
            said += [each for each in self._events_of(maker) if _last_seen(each) >= newest]
        refusals = (each for each in said if each.get("reason") == "FailedCreate")
        return [Cause("FailedCreate", "Pods cannot be created", each.get("message")) for each in refusals][:1]

    def _unseen(self, observed: Entry, pods: list[Entry]) -> Iterator[dict[str, Any]]:
        if self._is_dump and not pods:
            yield {"type": "cause", "message": "not known; add the Pods and Events to the dump"}
        for namespace, kind, next_step in self._unread:
            if namespace == observed.id.namespace:
                yield {"type": "cause", "message": f"not known, since the {kind} could not be read. {next_step}"}


def looks_unready(value: Mapping[str, Any]) -> bool:
    """Whether its Events are worth reading. Predicates decide the verdict later, so this need only be generous."""
    key, spec, status = (group_of(value), value.get("kind")), child(value, "spec"), child(value, "status")
    if key == CLAIM:
        return status.get("phase") != "Bound"
    if key == POD:
        is_ready = any(each.get("status") == "True" for each in _conditions(value, "Ready"))
        return not is_ready and status.get("phase") != "Succeeded" and _counts(value, ends=False)
    if key == _JOB:
        has_all_pods = status.get("active") == spec.get("parallelism", 1)
        return not (has_all_pods or status.get("completionTime") or spec.get("suspend"))
    if key == ("apps", "DaemonSet"):
        due = status.get("desiredNumberScheduled", 0)
        return bool(status.get("numberReady", 0) != due or status.get("updatedNumberScheduled", due) != due)
    return key in WORKLOADS and key[0] != "batch" and status.get("readyReplicas", 0) != spec.get("replicas", 1)


def cron_job_of(job: Mapping[str, Any]) -> ResourceId | None:
    metadata = child(job, "metadata")
    owners = (each for each in map(child, sequence(metadata.get("ownerReferences"))) if each.get("kind") == "CronJob")
    return next(
        (ResourceId(*_CRON_JOB, text(metadata.get("namespace")), text(each.get("name"))) for each in owners), None
    )


def subject_of(event: Mapping[str, Any]) -> ResourceId:
    subject = child(event, "involvedObject")
    return ResourceId(group_of(subject), *(text(subject.get(key)) for key in ("kind", "namespace", "name")))


def _counts(pod: Mapping[str, Any], *, ends: bool) -> bool:
    """A Pod that is going, or that has failed and was replaced, says nothing about the present."""
    return not child(pod, "metadata").get("deletionTimestamp") and (ends or not _has_failed(pod))


def _has_failed(pod: Mapping[str, Any]) -> bool:
    return child(pod, "status").get("phase") == "Failed"


def _created(value: Mapping[str, Any]) -> str:
    return text(child(value, "metadata").get("creationTimestamp"))


def _pod_causes(pod: Node, events: list[Node], at: datetime | None) -> Iterator[Cause]:
    status = child(pod, "status")
    for each in _conditions(pod, "PodScheduled"):
        if each.get("status") == "False":
            yield Cause(text(each.get("reason")) or "Unschedulable", "no node is assigned", each.get("message"))
            return
    if status.get("phase") == "Failed" and status.get("reason"):
        yield Cause(text(status["reason"]), "the Pod was ended", status.get("message"))
        return
    causes: list[Cause] = []
    for field, statuses in (("initContainers", "initContainerStatuses"), ("containers", "containerStatuses")):
        specs = {text(each.get("name")): each for each in map(child, sequence(child(pod, "spec").get(field)))}
        for each in map(child, sequence(status.get(statuses))):
            causes += _container_causes(each, specs.get(text(each.get("name")), {}), events, at)
    if not causes and status.get("phase") == "Pending":
        failures = ((text(each.get("reason")), each.get("message")) for each in events)
        causes = [Cause(why, _SET_UP_FAILURES[why], said) for why, said in failures if why in _SET_UP_FAILURES][:1]
    yield from causes


def _container_causes(status: Node, spec: Node, events: list[Node], at: datetime | None) -> Iterator[Cause]:
    since, steady = running_since(status), steady_at(status)
    is_between_crashes = bool(at and steady and at < steady)
    if status.get("ready") and not is_between_crashes:
        return
    name, state = text(status.get("name")), child(status, "state")
    container, waiting = f"the container {name}", child(state, "waiting")
    reason, said = text(waiting.get("reason")), waiting.get("message")
    ended = child(state, "terminated") or child(status, "lastState", "terminated")
    if at and since and at - since >= LONG_RUN:
        ended = {}
    events = [each for each in events if _is_about(each, name)]
    probes = [_probe_failure(each, spec) for each in events if each.get("reason") == "Unhealthy"]
    if reason in PULL_FAILURES:
        # The two states take turns, and only the Event of a failed pull keeps the registry's answer.
        answers = [each.get("message") for each in events if each.get("reason") == "Failed"]
        said = max([said, *answers], key=lambda message: len(str(message or "")))
        reason = "ImagePullBackOff" if reason == "ErrImagePull" else reason
        yield Cause(reason, f"{container} cannot pull the image {_words(spec.get('image'))}", said)
    elif reason == "CreateContainerConfigError":
        yield Cause(reason, f"{container} lacks its configuration: {_words(said)}")
    elif reason in _START_FAILURES:
        yield Cause(reason, f"{container} cannot start", said)
    elif reason == "PostStartHookError":
        yield Cause(reason, f"the postStart hook of {container} fails")
    elif ended.get("reason") == "OOMKilled":
        limit = child(spec, "resources", "limits").get("memory")
        yield Cause("OOMKilled", f"{container} ran out of memory" + (f" at its limit of {limit}" if limit else ""))
    elif reason == "CrashLoopBackOff" or is_between_crashes or (state.get("terminated") and ended.get("exitCode")):
        # The message of an ended container is its own output, which may hold anything, so it is not shown.
        is_loop = reason == "CrashLoopBackOff" or status.get("restartCount")
        code = f" with exit code {ended['exitCode']}" if "exitCode" in ended else ""
        summary = f"{container} {'crashes in a loop' if is_loop else 'failed'}{code}"
        yield Cause("CrashLoopBackOff" if is_loop else "Error", summary, probes[0] if probes else "")
    elif "running" in state and (probes or spec.get("readinessProbe") or spec.get("startupProbe")):
        yield Cause("Unhealthy", f"{container} has not passed its probe", probes[0] if probes else "")


def _probe_failure(event: Node, container: Node) -> Any:
    """The Event of a probe that runs a command holds that command's output, which may hold anything."""
    which = _words(event.get("message")).partition(" ")[0]
    runs_a_command = "exec" in child(container, f"{which.lower()}Probe")
    return f"the command of its {which.lower()} probe fails" if runs_a_command else event.get("message")


def _is_about(event: Node, container: str) -> bool:
    field = text(child(event, "involvedObject").get("fieldPath"))
    return not field or field.endswith(f"{{{container}}}")


def _conditions(value: Mapping[str, Any], type: str) -> list[Node]:
    return [each for each in map(child, sequence(child(value, "status").get("conditions"))) if each.get("type") == type]


def _last_seen(event: Node) -> str:
    times = (event.get("lastTimestamp"), child(event, "series").get("lastObservedTime"), event.get("eventTime"))
    return max(*map(text, times), _created(event))


def _words(value: Any) -> str:
    """One line of a text that may be sealed in part."""
    line = " ".join(str(shown_value(value) or "").split())
    return line if len(line) <= _LONGEST_DETAIL else f"{line[:_LONGEST_DETAIL]}..."


def _cited(cause: Cause, pods: list[str]) -> dict[str, Any]:
    detail = _words(cause.detail)
    cited = {"type": "cause", "reason": cause.reason, "message": cause.summary + (f": {detail}" if detail else "")}
    return cited | ({"count": len(pods), "noun": "Pod", "example": pods[0]} if pods else {})
