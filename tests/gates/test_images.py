import json
import secrets
from dataclasses import replace

import pytest

import verifier
from support.cli import run
from support.objects import deployment, manifest, served
from support.releases import NEW, OLD, Release, pod
from verifier.formats.envelope import BUNDLE
from verifier.formats.report import report_to_json
from verifier.gates.bundle import write_bundle
from verifier.model.coverage import Coverage, Read
from verifier.model.images import repository
from verifier.run.entry import judged

ALLOW, WRONG, ABSENT = ("allow",), ("deny", "wrong-image"), ("deny", "image-not-running")


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("web", "docker.io/library/web"),
        ("web:5000", "docker.io/library/web"),
        (f"index.docker.io/web:1@{NEW}", "docker.io/library/web"),
        ("shop/web:1", "docker.io/shop/web"),
        ("localhost/web", "localhost/web"),
        ("Registry.Example:5000/web:1", "registry.example:5000/web"),
    ],
)
def test_names(written, name):
    assert repository(written) == name


@pytest.mark.parametrize(
    ("pods", "images", "expected"),
    [
        ([pod()], f"web:1@{NEW}", ALLOW),
        ([pod(f"docker-pullable://web@{NEW}")], f"docker.io/library/web@{NEW}", ALLOW),
        ([pod(f"docker://{NEW}")], f"web@{NEW}", ALLOW),
        ([pod(NEW.removeprefix("sha256:"))], f"web@{NEW}", ALLOW),
        ([pod(f"mirror.example/web@{NEW}", image="mirror.example/web:1")], f"web@{NEW}", ALLOW),
        ([pod()], f"web@{OLD}", WRONG),
        ([pod("")], f"web@{NEW}", WRONG),
        ([pod(f"web@{OLD}", image=f"web@{NEW}")], f"web@{NEW}", WRONG),
        ([pod(), pod(f"web@{OLD}", "b")], f"web@{NEW}", WRONG),
        ([pod(), pod(f"web@{OLD}", "b")], f"web@{NEW},{OLD}", ALLOW),
        ([pod()], [f"web@{NEW}", f"web@{OLD}"], WRONG),
        ([pod(), pod(f"web@{OLD}", "b", ready=False)], f"web@{NEW}", ALLOW),
        ([pod(), pod(f"web@{OLD}", "b", deletionTimestamp="2020-01-01T00:00:00Z")], f"web@{NEW}", ALLOW),
        ([pod(), pod(f"web@{OLD}", "b", ownerReferences=[])], f"web@{NEW}", ALLOW),
        ([pod(init=("web:0", f"web@{OLD}"))], f"web@{NEW}", WRONG),
        ([pod(init=("shop/proxy", f"shop/proxy@{OLD}"))], [f"web@{NEW}", f"shop/proxy@{OLD}"], ALLOW),
        ([pod()], f"registry.example/web@{NEW}", ABSENT),
        ([pod(ready=False)], f"web@{NEW}", WRONG),
        ([], f"web@{NEW}", WRONG),
        *(([pod()], each, ("refuse", "bad-usage")) for each in ("", "web", "web@", f"@{NEW}", f"web@{NEW[:20]}")),
    ],
)
def test_what_the_ready_pods_run(release, pods, images, expected):
    assert release.answer(release.verify(0, [served(deployment()), *pods]), images=images) == expected


def test_missing_evidence_refuses(release):
    case = release.case()
    unread = replace(case.observation, coverage=Coverage([Read("", "Pod", failure="forbidden")], "complete"))
    assert "image-unknown" in release.answer(judged(replace(case, observation=unread)), images=f"web@{NEW}")
    old = release.verify()
    del old.observation["images"]
    assert release.answer(old) == ALLOW
    assert release.answer(old, images=f"web@{NEW}") == ("refuse", "image-unknown")


def test_a_replay_recomputes_the_images(release):
    case, file = release.case(), release.folder / "bundle.json"
    write_bundle(file, case, judged(case))
    assert release.answer(file, images=f"web@{NEW}", replay=True) == ALLOW
    bundle = json.loads(file.read_text())
    del bundle["digest"]
    bundle["report"]["observation"]["images"]["containers"][0]["digests"] = [OLD]
    assert release.answer(BUNDLE.with_digest(bundle), images=f"web@{OLD}", replay=True) == ("refuse", "replay-differs")
    del bundle["report"]["observation"]["images"]
    assert release.answer(BUNDLE.with_digest(bundle), replay=True) == ALLOW


def test_on_a_real_server(cluster, tmp_path):
    space, rbac = f"images-{secrets.token_hex(3)}", "rbac.authorization.k8s.io/v1"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": space}})
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]

    def answer(kubeconfig, digest):
        release = Release(tmp_path, {"target": {"kubeconfig": str(kubeconfig), "context": "lab", "uid": uid}})
        release.write("web.json", web)
        decision = verifier.gate(verifier.verify(project=release.project), project=release.project, images=digest)
        return sorted(each.code for each in decision.reasons if "image" in each.code)

    web, running = deployment(0), pod()
    web["metadata"]["namespace"] = space
    made = cluster.request(f"/apis/apps/v1/namespaces/{space}/deployments", web)
    # A Pod whose owner does not exist would be collected.
    owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": made["metadata"]["uid"]}
    running["metadata"] = {"name": "web-5d4-a", "ownerReferences": [owner]}
    rules = [{"apiGroups": ["apps"], "resources": ["*"], "verbs": ["get", "list"]}]
    binding = {"roleRef": {"kind": "Role", "name": "web"}, "subjects": [{"kind": "User", "name": space}]}
    for path, value in (
        ("/api/v1/namespaces/{}/serviceaccounts", {"metadata": {"name": "web"}}),
        ("/api/v1/namespaces/{}/pods", running | {"spec": running["spec"] | {"serviceAccountName": "web"}}),
        (f"/apis/{rbac}/namespaces/{{}}/roles", manifest("Role", "web", rbac, {"namespace": space}, rules=rules)),
        (
            f"/apis/{rbac}/namespaces/{{}}/rolebindings",
            manifest("RoleBinding", "web", rbac, {"namespace": space}, **binding),
        ),
    ):
        cluster.request(path.format(space), value)
    status = json.dumps({"status": running["status"]})
    cluster.kubectl("-n", space, "patch", "pod", "web-5d4-a", "--subresource=status", "--type=merge", "-p", status)
    assert answer(cluster.kubeconfig, f"web@{NEW}") == []
    assert answer(cluster.kubeconfig, f"web@{OLD}") == ["wrong-image"]
    assert "image-unknown" in answer(cluster.kubeconfig_for(space), f"web@{NEW}")


def test_the_flag_repeats(release):
    file = release.write("report.json", report_to_json(release.verify()))
    result = run("gate", file, "--project", release.project, "--image", f"web@{OLD}", "--image", f"web@{NEW}")
    assert result.code == 1
    assert f"runs docker.io/library/web at {NEW}, not {OLD}" in result.out
