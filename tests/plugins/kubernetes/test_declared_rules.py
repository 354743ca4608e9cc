"""The ignore rules and health checks that a GitOps repository declares."""

import json
from pathlib import Path

import pytest

from support.cli import run
from support.gitops import Controllers, marked
from support.programs import require
from support.repositories import URL, dump, make_checkout, project, thing, verified, write

SIZE = {"group": "a.example", "kind": "Widget", "jsonPointers": ["/spec/size"]}
HEALTH = {"apiVersion": "a.example/v1", "kind": "Widget", "current": "status.up", "failed": "status.broken"}
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
SOURCE = {"kind": "GitRepository", "name": "repo"}
DESTINATION = {"server": "https://kubernetes.default.svc", "namespace": "shop"}


@pytest.fixture(autouse=True)
def widgets(folder):
    """The folders `one` and `two` each declare a Widget. Both were resized."""
    make_checkout()
    for name in ("one", "two"):
        write(f"{name}/widget.yaml", thing("Widget", name, "shop", spec={"size": 1}))
    observe()


def observe(*more, status=READY):
    dump(*(thing("Widget", name, "shop", spec={"size": 2}, status=status) for name in ("one", "two")), *more)


def application(name, **spec):
    source = {"repoURL": URL, "path": name}
    return thing("Application", name, "argocd", spec={"source": source, "destination": DESTINATION, **spec})


def argo(*more, **spec):
    write("root/apps.yaml", application("one", **spec), application("two"), *more)
    project({"argocd": {"path": "root"}})


def settings(namespace="argocd", **data):
    """An Application that deploys an `argocd-cm`."""
    customizations = {f"resource.customizations.{key}.a.example_Widget": value for key, value in data.items()}
    write("settings/cm.yaml", thing("ConfigMap", "argocd-cm", namespace, data=customizations))
    return application("settings")


def flux(*more, **spec):
    require("kustomize")
    one, two = (
        thing("Kustomization", name, "shop", spec={"path": name, "sourceRef": SOURCE, **own})
        for name, own in (("one", spec), ("two", {}))
    )
    write("root/apps.yaml", thing("GitRepository", "repo", "shop", spec={"url": URL}), one, two, *more)
    project({"flux": {"path": "root"}})


def widget(report, name):
    return next(each for each in report["resources"] if (each["kind"], each["name"]) == ("Widget", name))


def codes(report, name):
    return [each["code"] for each in widget(report, name)["findings"] if "metadata" not in (each["path"] or "")]


def size_excuse(report, name):
    return next(each for each in widget(report, name)["excused"] if each["path"] == "$.spec.size")


def written_at(cited):
    return Path(cited["file"]).read_text().splitlines()[cited["line"] - 1].strip()


def test_a_rule_excuses_only_in_its_application_and_is_cited():
    argo(ignoreDifferences=[{"kind": "Service", "jsonPointers": ["/spec"]}, SIZE])
    report = verified()
    assert (codes(report, "one"), codes(report, "two")) == ([], ["changed"])
    excuse = size_excuse(report, "one")
    assert written_at(excuse) == "- group: a.example"
    assert f"root/apps.yaml:{excuse['line']}" in run("explain", "Widget/one", "test").out
    assert report["policies"]["unused"] == report["policies"]["unapplied"] == []


def test_a_rule_on_the_live_object_excuses_nothing():
    argo()
    observe(application("one", ignoreDifferences=[SIZE]))
    assert codes(verified(), "one") == ["changed"]


def test_an_application_from_the_cluster_brings_no_rules():
    stated = application("one", ignoreDifferences=[SIZE | {"jsonPointers": ["{{values.path}}"]}])["spec"]
    spec = {"generators": [{"clusters": {}}], "template": {"metadata": {"name": "one"}, "spec": stated}}
    write("root/apps.yaml", declared := thing("ApplicationSet", "all", "argocd", spec=spec))
    project({"argocd": {"path": "root"}})
    live = application("one", ignoreDifferences=[SIZE])
    owner = {"apiVersion": declared["apiVersion"], "kind": "ApplicationSet", "name": "all", "uid": "u"}
    live["metadata"]["ownerReferences"] = [owner | {"controller": True}]
    observe(declared, live)
    assert codes(verified(), "one") == ["changed"]


def test_a_generated_application_cites_its_template():
    template = {"metadata": {"name": "{{name}}"}, "spec": application("{{name}}", ignoreDifferences=[SIZE])["spec"]}
    spec = {"generators": [{"list": {"elements": [{"name": "one"}]}}], "template": template}
    write("root/apps.yaml", thing("ApplicationSet", "all", "argocd", spec=spec))
    project({"argocd": {"path": "root"}})
    assert written_at(size_excuse(verified(), "one")) == "- group: a.example"


def test_a_set_lets_others_change_its_own_applications():
    template = {"metadata": {"name": "one"}, "spec": application("one")["spec"]}
    ignored = [{"jsonPointers": ["/spec/syncPolicy"]}]
    spec = {"generators": [{"list": {"elements": [{}]}}], "template": template, "ignoreApplicationDifferences": ignored}
    write("root/apps.yaml", thing("ApplicationSet", "all", "argocd", spec=spec), application("two"))
    project({"argocd": {"path": "root"}})
    observe(*(application(name, syncPolicy={"automated": {"prune": True}}) for name in ("one", "two")))
    resources = verified()["resources"]
    changed = {each["name"] for each in resources for one in each["findings"] if "syncPolicy" in (one["path"] or "")}
    assert changed == {"two"}


def test_a_rule_without_a_translation_excuses_nothing():
    argo(ignoreDifferences=[SIZE | {"nmae": "other"}])
    report = verified()
    assert codes(report, "one") == ["changed"]
    assert [each for each in report["warnings"] if "`nmae` is not known" in each]


@pytest.mark.parametrize(("namespace", "left"), [("argocd", []), ("another", ["changed"])])
def test_the_settings_of_argo_cd_hold_for_its_own_applications(namespace, left):
    argo(settings(namespace, ignoreDifferences="jsonPointers: [/spec/size]"))
    report = verified()
    assert codes(report, "one") == codes(report, "two") == left


def test_settings_about_secrets_are_not_taken_for_one():
    argo(settings())
    data = {"resource.customizations.ignoreDifferences.a.example_ExternalSecret": "jsonPointers: [/data/password]"}
    write("settings/cm.yaml", thing("ConfigMap", "argocd-cm", "argocd", data=data))
    assert [each["name"] for each in verified()["policies"]["declared"]] == ["declared/configmap/argocd/argocd-cm"]


def test_a_lua_check_is_unknown_until_a_predicate_replaces_it():
    argo(settings(health="return {}"), ignoreDifferences=[SIZE])
    [finding] = widget(verified(), "one")["findings"]
    assert (finding["code"], finding["evidence"][-1]["file"]) == ("readiness-unknown", "settings/cm.yaml")
    heading = {"apiVersion": "verifier/v1", "kind": "Predicate", "metadata": {"name": "own", "version": "1.0.0"}}
    write("own.yaml", heading | {"match": {"kind": "Widget"}, "readiness": True, "checks": []})
    assert codes(verified("--policy", "own.yaml"), "one") == []


@pytest.mark.parametrize(("health", "left"), [("Healthy", []), ("Progressing", ["readiness-unknown"])])
def test_a_lua_check_has_passed_if_the_application_is_healthy(health, left):
    argo(settings(health="return {}"), ignoreDifferences=[SIZE])
    observe(application("one") | {"status": {"health": {"status": health}}}, status={"odd": 1})
    assert codes(verified(), "one") == left


def test_a_lua_check_gives_way_to_a_shipped_predicate_for_its_kind():
    argo(settings())
    write("settings/cm.yaml", argocd_cm({"resource.customizations.health.ConfigMap": "return {}"}))
    observe(argocd_cm({}))
    assert "readiness-unknown" not in json.dumps(verified()["resources"])


def argocd_cm(data):
    return thing("ConfigMap", "argocd-cm", "argocd", data=data)


@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ({"apiGroups": ["*.example"], "kinds": ["Gadget", "Widget"]}, []),
        ({"apiGroups": ["", "a.example"], "kinds": ["Endpoints", "Widget"]}, []),
        ({"apiGroups": ["a.example"], "clusters": ["*"]}, []),
        ({"kinds": ["Wid*"]}, ["missing-live"]),
        ({"kinds": ["Widget"], "clusters": ["https://edge.example"]}, ["missing-live"]),
        ({"kind": ["Gadget"]}, ["missing-live"]),
    ],
)
def test_what_argo_cd_excludes_is_not_missing(entry, left):
    argo(settings())
    write("settings/cm.yaml", argocd_cm({"resource.exclusions": json.dumps([entry])}))
    dump(argocd_cm({}))
    found = [one["code"] for each in verified()["resources"] if each["kind"] == "Widget" for one in each["findings"]]
    assert found == left * 2


@pytest.mark.parametrize(
    ("entries", "left"),
    [
        ([{"apiGroups": [""]}, {"apiGroups": ["*.example"], "kinds": ["Gadget"]}], []),
        ([{"apiGroups": [""]}, {"apiGroups": ["*.example"], "kinds": ["Widget"]}], ["missing-live"]),
        ([{"apiGroups": [""]}, {"kinds": ["Widget"], "clusters": ["https://edge.example"]}], ["missing-live"]),
        ([{"apiGroups": [""], "clusters": ["https://edge.example"]}], ["missing-live"]),
        ([{"apiGroups": [""]}, {"kind": ["Widget"]}], ["missing-live"]),
        ([], ["missing-live"]),
    ],
)
def test_what_argo_cd_does_not_include_is_not_missing(entries, left):
    argo(settings())
    write("settings/cm.yaml", argocd_cm({"resource.inclusions": json.dumps(entries)}))
    dump(argocd_cm({}))
    found = [one["code"] for each in verified()["resources"] if each["kind"] == "Widget" for one in each["findings"]]
    assert found == left * 2


@pytest.mark.parametrize(("options", "left"), [("--enable-managedby-label", []), ("--enable-helm", ["added"])])
def test_the_label_of_a_build_option_is_no_drift(options, left):
    argo(settings())
    write("settings/cm.yaml", argocd_cm({"kustomize.buildOptions": options}))
    live = thing("Widget", "one", "shop", spec={"size": 1}, status=READY)
    dump(marked(live, {"app.kubernetes.io/managed-by": "kustomize-v5.8.1"}))
    assert [each["code"] for each in widget(verified(), "one")["findings"] if "labels" in (each["path"] or "")] == left


def test_a_release_ignores_drift_in_its_own_objects():
    require("helm")
    write("chart/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    write("chart/templates/a.yaml", thing("Widget", "three", spec={"size": 1}))
    detection = {"mode": "enabled", "ignore": [{"paths": ["/spec/size"]}]}
    spec = {"chart": {"spec": {"chart": "chart", "sourceRef": SOURCE}}, "driftDetection": detection}
    flux(thing("HelmRelease", "web", "shop", spec=spec))
    observe(thing("Widget", "three", "shop", spec={"size": 2}, status=READY))
    report = verified()
    assert (codes(report, "three"), codes(report, "one")) == ([], ["changed"])
    assert written_at(size_excuse(report, "three")) == "- paths:"


@pytest.mark.parametrize(
    ("check", "code"),
    [
        (HEALTH, "failed"),
        (HEALTH | {"current": "status.("}, "readiness-unknown"),
        (HEALTH | {"current": "noSuchFunction(status)"}, "readiness-unknown"),
    ],
)
def test_a_health_check_judges_only_its_application(check, code):
    flux(healthCheckExprs=[check])
    observe(status=READY | {"up": True, "broken": True})
    report = verified()
    assert (codes(report, "one"), codes(report, "two")) == (["changed", code], ["changed"])
    assert written_at(widget(report, "one")["findings"][-1]["evidence"][-1]) == "- apiVersion: a.example/v1"


def test_the_rules_are_in_the_digest_and_replay_but_not_in_the_lock():
    argo()
    assert run("policy", "lock").code == 0
    before = verified()["policies"]["digest"]
    argo(settings(health="return {}"), ignoreDifferences=[SIZE, SIZE | {"nmae": "x"}])
    policies = verified("--bundle", "bundle.json")["policies"]
    assert (policies["digest"] != before, policies["lock"]["departures"]) == (True, [])
    assert "declared/application/argocd/one" in [each["name"] for each in policies["declared"]]
    Path("root/apps.yaml").unlink()
    decision = json.dumps(run("gate", "bundle.json", "--replay", "--format", "json").json)
    assert "replay-differs" not in decision
    assert "the policies match" in decision


def test_declared_excuses_can_be_switched_off_and_the_lock_records_that():
    argo(ignoreDifferences=[SIZE])
    project({"argocd": {"path": "root"}}, disable=["declared/ignore-rules"])
    assert run("policy", "lock").code == 0
    assert codes(verified(), "one") == ["changed"]
    project({"argocd": {"path": "root"}})
    assert verified()["policies"]["lock"]["departures"] == ["declared/ignore-rules is disabled only in the lock"]


def test_from_init_to_the_gate(cluster):
    space, controllers = "declared-rules", Controllers(cluster)
    ignored = [{"kind": "ConfigMap", "jsonPointers": ["/data/a"]}]
    declared = application("live", ignoreDifferences=ignored, destination=DESTINATION | {"namespace": space})
    declared["metadata"] = {"name": space, "namespace": space}
    write("root/apps.yaml", declared)
    write("live/a.yaml", thing("ConfigMap", "a", data={"a": "declared"}))
    cluster.kubectl("create", "namespace", space)
    controllers.apply([declared], "installer")
    controllers.sync(declared, [thing("ConfigMap", "a", space, data={"a": "edited"})], "0" * 40)
    assert run("init", "test", "--kubeconfig", cluster.kubeconfig, "--context", cluster.context).code == 0
    assert run("policy", "lock").code == 0
    for command in ("verify test --bundle bundle.json", "gate bundle.json --replay --environment test"):
        result = run(*command.split())
        assert result.code == 0, result.out
