"""`verifier scan` on a control plane of its own, with real Helm and kubectl. Flux and Argo CD are played."""

import base64
import json
import os
import socket
import subprocess
from collections import Counter

import pytest

from support.cli import run
from support.control_plane import PROGRAMS, ControlPlane
from support.gitops import Controllers, crd, resource, tracked
from support.programs import require

PASSWORD, REPLACEMENT = "Vt4marker-Qs19-first", "Hn8marker-Lc52-second"
COMMIT = "0" * 40


def made(kind, name, namespace, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


def settings(name, namespace, **data):
    return made("ConfigMap", name, namespace, data=data or {"mode": "a", "size": "1"})


def workload(name, namespace, **spec):
    container = {"name": "app", "image": "app:1", "ports": [{"containerPort": 80}], "args": ["--quiet"]}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
    spec |= {"selector": {"matchLabels": {"app": name}}, "template": template}
    return made("Deployment", name, namespace, spec=spec) | {"apiVersion": "apps/v1"}


def autoscaler(name, namespace):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    spec = {"scaleTargetRef": target, "minReplicas": 1, "maxReplicas": 5, "targetCPUUtilizationPercentage": 50}
    return made("HorizontalPodAutoscaler", name, namespace, spec=spec) | {"apiVersion": "autoscaling/v1"}


class Estate:
    def __init__(self, plane):
        self.plane = plane
        self.new = self.scan()

    def kubectl(self, line, *objects):
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        return self.plane.kubectl(*line.split(), *(["-f", "-"] if objects else []), input=listed)

    def helm(self, release, namespace, objects, *flags, driver="secret", crds=()):
        chart = self.plane.folder / "charts" / release
        for folder, contents in (("templates", objects), ("crds", crds)):
            (chart / folder).mkdir(parents=True, exist_ok=True)
            for number, value in enumerate(contents):
                (chart / folder / f"{number}.yaml").write_text(json.dumps(value, indent=1))
        (chart / "Chart.yaml").write_text(f"apiVersion: v2\nname: {release}\nversion: 1.0.0\n")
        command = ["helm", "upgrade", "--install", release, chart, "--create-namespace", f"--namespace={namespace}"]
        env = os.environ | {"HELM_DRIVER": driver, "KUBECONFIG": str(self.plane.kubeconfig), "HOME": str(chart.parent)}
        return subprocess.run([*command, *flags], env=env, capture_output=True).returncode

    def text(self, *flags, kubeconfig=None):
        return run("scan", "--context", "lab", "--kubeconfig", kubeconfig or self.plane.kubeconfig, *flags)

    def scan(self, *flags, kubeconfig=None):
        return self.text("--format", "json", *flags, kubeconfig=kubeconfig).json

    def user(self, name, grant):
        self.kubectl(f"create {grant} --user {name}")
        return self.plane.kubeconfig_for(name)


def deploy_with_helm(estate):
    login = made("Secret", "login", "helm", stringData={"word": "{{ .Values.word }}"})
    hook = settings("hooked", "helm")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"}
    objects = [*(settings(name, "helm") for name in ("kept", "edited", "gone")), login, hook, workload("web", "helm")]
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "web"}}
    assert not estate.helm("web", "helm", [*objects, role], f"--set=word={PASSWORD}", crds=[crd("HelmChart")])
    assert not estate.helm("old", "maps", [settings("edited", "maps")], "--server-side=false", driver="configmap")
    assert not estate.helm("broken", "maps", [settings("half", "maps")])
    assert estate.helm("broken", "maps", [settings("half", "maps", **{"no key": "a"})])
    for namespace in ("helm", "maps"):
        estate.kubectl(f'-n {namespace} patch configmap edited -p {{"data":{{"mode":"b","size":null}}}}')
    estate.kubectl("-n helm delete configmap gone")
    estate.kubectl(f'-n helm patch secret login -p {{"stringData":{{"word":"{REPLACEMENT}"}}}}')
    # Flux keeps the record of a release beside its HelmRelease.
    assert not estate.helm("moved", "target", [settings("moved", "")])
    record = estate.plane.request("/api/v1/namespaces/target/secrets/sh.helm.release.v1.moved.v1")
    record["metadata"] = {key: record["metadata"][key] for key in ("name", "labels")}
    estate.plane.request("/api/v1/namespaces/flux/secrets", record)
    estate.kubectl("-n target delete secret sh.helm.release.v1.moved.v1")


def deploy_with_kubectl(estate):
    login = made("Secret", "login", "plain", stringData={"word": PASSWORD})
    objects = [settings("kept", "plain"), settings("edited", "plain"), settings("replaced", "plain"), login]
    estate.kubectl("apply", *objects, workload("scaled", "plain", replicas=1), autoscaler("scaled", "plain"))
    estate.kubectl("apply --server-side", settings("server", "plain"), settings("server-edited", "plain"))
    for name in ("edited", "server-edited"):
        estate.kubectl(f'-n plain patch configmap {name} -p {{"data":{{"mode":"b"}}}}')
    estate.kubectl("-n plain scale deployment scaled --replicas=3")
    replaced = estate.plane.request("/api/v1/namespaces/plain/configmaps/replaced")
    estate.kubectl("replace", replaced | {"data": {"mode": "b", "size": "1"}})


def deploy_with_flux(estate, controllers):
    root = resource("Kustomization", "flux-system", "flux", path="./clusters/prod")
    far = resource("Kustomization", "far", "flux", kubeConfig={"secretRef": {"name": "far"}})
    objects = [workload(name, "flux", replicas=2) for name in ("kept", "image", "one")] + [workload("free", "flux")]
    objects += [workload("scaled", "flux", replicas=2), autoscaler("scaled", "flux")]
    objects += [root, far, settings("gone", "flux"), made("Secret", "login", "flux", stringData={"word": PASSWORD})]
    controllers.reconcile(root, [*objects, settings("dropped", "flux")], COMMIT)
    controllers.reconcile(root, objects, COMMIT)
    controllers.set_status(far, inventory={"entries": [{"id": "flux_far-away__ConfigMap", "v": "v1"}]})
    estate.kubectl("-n flux rollout restart deployment/kept")
    estate.kubectl("-n flux set image deployment/image app=app:2")
    estate.kubectl("-n flux scale deployment/one --replicas=1")
    estate.kubectl("-n flux scale deployment/free --replicas=4")
    estate.kubectl("-n flux scale deployment/scaled --replicas=4")
    estate.kubectl("-n flux delete configmap gone")
    estate.kubectl(f'-n flux patch secret login -p {{"stringData":{{"word":"{REPLACEMENT}"}}}}')


def deploy_with_argo(estate, controllers):
    destination = {"server": "https://kubernetes.default.svc", "namespace": "argo"}
    application = resource("Application", "shop", "argo", destination=destination, source={"path": "shop"})
    estate.kubectl("create", application)
    names = ("kept", "edited", "reapplied", "gone", "pruned")
    estate.kubectl(
        "apply --field-manager=argocd-controller", *(tracked(settings(n, "argo"), application) for n in names)
    )
    listed = [{"version": "v1", "kind": "ConfigMap", "namespace": "argo", "name": name} for name in (*names, "hook")]
    listed[-2]["requiresPruning"] = listed[-1]["hook"] = True
    controllers.set_status(application, resources=listed)
    estate.kubectl('-n argo patch configmap edited -p {"data":{"mode":"b"}}')
    estate.kubectl("apply", tracked(settings("reapplied", "argo", mode="b", size="1"), application))
    estate.kubectl("-n argo delete configmap gone")


def work_by_hand(estate):
    estate.kubectl("create clusterrolebinding system:door --clusterrole=cluster-admin --user=guest")
    estate.kubectl("-n kube-system create rolebinding system:side-door --clusterrole=admin --user=guest")
    subject = '{"subjects":[{"kind":"User","name":"guest"}]}'
    estate.kubectl(f"patch clusterrolebinding system:basic-user -p {subject}")
    estate.kubectl("create --field-manager=unheard-of-controller", settings("unproven", "plain"))
    lease = made("Lease", "leader", "plain", spec={"renewTime": "2020-01-01T00:00:00.000000Z"})
    lease["apiVersion"] = "coordination.k8s.io/v1"
    estate.kubectl("create --field-manager=certifier", lease, settings("issued", "plain"))


@pytest.fixture(scope="module")
def estate(tmp_path_factory):
    require(*PROGRAMS, "helm")
    with ControlPlane(tmp_path_factory.mktemp("scanned"), audit_log=True) as plane:
        estate = Estate(plane)
        for name in ("plain", "flux", "argo"):
            plane.request("/api/v1/namespaces", {"metadata": {"name": name}})
        deploy_with_helm(estate)
        controllers = Controllers(plane)
        deploy_with_kubectl(estate)
        deploy_with_flux(estate, controllers)
        deploy_with_argo(estate, controllers)
        work_by_hand(estate)
        yield estate


@pytest.fixture(scope="module")
def report(estate):
    return estate.scan()


def drift(report):
    """The code and the path of each drift finding, by resource."""
    found = {
        "/".join(filter(None, (each["kind"], each["namespace"], each["name"]))): sorted(
            f"{finding['code']} {finding['path'] or ''}".strip()
            for finding in each["findings"]
            if finding["verdict"] == "drift"
        )
        for each in report["resources"]
    }
    return {name: findings for name, findings in found.items() if findings}


def verdicts(report, namespace):
    return {each["name"]: each["verdict"] for each in report["resources"] if each["namespace"] == namespace}


def test_a_new_control_plane_has_no_findings_and_is_unknown(estate):
    assert (estate.new["verdict"], estate.new["resources"]) == ("unknown", [])
    assert [each["code"] for each in estate.new["findings"]] == ["nothing-declared"]


def test_each_edit_is_found_and_nothing_else(report):
    mode, size = "changed $.data.mode", "removed $.data.size"
    assert drift(report) == {
        "ConfigMap/helm/edited": [mode, size],
        "ConfigMap/helm/gone": ["missing-live"],
        "Secret/helm/login": ["changed $.data.word"],
        "ConfigMap/maps/edited": [mode, size],
        "ConfigMap/plain/edited": [mode],
        "ConfigMap/plain/replaced": ["added $.data.mode"],
        "ConfigMap/plain/server-edited": ["added $.data.mode"],
        "Deployment/flux/image": ["added $.spec.template.spec.containers[?(@.name=='app')].image"],
        "Deployment/flux/one": ["added $.spec.replicas"],
        "Deployment/flux/free": ["added $.spec.replicas"],
        "Secret/flux/login": ["added $.data.word"],
        "ConfigMap/flux/gone": ["missing-live"],
        "ConfigMap/flux/dropped": ["orphan-live"],
        "ConfigMap/argo/edited": [mode],
        "ConfigMap/argo/reapplied": ["added $.data.mode"],
        "ConfigMap/argo/gone": ["missing-live"],
        "ConfigMap/argo/pruned": ["orphan-live"],
        "Application/argo/shop": ["orphan-live"],
        "ClusterRoleBinding/system:door": ["orphan-live"],
        "ClusterRoleBinding/system:basic-user": ["orphan-live"],
        "RoleBinding/kube-system/system:side-door": ["orphan-live"],
        "ConfigMap/plain/unproven": ["orphan-live"],
    }


def test_what_was_left_alone_is_converged(report):
    kept = {"helm": ["kept", "hooked"], "target": ["moved"], "plain": ["kept", "server", "login"], "argo": ["kept"]}
    for namespace, names in kept.items():
        assert {verdicts(report, namespace)[name] for name in names} == {"converged"}
    assert [each["check"] for each in report["coverage"]["unchecked"]] == ["kubernetes/scan#removed-fields"]


def test_a_failed_release_is_failing_and_not_edited(report):
    [finding] = report["findings"]
    assert (finding["code"], finding["evidence"][0]["application"]) == ("failed", "Helm release maps/broken")


def test_the_text_groups_by_application_with_who_and_when(estate):
    result = estate.text()
    lines = result.out.splitlines()
    titles = [line.split(": ")[0].removeprefix("DRIFT ") for line in lines[1:] if line.startswith("DRIFT")]
    assert result.code == 1
    assert titles[0] == "Flux Kustomization flux/flux-system"
    assert {"Argo CD Application argo/shop", "Helm release helm/web", "Managed by nobody"} <= set(titles)
    assert 'data.mode: "a" -> "b"  (by kubectl-patch, 2' in result.out
    assert "ClusterRoleBinding/system:door  (by kubectl-create, 2" in result.out
    assert "vouched for itself" in lines[1]
    assert lines[-1].endswith(f"--kubeconfig {estate.plane.kubeconfig} --flux clusters/prod --argocd PATH")


def test_no_secret_is_shown(estate, report):
    shown = json.dumps(report) + estate.text("--verbose").out
    for secret in (PASSWORD, REPLACEMENT):
        assert secret not in shown
        assert base64.b64encode(secret.encode()).decode()[:16] not in shown


def test_the_view_role_neither_blames_nor_clears_helms_objects(estate):
    report = estate.scan(kubeconfig=estate.user("viewer", "clusterrolebinding viewer --clusterrole=view"))
    assert verdicts(report, "helm") == {"kept": "unknown", "hooked": "unknown", "web": "unknown", "edited": "drift"}
    assert verdicts(report, "plain")["kept"] == "converged"
    [unseen] = [each for each in report["findings"] if each["code"] == "scope-not-listed"]
    assert "Secret" in unseen["message"]


def test_one_namespace_is_scanned_with_the_rest_of_its_releases(estate):
    report = estate.scan("--namespace", "helm")
    assert set(drift(report)) == {"ConfigMap/helm/edited", "ConfigMap/helm/gone", "Secret/helm/login"}
    assert (verdicts(report, ""), report["findings"]) == ({"web": "converged"}, [])


def test_rights_in_one_namespace_are_used(estate):
    kubeconfig = estate.user("owner", "rolebinding owner --clusterrole=admin -n maps")
    config = json.loads(kubeconfig.read_text())
    config["contexts"][0]["context"]["namespace"] = "maps"
    kubeconfig.write_text(json.dumps(config))
    report = estate.scan(kubeconfig=kubeconfig)
    assert set(drift(report)) == {"ConfigMap/maps/edited", "RoleBinding/maps/owner"}
    assert any("could not be listed outside maps" in each["message"] for each in report["findings"])


def test_a_misspelt_namespace_is_unknown(estate):
    result = estate.text("--namespace", "hlem")
    assert (result.code, "there is no namespace hlem" in result.out) == (3, True)


def test_each_kind_is_listed_once_and_nothing_is_written(estate):
    estate.scan(kubeconfig=estate.user("counted", "clusterrolebinding counted --clusterrole=cluster-admin"))
    events = map(json.loads, estate.plane.audit_log.read_text().splitlines())
    ours = [each for each in events if each["user"]["username"] == "counted"]
    assert max(Counter(each["requestURI"] for each in ours if each["verb"] == "list").values()) == 1
    assert {each["objectRef"]["resource"] for each in ours if each["verb"] not in ("get", "list")} == {
        "selfsubjectreviews"
    }


def test_the_gate_refuses_a_converged_scan_even_when_it_is_signed(estate, tmp_path, monkeypatch):
    require("ssh-keygen")
    monkeypatch.chdir(tmp_path)
    estate.kubectl("create namespace calm")
    estate.kubectl("apply", settings("kept", "calm"))
    assert estate.text("--namespace", "calm", "--output", "json=report.json").code == 0
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
    signer = {
        "identity": "desk",
        "roles": ["attester"],
        "environments": ["*"],
        "key": (tmp_path / "key.pub").read_text(),
    }
    (tmp_path / "trust.yaml").write_text(
        json.dumps({"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer]})
    )
    assert run("attest", "report.json", "--key", "key", "--output", "signed.json").code == 0
    for evidence in (["report.json"], ["signed.json", "--trust", "trust.yaml"]):
        decision = run("gate", *evidence, "--format", "json").json
        assert decision["decision"] == "refuse"
        assert "self-vouched" in [each["code"] for each in decision["reasons"]]


def test_a_damaged_record_is_unknown_and_spares_the_rest(estate):
    assert not estate.helm("torn", "torn", [settings("kept", "torn")])
    estate.kubectl('-n torn patch secret sh.helm.release.v1.torn.v1 -p {"stringData":{"release":"AAAA"}}')
    report = estate.scan("--namespace", "torn")
    assert (report["verdict"], verdicts(report, "torn")) == ("unknown", {"kept": "unknown"})


def test_verify_takes_the_same_objects_for_kubernetes_own(estate, tmp_path):
    (tmp_path / "one.json").write_text(json.dumps(settings("kept", "plain")))
    environment = {"desired": {"paths": ["one.json"]}, "scope": {"wholeNamespaces": ["kube-system", "kube-public"]}}
    environment["target"] = {"context": "lab", "kubeconfig": str(estate.plane.kubeconfig)}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"lab": environment}}
    (tmp_path / "verifier.yaml").write_text(json.dumps(project))
    report = run("verify", "lab", "--project", tmp_path / "verifier.yaml", "--format", "json").json
    assert drift(report) == {"RoleBinding/kube-system/system:side-door": ["orphan-live"]}


def test_an_edit_that_leaves_little_trace_is_not_converged(estate):
    estate.kubectl("create namespace faint")
    controllers, root = Controllers(estate.plane), resource("Kustomization", "faint", "flux")
    controllers.reconcile(root, [root, *(workload(name, "faint", replicas=2) for name in ("odd", "forced"))], COMMIT)
    estate.kubectl('-n faint patch deployment odd --field-manager=fixer -p {"spec":{"replicas":1}}')
    estate.kubectl("apply --server-side --force-conflicts", workload("forced", "faint", replicas=1))
    estate.kubectl("apply", settings("replaced", "faint"))
    replaced = estate.plane.request("/api/v1/namespaces/faint/configmaps/replaced")
    estate.kubectl("replace", replaced | {"data": {"mode": "a"}})
    for manager in ("deployer", "hotfix"):
        flags = f"--server-side --force-conflicts --field-manager={manager}"
        estate.kubectl(f"apply {flags}", settings("twice", "faint", mode=manager, size="1"))
    application = resource("Application", "faint", "argo", destination={"name": "prod", "namespace": "faint"})
    estate.kubectl("create", application)
    estate.kubectl("apply --field-manager=argocd-controller", tracked(settings("less", "faint"), application))
    estate.kubectl("apply", tracked(settings("less", "faint", mode="a"), application))
    controllers.set_status(application, resources=[{"kind": "ConfigMap", "namespace": "faint", "name": "gone"}])
    unsure, drifted = dict.fromkeys(("replaced", "twice", "less"), "unknown"), ("odd", "forced", "gone")
    assert verdicts(estate.scan("--namespace", "faint"), "faint") == unsure | dict.fromkeys(drifted, "drift")


def test_a_namespace_whose_applications_cannot_be_read_is_unknown(estate):
    estate.kubectl("create namespace tenant")
    root = resource("Kustomization", "tenant", "flux")
    Controllers(estate.plane).reconcile(root, [root, settings("kept", "tenant")], COMMIT)
    kubeconfig = estate.user("tenant", "rolebinding tenant --clusterrole=cluster-admin -n tenant")
    [finding] = estate.scan("--namespace", "tenant", kubeconfig=kubeconfig)["findings"]
    assert (finding["verdict"], "the Kustomization that lists it" in finding["message"]) == ("unknown", True)


def test_a_context_must_be_named():
    result = run("scan")
    assert (result.code, "--context NAME" in result.out) == (2, True)


def test_a_server_that_does_not_answer_is_unknown(estate, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        config = json.loads(estate.plane.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{closed.getsockname()[1]}"
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        result = estate.text(kubeconfig=tmp_path / "kubeconfig")
    assert (result.code, "cannot be reached" in result.out) == (3, True)
