"""Argo CD's part is played against a real API server."""

import itertools
import json
from datetime import timedelta

import pytest

from support import chart_servers
from support.argo_cd import application, application_set, settings
from support.cli import run
from support.gitops import Controllers, marked, tracked
from verifier.run.entry import report_for
from verifier.run.options import Options, request_for

_NUMBERS = itertools.count()
GENERATED = {"conditions": [{"type": "ResourcesUpToDate", "status": "True"}]}


class Estate:
    """One namespace holds the Applications and what they deploy."""

    def __init__(self, cluster, repository):
        self.cluster, self.repository, self.argo = cluster, repository, Controllers(cluster)
        self.namespace = f"argo-{next(_NUMBERS)}"
        self.name = f"{self.namespace}-web"
        self.destination = {"name": "in-cluster", "namespace": self.namespace}
        cluster.kubectl("create", "namespace", self.namespace)
        self.configure()

    def configure(self, **source):
        uid = self.cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
        target = {"kubeconfig": str(self.cluster.kubeconfig), "context": "lab", "uid": uid}
        scope = {"kinds": ["ConfigMap", "Job.batch", "Application.argoproj.io"]}
        self.repository.configure(source, target=target, scope=scope)

    def application(self, source=None, **spec):
        spec = {"destination": self.destination} | spec
        return application(self.name, {"path": "web"} | (source or {}), self.namespace, **spec)

    def push(self, root, *objects):
        self.repository.write("argocd/root.yaml", root)
        self.repository.write("web/all.yaml", *objects or ["# There is nothing here."])
        self.repository.git("add", "--all")
        self.repository.git("commit", "--message=Deploy")
        self.commit = self.repository.git("rev-parse", "HEAD")
        self.argo.apply([root], "kubectl")

    def placed(self, value):
        return value | {"metadata": value["metadata"] | {"namespace": self.namespace}}

    def sync(self, app, *objects, by_label=False):
        self.argo.sync(app, map(self.placed, objects), self.commit, by_label=by_label)

    def kubectl(self, *arguments):
        return self.cluster.kubectl(f"--namespace={self.namespace}", *arguments)

    def findings(self):
        """The codes of the findings by the name of their resource, which is empty for the report's own."""
        result = run("verify", "prod", "--format=json")
        self.report = result.json
        named = [("", self.report), *((each["name"], each) for each in self.report["resources"])]
        found = {
            name: [each["code"] for each in holder["findings"]] for name, holder in named if holder.get("findings")
        }
        assert (result.code == 0) == (not found)
        return found


@pytest.fixture
def estate(cluster, repository):
    return Estate(cluster, repository)


def job(name, annotations, key="name"):
    pod = {"restartPolicy": "Never", "containers": [{"name": "run", "image": "run:1"}]}
    spec = {"suspend": True, "template": {"spec": pod}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {key: name, "annotations": annotations}, "spec": spec}


@pytest.mark.parametrize("by_label", [False, True])
def test_edits_orphans_and_wrong_marks_are_found_with_either_tracking(estate, by_label):
    app = estate.application(syncPolicy={"automated": {"prune": True}})
    named = marked(settings("named"), {"app.kubernetes.io/instance": "release"})
    objects = [settings("edited", size="1"), settings("taken"), settings("gone"), named]
    estate.push(app, *objects)
    estate.sync(app, *objects, by_label=by_label)
    assert estate.findings() == {}

    estate.sync(app, settings("left"), by_label=by_label)
    estate.argo.apply([estate.placed(marked(settings("labelled"), {"app.kubernetes.io/instance": estate.name}))], "x")
    other = app | {"metadata": {"name": "other"}}
    taken = estate.placed(settings("taken"))
    taken = marked(taken, {"app.kubernetes.io/instance": "other"}) if by_label else tracked(taken, other)
    estate.argo.apply([taken], "argocd-controller")
    estate.kubectl("patch", "configmap", "edited", "-p", '{"data": {"size": "2"}}')
    estate.kubectl("delete", "configmap", "gone")
    estate.kubectl("patch", "application", estate.name, "--type=merge", "-p", '{"spec": {"syncPolicy": null}}')
    assert estate.findings() == {
        estate.name: ["removed"],
        "edited": ["changed"],
        "gone": ["missing-live"],
        "left": ["orphan-live"],
        "taken": ["added" if by_label else "changed"],
    } | ({"labelled": ["orphan-live"]} if by_label else {})


def test_hooks_are_neither_missing_nor_orphans_unless_a_sync_left_them(estate):
    app, presync = estate.application(), {"argocd.argoproj.io/hook": "PreSync"}
    passing = settings("passing", presync | {"argocd.argoproj.io/hook-delete-policy": "HookSucceeded"})
    kept = settings("kept", {"helm.sh/hook": "pre-install"})
    estate.push(app, job("migrate", presync), job("seed-", presync, "generateName"), passing, kept, settings("a"))
    estate.sync(app, settings("a"), job("seed-1", presync))
    ran = [("", "ConfigMap", "passing"), ("batch", "Job", "migrate"), ("batch", "Job", "seed-1")]

    def report_hooks(hooks):
        done = {"hookType": "PreSync", "hookPhase": "Succeeded"}
        resources = [{"group": group, "kind": kind, "name": name} | done for group, kind, name in hooks]
        estate.argo.set_status(app, operationState={"phase": "Succeeded", "syncResult": {"resources": resources}})

    report_hooks(ran)
    assert estate.findings() == {}
    report_hooks([*ran, ("", "ConfigMap", "kept")])
    assert estate.findings() == {"kept": ["missing-live"]}


def test_a_range_is_rendered_at_the_version_that_argo_cd_reports(estate, tmp_path):
    with chart_servers.repository(tmp_path / "served") as served:
        served.publish(
            *(chart_servers.write_chart(tmp_path / each / "web", each) for each in ("1.0.0", "1.1.0", "2.0.0"))
        )
        app = estate.application({"repoURL": served.url, "chart": "web", "path": "", "targetRevision": "1.x"})
        estate.push(app)
        estate.commit = "1.0.0"
        estate.sync(app, settings(estate.name, version="1.0.0", values="{}"))
        assert estate.findings() == {}
        assert "1.0.0, which Argo CD reports for 1.x" in json.dumps(estate.report)
        estate.commit = "2.0.0"
        estate.sync(app, settings(estate.name, version="2.0.0", values="{}"))
        estate.findings()
    changes = [each for resource in estate.report["resources"] for each in resource["findings"]]
    assert [(each["desired"], each["observed"]) for each in changes] == [("1.1.0", "2.0.0")]


@pytest.mark.parametrize("is_listed", [True, False])
def test_the_applications_of_a_set_are_followed(estate, is_listed):
    generator = {"list": {"elements": [{"name": estate.name}]}} if is_listed else {"clusters": {}}
    root = estate.placed(application_set([generator], "{{name}}"))
    root["spec"]["template"]["spec"] |= {"destination": estate.destination, "syncPolicy": {"automated": {}}}
    estate.push(root, settings("a", size="1"))
    estate.argo.set_status(root, **GENERATED)
    app = estate.application(syncPolicy={"automated": {}})
    generate(estate, root, app)
    estate.sync(app, settings("a", size="1"))
    assert estate.findings() == {}
    assert ("fromCluster" in json.dumps(estate.report)) != is_listed

    ignoring = {"syncPolicy": None, "ignoreDifferences": [{"kind": "ConfigMap", "jsonPointers": ["/data"]}]}
    estate.kubectl("patch", "application", estate.name, "--type=merge", "-p", json.dumps({"spec": ignoring}))
    estate.kubectl("patch", "configmap", "a", "-p", '{"data": {"size": "2"}}')
    found = estate.findings()
    assert (sorted(found.pop(estate.name)), found) == (["added", "removed"], {"a": ["changed"]})


def test_another_cluster_is_not_checked_until_it_is_the_target(estate):
    app = estate.application(destination={"server": "https://edge.example", "namespace": estate.namespace})
    estate.push(app, settings("a"))
    estate.argo.set_status(app, sync={"status": "Synced", "revision": estate.commit}, health={"status": "Healthy"})
    assert estate.findings() == {}
    assert "https://edge.example" in json.dumps(estate.report["coverage"]["unchecked"])
    estate.configure(destination="https://edge.example/")
    assert estate.findings() == {"a": ["missing-live"]}
    estate.configure(destination="https://egde.example")
    assert run("verify", "prod").code != 0


@pytest.mark.parametrize("by_label", [False, True])
def test_a_destination_that_is_another_name_for_this_cluster_is_not_converged(estate, by_label):
    app = estate.application(destination={"name": "prod", "namespace": estate.namespace})
    estate.push(app, settings("a", size="1"))
    estate.sync(app, settings("a", size="2"), by_label=by_label)
    if by_label:
        estate.argo.set_status(app, resources=[{"kind": "ConfigMap", "namespace": estate.namespace, "name": "a"}])
    assert estate.findings() == {"a": ["not-comparable"]}
    estate.configure(destination=["in-cluster", "prod"])
    assert estate.findings() == {"a": ["changed"]}


def test_what_argo_cd_lists_and_the_render_lacks_is_an_orphan(estate):
    app = estate.application()
    estate.push(app, settings("a"))
    estate.sync(app, settings("a"))
    estate.argo.apply([estate.placed(settings(name)) for name in ("unmarked", "hook")], "argocd-controller")
    listed = {"kind": "ConfigMap", "namespace": estate.namespace}
    estate.argo.set_status(app, resources=[listed | {"name": "unmarked"}, listed | {"name": "hook", "hook": True}])
    assert estate.findings() == {"unmarked": ["orphan-live"]}


def generate(estate, root, app):
    uid = estate.kubectl("get", "applicationset", root["metadata"]["name"], "--output=jsonpath={.metadata.uid}")
    owner = {"apiVersion": root["apiVersion"], "kind": root["kind"], "name": "all", "uid": uid, "controller": True}
    app["metadata"] |= {"ownerReferences": [owner], "finalizers": ["resources-finalizer.argocd.argoproj.io"]}
    estate.argo.apply([app], "argocd-applicationset-controller")


def test_an_edit_where_the_template_has_a_parameter_is_unknown(estate):
    root, app = estate.placed(application_set([{"clusters": {}}], "{{name}}", path="{{path}}")), estate.application()
    root["spec"]["template"]["spec"]["destination"] = estate.destination
    estate.repository.write("other/all.yaml", settings("a"))
    estate.push(root, settings("a"))
    estate.argo.set_status(root, **GENERATED)
    generate(estate, root, app)
    estate.sync(app, settings("a"))
    assert estate.findings() == {}
    estate.kubectl("patch", "application", estate.name, "--type=merge", "-p", '{"spec": {"source": {"path": "other"}}}')
    assert estate.findings() == {estate.name: ["not-comparable"]}


def test_a_wait_takes_the_clusters_answers_anew(estate):
    root, app = estate.placed(application_set([{"clusters": {}}], "{{name}}")), estate.application()
    root["spec"]["template"]["spec"]["destination"] = estate.destination
    estate.push(root, settings("a"))

    def meanwhile(report, left):
        generate(estate, root, app)
        estate.sync(app, settings("a"))
        estate.argo.set_status(root, **GENERATED)

    report = report_for(request_for(Options(environment="prod")), wait=timedelta(seconds=5), waiting=meanwhile)
    assert (report.verdict.value, "a" in [each.name for each in report.resources]) == ("converged", True)


def test_a_chart_in_a_registry_is_pulled_as_its_repository_secret_says(repository, tmp_path):
    with chart_servers.registry(tmp_path / "registry") as registry:
        registry.publish(chart_servers.write_chart(tmp_path / "chart" / "web"))
        url = registry.url.removeprefix("oci://")
        app = application(source={"repoURL": url, "chart": "web", "path": "", "targetRevision": "1.0.0"})
        assert "cannot be pulled" in repository.declare(app).failures["web"]
        metadata = {"name": "charts", "labels": {"argocd.argoproj.io/secret-type": "repository"}}
        data = {"url": url, "enableOCI": "true", "insecureOCIForceHttp": "true"}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}
        assert repository.declare(app, secret).of_kind("ConfigMap")["web"]["data"]["version"] == "1.0.0"


def test_an_application_outside_the_controllers_namespace_is_tracked_with_its_own(estate):
    app = estate.application()
    estate.push(app, settings("a"))
    objects = [estate.placed(settings(name)) for name in ("a", "left")]
    named = app | {"metadata": {"name": f"{estate.namespace}_{estate.name}"}}
    estate.argo.apply([tracked(each, named) for each in objects], "argocd-controller")
    sync = {"status": "Synced", "revision": estate.commit}
    estate.argo.set_status(app, controllerNamespace="argocd", sync=sync, health={"status": "Healthy"})
    assert estate.findings() == {"left": ["orphan-live"]}
