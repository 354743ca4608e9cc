"""A Flux repository against a real API server, with the controller played."""

import subprocess

import verifier
from support.cli import run
from support.flux_repository import SOURCE, create, kustomization, settings, write
from support.gitops import Controllers, resource
from support.monitors import QUICK, eventually
from support.objects import manifest
from verifier.monitor.monitor import Monitor

NAMESPACE = "flux-kustomizations"


def test_edits_by_hand_are_drift_and_declared_marks_are_not(cluster, folder):
    source = SOURCE | {"metadata": {"name": "flux-system", "namespace": NAMESPACE}}
    own = kustomization("root", NAMESPACE, path="./cluster")
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "hidden"}]}
    common = {"labels": {"team": "shop"}}
    apps = kustomization("apps", NAMESPACE, targetNamespace=NAMESPACE, postBuild=post_build, commonMetadata=common)
    held = kustomization("held", NAMESPACE, path="./held", suspend=True)
    once = {"annotations": {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}}
    files = {"cluster/flux.yaml": [source, own, apps, held], "held/kustomization.yaml": "resources: []"}
    files["apps/all.yaml"] = [settings("web", None, link="to ${host}"), settings("once", None, metadata=once, a="b")]
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    create(files, target={"kubeconfig": str(cluster.kubeconfig), "context": cluster.context, "uid": uid})
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "--quiet", "--message=Declare"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    flux = Controllers(cluster)
    cluster.kubectl("create", "namespace", NAMESPACE)
    flux.apply(
        [manifest("Secret", "hidden", metadata={"namespace": NAMESPACE}, stringData={"host": "quiet-bay"})], "op"
    )
    flux.reconcile(own, [source, own, apps, held], commit)
    flux.set_status(source)
    web = settings("web", NAMESPACE, metadata=common, link="to quiet-bay")
    flux.reconcile(apps, [web, settings("once", NAMESPACE, metadata=once | common, a="rotated")], commit)

    def found():
        report = verifier.verify("prod")
        assert not report.findings and "quiet-bay" not in repr(report)
        return {(one.name, each.code, each.path) for one in report.resources for each in one.findings}

    assert found() == set()
    here = f"--namespace={NAMESPACE}"
    cluster.kubectl("patch", here, "configmap", "web", "-p", '{"data": {"link": "by quiet-bay"}}')
    cluster.kubectl("annotate", here, "configmap", "web", "kustomize.toolkit.fluxcd.io/reconcile=disabled")
    cluster.kubectl("patch", here, "kustomization", "apps", "--type=merge", "-p", '{"spec": {"suspend": true}}')
    flux.set_status(apps)
    assert found() == {
        ("web", "changed", "$.data.link"),
        ("web", "added", "$.metadata.annotations['kustomize.toolkit.fluxcd.io/reconcile']"),
        ("apps", "added", "$.spec.suspend"),
    }

    with Monitor(pace=QUICK) as monitor:
        cluster.kubectl("patch", here, "configmap", "web", "-p", '{"data": {"link": "to calm-harbour"}}')

        def link_differs():
            return any(each.path == "$.data.link" for each in monitor.state("prod").report.all_findings())

        eventually(link_differs)
        cluster.kubectl("patch", here, "secret", "hidden", "-p", '{"stringData": {"host": "calm-harbour"}}')
        eventually(lambda: not link_differs(), seconds=9)
        served = monitor.state("prod").report
        assert {(one.name, each.code, each.path) for one in served.resources for each in one.findings} == found()
        assert "calm-harbour" not in repr(served)


def test_a_snapshot_keeps_no_plain_hash_of_what_flux_applied(cluster, folder):
    digest = "sha256:" + "5e" * 32
    release, apps = resource("HelmRelease", "hashed", "default"), kustomization("hashed", "default")
    flux = Controllers(cluster)
    flux.apply([release, apps], "operator")
    flux.set_status(release, history=[{"digest": digest, "configDigest": digest}], lastAttemptedConfigDigest=digest)
    flux.set_status(apps, history=[{"digest": digest}])
    write({"flux.yaml": [release, apps]})
    target = ["--kubeconfig", cluster.kubeconfig, "--context", cluster.context]
    result = run(
        "observe",
        "--desired",
        "flux.yaml",
        *target,
        "--enable",
        "kubernetes/unfollowed-applications",
        "-o",
        "snapshot.json",
    )
    cluster.kubectl("delete", "-f", "flux.yaml")
    assert result.code == 0, result.err
    stored = (folder / "snapshot.json").read_text()
    assert "history" in stored and digest not in stored
