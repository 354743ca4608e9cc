"""Why a workload is not ready, from the Pods and Events of a dump."""

import json
from datetime import datetime

import pytest

from support.cli import run
from verifier.plugin import Entry, Observation
from verifier_kubernetes.objects.causes import Causes
from verifier_kubernetes.objects.manifests import identity

CONTAINER = {"name": "app", "image": "app:2", "resources": {"limits": {"memory": "64Mi"}}}
TEMPLATE = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [CONTAINER]}}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web", "namespace": "shop"},
    "spec": {"replicas": 3, "selector": {"matchLabels": {"app": "web"}}, "template": TEMPLATE},
}


def stamped(name, **more):
    return {"name": name, "namespace": "shop", "uid": name, "resourceVersion": "1", **more}


def pod(name, status, **metadata):
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-h1", "uid": "rs", "controller": True}
    metadata = {"creationTimestamp": "2030-01-01T10:00:00Z", **metadata}
    metadata = stamped(name, labels={"app": "web", "pod-template-hash": "h1"}, ownerReferences=[owner], **metadata)
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": TEMPLATE["spec"], "status": status}


def event(reason, message, name="a", kind="Pod", time="2030-01-01T11:00:00Z", **about):
    subject = {"apiVersion": "v1" if kind == "Pod" else "apps/v1", "kind": kind, "namespace": "shop", "name": name}
    fields = {"type": "Warning", "reason": reason, "message": message, "lastTimestamp": time}
    head = {"apiVersion": "v1", "kind": "Event", "metadata": stamped(f"{name}.{reason}.{len(message)}".lower())}
    return head | fields | {"involvedObject": subject | {"uid": name} | about}


def container(state, phase="Running", **more):
    return {"phase": phase, "containerStatuses": [{"name": "app", "ready": False, "state": state, **more}]}


def waiting(reason, message="", **more):
    return container({"waiting": {"reason": reason, "message": message}}, "Pending", **more)


def ended(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason, "message": "the password is hunter2"}}


@pytest.fixture
def verify(tmp_path):
    def verify(*objects, conditions=(), format="json"):
        status = {"observedGeneration": 1, "replicas": 3, "updatedReplicas": 3, "conditions": list(conditions)}
        live = DEPLOYMENT | {"metadata": stamped("web", generation=1), "status": status}
        (tmp_path / "d.json").write_text(json.dumps(DEPLOYMENT))
        (tmp_path / "o.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [live, *objects]}))
        result = run("verify", "--desired", tmp_path / "d.json", "--observed", tmp_path / "o.json", "--format", format)
        if format != "json":
            return result.out
        assert "hunter2" not in result.out
        [resource] = result.json["resources"]
        return [each for finding in resource["findings"] for each in finding["evidence"] if each["type"] == "cause"]

    return verify


UNSCHEDULED = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/3 nodes: no cpu"}


@pytest.mark.parametrize(
    ("status", "events", "reason", "message"),
    [
        (
            waiting("ImagePullBackOff", "Back-off"),
            [event("Failed", "Failed to pull: manifest unknown"), event("Failed", "Error: ErrImagePull")],
            "ImagePullBackOff",
            "the container app cannot pull the image app:2: Failed to pull: manifest unknown",
        ),
        (
            waiting("CrashLoopBackOff", lastState=ended(3), restartCount=4),
            [],
            "CrashLoopBackOff",
            "the container app crashes in a loop with exit code 3",
        ),
        (
            waiting("CrashLoopBackOff", lastState=ended(137, "OOMKilled")),
            [],
            "OOMKilled",
            "the container app ran out of memory at its limit of 64Mi",
        ),
        (
            {"phase": "Pending", "conditions": [UNSCHEDULED]},
            [],
            "Unschedulable",
            "no node is assigned: 0/3 nodes: no cpu",
        ),
        (
            waiting("CreateContainerConfigError", 'configmap "flags" not found'),
            [],
            "CreateContainerConfigError",
            'the container app lacks its configuration: configmap "flags" not found',
        ),
        (
            waiting("ContainerCreating"),
            [event("FailedMount", 'secret "tls" not found')],
            "FailedMount",
            'a volume cannot be mounted: secret "tls" not found',
        ),
        (
            container({"running": {}}),
            [event("Unhealthy", "Readiness probe failed: 503", fieldPath="spec.containers{app}")],
            "Unhealthy",
            "the container app has not passed its probe: Readiness probe failed: 503",
        ),
    ],
)
def test_each_cause(verify, status, events, reason, message):
    [cause] = verify(pod("a", status), *events)
    assert (cause["reason"], cause["message"], cause["example"]) == (reason, message, "a")


def test_pods_with_one_cause_make_one_line(verify):
    crashing = waiting("CrashLoopBackOff", lastState=ended(1))
    pods = [pod("a", waiting("ErrImagePull", "no")), pod("b", waiting("ImagePullBackOff", "no")), pod("c", crashing)]
    assert [line.strip() for line in verify(*pods, format="text").splitlines() if line.startswith("    cause")] == [
        "cause     ImagePullBackOff: the container app cannot pull the image app:2: no (2 Pods, such as a)",
        "cause     CrashLoopBackOff: the container app crashes in a loop with exit code 1 (Pod c)",
    ]


def test_a_refusal_is_the_cause_only_until_a_pod_is_created(verify):
    quota = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": "exceeded quota"}
    assert [each["message"] for each in verify(conditions=[quota])] == ["Pods cannot be created: exceeded quota"]
    refused = {"reason": "FailedCreate", "message": "denied", "name": "web", "kind": "Deployment"}
    assert [each["reason"] for each in verify(pod("a", {}), event(**refused))] == ["FailedCreate"]
    assert verify(pod("a", {}), event(**refused, time="2030-01-01T09:00:00Z")) == []


def test_the_past_is_no_cause(verify):
    going = pod("b", waiting("ErrImagePull"), deletionTimestamp="2030-01-01T11:00:00Z")
    evicted = pod("c", {"phase": "Failed", "reason": "Evicted"})
    namesake = event("FailedMount", "gone", uid="earlier")
    assert verify(pod("a", waiting("ContainerCreating")), going, evicted, namesake) == []


def test_a_credential_in_an_event_is_masked(verify):
    failed = event("Failed", "Failed to pull https://me:hunter2@images.example/v2")
    [cause] = verify(pod("a", waiting("ErrImagePull")), failed)
    assert "images.example" in cause["message"]


def test_a_dump_without_pods_says_what_would_give_the_cause(verify):
    assert [each["message"] for each in verify()] == ["not known; add the Pods and Events to the dump"]


def test_the_output_of_a_probe_or_a_hook_is_not_shown(verify):
    probed = CONTAINER | {"readinessProbe": {"exec": {"command": ["check"]}}}
    unready = pod("a", container({"running": {}})) | {"spec": {"containers": [probed]}}
    hooked = pod("b", waiting("PostStartHookError", "exited with 1: hunter2 was refused"))
    causes = verify(unready, hooked, event("Unhealthy", "Readiness probe failed: hunter2 was refused"))
    assert [each["reason"] for each in causes] == ["Unhealthy", "PostStartHookError"]


def causes_of(workload, *others, at=None):
    entries = [Entry(identity(each), each) for each in (workload, *others)]
    observation = Observation(entries, None, "live", ended=at and datetime.fromisoformat(f"2030-01-01T{at}Z"))
    return [each["message"] for each in Causes(observation).of(entries[0])]


@pytest.mark.parametrize(
    ("ready", "reason", "at", "said"),
    [
        (True, "Error", "10:05:10", ["crashes in a loop with exit code 3"]),
        (True, "Error", "10:08:00", []),
        (False, "OOMKilled", "10:05:10", ["ran out of memory at its limit of 64Mi"]),
        (False, "OOMKilled", "11:00:00", ["has not passed its probe: Readiness probe failed: 503"]),
    ],
)
def test_a_crash_counts_until_the_next_run_has_outlasted_it(ready, reason, at, said):
    last = {"exitCode": 3, "reason": reason, "startedAt": "2030-01-01T10:00:00Z", "finishedAt": "2030-01-01T10:00:30Z"}
    running = {"running": {"startedAt": "2030-01-01T10:05:00Z"}}
    status = container(running, ready=ready, restartCount=5, lastState={"terminated": last})
    events = [] if ready else [event("Unhealthy", "Readiness probe failed: 503")]
    assert causes_of(DEPLOYMENT, pod("a", status), *events, at=at) == [f"the container app {each}" for each in said]


def test_a_cron_job_has_the_causes_of_its_runs_since_the_last_success():
    def owned(name, kind, owner, **more):
        return stamped(name, ownerReferences=[{"apiVersion": "batch/v1", "kind": kind, "name": owner}], **more)

    cron = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": stamped("night")}
    cron["status"] = {"lastSuccessfulTime": "2030-01-01T10:30:00Z"}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": owned("night-2", "CronJob", "night")}
    old = pod("a", container(ended(1), "Failed"))
    old["metadata"] = owned("a", "Job", "night-1", creationTimestamp="2030-01-01T10:00:00Z")
    refused = event("FailedCreate", "exceeded quota", "night-2", "Job", apiVersion="batch/v1")
    assert causes_of(cron, job, old, refused) == ["Pods cannot be created: exceeded quota"]
