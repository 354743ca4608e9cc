import json
from copy import deepcopy

import pytest

from support.cli import run

CONTAINERS = ".spec.template.spec.containers"
INIT = ".spec.template.spec.initContainers"
WEB = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web", "namespace": "shop", "labels": {"team": "a"}},
    "spec": {
        "replicas": 1,
        "template": {"spec": {"containers": [{"name": "a", "image": "a:1"}, {"name": "b", "image": "b:1"}]}},
    },
}
APPS = {"group": "apps", "kind": "Deployment"}
REPLICAS = ["/spec/replicas"]


def peer(api_version, kind, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "x"}, **body}


def app(**entry):
    return peer("argoproj.io/v1alpha1", "Application", spec={"ignoreDifferences": [entry]})


def jq(expression):
    return app(**APPS, jqPathExpressions=[expression])


def settings(suffix, value):
    return peer("v1", "ConfigMap", data={f"resource.customizations{suffix}": json.dumps(value)})


def release(paths, **target):
    detection = {"mode": "enabled", "ignore": [{"paths": paths, "target": target}]}
    return peer("helm.toolkit.fluxcd.io/v2", "HelmRelease", spec={"driftDetection": detection})


def health(**entry):
    spec = {"healthCheckExprs": [{"apiVersion": "a.example/v9", "kind": "Widget", **entry}]}
    return peer("kustomize.toolkit.fluxcd.io/v1", "Kustomization", spec=spec)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, *values):
    with open(name, "w") as file:
        file.write("\n".join(map(json.dumps, values)))
    return name


def imported(*objects):
    return run("policy", "import", saved("peer.json", *objects), "-o", "p.yaml", "--format", "json")


def verified(source, desired, live):
    assert imported(source).code == 0
    assert run("policy", "lint", "p.yaml").code == 0
    live["metadata"] |= {"uid": "u", "resourceVersion": "1"}
    sides = ["--desired", saved("d.json", desired), "--observed", saved("o.json", live), "--complete"]
    return run("verify", *sides, "--policy", "p.yaml", "--format", "json").json["resources"][0]


@pytest.mark.parametrize(
    ("source", "excused"),
    [
        (app(**APPS, jsonPointers=REPLICAS), "replicas"),
        (app(**APPS, name="w*", jsonPointers=REPLICAS), ""),
        (app(group="*", kind="*", jsonPointers=["/spec/template/spec/containers/1/image"]), "b"),
        (app(**APPS, jsonPointers=["/spec/template/spec/containers/0"] * 2), "a b"),
        (app(**APPS, managedFieldsManagers=["scaler"]), "replicas"),
        (jq(f'{CONTAINERS}[] | select(.name == "a") | .image'), "a"),
        (jq(f'{CONTAINERS}[]? | select(.name == "a" or .name == "b").image'), "a b"),
        (jq(f'{CONTAINERS}[] | select(.image == "a:2")'), ""),
        (jq(f"{INIT}[].image, {CONTAINERS}[].image"), ""),
        (jq(f"{INIT}[]?.image, {CONTAINERS}[].image"), "a b"),
        (jq(f"{CONTAINERS}[] | (.image, .env[].value)"), ""),
        (jq(f"{CONTAINERS}[] | (.image, .env[]?.value, .resources.limits)"), "a b"),
        (jq(f'{CONTAINERS}[] | (.image, (select(.name == "c") | .env[]))'), "a b"),
        (app(group="*", kind="*", jqPathExpressions=[f".spec.replicas, {CONTAINERS}.name"]), ""),
        (app(group="*", kind="*", jqPathExpressions=[f".spec.replicas, {CONTAINERS}[].image"]), "replicas a b"),
        (app(group="*", kind="*", jqPathExpressions=[".spec.replicas, .spec.replicas[]"]), ""),
        (jq('select(.metadata.labels.team == "a").spec["replicas"]'), "replicas"),
        (jq('select(.metadata.labels.tier == "a").spec.replicas'), ""),
        (settings(".ignoreDifferences.all", {"managedFieldsManagers": ["scaler"]}), "replicas"),
        (settings(".ignoreDifferences.apps_Deployment", {"jsonPointers": REPLICAS}), "replicas"),
        (settings("", {"apps/Deployment": {"ignoreDifferences": "jsonPointers: [/spec/replicas]"}}), "replicas"),
        (release(REPLICAS, kind="(Deployment|Job)", version="v1", labelSelector="team in (a),!x"), "replicas"),
        (release(REPLICAS, name="w[a-z]+"), "replicas"),
        (release(REPLICAS, name="w[a-z]"), ""),
        (release(REPLICAS, annotationSelector="team=a"), ""),
        (release([""], kind="Deploy.*"), "replicas a b"),
    ],
)
def test_it_excuses_what_the_peer_would(source, excused):
    live = deepcopy(WEB)
    live["spec"]["replicas"] = 2
    live["metadata"]["managedFields"] = [{"manager": "scaler", "fieldsV1": {"f:spec": {"f:replicas": {}}}}]
    for container in live["spec"]["template"]["spec"]["containers"]:
        container["image"] = f"{container['name']}:2"
    findings = verified(source, WEB, live)["findings"]
    left = {each["desired"] for each in findings if each["code"] == "changed"}
    assert left == {
        value for name, value in (("replicas", 1), ("a", "a:1"), ("b", "b:1")) if name not in excused.split()
    }
    assert not [each for each in findings if each["code"] == "expression-failed" and "imported" in each["message"]]


@pytest.mark.parametrize(
    ("status", "verdict"),
    [
        ({"busy": False, "states": ["ok"]}, "converged"),
        ({"busy": True, "states": ["bad"]}, "pending"),
        ({"busy": False, "states": ["ok", "bad"]}, "drift"),
        ({"busy": False, "states": []}, "pending"),
        ({"busy": False, "states": ["bad"], "observedGeneration": 3}, "pending"),
        ({"states": ["bad"]}, "unknown"),
    ],
)
def test_health_is_judged_in_the_order_of_flux(status, verdict):
    source = health(
        inProgress="status.busy",
        failed="status.states.exists(status, status == 'bad')",
        current="'ok' in status.states",
    )
    widget = peer("a.example/v1", "Widget")
    live = widget | {"metadata": {"name": "x", "namespace": "default", "generation": 2}, "status": status}
    assert verified(source, widget, live)["verdict"] == verdict


@pytest.mark.parametrize(
    "source",
    [
        jq(f'{CONTAINERS}[] | select(.name | test("a"))'),
        jq(".."),
        jq(".spec.replicas."),
        jq(f"{CONTAINERS}[].env[0]"),
        jq("select(.spec.revisionHistoryLimit == 10).spec.replicas"),
        app(kind="Deployment", jsonPointers=REPLICAS),
        jq("."),
        app(**APPS, jsonPointers="/spec"),
        app(**APPS, names=["a"], jsonPointers=REPLICAS),
        settings(".health.a.example_Widget", "return {}"),
        health(current="has(status)"),
        health(current="unheardOf(status)"),
        release(["/spec/ports/-1"]),
        release(REPLICAS, name="("),
        release([""]),
    ],
)
def test_what_has_no_translation_is_listed(source):
    result = imported(source)
    assert (result.code, len(result.json["untranslated"])) == (3, 1)
    assert not [
        rule for policy in result.json["policies"] for rule in policy["rules"] if "opt-out" not in rule["reason"]
    ]


def test_one_application_does_not_excuse_for_another():
    policies = imported(app(**APPS, jsonPointers=REPLICAS), release(REPLICAS)).json["policies"]
    assert [each["metadata"]["optIn"] for each in policies] == [True, True]
    assert imported(app(**APPS, jsonPointers=REPLICAS)).code == 2, "the output is not overwritten"


def test_a_known_quantity_is_compared_by_value():
    source = settings(".knownTypeFields.a.example_Widget", [{"field": "spec.disk", "type": "core/Quantity"}])
    widget = peer("a.example/v1", "Widget", spec={"disk": "1024Mi"})
    findings = verified(source, widget, deepcopy(widget) | {"spec": {"disk": "1Gi"}})["findings"]
    assert [each["code"] for each in findings] == ["readiness-unknown"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (app(**APPS), "nothing to ignore"),
        (settings(".ignoreDifferences.all", {"jsonPointers": []}), "nothing to ignore"),
        (release([]), "nothing to ignore"),
    ],
)
def test_an_empty_entry_is_noted(source, words):
    assert sum(words in each["message"] for each in imported(source).json["notes"]) == 1


def test_a_number_that_is_a_key_is_no_position():
    assert "positions" not in imported(app(**APPS, jsonPointers=["/metadata/labels/0"])).out


def with_containers(*containers):
    value = deepcopy(WEB)
    value["spec"]["template"]["spec"]["containers"] = [{"name": each[0], "image": each} for each in containers]
    return value


@pytest.mark.parametrize("peer", [lambda paths: app(**APPS, jsonPointers=paths), release])
@pytest.mark.parametrize(
    ("pointer", "live", "left"),
    [
        ("0/image", "a2 b1", 0),
        ("0/image", "b2 a1", 1),
        ("0", "b1", 1),
        ("1", "a1", 0),
        ("2", "a1 b1 c1", 0),
        ("0", "c1 a1 b1", 1),
    ],
)
def test_a_position_holds_only_for_an_item_that_has_not_moved(peer, pointer, live, left):
    source = peer([f"/spec/template/spec/containers/{pointer}"])
    findings = verified(source, with_containers("a1", "b1"), with_containers(*live.split()))["findings"]
    assert sum("containers[" in (each["path"] or "") for each in findings) == left


@pytest.mark.parametrize(("other", "excused"), [({"env": []}, False), ({"env": [{"name": "B"}]}, True)])
def test_one_item_that_fails_stops_the_whole_path(other, excused):
    desired, live = deepcopy(WEB), deepcopy(WEB)
    for side, value in ((desired, "1"), (live, "2")):
        first, second = side["spec"]["template"]["spec"]["containers"]
        first["env"] = [{"name": "A", "value": value}]
        second |= {key: inner for key, inner in other.items() if inner}
    findings = verified(jq(f'{CONTAINERS}[].env[] | select(.name == "A")'), desired, live)["findings"]
    assert ("changed" not in [each["code"] for each in findings]) == excused


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"{CONTAINERS}[0]", f"{CONTAINERS}[1].image"),
        (f'{CONTAINERS}[] | select(.name | test("a"))', f"{CONTAINERS}[1].image"),
        (f"{CONTAINERS}[].name", f'{CONTAINERS}[] | select(.name == "a").image'),
        (INIT, f"{INIT}[].image, .spec.replicas"),
    ],
)
def test_a_path_that_depends_on_an_earlier_entry_is_listed(first, second):
    source = jq(second)
    source["spec"]["ignoreDifferences"].insert(0, {**APPS, "name": "web", "jqPathExpressions": [first]})
    assert second in imported(source).json["untranslated"][-1]["message"]
