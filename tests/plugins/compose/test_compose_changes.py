"""`init` and the change loop against Podman. Its containers are created and never started."""

import json
from pathlib import Path

import pytest

from support import changes
from support.cli import run
from support.podman import IMAGE, podman_service
from support.programs import require

DEPLOY = ("--", "docker-compose", "--file", "{render}", "create", "--remove-orphans")
OLD, NEW = "first-s3cret-of-the-shop", "second-s3cret-of-the-shop"
CREATED = """apiVersion: verifier/v1
kind: Predicate
metadata: {name: created, version: 1.0.0}
match: {kind: Service}
readiness: true
checks: [{name: exists, expect: has(observed.status), otherwise: drift, message: It has no container}]
"""


@pytest.fixture(scope="module")
def engine():
    require("podman", "docker-compose")
    with podman_service() as service:
        yield service


@pytest.fixture
def shop(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/another-engine.sock")
    declare(OLD)
    result = run("init", "shop", "--domain", "compose", "--target", f"engine={engine.address}")
    assert result.code == 0 and "dataRoot:" in result.out, result.err
    Path("created.yaml").write_text(CREATED)
    with Path("verifier.yaml").open("a") as project:
        project.write("    disable: [compose/containers]\n    policies: [created.yaml]\n")
    return tmp_path.name.lower()


def declare(secret, memory="64m", **others):
    web = {"image": IMAGE, "mem_limit": memory, "volumes": ["./:/src:ro"], "depends_on": ["db"]}
    web |= {"environment": {"KEY": secret, "PRICE": "5$$"}, "command": ["serve", f"--password={secret}"]}
    project = {"x-shared": {"note": secret}, "services": {"web": web, "db": {"image": IMAGE}, **others}}
    Path("compose.yaml").write_text(json.dumps(project))


def deployed(name, verb="plan"):
    plan = changes.approved(name, verb)
    result = run("change", "run", name, *DEPLOY)
    assert result.code == 0, result.out + result.err
    assert "workloads were observed" in result.out and "verified engine unix" not in result.out
    return plan


def test_a_change_and_its_rollback(engine, shop):
    Path("key").write_text("0123456789abcdef" * 4)
    Path("key").chmod(0o600)
    with Path("verifier.yaml").open("a") as project:
        project.write("    secretKeyFile: key\n")
    changes.prepare("shop")
    Path(".gitignore").write_text("key\nledger.db*\n")
    changes.commit()
    assert {action for action, _ in changes.changed(deployed("first"))} == {"create"}

    declare(NEW, "128m", cache={"image": IMAGE})
    changes.commit()
    second = deployed("second")
    assert changes.changed(second) == {("update", f"Service/{shop}/web"), ("create", f"Service/{shop}/cache")}
    assert (second["risk"], second["rollbackNeeds"]["obstacles"]) == ("medium", [])

    back = deployed("back", "rollback")
    assert changes.changed(back) == {("update", f"Service/{shop}/web"), ("remove", f"Service/{shop}/cache")}
    web = engine.api("GET", f"/containers/{shop}-web-1/json")
    assert {f"KEY={OLD}", "PRICE=5$"} <= set(web["Config"]["Env"]) and web["HostConfig"]["Memory"] == 64 * 2**20
    assert run("change", "show", "second", "--format", "json").json["state"] == "rolled-back"
    assert "s3cret" not in changes.stored()


def test_without_a_key_a_rollback_never_guesses_a_value(shop):
    changes.prepare("shop")
    deployed("first")
    declare(OLD, "128m")
    deployed("second")
    deployed("back", "rollback")
    declare(NEW, "256m")
    deployed("third")
    refused = run("change", "rollback", "-o", "again.json")
    assert refused.code == 2 and "third changed a withheld value" in refused.out


def test_an_approval_covers_what_no_container_records(shop):
    changes.prepare("shop")
    changes.approved("first")
    Path("compose.yaml").write_text(Path("compose.yaml").read_text().replace('["db"]', "[]"))
    refused = run("change", "run", "first", *DEPLOY)
    assert refused.code == 2 and "the render differs" in refused.out
