"""The chart on a real control plane. No image runs: the tests play the kubelet."""

import hashlib
import json
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support.cli import run
from support.monitors import eventually
from support.pods import Pod, move_link
from support.programs import require
from support.servers import ask

CHART = Path(__file__).resolve().parents[2] / "deploy"
TOKEN = "t" * 32
GIT = {"url": "https://git.example/shop", "image": "git-sync:4"}


class Release:
    """A release in a restricted namespace, and a project that declares a ConfigMap in another."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        self.namespace, self.shop = (f"{name}-{secrets.token_hex(3)}" for name in ("ops", "shop"))
        self.core = f"/api/v1/namespaces/{self.namespace}"
        self.deployment = f"/apis/apps/v1/namespaces/{self.namespace}/deployments/verifier"
        self.settings = f"/api/v1/namespaces/{self.shop}/configmaps/settings"
        self.connection = [f"--kubeconfig={cluster.kubeconfig}", f"--context={cluster.context}"]
        self.uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        for name in (self.namespace, self.shop):
            cluster.request("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        cluster.request(self.settings.rpartition("/")[0], declared("live"))
        token = {"name": "all", "hash": f"sha256:{hashlib.sha256(TOKEN.encode()).hexdigest()}", "tenants": ["*"]}
        rules = json.dumps({"apiVersion": "verifier/v1", "kind": "Access", "tokens": [token]})
        cluster.request(f"{self.core}/secrets", {"metadata": {"name": "access"}, "stringData": {"access.yaml": rules}})

    def files(self, mode, desired):
        scope = {"namespace": self.shop, "selector": "team=shop", "kinds": ["ConfigMap", "Deployment"]}
        prod = {"desired": desired, "target": {"inCluster": True, "uid": self.uid}, "scope": scope, "tenant": "shop"}
        ledger = f"{self.folder}/pod/var/lib/verifier/ledger.db"
        project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": ledger, "environments": {"prod": prod}}
        return {
            "verifier.yaml": yaml.safe_dump(project),
            "shop/settings.yaml": yaml.safe_dump(declared(mode)),
            "shop/kustomization.yaml": "resources: [settings.yaml]\n",
        }

    def install(self, files, **values):
        """Grants what `observe --role` prints for the project in `files`."""
        write(self.folder / "work", files)
        project = f"--project={self.folder}/work/verifier.yaml"
        printed = run("observe", "prod", project, "--role", "--watch", *self.connection)
        assert printed.code == 0, printed.err
        values |= {"image": "verifier:1", "access": {"secret": "access"}, "rbac": {"roles": {"prod": printed.out}}}
        (self.folder / "values.yaml").write_text(yaml.safe_dump(values))
        flags = [f"--kubeconfig={self.cluster.kubeconfig}", f"--namespace={self.namespace}", "--values=values.yaml"]
        call("helm", "install", "verifier", CHART, *flags, cwd=self.folder)
        eventually(lambda: "kube-root-ca.crt" in str(self.cluster.request(f"{self.core}/configmaps")))
        # The Pod exists only if it met the restricted level.
        (pod,) = eventually(lambda: self.cluster.request(f"{self.core}/pods")["items"])
        self.pod_name = pod["metadata"]["name"]
        return Pod(self.cluster, self.namespace, pod["spec"], self.folder / "pod")

    def requests(self):
        events = map(json.loads, self.cluster.audit_log.read_text().split("\n")[:-1])
        return [each for each in events if each["user"].get("username", "").endswith(f":{self.namespace}:verifier")]


@pytest.fixture
def release(cluster, tmp_path):
    require("helm", "kustomize", "git")
    return Release(cluster, tmp_path)


def declared(mode):
    metadata = {"name": "settings", "labels": {"team": "shop"}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"mode": mode}}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files):
    write(folder, files)
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"]
    for step in (["init"], ["add", "."], [*author, "commit", "--allow-empty", "-m", "Declare"]):
        call("git", *step, cwd=folder)
    return call("git", "rev-parse", "HEAD", cwd=folder)


def sync(pod):
    """One round of git-sync with the chart's arguments, or the same steps where it is not installed."""
    flags = dict(pod.moved(word).split("=", 1) for word in pod.spec["initContainers"][0]["args"])
    if shutil.which("git-sync"):
        del flags["--http-bind"]
        call("git-sync", "--one-time", *map("=".join, flags.items()), cwd=pod.root)
        return
    root = Path(flags["--root"])
    root.mkdir(exist_ok=True)
    call("git", "init", cwd=root)
    call("git", "config", "remote.origin.url", flags["--repo"], cwd=root)
    call("git", "fetch", f"--depth={flags['--depth']}", flags["--repo"], flags["--ref"], cwd=root)
    head = call("git", "rev-parse", "FETCH_HEAD", cwd=root)
    call("git", "worktree", "add", "--detach", f".worktrees/{head}", head, cwd=root)
    move_link(root / flags["--link"], f".worktrees/{head}")


def reaches(port, verdict):
    path, last = "/api/v1/environments/prod", []
    try:
        eventually(lambda: last.append(ask(port, path, token=TOKEN).json) or last[-1]["verdict"] == verdict)
    except AssertionError:
        raise AssertionError(f"it did not become {verdict}: {last[-1]}") from None


def test_the_server_follows_git_and_the_cluster_and_is_refused_nothing(release):
    files, origin = release.files("live", {"kustomize": "shop"}), release.folder / "origin"
    first = commit(origin, files)
    pod = release.install(files, project={"git": GIT | {"url": origin.as_uri()}}, tenants=["shop"])
    pod.mount()
    sync(pod)
    with pod.running() as port:

        def allows(revision):
            host = {"Host": f"verifier.{release.namespace}.svc:8080"}
            path = f"/api/v1/environments/prod/decision?revision={revision}"
            return ask(port, path, token=TOKEN, headers=host).status == 200

        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert ask(port, pod.server[probe]["httpGet"]["path"], headers={"Host": "10.0.0.7:8080"}).status == 200
        assert ask(port, "/metrics").status == 401
        reaches(port, "converged")
        eventually(lambda: allows(first))

        release.cluster.request(release.settings, {"data": {"mode": "edited"}}, "PATCH")
        reaches(port, "drift")
        second = commit(origin, release.files("edited", {"kustomize": "shop"}))
        sync(pod)
        reaches(port, "converged")
        eventually(lambda: allows(second))  # The ledger may hold the drift for a moment longer.
        assert not allows(first)

        third = commit(origin, {})
        sync(pod)
        eventually(lambda: allows(third))
        eventually((pod.root / "var/lib/verifier/ledger.db").exists)
    assert not call("git", "status", "--porcelain", cwd=pod.root / "project/git/current")
    requests = release.requests()
    assert [each["requestURI"] for each in requests if each["responseStatus"]["code"] in (401, 403)] == []
    changing = {each["objectRef"]["resource"] for each in requests if each["verb"] not in ("get", "list", "watch")}
    assert changing <= {"selfsubjectreviews"} and "watch" in {each["verb"] for each in requests}


def test_the_server_follows_a_project_in_a_config_map(release):
    desired = {"kustomize": "shop"}

    def keyed(mode):
        return {"data": {Path(path).name: text for path, text in release.files(mode, desired).items()}}

    files = release.files("live", desired)
    release.cluster.request(f"{release.core}/configmaps", {"metadata": {"name": "project"}} | keyed("live"))
    items = [{"key": Path(path).name, "path": path} for path in files]
    pod = release.install(files, project={"configMap": {"name": "project", "items": items}})
    pod.mount()
    with pod.running() as port:
        reaches(port, "converged")
        release.cluster.request(f"{release.core}/configmaps/project", keyed("next"), "PATCH")
        pod.mount()
        reaches(port, "drift")


def test_the_chart_verifies_as_converged(release):
    cluster, git = release.cluster, GIT | {"httpsSecret": "login", "sshSecret": "key"}
    more = {"secretVariables": ["channels"], "secretFiles": ["edge"], "variables": {"TZ": "UTC"}}
    storage = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "2Gi"}, "hostPath": {"path": "/state"}}
    storage["claimRef"] = {"namespace": release.namespace, "name": "verifier"}
    cluster.request("/api/v1/persistentvolumes", {"metadata": {"name": release.namespace}, "spec": storage})
    pod = release.install(release.files("live", {"kustomize": "shop"}), project={"git": git}, **more)

    source = {"chart": str(CHART), "release": "verifier", "namespace": release.namespace, "values": ["values.yaml"]}
    target = {"kubeconfig": str(cluster.kubeconfig), "context": cluster.context, "uid": release.uid}
    scope = {"namespace": release.namespace, "releases": ["verifier"]}
    environments = {"own": {"desired": {"helm": source}, "target": target, "scope": scope}}
    project = release.folder / "verifier.yaml"
    project.write_text(yaml.safe_dump({"apiVersion": "verifier/v1", "kind": "Project", "environments": environments}))
    assert run("verify", "own", f"--project={project}", "--format=json").json["verdict"] == "pending"

    claim = f"{release.core}/persistentvolumeclaims/verifier"
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    cluster.request(f"{release.core}/pods/{release.pod_name}/status", {"status": status}, "PATCH")
    eventually(lambda: cluster.request(release.deployment)["status"].get("availableReplicas"))
    eventually(lambda: cluster.request(claim)["status"]["phase"] == "Bound")
    result = run("verify", "own", f"--project={project}")
    assert result.code == 0, result.out + result.err

    def dry_run(spec):
        manifest = json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec})
        return cluster.kubectl("create", "-n", release.namespace, "--dry-run=server", "-f", "-", input=manifest)

    assert "created" in dry_run(pod.spec)
    with pytest.raises(RuntimeError, match="violates PodSecurity"):
        dry_run(pod.spec | {"securityContext": {}})
