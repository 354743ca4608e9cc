"""A repeated evaluation gives the report of a fresh one."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from support.objects import config_map, deployment, ignore, manifest, policy, served
from verifier.domain.question import Question
from verifier.engine.evaluation import evaluate
from verifier.engine.memory import Memory
from verifier.formats.report import report_to_json
from verifier.model.coverage import ANY, Coverage, Read
from verifier.run.request import Request
from verifier.run.run import case_for

START = datetime(2030, 1, 31, 12, tzinfo=UTC)


def check(kind, name, expect, **more):
    checks = [{"name": "c", "expect": expect, "otherwise": "drift", "message": "No", **more}]
    return policy("Predicate", f"shop/{name}", match={"kind": kind, "name": name}, checks=checks)


POLICIES = [
    check("ConfigMap", "reader", "related('ConfigMap', 'shop', 'flags').exists(c, c.data.mode == 'fast')"),
    check("ConfigMap", "joiner", "size(selected('Pod', 'shop', {'app': 'web'})) < 1", advisory=True),
    check("ConfigMap", "clock", "now < timestamp('2030-01-31T13:00:00Z')"),
    check("ConfigMap", "counter", "size(podsOf('apps', 'Deployment', 'shop', 'web').containers) < 1"),
    check("ConfigMap", "asker", "coverage('Secret', 'shop') != 'other'"),
    ignore(match={"name": "excused"}, paths=["$.data.mode"], owner="shop", expires="2030-01-31"),
]
NAMES = ["reader", "joiner", "clock", "counter", "asker", "excused", "flags"]
SCALER = manifest(
    "HorizontalPodAutoscaler",
    api_version="autoscaling/v2",
    spec={"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 9},
)


SERVICE = manifest("Service", "other", spec={"selector": {"app": "other"}, "ports": [{"port": 80}]})
ENDPOINTS = manifest("Endpoints", "other", metadata={"labels": {"in": "scope"}})
"""A shipped rule excuses it for as long as its Service has a selector."""


def pod(image):
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-abc", "uid": "r", "controller": True}
    metadata = {"labels": {"app": "web", "pod-template-hash": "abc"}, "ownerReferences": [owner]}
    return manifest("Pod", "web-abc-1", metadata=metadata, spec={"containers": [{"name": "web", "image": image}]})


CHOICES = {
    "flags": [config_map("flags"), config_map("flags", mode="slow"), None],
    "excused": [config_map("excused"), config_map("excused", mode="slow")],
    "web": [deployment(), deployment(5)],
    "pod": [None, pod("web:1"), pod("web:2")],
    "scaler": [None, SCALER],
    "service": [SERVICE, None, SERVICE | {"spec": {"ports": [{"port": 80}]}}],
    "hours": [0, 2, 24],
    "unreadable": [[], ["Secret"], ["HorizontalPodAutoscaler"], [ANY]],
}
STEPS = st.sampled_from([(key, each) for key, values in CHOICES.items() for each in values])


def case_of(state):
    objects = {name: config_map(name) for name in NAMES} | {key: state[key] for key in list(CHOICES)[:6]}
    observed = [served(each) for each in (*objects.values(), ENDPOINTS) if each]
    case = case_for(
        Request(
            Question(scope={"selector": "in=scope"}),
            desired=DESIRED,
            observed=observed,
            complete=True,
            policies=POLICIES,
        )
    )
    reads = [Read(ANY, kind, failure="forbidden") for kind in state["unreadable"]]
    return replace(case, observation=replace(case.observation, coverage=Coverage(reads, otherwise="complete")))


DESIRED = [*map(config_map, NAMES), deployment()]


def judged_in_turn(steps):
    """After each step, the repeated report, the fresh one, and how many pairs were skipped."""
    state, memory = {key: values[0] for key, values in CHOICES.items()}, Memory()
    first = case_of(state)
    for key, value in [("hours", 0), *steps]:
        state[key] = value
        case, at = replace(first, observation=case_of(state).observation), START + timedelta(hours=state["hours"])
        repeated = evaluate(replace(case, memory=memory), at)
        yield report_to_json(repeated), report_to_json(evaluate(case, at)), memory.recalled


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=2, max_size=6))
def test_it_changes_no_report(steps):
    for repeated, fresh, _ in judged_in_turn(steps):
        assert repeated == fresh


def test_each_change_from_a_converged_state_is_seen():
    steps = [(key, each) for key, values in CHOICES.items() for other in values[1:] for each in (other, values[0])]
    steps += [("web", deployment(5)), ("scaler", SCALER), ("scaler", None), ("web", deployment())]
    steps += [("excused", CHOICES["excused"][1]), ("hours", 2), ("hours", 24)]
    turns = list(judged_in_turn(steps))
    assert turns[0][1]["verdict"] == "converged"
    for repeated, fresh, _ in turns:
        assert repeated == fresh


def test_only_what_a_change_can_affect_is_judged_again():
    *_, (_, fresh, recalled) = judged_in_turn([("excused", CHOICES["excused"][1])])
    assert fresh["counts"]["converged"] == len(DESIRED)
    assert 2 <= recalled < len(DESIRED)
