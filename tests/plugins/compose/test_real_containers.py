import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.cli import run
from support.podman import IMAGE, podman_service
from support.programs import require

ROOT = Path(__file__).resolve().parents[3]
SECRET = "s3cret-of-the-shop"
RICH = {
    "command": ["a", "b c"],
    "entrypoint": ["/e"],
    "environment": {"KEY": SECRET, "DOLLAR": "x$$y"},
    "labels": {"team": "shop"},
    "ports": ["127.0.0.1:8080:80", "81", "9100:82/udp"],
    "expose": ["83"],
    "volumes": ["data:/data", "./:/src:ro", "/anonymous"],
    "tmpfs": ["/scratch:size=1m"],
    "networks": {"back": {"aliases": ["w"]}},
    "mem_limit": "64m",
    "cpus": 0.5,
    "pids_limit": 50,
    "restart": "on-failure:3",
    "user": "1000",
    "cap_add": ["NET_ADMIN"],
    "read_only": True,
    "logging": {"driver": "json-file"},
    "ulimits": {"nofile": {"soft": 100, "hard": 200}, "memlock": -1},
    "devices": ["/dev/null:/dev/other"],
    "shm_size": "128m",
    "stop_signal": "SIGINT",
    "stop_grace_period": "1m30s",
    "extra_hosts": ["other:192.0.2.1"],
    "healthcheck": {"test": ["CMD", "/h"], "interval": "5s"},
}


@pytest.fixture(scope="module")
def engine():
    require("podman", "docker-compose")
    with podman_service() as service:
        yield service


class Project:
    def __init__(self, engine, folder, **settings):
        self.engine, self.file, self.name = engine, folder / "compose.yaml", folder.name.lower()
        self.web = f"{self.name}-web-1"
        self.declare(**settings)
        engine.compose(self.file, "create")

    def declare(self, service="web", **settings):
        services = {service: {"image": IMAGE, **settings}}
        project = {"name": self.name, "services": services, "volumes": {"data": {}}, "networks": {"back": {}}}
        self.file.write_text(json.dumps(project))

    def verify(self, *flags):
        flags = flags or ("--target", f"engine={self.engine.address}")
        result = run("verify", "--domain", "compose", "--desired", self.file, *flags, "--format", "json")
        assert SECRET not in result.out + result.err
        return result.json

    def dump(self, *names):
        file = self.file.with_name("dump.json")
        file.write_text(self.engine.podman("inspect", self.web, *names))
        return "--observed", file


def found(report):
    findings = report["findings"] + [each for resource in report["resources"] for each in resource["findings"]]
    return {(each["code"], each.get("path")) for each in findings if each["code"] != "not-ready"}


RESPELT = {
    "working_dir": "/srv//app/",
    "tmpfs": ["/a//b/"],
    "security_opt": ["no-new-privileges:true", "label:disable"],
    "deploy": {"restart_policy": {"condition": "on-failure", "max_attempts": 2, "delay": "1s"}},
}


@pytest.mark.parametrize(
    "settings", [{}, RICH, {"network_mode": "none", "privileged": True}, RESPELT], ids=list("abcd")
)
def test_untouched_containers_are_only_pending(engine, tmp_path, settings):
    project = Project(engine, tmp_path, **settings)
    for report in (project.verify(), project.verify(*project.dump(IMAGE), "--complete")):
        assert (report["verdict"], found(report)) == ("pending", set())


def test_a_copy_replaced_by_hand(engine, tmp_path):
    project = Project(engine, tmp_path, environment={"KEY": SECRET}, labels={"team": "shop"}, mem_limit="64m")
    config = engine.api("GET", f"/containers/{project.web}/json")["Config"]
    del config["Labels"]["team"]
    engine.api("DELETE", f"/containers/{project.web}")
    host = {"Memory": 2**27, "Binds": [f"{tmp_path}:/host"], "PortBindings": {"22/tcp": [{"HostPort": "2222"}]}}
    body = {"Image": IMAGE, "Labels": config["Labels"], "Cmd": ["sh"], "HostConfig": host}
    body["Env"] = [f"KEY={SECRET}2", "DEBUG=1", "FROM_IMAGE=other", "PATH=/other"]
    engine.api("POST", f"/containers/create?name={project.web}", body)
    report = project.verify()
    paths = " ".join(path for _, path in found(report))
    for part in ("KEY", "DEBUG", "FROM_IMAGE", "PATH", "team", "command", "mem_limit", "/host", "ports", "networks"):
        assert part in paths
    assert {each["cost"] for each in report["resources"][0]["findings"] if each.get("path")} == {"replace"}


def test_a_network_connected_and_a_copy_removed(engine, tmp_path):
    project = Project(engine, tmp_path, scale=2)
    engine.podman("network", "create", "other")
    engine.podman("network", "connect", "other", project.web)
    engine.podman("rm", f"{project.name}-web-2")
    assert found(project.verify()) == {("added", "$.networks.other"), ("changed", "$.replicas")}


def test_what_is_shared_with_a_container_outside_the_project(engine, tmp_path):
    engine.podman("create", "--name=outside", "--volume=kept:/kept", IMAGE)
    project = Project(engine, tmp_path, network_mode="container:outside", volumes_from=["container:outside"])
    assert found(project.verify()) == set()
    assert project.verify(*project.dump(IMAGE), "--complete")["verdict"] == "unknown"


def test_a_moved_tag(engine, tmp_path):
    engine.import_image("localhost/moving:1")
    project = Project(engine, tmp_path, image="localhost/moving:1")
    engine.import_image("localhost/moving:1", "ENV NEWER=1")
    assert found(project.verify()) == {("changed", "$.image.id")}


def test_orphans_and_missing_services(engine, tmp_path):
    project = Project(engine, tmp_path)
    project.declare("api")
    assert found(project.verify()) == {("orphan-live", None), ("missing-live", None)}


def test_what_was_not_seen_is_unknown(engine, tmp_path):
    project = Project(engine, tmp_path, sysctls={"net.core.somaxconn": 1024})
    assert found(project.verify()) == {("not-comparable", "$.sysctls")}
    no_image = project.verify(*project.dump(), "--complete")
    assert no_image["verdict"] == "unknown"
    assert {("not-comparable", "$.environment.FROM_IMAGE"), ("not-comparable", "$.command")} <= found(no_image)
    assert ("not-comparable", "$.replicas") in found(project.verify(*project.dump(IMAGE)))


def test_the_engine_is_named_and_pinned(engine, tmp_path, monkeypatch):
    project = Project(engine, tmp_path)
    seen = project.verify()["observation"]["target"]
    assert (seen["proof"], seen["pinned"]) == ("name-root", "no")
    flags = ["--target", f"engine={engine.address}", "--target", f"name={seen['name']}", "--target"]
    assert project.verify(*flags, f"dataRoot={seen['dataRoot']}")["observation"]["target"]["pinned"] == "yes"
    assert project.verify(*flags, "dataRoot=/other")["verdict"] == "refused"
    assert project.verify(*flags, "id=abc")["verdict"] == "unknown"
    assert project.verify("--target", f"engine=unix://{tmp_path}/gone")["verdict"] == "unknown"
    monkeypatch.setenv("DOCKER_HOST", engine.address)
    assert project.verify("--target", "name=any")["verdict"] == "refused"


def test_a_snapshot_holds_no_secret_and_replays(engine, tmp_path):
    project, file = Project(engine, tmp_path, environment={"KEY": SECRET}), tmp_path / "snapshot.json"
    flags = ("--domain", "compose", "--desired", project.file, "--target", f"engine={engine.address}")
    assert run("observe", *flags, "--output", file).code == 0
    assert SECRET not in file.read_text() and "image-value" not in file.read_text()
    assert found(project.verify("--observed", file)) == set()


def test_the_costs_are_current():
    require("docker-compose")
    script = ROOT / "scripts" / "measure_compose_costs.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_report_says_which_image_a_container_runs(engine, tmp_path):
    project = Project(engine, tmp_path)
    [container] = project.verify()["observation"]["images"]["containers"]
    [image] = json.loads(engine.podman("image", "inspect", IMAGE))
    assert (container["names"], container["state"]) == (["localhost/app"], "not-ready")
    assert set(container["digests"]) == {f"sha256:{image['Id']}", image["Digest"]}
