import json
from pathlib import Path

import pytest

from support.cli import run
from support.probed_servers import certificate, dns_server, web_server

OBJECT = {"kind": "Setting", "name": "shop", "value": 1}


class Site:
    """A project of the documents domain, whose target is converged."""

    def __init__(self, target):
        Path("desired.json").write_text(json.dumps(OBJECT))
        self.target = {"url": target.url, "get": "/all", "identity": {"path": "/id", "field": "id"}, "id": "one"}

    def declare(self, *probes, **more):
        listed = [{"name": f"p{index}", **probe} for index, probe in enumerate(probes)]
        environment = {"domain": "documents", "desired": {"paths": ["desired.json"]}, "target": self.target}
        project = {"apiVersion": "verifier/v1", "kind": "Project"}
        project["environments"] = {"prod": environment | {"probes": listed} | more}
        Path("verifier.yaml").write_text(json.dumps(project, indent=1))

    def verify(self, *arguments):
        return run("verify", "prod", "--format", "json", *arguments)

    def outcomes(self, *arguments):
        """For each probe, its verdict and the check or code of each finding."""
        report = self.verify(*arguments).json
        assert report["verdict"] != "refused", [each["message"] for each in report["findings"]]
        probes = sorted(
            (each for each in report["resources"] if each["kind"] == "Probe"), key=lambda each: int(each["name"][1:])
        )
        return [" ".join([each["verdict"], *map(_cause, each["findings"])]) for each in probes]

    def check(self, *rows):
        self.declare(*(probe for probe, _ in rows))
        assert self.outcomes() == [outcome for _, outcome in rows]


def _cause(finding):
    checks = [cited["name"] for cited in finding["evidence"] if cited["type"] == "check"]
    return checks[0] if checks else finding["code"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_json = {"Content-Type": "application/json"}
    with web_server({"/all": (200, as_json, json.dumps([OBJECT])), "/id": (200, as_json, '{"id": "one"}')}) as target:
        yield Site(target)


@pytest.fixture
def authority(site):
    return certificate(Path("ca.pem"), "authority.test", days=400, authority=True)


@pytest.fixture(scope="module")
def dns():
    records = ["shop.test,127.0.0.1", "both.test,127.0.0.1,::1", "balancer.test,127.0.0.7"]
    with dns_server(*(f"--host-record={each}" for each in records), "--cname=www.test,balancer.test") as server:
        yield server
